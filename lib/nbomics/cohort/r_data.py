"""RData and RDS files. Parsing them is slow, so this module imports little that would void its cache."""

import warnings

import pandas as pd

from nbomics.cohort.findings import examples
from nbomics.cohort.sources import InputFile
from nbomics.core.cache import cached
from nbomics.core.errors import CohortError


@cached
def read_r(file: InputFile, name: str | None) -> pd.DataFrame:
    """The data frame or matrix called `name`, or the only one in the file."""
    import rdata

    with warnings.catch_warnings(action="ignore"):  # it warns of every tibble
        try:
            content = rdata.conversion.convert(rdata.parser.parse_file(file.path), default_encoding="utf_8")
        except Exception as error:  # the parser has no error type of its own
            raise CohortError(f"{file.name} cannot be read as R data ({error}). Save it again.") from error
    objects = content if isinstance(content, dict) else {name or "": content}
    tables = {key: value for key, value in objects.items() if getattr(value, "ndim", 0) == 2}
    if name is None and len(tables) == 1:
        (name,) = tables
    if name not in tables:
        raise CohortError(
            f"{file.name} holds these data frames and matrices: {examples(tables) or 'none'}. Name one as "
            "`sheet`."
        )
    table = tables[name]
    if hasattr(table, "to_pandas"):  # a matrix with row and column names
        return table.to_pandas().rename_axis(index=None, columns=None)
    return pd.DataFrame(table)
