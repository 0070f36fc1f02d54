"""The sample sheet of raw arrays, and the choice of one array for each patient."""

from pathlib import PurePath

import pandas as pd

from nbomics.cohort.arrays.spec import SampleSheet
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.sources import InputFile
from nbomics.cohort.tables import read_table
from nbomics.core.errors import CohortError


def choose_arrays(
    sheet: SampleSheet, files: list[InputFile], two_colour: bool, findings: Findings
) -> pd.DataFrame:
    """By patient: `file` (an InputFile), `platform` (maybe empty) and, if `two_colour`, `tumour_dye`."""
    where = sheet.file[0].name
    rows = _read(sheet, ["patient", "file", *["tumour_dye"] * two_colour])
    if two_colour:
        rows["tumour_dye"] = rows["tumour_dye"].str.capitalize()
        if unknown := sorted(set(rows["tumour_dye"]) - {"Cy3", "Cy5"}):
            raise CohortError(f"{where}: `tumour_dye` is Cy3 (green) or Cy5 (red), not {examples(unknown)}.")
    if (twice := rows["file"].duplicated()).any():
        raise CohortError(f"{where} lists {examples(rows['file'][twice])} twice. Give each file one row.")

    best = rows["rank"] == rows.groupby("patient")["rank"].transform("min")
    chosen = rows[best].set_index("patient").sort_index()
    if chosen.index.has_duplicates:
        raise CohortError(
            f"{where}: patient {examples(chosen.index[chosen.index.duplicated()].unique())} "
            "has several arrays. "
            "Keep one, or rank the values of a column under `prefer`."
        )
    findings.drop(where, "sample", rows["file"][~best], "another array of this patient is preferred")

    by_name = {PurePath(file.name).name: file for file in files}
    if len(by_name) < len(files):
        raise CohortError(f"{where}: two of the layer's files have the same name. Rename one.")
    if absent := sorted(set(chosen["file"]) - set(by_name)):
        raise CohortError(f"{where} lists {examples(absent)}, which the layer's `file` does not match.")
    findings.drop(where, "sample", set(by_name) - set(rows["file"]), "not in the sample sheet")
    return chosen.drop(columns="rank").assign(file=[by_name[name] for name in chosen["file"]])


def _read(sheet: SampleSheet, required: list[str]) -> pd.DataFrame:
    """With a `rank` that is lower for a preferred array. Earlier columns of `prefer` count for more."""
    parts = []
    for file in sheet.file:
        table = read_table(file, sheet)
        part = pd.DataFrame({name: table.text(table.find(name)) for name in required})
        if (part == "").any(axis=None):
            raise CohortError(f"{file.name}: every row needs its {', '.join(required)}.")
        platform = table.find_usual(["platform"])
        part["platform"] = "" if platform is None else table.text(platform)
        part["rank"] = 0
        for column, order in sheet.prefer.items():
            cells = table.text(table.find(column))
            places = [order.index(cell) if cell in order else len(order) for cell in cells]
            part["rank"] = part["rank"] * (len(order) + 1) + places
        parts.append(part.assign(file=[PurePath(name).name for name in part["file"]]))
    return pd.concat(parts, ignore_index=True)
