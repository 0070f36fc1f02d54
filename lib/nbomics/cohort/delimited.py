"""Delimited text: find the separator and the header in the first lines, then let Arrow parse the rest."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.io.common import get_handle
from pyarrow import csv as arrow_csv

from nbomics.cohort import limits
from nbomics.cohort.cells import MISSING, Notation, looks_numeric, name_key, tidy
from nbomics.cohort.table import Table
from nbomics.core.errors import CohortError

SizeCheck = Callable[[str, int, int], None]

_REMARKS = ("#", "!", "^")  # the last two are GEO's
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 2_000_000
_NARROW = 64
"""Up to this many columns everything is read as text, which keeps ids such as 001 in any column."""


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    sample: list[list[str]]
    offset: int
    """Bytes up to the end of the header."""


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with get_handle(path, "rb", compression="infer", is_text=False) as opened:
        yield opened.handle


@contextmanager
def open_lines(path: Path) -> Iterator[Iterator[str]]:
    """The lines with their endings, and with a byte-order mark if there is one."""

    def lines(stream: IO[str]) -> Iterator[str]:
        total = 0
        while line := stream.readline(limits.LINE_BYTES + 1):
            limits.check_bytes(f"A line of {path.name}", len(line), limits.LINE_BYTES)
            limits.check_bytes(path.name, total := total + len(line), limits.OBJECT_BYTES)
            yield line

    with open_bytes(path) as stream:
        yield lines(io.TextIOWrapper(stream, encoding="utf-8", newline=""))


def read_delimited(
    path: Path, notation: Notation, skip: int | None, text: Collection[str] | None, check_size: SizeCheck
) -> Table:
    """Columns named in `text` stay text, and so do all of them if it is None."""
    layout = _layout(path, notation.file, skip)
    width = len(layout.header)
    check_size(notation.file, 1, width)
    rows, size = _measure(path, notation.file, width, check_size)
    notation = replace(notation, comma_locale=layout.separator == ";")
    # A block of many rows keeps the cost per column low in a wide file.
    block = int(np.clip(1024 * size // rows, 1 << 20, 1 << 27))
    if text is not None and width > _NARROW:
        with suppress(pa.ArrowInvalid, CohortError):  # the reading as text below names the faulty cell
            numeric, decimal = _numeric_columns(layout, notation, text)
            return _parse(path, layout, notation, block, numeric, decimal)
    return _parse(path, layout, notation, block, set(), ".")


def header_position(rows: list[list[str]]) -> int:
    """The first row that is as full as a header; titles and notes above it fill few cells."""
    filled = [sum(map(bool, row)) for row in rows]
    fullest = max(filled)
    return next(
        at
        for at, row in enumerate(rows)
        if 2 * filled[at] > fullest or (filled[at] == 1 and fullest == 2 and not row[0])
    )


def _layout(path: Path, name: str, skip: int | None) -> _Layout:
    lines: list[str] = []
    ends: list[int] = []
    remark, remark_end, offset = "", 0, 0
    with open_lines(path) as stream:
        for number, line in enumerate(stream):
            offset += len(line.encode())
            line = line.removeprefix("\ufeff")
            if number < (skip or 0) or not line.strip(' \t\r\n,;"'):
                continue
            if line.lstrip('"').startswith(_REMARKS) and (lines or skip is None):
                remark, remark_end = (remark, remark_end) if lines else (line, offset)
                continue
            lines.append(line)
            ends.append(offset)
            if len(lines) >= _SAMPLE_LINES or (len(lines) > 5 and offset - ends[0] > _SAMPLE_CHARACTERS):
                break
    if len(lines) < (1 if remark.startswith("#") else 2):
        raise CohortError(f"{name} has no rows of data. Check that it is the intended file.")
    separator = _separator(lines)
    rows, row_ends = _split(lines, separator)
    at = 0 if skip is not None else header_position(rows)
    header, sample, offset = rows[at], rows[at + 1 :], ends[row_ends[at]]
    if (
        remark.startswith("#")
        and at == 0
        and is_commented_header(names := _split([remark], separator)[0][0], header)
    ):
        header, sample, offset = [names[0].lstrip("# "), *names[1:]], rows, remark_end
    if not sample:
        raise CohortError(f"{name} has no rows of data. Check that it is the intended file.")
    width = _usual_width(sample)
    sample = [row for row in sample if len(row) == width]
    while len(header) > width and not header[-1]:
        header.pop()
    if len(header) == width - 1 or (len(header) == width - 2 and not any(row[-1] for row in sample)):
        ends_with_separator = not any(row[-1] for row in sample)
        header = header + [""] * ends_with_separator
        header = [""] * (width - len(header)) + header  # R leaves out the cell above its row names
    if len(header) != width:
        raise CohortError(
            f"{name}: the header, which begins {header[0][:40]!r}, has {len(header)} cells but the rows have "
            f"{width}. If that line is not the header, give the number of lines above the header as `skip`."
        )
    return _Layout(separator, header, sample, offset)


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator)
    rows = [([tidy(cell) for cell in row], reader.line_num - 1) for row in reader]
    return [row for row, _ in rows], [end for _, end in rows]


def _usual_width(rows: list[list[str]]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])[0]


def _separator(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells; decimal commas lose a tie."""

    def regular_lines(separator: str) -> int:
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=separator))
            width = _usual_width(rows)
            return sum(len(row) > 1 and width - 1 <= len(row) <= width for row in rows) * (width > 1)
        return 0

    present = [mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) >= len(lines)]
    if len(present) > 1:
        return max(present, key=regular_lines)
    if not present and all(" " in line.strip() for line in lines):
        return " "
    return present[0] if present else ","


def is_commented_header(commented: list[str], first: list[str]) -> bool:
    """Is a line such as `#Gene A B` the header, and the line below it already data?"""
    distinct = len(commented) == len(first) == len(set(commented)) > 1
    return distinct and sum(map(looks_numeric, commented)) < sum(map(looks_numeric, first))


def _measure(path: Path, name: str, width: int, check_size: SizeCheck) -> tuple[int, int]:
    """Count lines and bytes in constant memory, and stop at the first limit that is passed."""
    rows, size = 1, 0
    with open_bytes(path) as stream:
        while block := stream.read(1 << 18):
            rows += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            size += len(block)
            limits.check_bytes(name, size, limits.TEXT_BYTES)
            check_size(name, rows, width)
    return rows, size


def _numeric_columns(layout: _Layout, notation: Notation, text: Collection[str]) -> tuple[set[int], str]:
    """The columns whose first cells are numbers, and their decimal mark."""
    cells = pa.array([cell for row in layout.sample for cell in row[1:]], pa.string())
    unreadable = np.isinf(notation.numbers(cells)).reshape(len(layout.sample), -1).any(axis=0)
    keys = {name_key(name) for name in text}
    numeric = {int(at) + 1 for at in np.flatnonzero(~unreadable)}
    return {at for at in numeric if name_key(layout.header[at]) not in keys}, notation.decimal_mark(cells)


def _parse(
    path: Path, layout: _Layout, notation: Notation, block: int, numeric: set[int], decimal: str
) -> Table:
    ragged: list[str] = []

    def uneven(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(' \t,;"') and not row.text.lstrip('"').startswith(_REMARKS):
            ragged.append(f"the row that begins {row.text[:40]!r} has {row.actual_columns} cells")
            return "error"
        return "skip"

    names = [str(at) for at in range(len(layout.header))]
    types = {name: pa.float64() if at in numeric else pa.string() for at, name in enumerate(names)}
    nulls = [*MISSING, *notation.extra_missing]
    try:
        with open_bytes(path) as stream:
            stream.read(layout.offset)
            parsed = arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(column_names=names, block_size=block),
                arrow_csv.ParseOptions(
                    delimiter=layout.separator, newlines_in_values=not numeric, invalid_row_handler=uneven
                ),
                arrow_csv.ConvertOptions(column_types=types, null_values=nulls, decimal_point=decimal),
            )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        raise CohortError(
            f"{notation.file}: {ragged[0]}, but the header has {len(names)}. "
            "Mend that row, or put quotes round cells that hold the separator."
        ) from error
    last = parsed.column(len(names) - 1)
    swallowed_row = rf"\n([^\n\{layout.separator}]*\{layout.separator}){{{min(len(names) - 1, 20)}}}"
    if last.type == pa.string() and pc.any(pc.match_substring_regex(last, swallowed_row)).as_py():
        raise CohortError(
            f"{notation.file}: a quote in column {layout.header[-1]!r} is never closed. Remove it."
        )
    remarks = pc.match_substring_regex(parsed.column(0), "^[#!]")
    if pc.any(remarks).as_py():
        parsed = parsed.filter(pc.invert(remarks))
    return Table(layout.header, parsed.columns, notation)
