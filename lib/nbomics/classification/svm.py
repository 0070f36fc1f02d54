"""The linear SVM of scikit-learn's `LinearSVC(class_weight="balanced")`, solved on a Gram matrix.

With z-scored features z and a constant feature for the intercept, the weights are a combination
of the training patients, w = sum of b_i z_i. Only inner products between patients matter, so one
Gram matrix serves every C and every tuning split, and grows by addition from step to step.
"""

from collections.abc import Iterator

import numpy as np
import scipy.linalg  # noqa: F401  (numba's BLAS must be loaded before a task limits its threads)
from numba import njit

from nbomics.classification.metrics import mcc_of_rows
from nbomics.classification.settings import DapSettings
from nbomics.classification.variance import FEATURES_AT_ONCE
from nbomics.core.folds import stratified_folds


@njit(cache=True, nogil=True)
def standardise(block: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Z-score features x patients in place on the training columns; returns the means and the scales."""
    means, scales = np.empty(len(block)), np.empty(len(block))
    for feature in range(len(block)):
        row = block[feature]
        origin, shift, squares = row[train[0]], 0.0, 0.0  # a constant feature comes out exactly zero
        for patient in train:
            shift += row[patient] - origin
        mean = origin + shift / len(train)
        for patient in train:
            squares += (row[patient] - mean) ** 2
        scale = np.sqrt(squares / len(train)) if squares > 0 else 1.0
        for patient in range(len(row)):
            row[patient] = (row[patient] - mean) / scale
        means[feature], scales[feature] = mean, scale
    return means, scales


class LinearSvm:
    """SVMs on a growing set of rows of features x patients, trained on the columns `train`."""

    def __init__(self, values: np.ndarray, train: np.ndarray, labels: np.ndarray) -> None:
        self.values, self.train, self.labels = values, train, labels
        self.features = np.empty(0, np.intp)
        # While features are fewer than patients the scores themselves are the cheaper form.
        self.basis, self.is_gram = np.ones((values.shape[1], 1)), False

    def _scaled(self, features: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for start in range(0, len(features), FEATURES_AT_ONCE):
            block = self.values[features[start : start + FEATURES_AT_ONCE]]
            yield block, *standardise(block, self.train)

    def add(self, features: np.ndarray) -> "LinearSvm":
        self.features = np.concatenate([self.features, features])
        if not self.is_gram and 2 * len(self.features) > len(self.train):
            self.basis, self.is_gram = self.basis @ self.basis.T, True
        for block, _, _ in self._scaled(features):
            if self.is_gram:
                self.basis += block.T @ block
            else:
                self.basis = np.ascontiguousarray(np.hstack([self.basis, block.T]))
        return self

    def _solve(self, part: np.ndarray | slice, costs: list[float]) -> np.ndarray:
        """Costs x patients: the coefficients b from training on `train[part]`, zero for everyone else."""
        patients, labels = self.train[part], self.labels[part]
        basis = self.basis[np.ix_(patients, patients)] if self.is_gram else self.basis[patients]
        balance = len(labels) / (2 * np.bincount(labels)[labels])
        coefficients = np.zeros((len(costs), len(self.basis)))
        found = np.zeros(len(patients))
        for row, cost in enumerate(costs):
            found = _minimise(basis, self.is_gram, 2.0 * labels - 1, 2 * cost * balance, found)
            coefficients[row, patients] = found
        return coefficients

    def _decide(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients @ self.basis if self.is_gram else coefficients @ self.basis @ self.basis.T

    def decisions(self, cost: float) -> np.ndarray:
        """The signed score of every column, trained on or not."""
        return self._decide(self._solve(slice(None), [cost]))[0]

    def hyperplane(self, cost: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The features' means, scales and weights, and the intercept."""
        coefficients = self._solve(slice(None), [cost])[0]
        pieces = [(mean, scale, block @ coefficients) for block, mean, scale in self._scaled(self.features)]
        means, scales, weights = map(np.concatenate, zip(*pieces, strict=True))
        return means, scales, weights, float(coefficients.sum())

    def tune_cost(self, settings: DapSettings, seed: int) -> float:
        """The smallest C with the best mean MCC over half-and-half splits of the training patients."""
        costs = sorted(settings.c_grid)
        total = np.zeros(len(costs))
        for half in stratified_folds(self.labels, 2, settings.c_splits, seed)[::2]:
            decisions = self._decide(self._solve(half.train, costs))[:, self.train[half.test]]
            total += mcc_of_rows(self.labels[half.test], decisions > 0)
        return costs[int(np.argmax(total.round(12)))]


@njit(cache=True, nogil=True)
def _ridge(
    basis: np.ndarray, is_gram: bool, signs: np.ndarray, penalty: np.ndarray, inside: np.ndarray
) -> np.ndarray:
    """The minimiser if exactly the patients `inside` the margin bore a loss, which is a ridge regression."""
    rows = np.flatnonzero(inside)
    coefficients = np.zeros(len(signs))
    if len(rows) == 0:
        return coefficients
    if is_gram:
        system = np.empty((len(rows), len(rows)))
        for i in range(len(rows)):
            for j in range(len(rows)):
                system[i, j] = basis[rows[i], rows[j]]
            system[i, i] += 1 / penalty[rows[i]]
        solution = np.linalg.solve(system, signs[rows])
    else:
        scores = basis[rows]
        weighted = scores * penalty[rows].reshape(-1, 1)
        weights = np.linalg.solve(weighted.T @ scores + np.eye(basis.shape[1]), weighted.T @ signs[rows])
        solution = penalty[rows] * (signs[rows] - scores @ weights)
    for i in range(len(rows)):
        coefficients[rows[i]] = solution[i]
    return coefficients


@njit(cache=True, nogil=True)
def _minimise(
    basis: np.ndarray, is_gram: bool, signs: np.ndarray, penalty: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Minimise |w|^2 + sum of penalty * max(0, 1 - sign * decision)^2 by Newton's method.

    The objective is piecewise quadratic, so a step that keeps the same patients inside the margin
    has landed on the exact minimum. Any other step is halved until the objective falls.
    """
    current = start
    decisions = basis @ current if is_gram else basis @ (current @ basis)
    while True:
        slack = 1 - signs * decisions
        objective = current @ decisions + penalty @ np.maximum(slack, 0) ** 2
        target = _ridge(basis, is_gram, signs, penalty, slack > 0)
        reached = basis @ target if is_gram else basis @ (target @ basis)
        if np.all((signs * reached < 1) == (slack > 0)):
            return target
        for _ in range(40):
            if target @ reached + penalty @ np.maximum(1 - signs * reached, 0) ** 2 < objective:
                break
            target, reached = (target + current) / 2, (reached + decisions) / 2
        else:
            return current  # at the minimum to rounding error, with a patient exactly on the margin
        current, decisions = target, reached
