"""Result tables as CSV files in which text stays text."""

import csv
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from nbomics.core.files import atomic_path

# A spreadsheet would run a cell that opens with one of these; a leading apostrophe stops it.
_FORMULA_START = r"^(?=[=+\-@'\t\r])"


def text_columns(table: pd.DataFrame) -> list[str]:
    return [
        name
        for name, column in table.items()
        if column.dtype.kind == "O" and any(isinstance(cell, str) for cell in column)
    ]


def write_table(table: pd.DataFrame, path: Path) -> None:
    guarded = table.copy()
    for name in text_columns(table):
        guarded[name] = table[name].astype("string").str.replace(_FORMULA_START, "'", regex=True)
    guarded.columns = guarded.columns.astype(str).str.replace(_FORMULA_START, "'", regex=True)
    with atomic_path(path) as scratch:
        guarded.to_csv(scratch, index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def read_table(path: Path, text: Iterable[str]) -> pd.DataFrame:
    """Read what `write_table` wrote. `text` names its text columns, so that `001` and `NA` survive."""
    text = list(text)
    table = pd.read_csv(
        path,
        dtype={spelling: str for name in text for spelling in (name, f"'{name}")},
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    table.columns = table.columns.str.removeprefix("'")
    for name in text:
        table[name] = table[name].str.removeprefix("'")
    return table
