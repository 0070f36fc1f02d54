"""How often the patient with the higher predicted risk has the earlier event."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from nbomics.core.errors import UserError
from nbomics.survival.outcome import follow_up

Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    """A value and its 95% interval; NaN where the data cannot give one."""

    value: float
    low: float
    high: float


def concordance(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, untied: bool = False, strata: ArrayLike | None = None
) -> Estimate:
    """Harrell's C, where a tied prediction counts half; with `untied`, such pairs are dropped.

    With `strata` (whole numbers, such as folds), only patients of the same stratum are compared.
    The interval uses the infinitesimal jackknife, as R's `concordance` does, on the logit scale.
    """
    value, influence = _concordance(time, event, risk, untied, strata)
    if not 0 < value < 1:
        return Estimate(value, np.nan, np.nan)
    widening = np.exp(min(Z_95 * float(np.linalg.norm(influence)) / (value * (1 - value)), 100))
    odds = value / (1 - value)
    return Estimate(value, float(odds / (odds + widening)), float(odds / (odds + 1 / widening)))


def concordance_gain(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, baseline: ArrayLike, strata: ArrayLike | None = None
) -> Estimate:
    """Harrell's C of `risk` minus that of `baseline`, with an interval paired by patient."""
    ours, our_influence = _concordance(time, event, risk, False, strata)
    theirs, their_influence = _concordance(time, event, baseline, False, strata)
    gain, margin = ours - theirs, float(Z_95 * np.linalg.norm(our_influence - their_influence))
    return Estimate(gain, gain - margin, gain + margin)


def _concordance(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, untied: bool, strata: ArrayLike | None
) -> tuple[float, np.ndarray]:
    risk = np.array(risk, dtype=float)
    if np.isnan(risk).any():
        raise UserError("A predicted risk is missing. Leave those patients out.")
    time, event = follow_up(time, event, len(risk))
    stratum = np.zeros(len(risk), dtype=int) if strata is None else np.array(strata, dtype=int)
    right, wrong, tied = _count_pairs(time.copy(), event, risk, stratum)
    credit, pairs = (right, right + wrong) if untied else (right + tied / 2, right + wrong + tied)
    if not pairs.any():
        return np.nan, np.zeros(len(risk))
    value = float(credit.sum() / pairs.sum())
    return value, (credit - value * pairs) / (pairs.sum() / 2)


@njit(cache=True, nogil=True)
def _count_pairs(time: np.ndarray, event: np.ndarray, risk: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """3 x patients: the comparable pairs of each patient that are ordered rightly, wrongly or not at all."""
    counts = np.zeros((3, len(time)))
    for i in np.flatnonzero(event):
        for j in range(len(time)):
            if stratum[j] == stratum[i] and (time[j] > time[i] or (time[j] == time[i] and not event[j])):
                kind = 0 if risk[i] > risk[j] else 1 if risk[i] < risk[j] else 2
                counts[kind, i] += 1
                counts[kind, j] += 1
    return counts
