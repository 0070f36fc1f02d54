"""Kaplan-Meier curves as aggregate tables, and the log-rank test."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from nbomics.survival.outcome import DAYS_PER_YEAR, follow_up

KM_COLUMNS = ["group", "years", "survival", "low", "high", "at_risk", "censored", "events", "tick"]
POINTS_PER_TICK = 40


def kaplan_meier(time: ArrayLike, event: ArrayLike, at: ArrayLike) -> np.ndarray:
    """3 x len(at): the survival estimate at those times, and its 95% log-log Greenwood band."""
    from lifelines import KaplanMeierFitter

    fitted = KaplanMeierFitter().fit(*follow_up(time, event, np.size(time)))
    curve = np.column_stack([fitted.survival_function_, fitted.confidence_interval_])
    return curve[np.searchsorted(fitted.timeline, at, side="right") - 1].T


def km_table(time: ArrayLike, event: ArrayLike, group: ArrayLike) -> pd.DataFrame:
    """Each group's curve on a regular grid of years, so that no row is one patient's. `time` is in days.

    `censored` and `events` count those who left before each time, and `at_risk` the others.
    `survival` and its band are NaN once nobody in the group is followed. `tick` marks the axis ticks.
    """
    group = np.asarray(group)
    time, event = follow_up(time, event, len(group))
    if not len(group):
        return pd.DataFrame(columns=KM_COLUMNS)
    years = time / DAYS_PER_YEAR
    step = _tick_step(years.max())
    points = np.arange(int(years.max() / step * POINTS_PER_TICK) + 2)
    grid = np.round(points * step / POINTS_PER_TICK, 10)
    curves = []
    for name in np.unique(group):
        own_years, own_event = years[group == name], event[group == name]
        events, censored = (
            np.searchsorted(np.sort(own_years[kind]), grid) for kind in (own_event, ~own_event)
        )
        at_risk = len(own_years) - events - censored
        followed = np.r_[True, at_risk[:-1] > 0]
        curve = np.where(followed, kaplan_meier(own_years, own_event, grid), np.nan)
        columns = [str(name), grid, *curve, at_risk, censored, events, points % POINTS_PER_TICK == 0]
        curves.append(pd.DataFrame(dict(zip(KM_COLUMNS, columns, strict=True))))
    return pd.concat(curves, ignore_index=True)


def _tick_step(longest: float) -> float:
    """A round step that gives at most six ticks."""
    longest = max(longest, 1 / DAYS_PER_YEAR)
    decade = 10 ** np.floor(np.log10(longest / 5.9))
    return next(float(m * decade) for m in (1, 2, 3, 4, 5, 10) if longest / (m * decade) <= 5.9001)


def logrank_p(time: ArrayLike, event: ArrayLike, group: ArrayLike) -> float:
    """The log-rank p-value for any number of groups; 1 for a single group or a cohort without events."""
    chi2, freedom = logrank(time, event, group)
    return float(chdtrc(freedom, chi2)) if freedom else 1.0


def logrank(time: ArrayLike, event: ArrayLike, group: ArrayLike) -> tuple[float, int]:
    """The statistic and its degrees of freedom, as R's `survdiff` gives them."""
    names, member = np.unique(np.asarray(group), return_inverse=True)
    time, event = follow_up(time, event, len(member))
    if len(names) < 2 or not event.any():
        return 0.0, 0
    times, deaths = np.unique(time[event], return_counts=True)
    at_risk = np.array(
        [np.sum(member == k) - np.searchsorted(np.sort(time[member == k]), times) for k in range(len(names))]
    )
    total = at_risk.sum(axis=0)
    share = at_risk / total
    excess = np.bincount(member[event], minlength=len(names)) - share @ deaths
    weight = deaths * (total - deaths) / np.maximum(total - 1, 1)
    values, vectors = np.linalg.eigh(np.diag(share @ weight) - (share * weight) @ share.T)
    informative = values > 1e-10
    return float(np.sum((excess @ vectors[:, informative]) ** 2 / values[informative])), int(
        informative.sum()
    )
