"""Several survival outcomes of the same patients, which a permutation moves together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd


class Outcome(NamedTuple):
    """`time` and `event` of the patients whom the mask `known` selects."""

    name: str
    known: np.ndarray
    time: np.ndarray
    event: np.ndarray


@dataclass(frozen=True)
class Outcomes:
    names: tuple[str, ...]
    time: np.ndarray
    """Patients x outcomes, NaN where unknown."""
    event: np.ndarray

    @classmethod
    def from_tables(cls, survival: Mapping[str, pd.DataFrame], patients: pd.Index) -> Self:
        """From a cohort's `survival`, in the order of `patients`."""
        tables = [table[["time", "event"]].astype(float).reindex(patients) for table in survival.values()]
        values = np.stack([table.to_numpy() for table in tables], axis=1)
        return cls(tuple(survival), values[..., 0], values[..., 1] == 1)

    def take(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(self.names, self.time[rows], self.event[rows])

    def only(self, name: str) -> "Outcomes":
        column = [self.names.index(name)]
        return Outcomes((name,), self.time[:, column], self.event[:, column])

    def __iter__(self) -> Iterator[Outcome]:
        for name, time, event in zip(self.names, self.time.T, self.event.T, strict=True):
            known = ~np.isnan(time)
            yield Outcome(name, known, time[known], event[known])
