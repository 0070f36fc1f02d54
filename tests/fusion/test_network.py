import numpy as np
import pytest
from scipy.linalg import block_diag
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from nbomics.fusion.clustering import nmi, spectral_clusters
from nbomics.fusion.network import fuse, squared_distances
from nbomics.fusion.settings import FusionSettings
from nbomics.fusion.tuning import tuning_scores


@pytest.fixture(scope="module")
def fused(reference):
    return fuse([squared_distances(reference(name).to_numpy()) for name in ("layer_a", "layer_b")], 20, 0.5)


def test_the_fused_network_matches_snftool(fused, reference):
    np.testing.assert_allclose(fused, reference("expected_fused"), atol=1e-7)


def test_the_fused_clusters_match_snftool(fused, reference):
    assert adjusted_rand_score(spectral_clusters(fused), reference("expected_clusters").snf_cluster) == 1


@pytest.mark.parametrize("groups", [2, 3, 4, 5])
def test_the_eigengap_counts_planted_groups(groups):
    group = np.exp(-np.abs(np.subtract.outer(range(12), range(12))) / 12)
    network = block_diag(*[group] * groups) + 1e-3
    planted = np.repeat(range(groups), 12)
    assert adjusted_rand_score(spectral_clusters(network), planted) == 1


def test_distances_ignore_scale_and_constant_features():
    layer = np.random.default_rng(0).normal(size=(12, 5))
    padded = np.column_stack([layer * [1, 10, 100, 0.1, 5] + 7, np.full(12, 0.1)])
    np.testing.assert_allclose(squared_distances(padded), squared_distances(layer), atol=1e-9)


def test_nmi_matches_scikit_learn_and_is_zero_for_one_cluster():
    rng = np.random.default_rng(0)
    partitions, labels = rng.integers(0, 5, (6, 40)), rng.integers(0, 3, 40)
    expected = [normalized_mutual_info_score(row, labels, average_method="geometric") for row in partitions]
    np.testing.assert_allclose(nmi(partitions, labels), expected, atol=1e-12)
    assert nmi(np.zeros((1, 40)), labels)[0] == 0


def test_renumbering_clusters_leaves_nmi_exactly_equal():
    rng = np.random.default_rng(1)
    partition, labels = rng.integers(0, 5, 97), rng.integers(0, 4, 97)
    assert len(set(nmi(np.array([rng.permutation(5)[partition] for _ in range(20)]), labels))) == 1


def two_groups(patients, shift):
    labels = np.arange(patients) % 2
    rng = np.random.default_rng(0)
    return [rng.normal(size=(patients, 20)) + shift * labels[:, None] for _ in range(2)], labels


def test_tuning_breaks_ties_towards_the_smallest_k_then_alpha(monkeypatch):
    monkeypatch.setattr("nbomics.fusion.tuning._score", lambda point, *_: float(point != (28, 0.4)))
    layers, labels = two_groups(60, shift=8)
    settings = FusionSettings(k=(29, 28), alpha=(0.6, 0.4), tuning_repeats=2)
    scores = tuning_scores(layers, labels, settings, seed=0)
    assert scores[["k", "alpha"]].to_numpy().tolist() == [[28, 0.6], [29, 0.4], [29, 0.6], [28, 0.4]]


def test_tuning_scores_agreement_with_the_labels():
    layers, labels = two_groups(60, shift=8)
    unrelated = np.random.default_rng(1).permutation(labels)
    settings = FusionSettings(k=(20,), alpha=(0.5,))
    assert tuning_scores(layers, labels, settings, seed=0).nmi[0] > 0.6
    assert tuning_scores(layers, unrelated, settings, seed=0).nmi[0] < 0.3


def test_tuning_with_fewer_patients_than_neighbours():
    layers, labels = two_groups(9, shift=3)
    scores = tuning_scores(layers, labels, FusionSettings(alpha=(0.5,), tuning_repeats=1), seed=0)
    assert scores.k.tolist() == [8]
    assert scores.nmi.between(0, 1 + 1e-9).all()
