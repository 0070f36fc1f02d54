"""The sample table in the header of a GEO series matrix."""

import csv

import pandas as pd

from nbomics.cohort.delimited import open_lines
from nbomics.cohort.sources import InputFile
from nbomics.core.errors import CohortError


def is_series_matrix(file: InputFile) -> bool:
    with open_lines(file.path) as lines:
        return next(lines, "").lstrip('\ufeff"').startswith(("!Series_", "!Sample_"))


def sample_table(file: InputFile) -> pd.DataFrame:
    """A row for each sample: `title`, `geo_accession` and the like, and each of its `key: value` cells."""
    columns: dict[str, dict[int, str]] = {}
    with open_lines(file.path) as lines:
        for line in lines:
            if line.startswith("!series_matrix_table_begin"):
                break
            if not line.startswith("!Sample_"):
                continue
            field, *cells = next(csv.reader([line], delimiter="\t"))
            field = field.removeprefix("!Sample_")
            for sample, cell in enumerate(cells):
                key = field
                # GEO closes the gap where a sample lacks a key, so one line can hold different keys.
                if field.startswith("characteristics") and ":" in cell:
                    key, cell = cell.split(":", 1)
                    key = key.strip() + ("" if field.endswith("ch1") else f" ({field[-3:]})")
                if cell.strip():
                    columns.setdefault(key, {}).setdefault(sample, cell.strip())
    if not columns:
        raise CohortError(f"{file.name} has no `!Sample_` lines. Download the series matrix again.")
    return pd.DataFrame(columns).sort_index().fillna("").reset_index(drop=True)
