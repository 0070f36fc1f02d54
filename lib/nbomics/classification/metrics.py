"""The Matthews correlation coefficient (MCC) and its bootstrap intervals."""

import numpy as np
from numpy.typing import ArrayLike


def mcc(labels: ArrayLike, predicted: ArrayLike) -> float:
    """The correlation of two 0/1 vectors; 0 where either is constant."""
    return float(mcc_of_rows(labels, predicted))


def mcc_of_rows(labels: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    """One MCC for each vector along the last axis; the arguments broadcast."""
    labels, predicted = np.asarray(labels, dtype=bool), np.asarray(predicted, dtype=bool)
    count = labels.shape[-1]
    positives, calls = labels.sum(-1, dtype=float), predicted.sum(-1, dtype=float)
    covariance = count * (labels & predicted).sum(-1) - positives * calls
    spread = np.sqrt(positives * (count - positives) * calls * (count - calls))
    return covariance / np.maximum(spread, 1)


def resamples(count: int, draws: int, seed: int) -> np.ndarray:
    """Positions drawn with replacement, draws x count."""
    return np.random.default_rng(seed).integers(count, size=(draws, count))


def mcc_draws(labels: ArrayLike, predicted: ArrayLike, draws: int, seed: int) -> np.ndarray:
    """The MCC on resampled patients. One seed resamples the same patients, so differences are paired."""
    labels, predicted = np.asarray(labels, dtype=bool), np.asarray(predicted, dtype=bool)
    chosen = resamples(len(labels), draws, seed)
    return mcc_of_rows(labels[chosen], predicted[chosen])


def interval(draws: ArrayLike) -> tuple[float, float]:
    """The central 95% of bootstrap draws."""
    low, high = np.percentile(np.asarray(draws), [2.5, 97.5])
    return float(low), float(high)
