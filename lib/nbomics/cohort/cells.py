"""What the text of a cell means: a number, a label, or nothing."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbomics.core.errors import CohortError

MISSING = (
    *("", "NA", "N/A", "NaN", "null", "<NA>", "#N/A", ".", "-", "--", "?", "Unknown", "Not reported"),
    *("[Not Available]", "[Not Applicable]", "[Unknown]"),
)
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_WITH_COMMA = r"^[+-]?\d+,\d+([eE][+-]?\d+)?$"
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NUMBER_LIKE = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def looks_numeric(text: str) -> bool:
    return _NUMBER_LIKE.fullmatch(text) is not None


def tidy(text: str) -> str:
    """Without stray spaces, nor the quotes that a space before them hid from the parser."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def name_key(name: str) -> str:
    """The same for `OS days`, `os_days` and R's `OS.days`."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", name)).casefold()


def label_key(label: object) -> str:
    """The same for `Dead` and `dead.`, and for `1`, `1.0` and `TRUE`."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    text = text.removesuffix(".") or text
    if whole := re.fullmatch(r"(-?\d+)[.,]0+", text):
        return whole[1]
    return {"true": "1", "false": "0"}.get(text, text)


def has_decimal_commas(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, r"^[+-]?\d+,(\d\d?|\d{4,})$")).as_py())


def _ungrouped(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    grouped = pc.match_substring_regex(cells, rf"^[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+([.,]\d*)?$")
    if not pc.any(grouped).as_py():
        return cells
    return pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)


@dataclass(frozen=True)
class Notation:
    """How one file writes numbers and missing values."""

    file: str
    decimal: str | None = None
    """As the description declares it."""
    extra_missing: tuple[str, ...] = ()
    comma_locale: bool = False
    """The file has semicolons or decimal commas, so a point in it may separate thousands."""

    @property
    def missing(self) -> set[str]:
        return {text.casefold() for text in MISSING + self.extra_missing}

    def numbers(self, cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """The cells as floats: NaN where one is missing, infinity where it is not a finite number."""
        cells = pc.replace_substring(pc.utf8_trim(cells.fill_null(""), ' \t\u00a0\u202f"'), "\u2212", "-")
        absent = pc.is_in(pc.utf8_lower(cells), pa.array(self.missing, cells.type))
        if self.decimal:
            cells = _ungrouped(cells, "[,]" if self.decimal == "." else "[.]")
        cells = _ungrouped(cells, r"[ \x{a0}\x{202f}]")
        decimal = self.decimal_mark(cells)
        if decimal == ",":
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "point"), ",", ".")
        values = pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, "inf").cast(pa.float64())
        return self.without_codes(pc.if_else(absent, np.nan, values).to_numpy(zero_copy_only=False))

    def without_codes(self, values: np.ndarray) -> np.ndarray:
        """NaN for the numbers that are declared as missing, however they were spelt."""
        codes = [float(text.replace(",", ".")) for text in self.extra_missing if looks_numeric(text)]
        return np.where(np.isin(values, codes), np.nan, values) if codes else values

    def decimal_mark(self, cells: pa.Array | pa.ChunkedArray) -> str:
        """The mark that these cells prove, or an error where `1,234` could be read in two ways."""
        if self.decimal:
            return self.decimal
        commas = cells.filter(pc.match_substring_regex(cells, _WITH_COMMA))
        if not len(commas) and not self.comma_locale:
            return "."
        points = cells.filter(pc.match_substring_regex(cells, r"^[+-]?\d*\.\d+([eE][+-]?\d+)?$"))
        mark, marked = (",", commas) if len(commas) > len(points) else (".", points)
        could_group = pc.match_substring_regex(marked, r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$")
        if (mark == "," or self.comma_locale) and pc.all(could_group).as_py():
            raise CohortError(
                f"{self.file}: in {marked[0].as_py()!r} the {mark!r} may mark decimals or thousands. "
                'Declare the decimal mark beside `file`, as decimal: "." or decimal: ",".'
            )
        return mark
