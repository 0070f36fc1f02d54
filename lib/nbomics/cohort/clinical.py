"""The clinical table: one or more files joined on the patient id, every cell kept as text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from nbomics.cohort import limits
from nbomics.cohort.cells import Notation, has_decimal_commas, label_key, name_key
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.geo import is_series_matrix, sample_table
from nbomics.cohort.ids import Roster, extract_ids
from nbomics.cohort.sources import InputFile, PatientSource
from nbomics.cohort.table import Table, find_column, from_frame
from nbomics.cohort.tables import is_text_file, notation_of, read_table, reading
from nbomics.core.errors import CohortError

USUAL_ID_NAMES = ("patient", "patient_id", "case_id", "id", "sample", "sample_id")


@dataclass(frozen=True)
class Column:
    name: str
    notation: Notation
    cells: pd.Series
    """Text by patient; a patient's repeated rows are all here."""
    first_wins: bool = False

    @property
    def where(self) -> str:
        return f"{self.notation.file}, column {self.name!r}"


@dataclass
class Clinical:
    """Rows or files that disagree are a fault only in a column that is used, so columns merge on request."""

    patients: pd.Index
    id_name: str
    columns: list[Column]

    def parts(self, name: str) -> list[Column]:
        """The column of this name in each file that has one."""
        names = list(dict.fromkeys(column.name for column in self.columns))
        same = [other for other in names if other == name] or [
            n for n in names if name_key(n) == name_key(name)
        ]
        if not same:
            find_column(
                name, names, " + ".join(dict.fromkeys(column.notation.file for column in self.columns))
            )
        parts = [column for column in self.columns if column.name in same]
        for one, other in pairwise(parts):
            if one.notation is other.notation:
                raise CohortError(f"{one.where}: this header is repeated. Rename or delete one of the two.")
        return parts

    def where(self, name: str) -> str:
        return self.parts(name)[0].where

    def text(self, name: str, declared: Sequence[str] = (), strict: bool = False) -> pd.Series:
        """Labels by patient, without missing ones. A `declared` label is never taken as missing."""
        wanted = set(map(label_key, declared))
        parts = []
        for part in self.parts(name):
            absent = part.notation.missing - wanted
            cells = part.cells[~part.cells.str.casefold().isin(absent)]
            parts.append(cells[~cells.index.duplicated()] if part.first_wins and not strict else cells)
        cells = pd.concat(parts)
        return self._merged(name, cells, cells.map(label_key))

    def numbers(self, name: str) -> pd.Series:
        """Finite numbers by patient, without missing ones."""
        parts = []
        for part in self.parts(name):
            values = _as_numbers(part)
            if (faulty := part.cells[np.isinf(values).to_numpy()]).size:
                raise CohortError(
                    f"{part.where}: {faulty.iloc[0]!r} (patient {faulty.index[0]!r}) is not a finite number"
                    f"{f', nor are {faulty.size - 1} more cells' * (faulty.size > 1)}. Correct it, list it "
                    "under `missing`, or declare the `decimal` mark if thousands are separated."
                )
            values = values.dropna()
            parts.append(values[~values.index.duplicated()] if part.first_wins else values)
        values = pd.concat(parts)
        return self._merged(name, values, values)

    def frame(self) -> pd.DataFrame:
        """Every column, as numbers where all its cells are; a value on which rows disagree is missing."""
        parts: dict[str, list[pd.Series]] = {}
        for column in self.columns:
            values = column.cells[~column.cells.str.casefold().isin(column.notation.missing)]
            try:
                numbers = _as_numbers(column).dropna()
                values = values if np.isinf(numbers).any() else numbers
            except CohortError:
                pass
            parts.setdefault(column.name, []).append(
                values[~values.index.duplicated()] if column.first_wins else values
            )
        merged = {}
        for name, series in parts.items():
            values = pd.concat([part for part in series if part.size] or series)
            distinct = values[~pd.MultiIndex.from_arrays([values.index, values]).duplicated()]
            merged[name] = distinct[~distinct.index.duplicated(keep=False)].reindex(self.patients)
        return pd.DataFrame(merged, index=self.patients).sort_index(axis=1)

    def _merged(self, name: str, values: pd.Series, keys: pd.Series) -> pd.Series:
        distinct = values[~pd.MultiIndex.from_arrays([keys.index, keys]).duplicated()]
        distinct = distinct[distinct.index.isin(self.patients)].sort_index(kind="stable")
        if (torn := distinct.index[distinct.index.duplicated()].unique()).size:
            raise CohortError(
                f"{self.where(name)}: patient {torn[0]!r} has both {examples(distinct[torn[0]], 3)}"
                f"{f', and {torn.size - 1} more patients have two values' * (torn.size > 1)}. "
                "Keep one row for each patient, or set `repeats: drop` to leave these patients out."
            )
        return distinct.rename(None).rename_axis("patient")


def _as_numbers(column: Column) -> pd.Series:
    return pd.Series(
        column.notation.numbers(pa.array(column.cells.tolist(), pa.string())), column.cells.index
    )


def read_clinical(sources: Sequence[PatientSource], findings: Findings) -> Clinical:
    """The files of the first source say who the patients are; later sources add columns."""
    patients: set[str] = set()
    columns: list[Column] = []
    id_name = ""
    for number, source in enumerate(sources):
        if source.repeats == "mean":
            raise CohortError("Clinical rows cannot be averaged. Set `repeats` to agree, first or drop.")
        for file in source.file:
            table = read_clinical_file(file, source)
            at = _id_column(table, source)
            samples = table.text(at)
            ids = extract_ids(samples, source.id_pattern)
            if number == 0:
                absent = table.notation.missing
                ids = [None if text and text.casefold() in absent else text for text in ids]
                if not any(ids):
                    raise CohortError(
                        f"{table.name}, column {table.header[at]!r}: no id is left of "
                        f"{examples(samples, 3)}. Correct `id` or `id_pattern`."
                    )
                id_name = id_name or table.header[at]
            elif not any(ids := (roster := Roster(patients)).match(ids)):
                raise roster.no_overlap(table.name, samples)
            rows = _rows(table, source, samples, ids, findings)
            patients |= set(rows.index) if number == 0 else set()
            columns += _columns(table, source, at, rows, distinct_samples=len(set(samples)) == len(samples))
    return Clinical(pd.Index(sorted(patients), dtype=object, name="patient"), id_name, columns)


def read_clinical_file(file: InputFile, source: PatientSource) -> Table:
    with reading(file):
        if is_text_file(file) and is_series_matrix(file):
            return from_frame(sample_table(file), notation_of(file, source))
    table = read_table(file, source)
    # Columns are converted one at a time, but any of them may show how the file writes numbers.
    text = [chunk for at, column in enumerate(table.columns) if table.is_text(at) for chunk in column.chunks]
    if has_decimal_commas(pa.chunked_array(text, pa.string())):
        return replace(table, notation=replace(table.notation, comma_locale=True))
    return table


def _id_column(table: Table, source: PatientSource) -> int:
    return table.find(source.id) if source.id is not None else table.find_usual(USUAL_ID_NAMES) or 0


def _rows(
    table: Table, source: PatientSource, samples: list[str], ids: list[str | None], findings: Findings
) -> pd.Series:
    """Row positions by patient, in the order of the sample ids."""
    unknown = [sample for sample, patient in zip(samples, ids, strict=True) if sample and not patient]
    findings.drop(
        table.name, "patient", unknown, "not a patient's id (by `id_pattern` or the first clinical table)"
    )
    nameless = [row for row, sample in enumerate(samples) if not sample]
    if nameless:
        filled = table.frame().iloc[nameless].ne("").any(axis=1)
        findings.drop(table.name, "row", [f"data row {row + 1}" for row in filled.index[filled]], "no id")
    order = sorted((row for row, patient in enumerate(ids) if patient), key=samples.__getitem__)
    rows = pd.Series(order, pd.Index([ids[row] for row in order], dtype=object), dtype=int)
    repeated = rows.index.duplicated(keep=False)
    if source.repeats == "drop":
        findings.drop(table.name, "patient", rows.index[repeated], "several rows (`repeats: drop`)")
        return rows[~repeated]
    findings.drop(table.name, "patient", rows.index[repeated], "kept: several rows merged into one")
    return rows


def _columns(
    table: Table, source: PatientSource, id_at: int, rows: pd.Series, distinct_samples: bool
) -> list[Column]:
    if sum(map(source.keeps, table.header)) > limits.CLINICAL_COLUMNS:
        raise CohortError(
            f"{table.name}: a clinical table is limited to {limits.CLINICAL_COLUMNS:,} columns. "
            "Leave the features out of it with `drop` or `select`."
        )
    # Among rows with the very same id none is first, unless the order of the file were to count.
    first_wins = source.repeats == "first" and distinct_samples
    return [
        Column(
            name, table.notation, pd.Series(np.array(table.text(at), object)[rows], rows.index), first_wins
        )
        for at, name in enumerate(table.header)
        if name and at != id_at and source.keeps(name)
    ]
