import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from nbomics.subtypes.dgscore import dgscore_chain, driver_scores, link_enrichment
from nbomics.subtypes.icluster import icluster_projection
from nbomics.subtypes.kmeans import kmeans, squared_distances
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.pca import principal_axes
from nbomics.subtypes.settings import DriverSettings


def two_groups(patients, features, shifted):
    rng = np.random.default_rng(0)
    truth = np.arange(patients) % 2
    X = rng.normal(size=(patients, features))
    X[:, :shifted] += 6 * truth[:, None]
    return X - X.mean(axis=0), truth


def icluster(X, k=2, threshold=0.2):
    scores = X @ icluster_projection(X, k, threshold)
    return scores, kmeans(squared_distances(scores, scores), k, 20, seed=0)


def test_icluster_matches_the_r_package(reference):
    X = pd.concat([reference("layer_a"), reference("layer_b")], axis=1)
    expected = reference("expected_clusters")
    scores, clusters = icluster((X - X.mean()).to_numpy())
    assert min(np.abs(sign * scores[:, 0] - expected["icluster_z"]).max() for sign in (1, -1)) < 1e-3
    assert adjusted_rand_score(clusters, expected["icluster_cluster"]) == 1


def test_icluster_needs_less_memory_than_its_input_on_20000_features():
    X, truth = two_groups(200, 20_000, 100)
    tracemalloc.start()
    projection = icluster_projection(X, 2, 0.2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
    assert abs(np.corrcoef((X @ projection)[:, 0], truth)[0, 1]) > 0.99


@pytest.mark.parametrize("features", [1, 2, 10])
def test_icluster_works_with_fewer_features_than_patients(features):
    X, truth = two_groups(60, features, 3)
    assert adjusted_rand_score(icluster(X)[1], truth) > 0.9
    assert np.isfinite(icluster(X, k=4)[0]).all()


def test_icluster_with_every_loading_thresholded_away_finds_one_cluster():
    scores, clusters = icluster(two_groups(60, 100, 3)[0], threshold=100)
    assert not scores.any()
    assert clusters is None


@pytest.mark.parametrize("features", [8, 200])
def test_principal_components_match_scikit_learn_and_stop_at_the_rank(features):
    X, _ = two_groups(30, features, 3)
    axes = principal_axes(X, 100)[1]
    assert axes.shape == (features, min(features, 29))
    np.testing.assert_allclose(np.abs(X @ axes), np.abs(PCA(axes.shape[1]).fit_transform(X)), atol=1e-8)


def test_link_enrichment_on_a_worked_case():
    links = np.zeros((6, 6))
    for a, b in [(0, 1), (0, 2), (0, 3), (3, 4), (4, 5)]:
        links[a, b] = links[b, a] = 1
    z = link_enrichment(sparse.csr_array(links), np.array([0, 4]), np.array([[0.0, 1, 1, 0, 0, 0]]))
    # Five edges; the degrees in the set sum to 2. Gene 0 has 2 links for 0.6 expected, gene 4 none for 0.4.
    np.testing.assert_allclose(z[0], [np.sqrt(1.4**2 / 0.6 + 1.4**2 / 4.4), -np.sqrt(0.4 + 0.4**2 / 4.6)])


@pytest.fixture
def genome():
    """G0 and G1 are gained, with a dosage effect, and G2 without one. Only G0 raises other genes."""
    rng = np.random.default_rng(0)
    genes = [f"G{number}" for number in range(200)]
    gained = (rng.permuted(np.indices((100, 200))[0], axis=0) < 15) & (np.arange(200) < 3)
    expression = rng.uniform(-1, 1, gained.shape) + 8 * gained * (np.arange(200) < 2)
    expression[:, -10:] += 8 * gained[:, :1]
    return pd.DataFrame(expression, columns=genes), pd.DataFrame(0.6 * gained, columns=genes)


def test_dgscore_counts_the_driver_and_not_the_passengers(genome):
    expression, copy_number = genome
    genes = list(expression)
    pairs = [("G0", gene) for gene in genes[-10:]] + list(pairwise(genes[3:]))
    links = pd.DataFrame([*pairs, ("G0", "UNMEASURED")], columns=["gene_a", "gene_b"])
    settings = DriverSettings(extreme_genes=30)
    result = driver_scores(expression, copy_number, links, settings)
    assert result.candidates == 2
    assert (result.scores == (copy_number["G0"] > 0)).all()
    by_coexpression = driver_scores(expression, copy_number, None, settings).scores
    assert np.corrcoef(by_coexpression, copy_number["G0"])[0, 1] > 0.7


def test_dgscore_states_why_it_has_no_score(genome):
    expression, copy_number = genome
    foreign = pd.DataFrame({"gene_a": ["X"], "gene_b": ["Y"]})
    cases = {
        "no gene": (expression, copy_number.add_prefix("other"), None),
        "no candidate": (expression, 0 * copy_number, None),
        "no link": (expression, copy_number, foreign),
    }
    for reason, inputs in cases.items():
        assert driver_scores(*inputs, DriverSettings()).status.startswith(reason)


@pytest.mark.parametrize("scores", [[0, 0, 0, 0, 1, 9], [1, 1, 1, 1, 0, 0]])
def test_dgscore_is_split_at_the_median_whatever_its_ties(scores):
    scores = np.array(scores, dtype=float)[:, None]
    outcomes = Outcomes(("os",), np.arange(6.0, 0, -1)[:, None], np.ones((6, 1), bool))
    fit = dgscore_chain(scores, outcomes, 0)["dgscore"]
    assert fit.labels.tolist() == fit.assign(scores).tolist() == [1, 1, 1, 1, 0, 0]
    assert dgscore_chain(0 * scores, outcomes, 0)["dgscore"].status == "one cluster only"
