"""Raw expression measurements to log2 values: normexp and quantile normalisation, and the FPKM rule."""

import numpy as np
import pandas as pd
from scipy import optimize, special, stats


def normexp(intensities: np.ndarray) -> np.ndarray:
    """One array's expected true signal, where intensity = normal background + exponential signal."""
    mean, sd, signal_mean = _fit_normexp(intensities)
    standardised = (intensities - mean - sd**2 / signal_mean) / sd
    mills_ratio = np.exp(stats.norm.logpdf(standardised) - special.log_ndtr(standardised))
    # Far below the background, rounding can cancel the sum to zero, which has no logarithm.
    return np.maximum(sd * (standardised + mills_ratio), 1e-6)


def _fit_normexp(intensities: np.ndarray) -> tuple[float, float, float]:
    """Background mean, background SD and signal mean, by the saddle-point likelihood as in limma."""
    values, counts = np.unique(intensities, return_counts=True)
    mean = max(np.quantile(intensities, 0.05), values[1])
    sd = np.sqrt(np.mean((intensities[intensities < mean] - mean) ** 2))
    signal_mean = np.mean(np.maximum(intensities - mean, 0)) + sd

    def cost(point: np.ndarray) -> float:
        density = _saddle_log_density(values, mean + sd * point[0], *np.exp(point[1:]))
        return -float(counts @ density) / len(intensities)

    start = np.array([0, np.log(sd), np.log(signal_mean)])
    options = {"initial_simplex": [start, *(start + 0.5 * np.eye(3))], "xatol": 1e-5, "fatol": 1e-10}
    best = optimize.minimize(cost, start, method="Nelder-Mead", options=options).x
    return mean + sd * best[0], np.exp(best[1]), np.exp(best[2])


def _saddle_log_density(x: np.ndarray, mean: float, sd: float, signal_mean: float) -> np.ndarray:
    """Second-order expansion of K(t) = mean t + (sd t)^2 / 2 - log(1 - signal_mean t) where K'(t) = x."""
    excess = x - mean - sd**2 / signal_mean
    far_root = (np.abs(excess) + np.sqrt(excess**2 + 4 * sd**2)) / 2
    tilted_mean = np.where(excess > 0, far_root, sd**2 / far_root)
    saddle = 1 / signal_mean - 1 / tilted_mean
    exponent = (mean - x) * saddle + (sd * saddle) ** 2 / 2 + np.log(tilted_mean / signal_mean)
    variance = sd**2 + tilted_mean**2
    share = tilted_mean**2 / variance
    return exponent - np.log(2 * np.pi * variance) / 2 + 3 / 4 * share**2 - 5 / 6 * share**3


def quantile_normalise(arrays: np.ndarray) -> np.ndarray:
    """Give every row (arrays x probes) the mean distribution. Ties take the value at their average rank."""
    target = np.sort(arrays, axis=1).mean(axis=0)
    ranks = np.arange(1, len(target) + 1)
    return np.array([np.interp(stats.rankdata(array), ranks, target) for array in arrays])


def floor_and_log(fpkm: pd.DataFrame) -> pd.DataFrame:
    """The floor and logarithm of Zhang et al. 2018, for patients x genes.

    Each patient's least non-zero value is their detection limit. Whatever lies below the highest
    of these limits is set to the lowest, so that 'not detected' means the same in every patient.
    """
    limits = fpkm.where(fpkm > 0).min(axis=1)
    return np.log2(fpkm.mask(fpkm < limits.max(), limits.min()))
