import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from nbomics.cohort.load import load_cohort
from nbomics.core.cache import use_cache
from nbomics.core.errors import UserError
from nbomics.core.files import BUNDLED
from nbomics.fusion import partitions
from nbomics.fusion.clustering import nmi, spectral_clusters
from nbomics.fusion.network import affinity, fuse, squared_distances
from nbomics.fusion.partitions import feature_partitions
from nbomics.fusion.rsnf import rsnf_ranking

CORNERS = [(10, 0.3), (20, 0.5), (30, 0.8)]


@pytest.fixture(scope="module")
def layers(reference):
    return [reference("layer_a"), reference("layer_b")]


def dense_partitions(layer, k, alpha):
    """snfpy's affinity and a full eigendecomposition for every feature."""
    z = (layer - layer.mean(axis=0)) / layer.std(axis=0, ddof=1)
    return np.array([spectral_clusters(affinity(np.subtract.outer(x, x) ** 2, k, alpha)) for x in z.T])


def test_scores_match_snftool(layers, reference):
    ranking, expected = rsnf_ranking(layers, k=20, alpha=0.5), reference("expected_rsnf").nmi
    assert len(ranking) == 120
    assert ((ranking - expected).abs() < 1e-4).sum() >= 118
    assert ranking.is_monotonic_decreasing


@pytest.mark.parametrize(("k", "alpha"), CORNERS)
@pytest.mark.parametrize("shape", ["normal", "outliers", "rounded", "mostly_zero", "few_patients"])
def test_partitions_match_the_dense_method(shape, k, alpha):
    rng = np.random.default_rng(0)
    normal = rng.normal(size=(90, 20))
    layer = {
        "normal": normal,
        "outliers": rng.standard_t(2, normal.shape),
        "rounded": normal.round(1),
        "mostly_zero": normal * (rng.random(normal.shape) < 0.5),
        "few_patients": normal[:9],
    }[shape]
    pairs = zip(feature_partitions(layer, k, alpha), dense_partitions(layer, k, alpha), strict=True)
    assert sum(nmi(fast[None], dense)[0] > 0.9999 for fast, dense in pairs) >= 19


@pytest.mark.parametrize(("k", "alpha"), CORNERS)
def test_real_copy_number_ranks_as_with_the_dense_method(depuydt_sample, k, alpha):
    halves = np.array_split(depuydt_sample, 2, axis=1)
    clusters = spectral_clusters(fuse([squared_distances(half) for half in halves], k, alpha))
    dense = nmi(dense_partitions(depuydt_sample, k, alpha), clusters)
    assert spearmanr(rsnf_ranking(halves, k, alpha).sort_index(), dense).statistic >= 0.99


@pytest.fixture(scope="module")
def depuydt_sample(real_data):

    layer = load_cohort(BUNDLED / "data" / "cohorts" / "depuydt.yaml").layers["copy_number"]
    return layer.sample(249, random_state=0).sample(200, axis=1, random_state=0).to_numpy()


def test_separate_clumps_are_found_even_when_no_link_joins_them():
    clump = np.repeat(range(4), 25)
    feature = clump * 1000.0 + np.linspace(0, 4, 100)
    assert nmi(feature_partitions(feature[:, None], 10, 0.3), clump)[0] == pytest.approx(1)


def test_a_feature_with_few_values_is_clustered_by_them():
    mutated = np.arange(50) % 7 == 0
    labels = feature_partitions(np.column_stack([mutated, np.ones(50)]), 20, 0.5)
    assert labels.tolist() == [mutated.astype(int).tolist(), [0] * 50]


def test_a_constant_feature_comes_last_and_ties_keep_their_order(layers):
    first, second = layers
    ranking = rsnf_ranking([first.assign(flat=3.0), second.assign(z=first.a01, y=first.a01)])
    assert (ranking.index[-1], ranking.iloc[-1]) == ("flat", 0)
    assert ranking.index[ranking == ranking["a01"]].tolist() == ["a01", "z", "y"]


def test_partitions_are_shared_by_identical_columns_and_partner_layers(layers, tmp_path, monkeypatch):
    first, second = layers
    clustered = []
    cluster = partitions._partition
    monkeypatch.setattr(partitions, "_partition", lambda *args: clustered.append(1) or cluster(*args))
    use_cache(tmp_path)
    doubled = pd.concat([first, first.add_suffix("_copy")], axis=1)
    rsnf_ranking([doubled, second.iloc[:, :10]])
    assert len(clustered) == first.shape[1] + 10
    rsnf_ranking([doubled, second.iloc[:, 10:15]])
    assert len(clustered) == first.shape[1] + 15
    rsnf_ranking([doubled, second.iloc[:, 10:15]], k=19)
    assert len(clustered) == 2 * first.shape[1] + 20


def test_the_worker_count_changes_nothing():
    layers = np.split(np.random.default_rng(0).normal(size=(30, 700)), [600], axis=1)
    serial = rsnf_ranking(layers, n_jobs=1)
    pd.testing.assert_series_equal(rsnf_ranking(layers, n_jobs=2), serial, check_exact=True)
    assert sorted(serial.index) == list(range(700))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a, b: {"layers": []}, "list of layers"),
        (lambda a, b: {"layers": a}, "list of layers"),
        (lambda a, b: {"layers": [a, b[::-1]]}, "same order"),
        (lambda a, b: {"layers": [a.to_numpy(), b.to_numpy()[1:]]}, "same patients"),
        (lambda a, b: {"layers": [a[:2], b[:2]]}, "at least 3 patients"),
        (lambda a, b: {"layers": [a, b.assign(gap=np.nan)]}, "Layer 2 has missing"),
        (lambda a, b: {"layers": [a.assign(note="x"), b]}, "Layer 1 has missing, infinite or text"),
        (lambda a, b: {"layers": [a, b], "k": 0}, "k of 2 or more"),
        (lambda a, b: {"layers": [a, b], "alpha": 0}, "alpha from"),
    ],
)
def test_bad_input_is_refused_with_the_cause(layers, spoil, message):
    with pytest.raises(UserError, match=message):
        rsnf_ranking(**spoil(*layers))
