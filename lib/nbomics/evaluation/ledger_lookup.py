"""Finding our counterpart of a published number in a run's tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import permutations

import pandas as pd

from nbomics.evaluation.ledger_claims import Bound, Conditions, Lookup
from nbomics.evaluation.ledger_settings import DataSetPart, LedgerSettings
from nbomics.evaluation.ledger_verdict import ALPHA, Value

Tables = Callable[[str], pd.DataFrame | None]
"""A table by its name, or None if the run lacks it."""


class Absent(Exception):
    """The run has no such number. The message says why."""


@dataclass(frozen=True)
class Found:
    value: Value
    tainted: bool
    fraction: tuple[int, int] | None = None


def look_up(lookup: Lookup, tables: Tables, settings: LedgerSettings) -> Found:
    found = _summarise(_rows(lookup, tables, settings), lookup)
    if lookup.minus is None:
        return found
    other = look_up(lookup.minus, tables, settings)
    return Found(float(found.value) - float(other.value), found.tainted or other.tainted)


def _rows(lookup: Lookup, tables: Tables, settings: LedgerSettings) -> pd.DataFrame:
    parts = [settings.data_sets[name] for name in lookup.data_sets if name in settings.data_sets]
    if not parts:
        raise Absent("no cohort of this run plays that data set")
    able = [part for part in parts if set(lookup.named_layers) <= set(part.layers)]
    if not able:
        lacking = [layer for layer in lookup.named_layers if layer not in parts[0].layers]
        raise Absent(f"no layer of this run plays {' or '.join(lacking)} in that data set")
    table = tables(lookup.table)
    if table is None:
        raise Absent(f"the run has no table {lookup.table}")
    played = pd.concat([_meets(table, _translated(lookup, part, table.columns)) for part in able], axis=1)
    own = table[played.any(axis=1)]
    rows = own[_meets(own, lookup.where)]
    if len(rows):
        return rows
    if own.empty and lookup.endpoint:
        raise Absent(f"the run has no {lookup.endpoint} result for that data set")
    raise Absent(_stated_reason(own) or lookup.absent)


def _translated(lookup: Lookup, part: DataSetPart, columns: Iterable[str]) -> Conditions:
    """The look-up's cohort, group, layers and endpoint by this run's names, for the columns there are."""
    wanted: Conditions = {"group": part.group or "all"}
    if lookup.layers:
        names = [part.layers[layer].name for layer in lookup.layers]
        wanted["layers"] = ["+".join(order) for order in permutations(names)]
    if lookup.layer:
        # The table of patient counts lists a layer under `name`.
        wanted |= dict.fromkeys(("layer", "name"), part.layers[lookup.layer].name)
    if lookup.endpoint:
        wanted |= dict.fromkeys(("endpoint", "outcome"), part.endpoints.get(lookup.endpoint, lookup.endpoint))
    cohort: Conditions = {lookup.who: part.cohort} if lookup.who else {}
    return cohort | {column: wanted[column] for column in columns if column in wanted}


def _meets(table: pd.DataFrame, conditions: Conditions) -> pd.Series:
    meets = pd.Series(True, table.index)
    for name, wanted in conditions.items():
        if not isinstance(wanted, Bound):
            meets &= table[name].isin(wanted if isinstance(wanted, list) else [wanted])
        else:
            meets &= table[name] >= wanted.at_least
    return meets


def _stated_reason(rows: pd.DataFrame) -> str | None:
    """What the rows themselves say, if none of them is in order."""
    if "status" in rows and len(rows) and (rows["status"] != "ok").all():
        return str(rows["status"].iloc[0])
    return None


def _summarise(rows: pd.DataFrame, lookup: Lookup) -> Found:
    known = rows.dropna(subset=lookup.column) if lookup.column else rows
    if known.empty:
        raise Absent(_stated_reason(rows) or "the run could not compute it")
    marks = known[lookup.tainted].astype(bool) if lookup.tainted in known else pd.Series(False, known.index)
    tainted = bool(marks.all())
    used = known if tainted else known[~marks]
    if lookup.counting:
        return _share(_meets(used, lookup.counting).sum(), len(used), tainted)
    values = used[lookup.column]
    if lookup.over:
        return _share(values.sum(), used[lookup.over].sum(), tainted)
    if lookup.summary != "only":
        return Found(float(values.agg(lookup.summary)), tainted)
    if values.nunique() > 1:
        raise Absent("several results of the run match it")
    value = values.iloc[0]
    if lookup.direction and value < ALPHA:
        row, (higher, lower) = used.iloc[0], lookup.direction
        if row[higher] < (row[lower] if isinstance(lower, str) else lower):
            return Found(f"{value:.2g}, in the opposite direction", tainted)
    return Found(value if isinstance(value, str) else float(value), tainted)


def _share(count: float, total: float, tainted: bool) -> Found:
    if not total:
        raise Absent("the run has nothing to count")
    return Found(float(count / total), tainted, (int(count), int(total)))
