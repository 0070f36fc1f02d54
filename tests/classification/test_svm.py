import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from nbomics.classification.settings import DapSettings
from nbomics.classification.svm import LinearSvm
from nbomics.core.folds import stratified_folds

TRAIN = 60


def cohort(features, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(90) < 0.3).astype(int)
    X = rng.normal(5, 3, size=(90, features))
    X[:, :3] += 2 * y[:, None]
    X[:, -1] = 0.1
    return X, y, StandardScaler().fit(X[:TRAIN]).transform(X)


def svm_on(X, y):
    return LinearSvm(np.ascontiguousarray(X.T), np.arange(TRAIN), y[:TRAIN])


def liblinear(Z, y, cost):
    return LinearSVC(C=cost, class_weight="balanced", dual=False, tol=1e-12, max_iter=10**5).fit(Z, y)


@pytest.mark.parametrize("cost", [0.01, 1, 100])
@pytest.mark.parametrize("features", [2, 10, 40, 1500])
def test_decisions_and_weights_match_linear_svc(features, cost):
    X, y, Z = cohort(features)
    ours, theirs = svm_on(X, y).add(np.arange(features)), liblinear(Z[:TRAIN], y[:TRAIN], cost)
    _, _, weights, intercept = ours.hyperplane(cost)
    assert ours.decisions(cost) == pytest.approx(theirs.decision_function(Z), abs=1e-4)
    assert [*weights, intercept] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=1e-4)


def test_growing_step_by_step_equals_adding_at_once():
    X, y, _ = cohort(200)
    grown = svm_on(X, y)
    for step in (5, 25, 50, 200):
        grown.add(np.arange(len(grown.features), step))
        assert grown.decisions(1) == pytest.approx(svm_on(X, y).add(np.arange(step)).decisions(1), abs=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_cost_search_chooses_what_linear_svc_chooses(seed):
    X, y, Z = cohort(12, seed)
    settings = DapSettings(c_splits=4)
    halves = stratified_folds(y[:TRAIN], 2, 4, seed)[::2]
    scores = [
        sum(
            matthews_corrcoef(y[test], liblinear(Z[train], y[train], cost).predict(Z[test]))
            for train, test in halves
        )
        for cost in settings.c_grid
    ]
    assert svm_on(X, y).add(np.arange(12)).tune_cost(settings, seed) == settings.c_grid[np.argmax(scores)]


def test_identical_patients_with_opposite_labels_converge():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(TRAIN, 2)).astype(float), rng.integers(2, size=TRAIN)
    Z = StandardScaler().fit_transform(X)
    expected = liblinear(Z, y, 100).decision_function(Z)
    assert svm_on(X, y).add(np.arange(2)).decisions(100) == pytest.approx(expected, abs=1e-5)
