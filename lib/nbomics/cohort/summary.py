"""Counts that describe a cohort, as tables and as the text of `nbomics check`."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from nbomics.cohort.cohort import DAYS_PER_YEAR, Cohort
from nbomics.cohort.findings import examples

PARTS = ("train", "test")


def with_validation(cohorts: Iterable[Cohort]) -> list[Cohort]:
    """The cohorts, and then those of their validation cohorts that are not among them."""
    named = {cohort.name: cohort for cohort in cohorts}
    for cohort in list(named.values()):
        named |= {name: other for name, other in cohort.validation.items() if name not in named}
    return list(named.values())


def measured(cohort: Cohort) -> pd.Index:
    """The patients who have at least one layer."""
    patients = cohort.clinical.index
    return patients[np.any([patients.isin(layer.index) for layer in cohort.layers.values()], axis=0)]


def _parts(cohort: Cohort) -> dict[str, pd.Index]:
    patients = measured(cohort)
    parts = {part: patients.intersection(cohort.patients(part=part)) for part in PARTS}  # type: ignore[arg-type]
    return {part: members for part, members in parts.items() if len(members)}


def endpoint_counts(cohort: Cohort) -> pd.DataFrame:
    """Measured patients by group, endpoint and part."""
    rows = []
    everyone = measured(cohort)
    for group, members in {"all": everyone, **cohort.groups}.items():
        for endpoint, labels in cohort.endpoints.items():
            for part, patients in _parts(cohort).items():
                own = labels[labels.index.isin(patients.intersection(members))]
                rows.append((cohort.name, group, endpoint, part, len(own), own.sum(), len(own) - own.sum()))
    counts = dict.fromkeys(["patients", "positive", "negative"], int)
    return pd.DataFrame(rows, columns=["cohort", "group", "endpoint", "part", *counts]).astype(counts)


def side_by_side(counts: pd.DataFrame) -> pd.DataFrame:
    """`endpoint_counts` for display, with a column for each part."""
    counts = counts[counts["patients"] > 0]
    cells = counts.assign(
        cell=counts["patients"].astype(str) + " (" + counts["positive"].astype(str) + " positive)"
    )
    table = cells.pivot_table("cell", ["cohort", "group", "endpoint"], "part", "first", "", sort=False)
    return table.rename_axis(columns=None)


def overview(cohort: Cohort) -> str:
    """The cohort in a sentence."""
    layers = ", ".join(f"{name} ({layer.shape[1]:,} features)" for name, layer in cohort.layers.items())
    complete = f"; {len(cohort.patients(cohort.layers)):,} have every layer" * (len(cohort.layers) > 1)
    split = (
        "; there is no test set"
        if "test" not in _parts(cohort)
        else f"; {len(_parts(cohort)['test']):,} form the test set"
    )
    return f"{cohort.name}: {len(measured(cohort)):,} patients were measured, for {layers}{complete}{split}."


def patient_flow(cohort: Cohort) -> pd.DataFrame:
    """From the clinical table to the patients that each analysis can use."""
    patients, layers = measured(cohort), cohort.layers
    rows: list[tuple] = [("with clinical data", "clinical", "clinical", len(cohort.clinical), None, None)]
    rows += [(f"with {name}", "layer", name, *layer.shape, None) for name, layer in layers.items()]
    if len(layers) > 1:
        features = sum(layer.shape[1] for layer in layers.values())
        rows.append(
            ("with every layer", "all_layers", "+".join(layers), len(cohort.patients(layers)), features, None)
        )
    for name, members in cohort.groups.items():
        if count := len(patients.intersection(members)):
            rows.append((f"in group {name}", "group", name, count, None, None))
    if cohort.split is not None:
        rows += [
            (f"in the {part} set", "part", part, len(own), None, None) for part, own in _parts(cohort).items()
        ]
    for name, table in cohort.survival.items():
        events = table.loc[table.index.isin(patients), "event"]
        rows.append((f"with survival {name}", "survival", name, len(events), None, events.sum()))
    flow = pd.DataFrame(rows, columns=["step", "kind", "name", "patients", "features", "events"])
    flow.insert(0, "cohort", cohort.name)
    return flow.astype({"features": "Int64", "events": "Int64"})


def median_follow_up(survival: pd.DataFrame) -> float:
    """In years, by reverse Kaplan-Meier. NaN if deaths leave too few patients to tell."""
    ordered = survival.sort_values(["time", "event"], ascending=[True, False])
    followed = np.cumprod(1 - ~ordered["event"].to_numpy(bool) / np.arange(len(ordered), 0, -1))
    return ordered["time"][followed <= 0.5 + 1e-12].min() / DAYS_PER_YEAR


def baseline_characteristics(cohort: Cohort) -> pd.DataFrame:
    """Covariates and outcomes of the measured patients: counts where binary, else median and quartiles."""
    parts = {"all": measured(cohort)} | (_parts(cohort) if cohort.split is not None else {})
    rows = []
    for part, patients in parts.items():
        for name, column in cohort.covariates.items():
            values = column[patients].dropna()
            binary = column.dropna().isin([0, 1]).all()
            rows.append((part, name, len(values), _share(values) if binary else _quartiles(values)))
        for name, table in cohort.survival.items():
            own = table[table.index.isin(patients)]
            rows.append((part, f"{name}: events", len(own), _share(own["event"])))
            rows.append((part, f"{name}: median follow-up", len(own), _years(median_follow_up(own))))
    table = pd.DataFrame(rows, columns=["part", "characteristic", "known", "summary"]).astype({"known": int})
    table.insert(0, "cohort", cohort.name)
    return table


def _share(flags: pd.Series) -> str:
    return f"{int(flags.sum())} ({flags.mean():.0%})" if len(flags) else "unknown"


def _quartiles(values: pd.Series) -> str:
    return (
        "{1:.3g} ({0:.3g} to {2:.3g})".format(*values.quantile([0.25, 0.5, 0.75]))
        if len(values)
        else "unknown"
    )


def _years(years: float) -> str:
    return "not reached" if np.isnan(years) else f"{years:.1f} years"


def dropped_items(cohort: Cohort) -> pd.DataFrame:
    """All that was left out or changed while the cohort was read."""
    return cohort.dropped.assign(cohort=cohort.name)[["cohort", *cohort.dropped.columns]]


def dropped_counts(dropped: pd.DataFrame) -> pd.DataFrame:
    return (
        dropped.groupby(["cohort", "kind", "reason"], sort=False).agg(count=("name", "nunique")).reset_index()
    )


def describe(cohort: Cohort, folds: int = 5) -> str:
    """What was understood and what was dropped, for the cohort and each of its validation cohorts."""
    blocks = [_describe(cohort, "Cohort", folds)]
    blocks += [_describe(other, "Validation cohort", 0) for other in cohort.validation.values()]
    return "\n\n".join("\n".join(block) for block in blocks)


def _describe(cohort: Cohort, title: str, folds: int) -> Iterator[str]:
    yield (
        f"{title} {cohort.name}{' (SIMULATED)' * cohort.simulated}: {len(cohort.clinical):,} patients, "
        f"{len(measured(cohort)):,} with at least one layer"
    )
    sections = {
        "Layers": _layer_lines(cohort),
        "Groups": (
            f"{name}: {len(members):,} patients" for name, members in cohort.groups.items() if len(members)
        ),
        "Split": _split_lines(cohort),
        "Endpoints": _endpoint_lines(cohort, folds),
        "Survival": _survival_lines(cohort),
        "Covariates": (
            f"{row.characteristic}: {row.summary}, known for {row.known:,}"
            for row in baseline_characteristics(cohort)
            .query("part == 'all'")
            .head(cohort.covariates.shape[1])
            .itertuples()
        ),
        "Dropped or changed": _dropped_lines(cohort),
    }
    for heading, section in sections.items():
        if lines := list(section):
            yield f"  {heading}"
            yield from (f"    {line}" for line in lines)


def _layer_lines(cohort: Cohort) -> Iterator[str]:
    for name, layer in cohort.layers.items():
        info, values = cohort.layer_info[name], layer.to_numpy()
        yield (
            f"{name} ({info.kind}): {len(layer):,} patients x {layer.shape[1]:,} features, "
            f"from {values.min():.4g} to {values.max():.4g}"
            + f"; preselected on outcome in {info.preselected_on_outcome} patients"
            * bool(info.preselected_on_outcome)
        )
    for one, other in combinations(cohort.layers, 2):
        shared = cohort.layers[one].columns.isin(cohort.layers[other].columns).sum()
        yield (
            f"{one} and {other}: {len(cohort.patients([one, other])):,} patients have both"
            + f"; {shared:,} feature name(s) in both stay apart, as layer:name" * bool(shared)
        )
    if len(cohort.layers) > 2:
        yield f"{len(cohort.patients(cohort.layers)):,} patients have every layer"


def _split_lines(cohort: Cohort) -> Iterator[str]:
    if cohort.split is not None and (parts := _parts(cohort)):
        yield ", ".join(f"{len(patients):,} {part}" for part, patients in parts.items())


def _endpoint_lines(cohort: Cohort, folds: int) -> Iterator[str]:
    for row in endpoint_counts(cohort).query("group == 'all'").itertuples():
        part = f" ({row.part})" if cohort.split is not None else ""
        too_few = row.part == "train" and min(row.positive, row.negative) < folds
        yield (
            f"{row.endpoint}{part}: {row.positive:,} positive, {row.negative:,} negative"
            + f"; too few in one class for {folds} folds, so no classifier will be trained" * too_few
        )


def _survival_lines(cohort: Cohort) -> Iterator[str]:
    for name, table in cohort.survival.items():
        own = table[table.index.isin(measured(cohort))]
        yield (
            f"{name}: {len(own):,} patients, {own['event'].sum():,} events, median follow-up "
            f"{_years(median_follow_up(own))}, longest time {own['time'].max() / DAYS_PER_YEAR:.1f} years"
        )


def _dropped_lines(cohort: Cohort) -> Iterator[str]:
    for (kind, reason), rows in cohort.dropped.groupby(["kind", "reason"]):
        sources = rows["source"].unique()
        groups = (
            [(f"{sources[0]} and {len(sources) - 1} more", rows)]
            if len(sources) > 6
            else rows.groupby("source")
        )
        for source, own in groups:
            names = own["name"].unique()
            yield f"{source}: {len(names):,} {kind}{'s' * (len(names) > 1)}, {reason} ({examples(names, 3)})"
