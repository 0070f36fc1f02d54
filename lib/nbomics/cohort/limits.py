"""How large a cohort's files may be. Each limit is checked before the data is read into memory."""

from nbomics.core.errors import CohortError

PATIENTS = 5_000
FEATURES = 1_000_000
CLINICAL_COLUMNS = 2_000
CELLS = 500_000_000
TEXT_BYTES = 8 << 30
"""Of a text or Parquet file, and of a compressed one once it is unpacked."""
OBJECT_BYTES = 1 << 30
"""Of an R file or an unpacked workbook, which can only be read whole."""
LINE_BYTES = 64 << 20
ANNOTATION_COLUMNS = 100
"""Room for ids and annotations beside the features or patients."""


def check_bytes(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise CohortError(
            f"{name} holds more than the limit of {limit >> 20:,} MiB. Keep fewer features in it."
        )


def check_table(name: str, rows: int, columns: int) -> None:
    """For a table of any meaning: segments have many rows, and a layer may lie either way round."""
    if columns > FEATURES + ANNOTATION_COLUMNS:
        raise CohortError(f"{name} has {columns:,} columns; the limit is {FEATURES:,}. Keep fewer features.")
    if rows * columns > CELLS:
        raise CohortError(f"{name} has more than the limit of {CELLS:,} cells. Keep fewer features.")


def check_matrix(name: str, rows: int, columns: int) -> None:
    """For a table of patients and features, before it is known which are which."""
    check_table(name, rows, columns)
    if min(rows, columns) > PATIENTS + ANNOTATION_COLUMNS or rows > FEATURES + ANNOTATION_COLUMNS:
        raise CohortError(
            f"{name} has at least {rows:,} rows and {columns:,} columns; a layer is limited to "
            f"{PATIENTS:,} patients and {FEATURES:,} features. Keep fewer."
        )


def check_layer(name: str, patients: int, features: int) -> None:
    if patients > PATIENTS or features > FEATURES or patients * features > CELLS:
        raise CohortError(
            f"{name} has {patients:,} patients and {features:,} features; a layer is limited to "
            f"{PATIENTS:,} patients, {FEATURES:,} features and {CELLS:,} values. Keep fewer."
        )
