from itertools import combinations, product

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from nbomics.classification.forest import grow_forest, positive_probability
from nbomics.classification.lanes import LANES
from nbomics.classification.splits import TALLY_BITS, best_split
from nbomics.classification.variance import dense_ranks


def cohort(kind, patients, features=40):
    rng = np.random.default_rng(0)
    y = (rng.random(patients) < 0.35).astype(int)
    X = rng.normal(size=(patients, features))
    X[:, :5] += y[:, None]
    if kind == "tied":
        X = X.round()
    elif kind == "mostly constant":
        X = (X > 1.0).astype(float)
        X[:, 6:] = 3
    return X, y


def our_forest(X, y, train, trees, seed):
    values = np.ascontiguousarray(X.T)
    rows, fitted = np.arange(len(values)), np.arange(train)
    nodes, importance = grow_forest(values, dense_ranks(values), rows, fitted, y[:train], trees, seed)
    return positive_probability(nodes, trees, values, np.arange(train, len(y))), importance


def their_forest(X, y, train, trees, seed):
    forest = RandomForestClassifier(trees, random_state=seed).fit(X[:train], y[:train])
    return forest.predict_proba(X[train:])[:, 1], forest.feature_importances_


@pytest.mark.parametrize(
    ("kind", "train"), [("continuous", 100), ("tied", 100), ("mostly constant", 100), ("continuous", 300)]
)
def test_the_forest_is_as_close_to_scikit_learn_as_that_is_to_itself(kind, train):
    X, y = cohort(kind, train + 100)
    ours = [our_forest(X, y, train, 150, seed) for seed in range(10)]
    theirs = [their_forest(X, y, train, 150, seed) for seed in range(10)]
    for output in range(2):  # probabilities, then importances
        across = np.mean([np.linalg.norm(a[output] - b[output]) for a, b in product(ours, theirs)])
        within = np.mean([np.linalg.norm(a[output] - b[output]) for a, b in combinations(theirs, 2)])
        assert across <= 1.2 * within


def gini_gain(goes_left, weights, y):
    def impurity(side):
        return 2 * (weights * y)[side].sum() * (weights * (1 - y))[side].sum() / weights[side].sum()

    return impurity(goes_left | ~goes_left) - impurity(goes_left) - impurity(~goes_left)


@pytest.mark.parametrize("size", [2, 3, 9, 30, 200])
@pytest.mark.parametrize("decimals", [0, 6])
def test_a_node_finds_the_split_that_brute_force_finds(size, decimals):
    rng = np.random.default_rng(size)
    for _ in range(10):
        ranks = dense_ranks(rng.normal(size=(11, size)).round(decimals))
        negatives = int(rng.integers(1, size))
        y, weights = (np.arange(size) >= negatives).astype(int), rng.integers(1, 4, size)
        tallies = (weights + (weights * y << TALLY_BITS)).astype(np.int32)
        pool, members = np.arange(11, dtype=np.int32), np.arange(size, dtype=np.uint32)
        workspace = np.ones(1, np.uint64), *np.zeros((2, 2 * size * LANES), np.int32)
        feature, cut, gain = best_split(
            ranks, pool, 11, members, negatives, tallies, int(tallies.sum()), *workspace
        )
        best = max(gini_gain(row < level, weights, y) for row in ranks for level in np.unique(row)[1:])
        assert gain == pytest.approx(best, rel=1e-5)
        assert gini_gain(ranks[feature] < cut, weights, y) == pytest.approx(best, rel=1e-5)


def test_constant_features_give_the_share_of_positives():
    y = np.arange(50) % 4 == 0
    probability, importance = our_forest(np.ones((50, 9)), y.astype(int), 40, 500, 0)
    assert probability == pytest.approx(0.25, abs=0.01)
    assert not importance.any()


def test_neighbouring_floats_are_told_apart():
    y = np.arange(40) % 2
    low = np.nextafter(1.0, 2)
    X = np.where(y, np.nextafter(low, 2), low)[:, None]
    assert our_forest(X, y, 30, 20, 0)[0].tolist() == y[30:].tolist()


def test_held_out_values_do_not_change_the_trees():
    X, y = cohort("continuous", 120)
    altered = X.copy()
    altered[101:] = np.random.default_rng(1).normal(size=(19, 40))
    before, after = our_forest(X, y, 100, 50, 0), our_forest(altered, y, 100, 50, 0)
    assert before[0][0] == after[0][0]
    assert (before[1] == after[1]).all()
