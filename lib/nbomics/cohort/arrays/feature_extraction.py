"""Agilent Feature Extraction text files, one-colour and two-colour."""

import csv
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nbomics.cohort.sources import InputFile
from nbomics.cohort.tables import reading
from nbomics.core.errors import CohortError

_TEXT = {
    "FeatureNum": "feature",
    "ProbeName": "probe",
    "SystematicName": "location",
    "GeneName": "gene",
    "Sequence": "sequence",
}
_SIGNALS = {"gMedianSignal": "green", "rMedianSignal": "red", "gBGMedianSignal": "green_background"}
_FLAGS = ("gIsFeatNonUnifOL", "rIsFeatNonUnifOL", "IsManualFlag")
_PARAMETERS_LINE, _FEATURES_LINE = 2, 10


@dataclass(frozen=True)
class Scan:
    build: str | None
    """The genome build of `location`, such as `hg18`."""
    spots: pd.DataFrame
    """One row for each spot that is no control: `feature`, `probe`, `green`, `flagged`, and where the
    file has them `red`, `green_background`, `location`, `gene` and `sequence`."""


def read_scan(file: InputFile) -> Scan:
    parameters = _block(file, "FEPARAMS", _PARAMETERS_LINE, nrows=1, dtype=str).iloc[0].dropna()
    types = dict.fromkeys(["FEATURES", *_TEXT], "str") | dict.fromkeys(
        ["ControlType", *_SIGNALS, *_FLAGS], "float"
    )
    spots = _block(file, "FEATURES", _FEATURES_LINE, usecols=types.__contains__, dtype=types)
    for column in ("FeatureNum", "ControlType", "ProbeName", "gMedianSignal"):
        if column not in spots:
            raise CohortError(
                f"{file.name} has no column {column}. Export the scan with the standard columns."
            )
    spots = spots[spots["ControlType"] == 0]
    if spots.empty or spots.filter(_SIGNALS).isna().any(axis=None):
        raise CohortError(f"{file.name} lacks the signals of some or all of its probes. Is it cut short?")
    flagged = spots.filter(_FLAGS).eq(1).any(axis=1)
    names = _TEXT | _SIGNALS
    return Scan(
        build=parameters.get("Grid_GenomicBuild", "").partition(":")[0] or None,
        spots=spots.filter(names).rename(columns=names).assign(flagged=flagged).reset_index(drop=True),
    )


def _block(file: InputFile, name: str, line: int, **options: Any) -> pd.DataFrame:
    with reading(file):
        # The scanner's software writes Windows paths in that computer's code page.
        block = pd.read_csv(
            file.path,
            sep="\t",
            skiprows=line - 1,
            quoting=csv.QUOTE_NONE,
            encoding="latin-1",
            index_col=False,
            **options,
        )
    if name not in block or block.empty:
        raise CohortError(
            f"{file.name} is not an Agilent Feature Extraction file: no {name} block starts on line {line}."
        )
    return block
