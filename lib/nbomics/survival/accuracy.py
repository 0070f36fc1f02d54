"""How good predicted probabilities are at one horizon, given censored follow-up."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nbomics.survival.curves import kaplan_meier
from nbomics.survival.ridge import ridge_path

THRESHOLDS = np.arange(2, 92, 2) / 100


class Status(NamedTuple):
    """Each patient's weight as a case (event by the horizon) and as a control (followed beyond it).

    Patients censored earlier are neither; the others stand in for them, weighted by the inverse
    probability of staying uncensored. Together the weights sum to 1.
    """

    case: np.ndarray
    control: np.ndarray


def status_at(time: np.ndarray, event: np.ndarray, horizon: float) -> Status | None:
    """None when there is no case or no control."""
    case, control = event & (time <= horizon), time > horizon
    if not case.any() or not control.any():
        return None
    # Reverse Kaplan-Meier. At a tied time the events leave first, so they were never at risk of censoring.
    times, censored = np.unique(time[~event], return_counts=True)
    later = len(time) - np.searchsorted(np.sort(time), times, side="right")
    uncensored = np.r_[1, np.cumprod(later / (later + censored))]
    until_event = uncensored[np.searchsorted(times, np.minimum(time, horizon))]
    until_horizon = uncensored[np.searchsorted(times, horizon, side="right")]
    return Status(case / until_event / len(time), control / until_horizon / len(time))


def time_dependent_auc(status: Status, risk: np.ndarray, strata: np.ndarray | None = None) -> float:
    """The chance that a case has a higher risk than a control (cumulative cases, dynamic controls).

    With `strata`, such as folds, only patients of the same stratum are compared.
    """
    strata = np.zeros(len(risk)) if strata is None else strata
    credit = pairs = 0.0
    for members in (strata == stratum for stratum in np.unique(strata)):
        level = np.unique(risk[members], return_inverse=True)[1]
        cases, controls = (
            np.bincount(level, status.case[members]),
            np.bincount(level, status.control[members]),
        )
        credit += cases @ (controls.cumsum() - controls / 2)
        pairs += cases.sum() * controls.sum()
    return float(credit / pairs) if pairs else np.nan


def brier_score(status: Status, risk: np.ndarray) -> float:
    return float(status.case @ (1 - risk) ** 2 + status.control @ risk**2)


def net_benefit(status: Status, risk: np.ndarray, thresholds: np.ndarray = THRESHOLDS) -> np.ndarray:
    """True positives less false positives weighted by the threshold's odds, per patient."""
    flagged = risk >= thresholds[:, None]
    return flagged @ status.case - flagged @ status.control * thresholds / (1 - thresholds)


def calibration_slope(time: np.ndarray, event: np.ndarray, score: np.ndarray) -> float:
    """The Cox coefficient of the score: 1 if its spread is right, and less if it is overconfident."""
    if np.ptp(score) == 0:
        return np.nan
    standard = score[:, None] / score.std()
    return float(ridge_path(standard[:, :0], standard, time, event, [1e-6])[0, 0] / score.std())


def calibration_groups(time: np.ndarray, event: np.ndarray, risk: np.ndarray, horizon: float) -> pd.DataFrame:
    """Predicted against observed (Kaplan-Meier) risk, in up to five groups of about 15 patients or more."""
    cuts = np.quantile(risk, np.linspace(0, 1, np.clip(len(risk) // 15, 1, 5) + 1)[1:-1])
    group = np.searchsorted(cuts, risk)
    rows = []
    for members in (group == number for number in np.unique(group)):
        if members.sum() >= 5:
            observed, high, low = 1 - kaplan_meier(time[members], event[members], [horizon])[:, 0]
            rows.append((members.sum(), risk[members].mean(), observed, low, high))
    return pd.DataFrame(rows, columns=["n", "predicted", "observed", "observed_low", "observed_high"])
