"""Any supported file, or a DataFrame, as a Table. The file's extension says what it is."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

import pandas as pd
import pyarrow as pa

from nbomics.cohort import limits
from nbomics.cohort.cells import Notation
from nbomics.cohort.delimited import SizeCheck, header_position, is_commented_header, read_delimited
from nbomics.cohort.findings import examples
from nbomics.cohort.r_data import read_r
from nbomics.cohort.sources import InputFile, Source
from nbomics.cohort.table import Table, cell_text, from_frame
from nbomics.core.errors import CohortError

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_R = (".rda", ".rdata", ".rds")


def is_text_file(file: InputFile) -> bool:
    return (
        not isinstance(file.content, pd.DataFrame)
        and file.path.suffix.lower() not in _WORKBOOKS + _PARQUET + _R
    )


def notation_of(file: InputFile, source: Source) -> Notation:
    return Notation(file.name, source.decimal, tuple(source.missing))


@contextmanager
def reading(file: InputFile) -> Iterator[None]:
    """Turns the errors of decoders and parsers into a message about this file."""
    try:
        yield
    except (
        OSError,
        EOFError,
        ValueError,
        csv.Error,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
    ) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise CohortError(
                f"{file.name} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8, or .xlsx), "
                "or give it the extension of its real format."
            ) from error
        raise CohortError(
            f"{file.name} cannot be read ({error}). Check the file and its extension."
        ) from error


def read_table(
    file: InputFile,
    source: Source,
    text: Collection[str] | None = None,
    check_size: SizeCheck = limits.check_table,
) -> Table:
    """Given `text`, the names of the columns that must stay text, a wide file's numbers are read faster."""
    notation = notation_of(file, source)
    with reading(file):
        if is_text_file(file):
            is_gct = ".gct" in file.path.name.lower()
            skip = 2 if is_gct and source.skip is None else source.skip
            return read_delimited(file.path, notation, skip, text, check_size)
        if isinstance(file.content, pd.DataFrame):
            frame = file.content
        elif file.path.suffix.lower() in _WORKBOOKS:
            return _read_workbook(file, source, check_size)
        elif file.path.suffix.lower() in _PARQUET:
            frame = _read_parquet(file, check_size)
        else:
            limits.check_bytes(file.name, file.path.stat().st_size, limits.OBJECT_BYTES)
            frame = read_r(file, source.sheet)
    if frame.empty:
        raise CohortError(f"{file.name} has no rows of data. Check that it is the intended table.")
    check_size(file.name, *frame.shape)
    return from_frame(frame, notation)


def _read_parquet(file: InputFile, check_size: SizeCheck) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file.path) as parquet:
        check_size(file.name, parquet.metadata.num_rows, parquet.metadata.num_columns)
        return parquet.read().to_pandas()


def _read_workbook(file: InputFile, source: Source, check_size: SizeCheck) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            limits.check_bytes(
                file.name, sum(part.file_size for part in archive.infolist()), limits.OBJECT_BYTES
            )
    try:
        with CalamineWorkbook.from_path(file.path) as workbook:
            name = source.sheet or workbook.sheet_names[0]
            if name not in workbook.sheet_names:
                raise CohortError(
                    f"{file.name} has no sheet {name!r}, only {examples(workbook.sheet_names)}."
                )
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            several = len(workbook.sheet_names) > 1
    except CalamineError as error:
        raise ValueError(error) from error
    check_size(file.name, sheet.height, sheet.width)
    where = f"{file.name} (`sheet` {name!r})" if several else file.name
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)[source.skip or 0 :]]
    rows = [row for row in rows if any(row)]
    if source.skip is None and rows:
        remarks = list(takewhile(lambda row: row[0].startswith("#"), rows[:-1]))
        rows = rows[len(remarks) :]
        if remarks and is_commented_header(remarks[-1], rows[0]):
            rows.insert(0, remarks[-1])
        rows = rows[header_position(rows[:40]) :]
    if len(rows) < 2:
        raise CohortError(f"{where} has no rows of data. Check that it is the intended sheet.")
    columns = [pa.chunked_array([cells], pa.string()) for cells in zip(*rows[1:], strict=True)]
    return Table(rows[0], columns, replace(notation_of(file, source), file=where))
