"""Ranking features, and measuring how well the rankings of different folds agree."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from nbomics.classification.variance import FEATURES_AT_ONCE


def anova_f(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The one-way ANOVA F of each column of patients x features; -inf, and so last, for a constant one."""
    values = np.asarray(X, dtype=float).T
    return anova_f_of_patients(values, np.arange(values.shape[1]), np.asarray(y))


def anova_f_of_patients(values: np.ndarray, patients: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`anova_f` on some columns of features x patients; `labels` are theirs."""
    _, classes = np.unique(labels, return_inverse=True)
    members = [patients[classes == label] for label in range(classes.max() + 1)]
    scores = np.empty(len(values))
    for start in range(0, len(values), FEATURES_AT_ONCE):
        block = values[start : start + FEATURES_AT_ONCE]
        # Measuring from one patient's value makes a constant feature exactly zero.
        groups = [block[:, group] - block[:, patients[:1]] for group in members]
        overall = sum(group.sum(axis=1) for group in groups) / len(patients)
        between = sum(group.shape[1] * (group.mean(axis=1) - overall) ** 2 for group in groups)
        within = sum(group.shape[1] * group.var(axis=1) for group in groups)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.divide(between * (len(patients) - len(groups)), within * (len(groups) - 1))
        scores[start : start + FEATURES_AT_ONCE] = np.where(np.isnan(ratio), -np.inf, ratio)
    return scores


def best_first(scores: np.ndarray) -> np.ndarray:
    """Feature numbers by falling score; ties keep their order."""
    return np.argsort(-scores, kind="stable")


def positions_in(order: np.ndarray) -> np.ndarray:
    """Each feature's zero-based position in a ranked list."""
    positions = np.empty(len(order), np.int32)
    positions[order] = np.arange(len(order))
    return positions


def borda(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From lists x features of zero-based positions: the consensus order and its mean positions from 1."""
    mean = positions.mean(axis=0) + 1
    order = best_first(-mean)
    return order, mean[order]


def canberra_stability(positions: np.ndarray, k: int) -> float:
    """The mean Canberra distance between the lists' top k: 0 if they agree, near 1 if they are random."""
    lists, features = positions.shape
    if features == 1:
        return 0.0
    in_some_top = positions[:, positions.min(axis=0) < k]
    clipped = np.ascontiguousarray(np.minimum(in_some_top, k) + 1, dtype=float)
    return _summed_distance(clipped) / (lists * (lists - 1) / 2) / _random_distance(features, k)


@njit(cache=True, nogil=True, error_model="numpy")
def _summed_distance(clipped: np.ndarray) -> float:
    totals = np.zeros(clipped.shape[1])
    for first in range(len(clipped)):
        for second in range(first):
            a, b = clipped[first], clipped[second]
            for feature in range(len(totals)):
                totals[feature] += abs(a[feature] - b[feature]) / (a[feature] + b[feature])
    return totals.sum()


def _random_distance(features: int, k: int) -> float:
    """The expected distance of two random lists, through harmonic numbers in place of a double sum."""
    top = np.arange(1, k + 1)
    harmonic = np.cumsum(1 / np.arange(1, 2 * k + 1))
    within_top = np.sum(2 * top * (harmonic[2 * top - 2] - harmonic[top - 1]) - (top - 1))
    against_rest = (features - k) * np.sum((k + 1 - top) / (k + 1 + top))
    return float(2 * (within_top + against_rest) / features)
