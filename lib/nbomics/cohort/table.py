"""A table as it stands in a file, before anything is made of its cells."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nbomics.cohort.cells import Notation, looks_numeric, name_key, tidy
from nbomics.cohort.findings import examples
from nbomics.core.errors import CohortError


@dataclass(frozen=True)
class Table:
    header: list[str]
    """Names may repeat or be empty, so columns go by position."""
    columns: list[pa.ChunkedArray]
    """Each holds text or floats."""
    notation: Notation

    @property
    def name(self) -> str:
        return self.notation.file

    def __len__(self) -> int:
        return len(self.columns[0])

    def is_text(self, column: int) -> bool:
        return self.columns[column].type != pa.float64()

    def has_numbers(self, column: int) -> bool:
        return not self.is_text(column) or any(map(looks_numeric, self.text(column)))

    def text(self, column: int) -> list[str]:
        cells = self.columns[column].to_numpy().tolist()
        return [tidy(cell or "") for cell in cells] if self.is_text(column) else list(map(cell_text, cells))

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(dict(enumerate(map(self.text, range(len(self.header)))))).set_axis(
            self.header, axis=1
        )

    def numbers(self, columns: Sequence[int], rows: np.ndarray | None = None) -> np.ndarray:
        """Columns x rows. NaN stands for a missing cell, infinity for one that is not a finite number."""
        rows = np.arange(len(self)) if rows is None else rows
        values = np.empty((len(columns), len(rows)))
        textual = [at for at, column in enumerate(columns) if self.is_text(column)]

        def gather(positions: np.ndarray) -> None:
            for at in positions:
                np.take(self.columns[columns[at]].to_numpy(), rows, out=values[at], mode="clip")

        parsed = np.setdiff1d(np.arange(len(columns)), textual).astype(int)
        with ThreadPoolExecutor() as pool:  # on as many threads as Arrow parsed them with
            list(pool.map(gather, np.array_split(parsed, pa.cpu_count())))
        if textual:
            cells = pa.chunked_array(
                [c for at in textual for c in self.columns[columns[at]].chunks], pa.string()
            )
            values[textual] = self.notation.numbers(cells).reshape(len(textual), len(self))[:, rows]
        return self.notation.without_codes(values)

    def find(self, name: str) -> int:
        return find_column(name, self.header, self.name)

    def find_usual(self, names: Iterable[str]) -> int | None:
        """The column with the first of these names that occurs."""
        keys = [name_key(name) for name in self.header]
        return next((keys.index(name_key(name)) for name in names if name_key(name) in keys), None)


def find_column(name: str, header: Sequence[str], where: str) -> int:
    """An exact name wins; failing that, letter case and punctuation do not count."""
    found = [at for at, other in enumerate(header) if other == name]
    found = found or [at for at, other in enumerate(header) if name_key(other) == name_key(name)]
    if len(found) > 1:
        raise CohortError(
            f"{where}: the header {name!r} is repeated, in columns {found[0] + 1} and {found[1] + 1}. "
            "Rename or delete one of them."
        )
    if not found:
        nearest = get_close_matches(name, header[:2000], 3)
        hint = (
            f"the nearest names are {examples(nearest)}"
            if nearest
            else f"its columns are {examples(header, 12)}"
        )
        raise CohortError(f"{where} has no column {name!r}; {hint}. Correct the name in the description.")
    return found[0]


def cell_text(cell: Any) -> str:
    """A typed cell, from a workbook or a DataFrame, as a text file would hold it."""
    if isinstance(cell, str):
        return tidy(cell)
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(float(cell))
    return str(cell)


def from_frame(frame: pd.DataFrame, notation: Notation) -> Table:
    """Row names become the first column, unless they only count the rows."""
    header = [cell_text(name) for name in frame.columns]
    columns = [_column(column) for _, column in frame.items()]
    if frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex):
        levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
        header = [cell_text(level.name) for level in levels] + header
        columns = [_text_column(level) for level in levels] + columns
    return Table(header, columns, notation)


def _column(column: pd.Series) -> pa.ChunkedArray:
    # Whole numbers beyond 2**53 are barcodes, which a float would round.
    if column.dtype.kind in "fb" or (column.dtype.kind in "iu" and not (column.abs() > 2**53).any()):
        return pa.chunked_array([column.to_numpy(float, na_value=np.nan)])
    return _text_column(column)


def _text_column(cells: Iterable[Any]) -> pa.ChunkedArray:
    return pa.chunked_array([[cell_text(cell) for cell in cells]], pa.string())
