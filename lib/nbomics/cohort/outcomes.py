"""Endpoints, survival, covariates, groups and the split, from the clinical table's text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbomics.cohort.cells import label_key, looks_numeric
from nbomics.cohort.clinical import Clinical
from nbomics.cohort.cohort import DAYS_PER_YEAR
from nbomics.cohort.description import Covariate, Endpoint, Group, Split, Survival
from nbomics.cohort.findings import Findings, examples
from nbomics.core.errors import CohortError
from nbomics.core.seeds import derive_seed

DAYS = {"days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
LONGEST_LIFE_YEARS = 125
MOST_CATEGORIES = 12
_FAILED_NUMBER = re.compile(r"#.+|[+-]?inf(inity)?", re.IGNORECASE)


def _classify(
    clinical: Clinical, column: str, classes: Mapping[str, Sequence[str]], strict: bool = False
) -> pd.Series:
    """Each patient's key of `classes`. A label that is in none of them, or in two, is a fault."""
    meaning: dict[str, str] = {}
    for key, labels in classes.items():
        for label in labels:
            if meaning.setdefault(label_key(label), key) != key:
                raise CohortError(
                    f"{clinical.where(column)}: {label!r} is listed under both `{meaning[label_key(label)]}` "
                    f"and `{key}`. Keep it in one."
                )
    cells = clinical.text(column, list(meaning), strict)
    keys = cells.map(label_key).map(meaning)
    if (stray := cells[keys.isna()]).size:
        raise CohortError(
            f"{clinical.where(column)}: {examples(sorted(set(stray)))} not declared ({stray.size} "
            f"patient(s), such as {stray.index[0]!r}). Add each value to one of "
            + ", ".join(f"`{key}` {list(labels)}" for key, labels in classes.items())
            + "."
        )
    return keys[keys != "ignore"]


def _has_label(clinical: Clinical, column: str, labels: Sequence[str], must_occur: bool = True) -> pd.Series:
    cells = clinical.text(column, labels)
    found = cells.map(label_key).isin([label_key(label) for label in labels])
    if must_occur and not found.any():
        raise CohortError(
            f"{clinical.where(column)}: no patient has {examples(labels)}; the values are "
            f"{examples(sorted(set(cells)), 8) or 'all missing'}. Correct `values`."
        )
    return found


def _days(clinical: Clinical, column: str, unit: str) -> pd.Series:
    values = clinical.numbers(column)
    if (negative := values[values < 0]).size:
        raise CohortError(
            f"{clinical.where(column)}: patient {negative.index[0]!r} has the negative time "
            f"{negative.iloc[0]:g} ({negative.size} in all). Correct it, or list it under `missing` if it "
            "stands for unknown."
        )
    if values.max() * DAYS[unit] > LONGEST_LIFE_YEARS * DAYS_PER_YEAR:
        raise CohortError(
            f"{clinical.where(column)}: patient {values.idxmax()!r} has {values.max():g} {unit}, "
            "longer than any life. Correct `unit`, or that cell."
        )
    return values * DAYS[unit]


def endpoint_labels(
    clinical: Clinical, name: str, rule: Endpoint, among: pd.Index, findings: Findings
) -> pd.Series:
    classes = _classify(clinical, rule.column, rule.model_dump(include={"positive", "negative", "ignore"}))
    labels = (classes[classes.index.isin(among)] == "positive").astype(int)
    findings.drop(f"endpoint {name}", "patient", among.difference(labels.index), "label missing or ignored")
    return labels


def survival_table(clinical: Clinical, name: str, rule: Survival, findings: Findings) -> pd.DataFrame:
    events_are_ones = [label_key(label) for label in rule.event_values] == ["1"]
    if "cens" in rule.event.casefold() and events_are_ones and not rule.coding_confirmed:
        findings.problems.append(
            f"{clinical.where(rule.event)}: the name suggests that 1 means censored, but `event_values` says "
            "that 1 is the event. Swap `event_values` and `censored_values`, or add `coding_confirmed: true`."
        )
    days = status = None
    with findings.collecting():
        days = _days(clinical, rule.time, rule.unit)
    with findings.collecting():
        status = _classify(
            clinical, rule.event, rule.model_dump(include={"event_values", "censored_values", "ignore"})
        )
    if days is None or status is None:
        return pd.DataFrame(columns=["time", "event"])
    source = f"survival {name}"
    findings.drop(source, "patient", clinical.patients.difference(days.index), "time missing")
    findings.drop(source, "patient", days.index.difference(status.index), "status missing or ignored")
    table = pd.concat({"time": days, "event": status == "event_values"}, axis=1, join="inner").sort_index()
    findings.drop(source, "patient", table.index[table["time"] == 0], "kept: time is zero")
    return table


def covariate_columns(clinical: Clinical, name: str, rule: Covariate) -> dict[str, pd.Series]:
    """One numeric column, or for categories an indicator `name=label` for each label but the first."""
    if rule.values is not None:
        return {name: _has_label(clinical, rule.column, rule.values).astype(float)}
    if rule.recode is None and rule.unit is None and rule.above is None:
        labels = clinical.text(rule.column).map(label_key)
        categories = sorted(set(labels))
        words = [label for label in categories if not looks_numeric(label)]
        if not words and set(categories) <= {"0", "1"}:
            return {name: labels.astype(float)}
        if words and len(categories) <= MOST_CATEGORIES:
            _refuse_slips(clinical.where(rule.column), labels, words)
            return {f"{name}={label}": (labels == label).astype(float) for label in categories[1:]}
        if 2 * len(words) > len(categories) and not any(character.isdigit() for character in words[0]):
            raise CohortError(
                f"{clinical.where(rule.column)}: a covariate may have {MOST_CATEGORIES} categories, and this "
                f"has {len(categories)} ({examples(categories, 3)}). Group them with `values` or `recode`."
            )
    return {name: covariate_values(clinical, rule)}


def _refuse_slips(where: str, labels: pd.Series, words: list[str]) -> None:
    """Among number codes, a word may be a category, as stage 4S is, or a slip that must not become one."""
    if not (codes := set(labels) - set(words)):
        return
    for word in words:
        patients = labels.index[labels == word]
        if len(patients) == 1 or codes == {"0", "1"} or _FAILED_NUMBER.fullmatch(word):
            raise CohortError(
                f"{where}: {word!r} (patient {patients[0]!r}) stands among numbers. Correct it or list it "
                "under `missing`. If it is a category, give the covariate `values` or `recode`."
            )


def covariate_values(clinical: Clinical, rule: Covariate) -> pd.Series:
    if rule.recode is not None:
        values = _recoded(clinical, rule.column, rule.recode)
        values = values * DAYS[rule.unit] / DAYS_PER_YEAR if rule.unit else values
    elif rule.unit:
        values = _days(clinical, rule.column, rule.unit) / DAYS_PER_YEAR
    else:
        values = clinical.numbers(rule.column)
    # Rounded, so that 18 months are not above 1.5 years by a rounding error.
    return values if rule.above is None else (values.round(9) > rule.above).astype(float)


def _recoded(clinical: Clinical, column: str, recode: Mapping[Any, float | None]) -> pd.Series:
    numbers = {label_key(label): np.nan if number is None else number for label, number in recode.items()}
    _classify(clinical, column, {"recode": list(numbers)})
    return clinical.text(column, list(numbers)).map(label_key).map(numbers).astype(float).dropna()


def group_members(
    clinical: Clinical, rule: Group, groups: Mapping[str, pd.Index], layers: Mapping[str, pd.DataFrame]
) -> pd.Index:
    """A group or layer that could not be read has been reported already, and restricts nothing."""
    patients = clinical.patients
    member = patients.isin(groups.get(rule.within or "", patients))
    if rule.column is not None:
        member &= patients.isin(
            clinical.text(rule.column, (rule.values or []) + (rule.except_values or [])).index
        )
        for labels, wanted in ((rule.values, True), (rule.except_values, False)):
            if labels is not None:
                has = _has_label(clinical, rule.column, labels)
                member &= patients.isin(has.index[has == wanted])
    for name, layer in layers.items():
        if name in rule.with_layers + rule.without_layers:
            member &= patients.isin(layer.index) == (name in rule.with_layers)
    return patients[member]


def split_parts(clinical: Clinical, rule: Split, among: pd.Index, findings: Findings) -> pd.Series:
    if rule.test_fraction is not None:
        shuffled = sorted(among, key=lambda patient: (derive_seed(rule.seed, "split", patient), patient))
        tested = shuffled[: round(rule.test_fraction * len(among))]
        return pd.Series(np.where(among.isin(tested), "test", "train"), among, dtype=object)
    assert rule.column is not None
    parts = _classify(
        clinical, rule.column, rule.model_dump(include={"train", "test", "ignore"}), strict=True
    )
    parts = parts[parts.index.isin(among)]
    if not (parts == "train").any():
        raise CohortError(
            f"{clinical.where(rule.column)}: no patient is in the training set. Correct `train`."
        )
    findings.drop(
        "split", "patient", among.difference(parts.index), "in neither the training nor the test set"
    )
    return parts
