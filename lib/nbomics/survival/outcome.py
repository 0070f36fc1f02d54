"""Checking follow-up before it is used."""

import numpy as np
from numpy.typing import ArrayLike

from nbomics.core.errors import UserError

DAYS_PER_YEAR = 365.25


def follow_up(time: ArrayLike, event: ArrayLike, patients: int) -> tuple[np.ndarray, np.ndarray]:
    """Times as floats and events as booleans. A status coded 1/2 is refused, not read as all events."""
    time, event = np.asarray(time, dtype=float), np.asarray(event)
    if time.shape != (patients,) or event.shape != (patients,):
        raise UserError(f"There are {patients} patients, but {time.size} times and {event.size} event flags.")
    if not (np.isfinite(time) & (time >= 0)).all():
        raise UserError("A follow-up time is missing or negative. Leave those patients out.")
    if event.dtype != bool and not np.isin(event, (0, 1)).all():
        raise UserError("Event flags must be 1 (event) or 0 (censored). Recode a 1/2 or missing status.")
    return time, event.astype(bool)
