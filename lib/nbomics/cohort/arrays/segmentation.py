"""Circular binary segmentation (Olshen et al. 2004) of one chromosome's log ratios."""

from itertools import pairwise

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

MIN_PROBES = 2
_MAD_OF_DIFFERENCES = 0.6745 * np.sqrt(2)


def noise_sd(log_ratios: np.ndarray) -> float:
    """Probe noise, from the differences between neighbours, which true steps hardly touch."""
    return float(np.median(np.abs(np.diff(log_ratios))) / _MAD_OF_DIFFERENCES)


def segment(
    log_ratios: np.ndarray, noise: float, alpha: float, prune_sd: float
) -> tuple[np.ndarray, np.ndarray]:
    """Bounds and means: segment i holds the probes `bounds[i]:bounds[i + 1]`.

    A stretch is cut where an arc of it differs from the rest at level `alpha`, against the stretch's own
    spread, as a permutation test would have it. Cuts whose two sides differ by less than `prune_sd`
    noise SDs are then undone, the smallest step first.
    """
    values = _without_lone_outliers(log_ratios, noise)
    bounds, untested = {0, len(values)}, [(0, len(values))]
    while untested:
        start, end = untested.pop()
        if end - start < 2 * MIN_PROBES or np.ptp(values[start:end]) == 0:
            continue
        contrast, left, right = _strongest_arc(values[start:end])
        if _p_value(contrast / values[start:end].std(), end - start) < alpha:
            cuts = sorted({start, start + left, start + right, end})
            bounds.update(cuts)
            untested += pairwise(cuts)
    kept = _pruned(values, sorted(bounds), prune_sd * noise)
    return kept, np.add.reduceat(values, kept[:-1]) / np.diff(kept)


def _without_lone_outliers(values: np.ndarray, noise: float) -> np.ndarray:
    """A probe more than 4 SD beyond all four of its neighbours is pulled in to 2 SD from their median."""
    if len(values) < 3:
        return values
    neighbours = np.sort(sliding_window_view(np.pad(values, 2, "reflect"), 5)[:, [0, 1, 3, 4]], axis=1)
    side = (values > neighbours[:, 3] + 4 * noise).astype(int) - (values < neighbours[:, 0] - 4 * noise)
    return np.where(side == 0, values, neighbours[:, 1:3].mean(axis=1) + side * 2 * noise)


@njit(cache=True, nogil=True)
def _contrast(sums: np.ndarray, left: int, right: int) -> float:
    """|mean inside - mean outside| over its standard error at unit noise; 0 if a piece is too short."""
    probes, inside = len(sums) - 1, right - left
    for piece in (left, inside, probes - right):
        if 0 < piece < MIN_PROBES:
            return 0.0
    if inside == probes:
        return 0.0
    return abs(sums[right] - sums[left]) / np.sqrt(inside * (probes - inside) / probes)


@njit(cache=True, nogil=True)
def _strongest_arc(values: np.ndarray) -> tuple[float, int, int]:
    """The arc `left:right` of the largest contrast, in n log n steps in place of n squared.

    Every position is tried for arc lengths a tenth apart, counted from both extremes. The ends of
    the best arc then move in turn to their exact optimum.
    """
    probes = len(values)
    sums = np.zeros(probes + 1)
    sums[1:] = np.cumsum(values - values.mean())
    best, best_left, best_right = 0.0, 0, probes
    short = MIN_PROBES
    while 2 * short <= probes:
        for length in (short, probes - short):
            scale = np.sqrt(length * (probes - length) / probes)
            for left in range(probes - length + 1):
                if abs(sums[left + length] - sums[left]) > best * scale:
                    contrast = _contrast(sums, left, left + length)
                    if contrast > best:
                        best, best_left, best_right = contrast, left, left + length
        short += 1 + short // 10
    before = 0.0
    while best > before:
        before = best
        for left in range(best_right):
            contrast = _contrast(sums, left, best_right)
            if contrast > best:
                best, best_left = contrast, left
        for right in range(best_left + 1, probes + 1):
            contrast = _contrast(sums, best_left, right)
            if contrast > best:
                best, best_right = contrast, right
    return best, best_left, best_right


def _p_value(z: float, probes: int) -> float:
    """The chance that noise has an arc this strong, by Siegmund's tail approximation."""
    if z < 2:  # the approximation holds in the tail only
        return 1.0
    log_shares = np.linspace(np.log((MIN_PROBES - 0.5) / probes), np.log(0.5), 50)
    shares = np.exp(log_shares)
    half = z / np.sqrt(probes * shares * (1 - shares)) / 2
    below, density = special.ndtr(half), np.exp(-(half**2) / 2) / np.sqrt(2 * np.pi)
    overshoot = (below - 0.5) / half / (half * below + density)
    integral = np.trapezoid(overshoot**2 / (shares * (1 - shares) ** 2), log_shares)
    return max(2 * special.ndtr(-z), z**3 * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / 2 * integral)


def _pruned(values: np.ndarray, bounds: list[int], smallest_step: float) -> np.ndarray:
    medians = [np.median(values[start:end]) for start, end in pairwise(bounds)]
    while len(medians) > 1:
        steps = np.abs(np.diff(medians))
        weakest = int(steps.argmin())
        if steps[weakest] >= smallest_step:
            break
        del bounds[weakest + 1]
        medians[weakest : weakest + 2] = [np.median(values[bounds[weakest] : bounds[weakest + 1]])]
    return np.array(bounds)
