"""One table as samples x features: which way round it lies, and which cells are the numbers."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from nbomics.cohort import limits
from nbomics.cohort.cells import name_key
from nbomics.cohort.clinical import USUAL_ID_NAMES
from nbomics.cohort.description import Layer
from nbomics.cohort.findings import Findings
from nbomics.cohort.ids import Roster, extract_ids
from nbomics.cohort.table import Table
from nbomics.core.errors import CohortError

USUAL_FEATURE_NAMES = (
    "hugo_symbol",
    "gene_symbol",
    "symbol",
    "gene_name",
    "gene",
    "feature",
    "name",
    "id_ref",
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(-\d\d(\d\d)?)?|{_MONTH}-\d\d|"
    r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d\d(\d\d)?",
    re.IGNORECASE,
)
_TALLIES = {  # of spreadsheets, HTSeq and STAR
    *("total", "grand total", "sum"),
    *("__no_feature", "__ambiguous", "__too_low_aqual", "__not_aligned", "__alignment_not_unique"),
    *("n_unmapped", "n_multimapping", "n_nofeature", "n_ambiguous"),
}
_LEADING_COLUMNS = 20
_PROBE = 2_000


def read_matrix(table: Table, layer: Layer, roster: Roster, id_name: str, findings: Findings) -> pd.DataFrame:
    """The known patients' samples x features, both under the names in the file. Names may repeat."""

    def share(samples: Sequence[str]) -> float:
        # Evenly spread cells are enough to tell a list of genes from a list of patients.
        step = len(samples) // _PROBE if len(samples) > limits.PATIENTS + limits.ANNOTATION_COLUMNS else 1
        return roster.share(extract_ids(samples[::step], layer.id_pattern))

    id_at, in_column = None, 0.0
    if layer.patients != "columns":
        id_at, in_column = best_column(table, layer.id, [id_name, *USUAL_ID_NAMES], share)
    in_header = 0.0 if layer.patients == "rows" or layer.id is not None else share(table.header)
    if not in_header and not in_column:
        first = table.text(table.find(layer.id) if layer.id is not None else 0)
        raise roster.no_overlap(table.name, first, table.header[1:] if layer.id is None else [])
    if min(in_header, in_column) > 0.5 * max(in_header, in_column):
        raise CohortError(
            f"{table.name}: both its header and its column {table.header[id_at or 0]!r} look like patient "
            "ids. Declare `patients: rows` or `patients: columns`."
        )
    if id_at is not None and in_column > in_header:
        if extract_ids([table.header[id_at]], layer.id_pattern)[0] in roster.patients:
            raise CohortError(
                f"{table.name} has no header: its first row is patient {table.header[id_at]!r}. "
                "Add a line of feature names."
            )
        samples = table.text(id_at)
        return patients_in_rows(
            table, layer, id_at, known_samples(table.name, samples, layer, roster, findings), findings
        )
    name_at = _feature_column(table, layer, roster)
    header = ["" if at == name_at else name for at, name in enumerate(table.header)]
    return patients_in_columns(
        table, layer, name_at, known_samples(table.name, header, layer, roster, findings), findings
    )


def best_column(
    table: Table, declared: str | None, usual: Sequence[str], share: Callable[[Sequence[str]], float]
) -> tuple[int | None, float]:
    """The column whose cells have the largest `share`, and that share."""
    if declared is not None:
        return table.find(declared), share(table.text(table.find(declared)))
    named = table.find_usual(filter(None, usual))
    if named is not None and (found := share(table.text(named))):
        return named, found
    # Measurements and row numbers can resemble the ids 1, 2, 3, so a later column must hold words.
    later = [at for at in range(1, len(table.header)) if table.is_text(at) and _holds_words(table, at)]
    shares = {at: share(table.text(at)) for at in [*later[:_LEADING_COLUMNS], 0]}
    best = max(shares, key=shares.__getitem__)
    if best == 0 and shares[0] and _counts_rows(table, 0):
        raise CohortError(
            f"{table.name}: its first column, which has no name, may hold row numbers or ids. "
            "Name the column of ids as `id` (`id: ''` for this one), or declare `patients: columns`."
        )
    return best, shares[best]


def _holds_words(table: Table, column: int) -> bool:
    cells = table.columns[column].slice(0, 20).to_pylist()
    return any(
        re.search(r"[^\d\s.,eE+-]", cell) and cell.casefold() not in table.notation.missing for cell in cells
    )


def _counts_rows(table: Table, column: int) -> bool:
    if name_key(table.header[column]) not in ("", "x", "unnamed0", "index"):
        return False
    cells = [cell for cell in table.text(column) if cell]
    return any(cells == [str(row + start) for row in range(len(cells))] for start in (0, 1))


def _feature_column(table: Table, layer: Layer, roster: Roster) -> int:
    if layer.feature is not None:
        return table.find(layer.feature)
    if (usual := table.find_usual(USUAL_FEATURE_NAMES)) is not None:
        return usual
    patients = roster.match(extract_ids(table.header, layer.id_pattern))
    others = [at for at, patient in enumerate(patients) if patient is None]
    worded = [at for at in others if table.is_text(at) and _holds_words(table, at)]
    if not worded and others[:1] != [0]:
        raise CohortError(f"{table.name} has no column of feature names. Add one, or name it as `feature`.")
    return (worded or others)[0]


def known_samples(
    where: str, samples: Sequence[str], layer: Layer, roster: Roster, findings: Findings
) -> list[int]:
    """The positions of the samples that belong to a patient, in the patients' order."""
    ids = extract_ids(samples, layer.id_pattern)
    patients = roster.match(ids)
    for sample, text, patient in zip(samples, ids, patients, strict=True):
        if sample and patient is None:
            reason = "not in the clinical table" if text else "does not match `id_pattern`"
            findings.drop(where, "sample", [sample], reason)
        elif patient and text != patient:
            findings.drop(
                where, "sample", [sample], "kept: matched to a patient id that is spelt differently"
            )
    return sorted(
        (at for at, patient in enumerate(patients) if patient), key=lambda at: (patients[at], samples[at])
    )


def patients_in_rows(
    table: Table, layer: Layer, id_at: int, rows: list[int], findings: Findings
) -> pd.DataFrame:
    header = ["" if at == id_at else name for at, name in enumerate(table.header)]
    if header[0] and _counts_rows(table, 0):
        header[0] = ""
    columns, features = choose_features(table.name, header, layer, findings)
    limits.check_layer(table.name, len(rows), len(columns))
    ids = table.text(id_at)
    values = table.numbers(columns, np.array(rows, int)).T
    frame = pd.DataFrame(values, [ids[row] for row in rows], features, copy=False)
    return without_text(frame, table.name, lambda i, j: table.text(columns[j])[rows[i]], findings)


def patients_in_columns(
    table: Table, layer: Layer, name_at: int, columns: list[int], findings: Findings
) -> pd.DataFrame:
    names = table.text(name_at)
    rows, features = choose_features(table.name, names, layer, findings)
    if (nameless := np.flatnonzero([not name for name in names])).size:
        filled = nameless[~np.isnan(table.numbers(columns[:10], nameless)).all(axis=0)]
        findings.drop(table.name, "row", [f"data row {row + 1}" for row in filled], "no feature name")
    limits.check_layer(table.name, len(columns), len(rows))
    values = table.numbers(columns, np.array(rows, int))
    frame = pd.DataFrame(values, [table.header[at] for at in columns], features, copy=False)
    return without_text(frame, table.name, lambda i, j: table.text(columns[i])[rows[j]], findings)


def feature_name(name: str, layer: Layer) -> str:
    return (layer.strip and re.sub(layer.strip, "", name, flags=re.IGNORECASE)) or name


def choose_features(
    where: str, names: list[str], layer: Layer, findings: Findings
) -> tuple[list[int], list[str]]:
    """The positions and final names of the features, sorted by name."""
    kept = {at: name for at, name in enumerate(names) if name}
    if layer.select or layer.drop:
        unwanted = [
            name for name in kept.values() if layer.drop and re.search(layer.drop, name, re.IGNORECASE)
        ]
        findings.drop(where, "feature", unwanted, "matches `drop`")
        kept = {at: name for at, name in kept.items() if layer.keeps(name)}
    if layer.strip:
        kept = {at: feature_name(name, layer) for at, name in kept.items()}
    dates = {at for at, name in kept.items() if not name.isalnum() and _DATE.fullmatch(name)}
    numbered = {at for at, name in kept.items() if name.isdecimal()}
    if 20 * len(numbered) < len(kept):  # among symbols, these are the serial numbers of dates
        dates |= {at for at in numbered if 36_000 < int(kept[at]) < 50_000}
    reason = "a spreadsheet has turned this name into a date; restore the gene's symbol to keep it"
    findings.drop(where, "feature", [kept.pop(at) for at in dates], reason)
    tallies = [at for at, name in kept.items() if name.lower() in _TALLIES]
    findings.drop(where, "feature", [kept.pop(at) for at in tallies], "a total, not a feature")
    if not kept:
        raise CohortError(f"{where}: no feature is left. Check the file, `select` and `drop`.")
    order = sorted(kept, key=kept.__getitem__)
    return order, [kept[at] for at in order]


def without_text(
    frame: pd.DataFrame, where: str, cell: Callable[[int, int], str], findings: Findings
) -> pd.DataFrame:
    """A feature without any number is an annotation. Text among numbers is a fault."""
    values = frame.to_numpy()
    if np.isfinite(values).all():
        return frame
    faulty = np.isinf(values)
    annotation = faulty.any(axis=0) & ~np.isfinite(values).any(axis=0)
    samples, features = np.nonzero(faulty & ~annotation)
    if annotation.all():
        samples, features = np.nonzero(faulty)
    if samples.size:
        cells = [
            f"{cell(i, j)[:40]!r} (sample {frame.index[i]!r}, feature {frame.columns[j]!r})"
            for i, j in zip(samples[:3], features[:3], strict=True)
        ]
        raise CohortError(
            f"{where}: {samples.size:,} cell(s) hold no finite number: {', '.join(cells)}. Correct them, "
            "list the text under `missing`, `drop` the feature, or declare the `decimal` mark if thousands "
            "are separated."
        )
    findings.drop(where, "feature", frame.columns[annotation], "holds text, not numbers")
    return frame.loc[:, ~annotation]
