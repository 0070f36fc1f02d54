"""The rank of each value within its feature, and the near-zero-variance filter that follows from it."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from nbomics.classification.settings import DapSettings

FEATURES_AT_ONCE = 1024
"""Wide matrices are handled in slices of this many features, which keeps temporaries in the CPU's cache."""


def dense_ranks(values: np.ndarray) -> np.ndarray:
    """Features x patients: how many distinct values of the feature are smaller. Ties share a rank."""
    ranks = np.empty(values.shape, np.uint8 if values.shape[1] <= 256 else np.uint16)
    for start in range(0, len(values), FEATURES_AT_ONCE):
        rows = slice(start, start + FEATURES_AT_ONCE)
        # A private copy is contiguous and writable, so numba compiles one variant only.
        block = np.array(values[rows], dtype=float, order="C")
        _number_levels(block, np.argsort(block, axis=1), ranks[rows])
    return ranks


@njit(cache=True, nogil=True)
def _number_levels(values: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    for feature in range(len(values)):
        level, previous = 0, values[feature, order[feature, 0]]
        for patient in order[feature]:
            level += values[feature, patient] != previous
            previous = values[feature, patient]
            ranks[feature, patient] = level


def near_zero_variance(X: ArrayLike, settings: DapSettings | None = None) -> np.ndarray:
    """True for each column of patients x features that caret's `nearZeroVar` drops."""
    settings = settings or DapSettings()
    ranks = dense_ranks(np.asarray(X, dtype=float).T)
    return nearly_constant(ranks, settings.frequency_ratio, settings.distinct_percent)


@njit(cache=True, nogil=True)
def nearly_constant(ranks: np.ndarray, frequency_ratio: float, distinct_percent: float) -> np.ndarray:
    features, patients = ranks.shape
    dropped = np.zeros(features, np.bool_)
    for feature in range(features):
        distinct = ranks[feature].max() + 1
        if distinct == 1:
            dropped[feature] = True
        elif 100 * distinct <= distinct_percent * patients:
            counts = np.zeros(distinct, np.int64)
            for rank in ranks[feature]:
                counts[rank] += 1
            commonest = counts.max()
            counts[counts.argmax()] = 0
            dropped[feature] = commonest > frequency_ratio * counts.max()
    return dropped
