"""The part of a description that says which files to read, and how."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator, ValidationInfo

from nbomics.core.errors import CohortError
from nbomics.core.fingerprint import fingerprint
from nbomics.core.settings import Settings


@dataclass(frozen=True)
class InputFile:
    """A file or a DataFrame. The cache knows it by name and content, wherever it lies."""

    name: str
    sha256: str
    content: Path | pd.DataFrame = field(compare=False, repr=False)

    @property
    def path(self) -> Path:
        if not isinstance(self.content, Path):
            raise CohortError("This format must be given as a file, not as a DataFrame.")
        return self.content


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _files(value: Any, info: ValidationInfo) -> list[InputFile]:
    files = []
    for item in _as_list(value):
        if isinstance(item, InputFile):
            files.append(item)
        elif isinstance(item, pd.DataFrame):
            files.append(InputFile("DataFrame", fingerprint(item), item))
        elif not isinstance(item, str | Path) or not str(item):
            raise ValueError("give a path, a glob, a DataFrame or a list of them")
        elif info.context:
            files += info.context["find"](str(item))
        else:
            files.append(InputFile(str(item), "", Path(item)))
    if not _as_list(value):
        raise ValueError("give at least one file")
    return files


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return pattern


Files = Annotated[
    list[InputFile], PlainValidator(_files), PlainSerializer(lambda files: [f.name for f in files])
]
Pattern = Annotated[str, AfterValidator(_compiles)]
Labels = Annotated[list[str], BeforeValidator(lambda value: [str(item) for item in _as_list(value)])]
Build = Literal["hg18", "hg19", "hg38"]
OneOrMore = BeforeValidator(_as_list)


class Source(Settings):
    """Files that are read in the same way."""

    file: Files
    """A path relative to the description, a glob, `registry:NAME`, or a list of them."""
    sheet: str | None = None
    """The sheet of a workbook (default: the first) or the object of an RData file."""
    skip: int | None = Field(None, ge=0)
    """Lines above the header, where they are not recognised."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the numbers leave it open. The other mark then separates thousands."""
    missing: Labels = Field(default_factory=list)
    """More ways to write a missing value."""


class GeneTable(Source):
    """Gene positions. Columns that are not named are found by their usual names."""

    build: Build | None = None
    symbol: str | None = None
    chromosome: str | None = None
    start: str | None = None
    end: str | None = None
    biotypes: Labels = Field(["protein_coding"])
    """The genes to keep, if the table has a biotype column."""
    sex_chromosomes: bool = False


class PatientSource(Source):
    """Files whose rows or columns are patients."""

    id: str | None = None
    """The column of ids."""
    id_pattern: Pattern | None = None
    """Its first bracketed group is the patient's id; samples that do not match are left out."""
    repeats: Literal["agree", "first", "mean", "drop"] = "agree"
    """For several samples of one patient; `first` goes by the order of the sample ids."""
    select: Pattern | None = None
    """Keep only the columns or features that match."""
    drop: Pattern | None = None
    """Leave out the columns or features that match."""

    def keeps(self, name: str) -> bool:
        selected = self.select is None or re.search(self.select, name, re.IGNORECASE)
        return bool(selected) and not (self.drop and re.search(self.drop, name, re.IGNORECASE))
