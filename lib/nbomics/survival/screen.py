"""The univariate Cox screen: R's score ("log-rank") test with Efron ties, for every feature at once."""

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import ArrayLike
from scipy.special import erfc

from nbomics.core.errors import UserError
from nbomics.survival.outcome import follow_up


def cox_screen(X: pd.DataFrame | np.ndarray, time: ArrayLike, event: ArrayLike) -> pd.DataFrame:
    """By feature: `chi2`, `p`, and `z`, which is positive where high values go with early events.

    `time` and `event` are matched to the rows by patient id when all have the same ids, else by position.
    """
    frame = pd.DataFrame(X, copy=False)
    z = cox_z(frame.to_numpy(), _in_order(time, frame.index), _in_order(event, frame.index))
    return pd.DataFrame({"chi2": z**2, "p": _two_sided_p(z), "z": z}, index=frame.columns)


def cox_p(X: np.ndarray, time: ArrayLike, event: ArrayLike) -> np.ndarray:
    """The p-values alone, from an array of patients x features."""
    return _two_sided_p(cox_z(X, time, event))


def cox_z(X: np.ndarray, time: ArrayLike, event: ArrayLike) -> np.ndarray:
    """Signed score statistics. A constant feature, or a cohort without events, scores 0."""
    time, event = follow_up(time, event, len(X))
    X = np.asarray(X, dtype=float)
    if not event.any():
        return np.zeros(X.shape[1])
    # Latest first, and the events last among equal times: each risk set is then a prefix.
    order = np.lexsort((event, -time))
    expected, moments = _efron_weights(time[order], event[order])
    # A block is a few rows of cache when rows are contiguous, and a few columns when columns are.
    z = _score(X, order, event[order], expected, moments, 4096 if X.flags.c_contiguous else 32)
    if not np.isfinite(z).all():
        raise UserError("The features hold missing or infinite values. Impute or drop them first.")
    return z


def _in_order(values: ArrayLike, patients: pd.Index) -> ArrayLike:
    if isinstance(values, pd.Series) and values.index.is_unique and not isinstance(patients, pd.RangeIndex):
        return values.loc[patients] if patients.isin(values.index).all() else values
    return values


def _two_sided_p(z: np.ndarray) -> np.ndarray:
    return erfc(np.abs(z) / np.sqrt(2))


@njit(cache=True, nogil=True)
def _efron_weights(time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All that depends on the outcomes alone.

    Each patient's expected events under no effect; and, at the last event of each time, the
    coefficients of R², RD and D² in the summed squared means, where R and D are a feature's sums
    over the risk set and over that time's events.
    """
    expected, moments = np.zeros(len(time)), np.zeros((len(time), 3))
    hazard, at_risk = 0.0, len(time)
    while at_risk > 0:
        last, ties = at_risk - 1, 0
        while ties < at_risk and event[last - ties] and time[last - ties] == time[last]:
            ties += 1
        discount = 0.0
        for j in range(ties):
            share, weight = j / ties, 1 / (at_risk - j)
            hazard += weight
            discount += share * weight
            moments[last, 0] += weight**2
            moments[last, 1] -= 2 * share * weight**2
            moments[last, 2] += (share * weight) ** 2
        leaving = max(ties, 1)
        expected[at_risk - leaving : at_risk] = hazard - discount
        at_risk -= leaving
    return expected, moments


@njit(cache=True, nogil=True)
def _score(
    X: np.ndarray, order: np.ndarray, event: np.ndarray, expected: np.ndarray, moments: np.ndarray, width: int
) -> np.ndarray:
    z = np.zeros(X.shape[1])
    for start in range(0, X.shape[1], width):
        size = min(width, X.shape[1] - start)
        # Measuring from a patient who is in every risk set keeps constants at exactly zero.
        origin = X[order[0], start : start + size].copy()
        score, variance, risk_sum, event_sum = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size)
        for i in range(len(order)):
            row, weight, happened = X[order[i], start : start + size], expected[i], 1.0 * event[i]
            for k in range(size):
                x = row[k] - origin[k]
                score[k] += (happened - weight) * x
                variance[k] += weight * x * x
                risk_sum[k] += x
                event_sum[k] += happened * x
            rr, rd, dd = moments[i, 0], moments[i, 1], moments[i, 2]
            if rr > 0:
                for k in range(size):
                    r, d = risk_sum[k], event_sum[k]
                    variance[k] -= rr * r * r + rd * r * d + dd * d * d
                    event_sum[k] = 0.0
        for k in range(size):
            if not variance[k] <= 0:
                z[start + k] = score[k] / np.sqrt(variance[k])
    return z
