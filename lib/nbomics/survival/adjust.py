"""Does a grouping say anything about survival that the known risk factors do not?"""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nbomics.survival.outcome import follow_up


class HazardRatio(NamedTuple):
    """Crude and adjusted hazard ratios with 95% intervals. Where one is NaN, `hr_status` says why."""

    hr: float
    hr_low: float
    hr_high: float
    hr_p: float
    hr_adjusted: float
    hr_adjusted_low: float
    hr_adjusted_high: float
    hr_adjusted_p: float
    ph_p: float
    """Schoenfeld test in the adjusted model; a small value says that the ratio changes over time."""
    adjusted_for: str
    n_adjusted: int
    hr_status: str


def hazard_ratio(
    time: ArrayLike, event: ArrayLike, exposed: ArrayLike, covariates: pd.DataFrame | None = None
) -> HazardRatio:
    """The hazard of the `exposed` (booleans) against the others. Rows are matched by position.

    The adjusted model uses the patients whose covariates are known. It leaves out covariates
    that most patients lack, that are constant, or that repeat earlier ones.
    """
    exposed = np.asarray(exposed, dtype=float)
    time, event = follow_up(time, event, len(exposed))
    known = pd.DataFrame(index=range(len(time))) if covariates is None else covariates.astype(float)
    known = known.loc[:, known.notna().mean() >= 0.5]
    known = known.loc[:, known.nunique() > 1]
    complete = known.notna().all(axis=1).to_numpy()
    known = known.loc[complete, _independent(known.to_numpy()[complete])]
    crude, status = _fit(time, event, exposed[:, None])
    adjusted = crude
    if status == "ok" and len(known.columns):
        adjusted, status = _fit(time[complete], event[complete], np.column_stack([exposed[complete], known]))
        status = status if status == "ok" else f"not adjusted: {status}"
    n_adjusted = len(known) if len(known.columns) else len(time)
    return HazardRatio(*crude[:4], *adjusted, ", ".join(map(str, known.columns)), n_adjusted, status)


def _independent(columns: np.ndarray) -> np.ndarray:
    """Marks the columns that are no linear combination of a constant and the columns before them."""
    kept = np.zeros(columns.shape[1], dtype=bool)
    for column in range(columns.shape[1] if len(columns) else 0):
        kept[column] = True
        design = np.column_stack([np.ones(len(columns)), columns[:, kept]])
        kept[column] = np.linalg.matrix_rank(design) == design.shape[1]
    return kept


def _fit(
    time: np.ndarray, event: np.ndarray, design: np.ndarray
) -> tuple[tuple[float, float, float, float, float], str]:
    """Ratio, interval, p and proportional-hazards p of the first column, and a status."""
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError
    from lifelines.statistics import proportional_hazard_test

    nothing = (np.nan,) * 5
    if len(np.unique(design[:, 0])) < 2:
        return nothing, "one group only"
    if len(np.unique(design[event, 0])) < 2:
        return nothing, "a group has no events"
    if not _independent(design).all():
        return nothing, "the covariates determine the groups"
    data = pd.DataFrame(design).add_prefix("x").assign(time=time, event=event)
    with warnings.catch_warnings():
        # A covariate level without events diverges, which leaves our coefficient sound.
        warnings.simplefilter("ignore")
        try:
            model = CoxPHFitter().fit(data, "time", "event")
        except ConvergenceError:
            return nothing, "the model did not converge"
        row = model.summary.loc["x0"]
        if not row["se(coef)"] < 10:
            return nothing, "the groups are separated completely"
        ph_p = proportional_hazard_test(model, data, time_transform="km").summary.loc["x0", "p"]
    return (row["exp(coef)"], row["exp(coef) lower 95%"], row["exp(coef) upper 95%"], row["p"], ph_p), "ok"
