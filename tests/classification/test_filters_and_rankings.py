import numpy as np
import pytest
from scipy.stats import f_oneway, rankdata
from sklearn.metrics import matthews_corrcoef

from nbomics.classification.metrics import interval, mcc, mcc_draws
from nbomics.classification.rankings import anova_f, best_first, borda, canberra_stability
from nbomics.classification.variance import dense_ranks, near_zero_variance


def test_near_zero_variance_matches_caret(reference):
    sparse, expected = reference("sparse"), reference("expected_near_zero_variance")["dropped"]
    assert near_zero_variance(sparse).tolist() == expected[sparse.columns].astype(bool).tolist()


@pytest.mark.parametrize("patients", [40, 256, 257, 700])
def test_dense_ranks_match_scipy(patients):
    values = np.random.default_rng(0).normal(size=(6, patients))
    values[:3] = values[:3].round()
    assert (dense_ranks(values) == rankdata(values, "dense", axis=1) - 1).all()


def test_mcc_matches_scikit_learn():
    for labels, predicted in np.random.default_rng(0).integers(2, size=(20, 2, 15)):
        assert mcc(labels, predicted) == pytest.approx(matthews_corrcoef(labels, predicted))


def test_mcc_of_a_constant_vector_is_zero():
    assert mcc([0, 1, 1], [1, 1, 1]) == mcc([0, 0, 0], [0, 1, 0]) == 0


def test_pairing_narrows_the_interval_of_a_difference():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=200)
    worse = labels ^ (rng.random(200) < 0.3)
    better = np.where(np.arange(200) < 30, labels, worse)
    draws = mcc_draws(labels, better, 1000, seed=1)
    assert interval(draws - mcc_draws(labels, worse, 1000, seed=1))[0] > 0
    assert interval(draws - mcc_draws(labels, worse, 1000, seed=2))[0] < 0


@pytest.mark.parametrize("classes", [2, 3])
def test_anova_f_matches_scipy(classes):
    X, y = np.random.default_rng(0).normal(size=(30, 1500)), np.arange(30) % classes
    assert anova_f(X, y) == pytest.approx(f_oneway(*(X[y == label] for label in range(classes))).statistic)


def test_anova_puts_a_constant_feature_last_and_a_perfect_one_first():
    y = np.arange(21) % 2
    X = np.column_stack([np.full(21, 0.1), np.random.default_rng(0).normal(size=21), y])
    assert best_first(anova_f(X, y)).tolist() == [2, 1, 0]


def test_borda_orders_by_mean_position():
    order, mean = borda(np.array([[2, 0, 1], [2, 1, 0], [1, 0, 2]]))
    assert order.tolist() == [1, 2, 0]
    assert mean == pytest.approx([4 / 3, 2, 8 / 3])


def test_canberra_stability_of_a_worked_case():
    positions = np.array([[2, 4, 1, 3, 0], [3, 4, 1, 2, 0], [2, 4, 3, 0, 1]])
    assert canberra_stability(positions, 3) == pytest.approx(0.7486298)


@pytest.mark.parametrize("k", [10, 300])
def test_canberra_stability_runs_from_zero_for_equal_lists_to_one_for_random(k):
    lists = np.random.default_rng(0).permuted(np.tile(np.arange(300), (40, 1)), axis=1)
    assert canberra_stability(lists, k) == pytest.approx(1, abs=0.02)
    assert canberra_stability(lists[[0, 0, 0]], k) == 0
