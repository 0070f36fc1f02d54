"""Loading a described cohort, with its validation cohorts."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from nbomics.cohort.assemble import assemble
from nbomics.cohort.cohort import Cohort
from nbomics.cohort.description import Description, Validation
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.resolve import read_draft, registry_names, resolve
from nbomics.core.errors import CohortError


def load_cohort(description: str | Path | Mapping[str, Any]) -> Cohort:
    """Read the cohort of a YAML file, or of a dict in which any `file` may be a DataFrame.

    Patients and features are sorted by name. A CohortError lists every fault that was found.
    """
    draft = read_draft(description)
    others = draft.validation_drafts()
    own, *resolved = resolve([draft, *others.values()])
    findings = Findings()
    loaded: dict[str | None, Cohort] = {}
    for name, item in [(None, own), *zip(others, resolved, strict=True)]:
        with findings.collecting():
            loaded[name] = assemble(item)
    if findings.problems:
        raise CohortError("\n".join(dict.fromkeys(findings.problems)))

    cohort = loaded[None]
    validation = {}
    for name, entry in own.validation.items():
        with findings.collecting():
            validation[name] = _validation_cohort(name, entry, cohort, loaded.get(name, cohort))
    with findings.collecting():
        cohort = _without_validation_groups(cohort, own)
    findings.raise_problems(f"Cohort {cohort.name}")
    inputs = {f"{name}: {file}": digest for name in others for file, digest in loaded[name].inputs.items()}
    return replace(cohort, validation=validation, inputs=cohort.inputs | inputs)


def required_files(description: str | Path | Mapping[str, Any]) -> list[str]:
    """The names and globs of data/registry.tsv that a cohort and its validation cohorts need."""
    draft = read_draft(description)
    return registry_names([draft, *draft.validation_drafts().values()])


def _validation_cohort(name: str, entry: Validation, cohort: Cohort, other: Cohort) -> Cohort:
    where = f"validation.{name}"
    if name == cohort.name:
        raise CohortError(f"{where}: this is the cohort's own name. Choose another.")
    if entry.group is not None and entry.group not in other.groups:
        raise CohortError(
            f"{where}: {other.name} has no group {entry.group!r}, only {examples(other.groups) or 'none'}."
        )
    layers = entry.layers or {layer: layer for layer in cohort.layers if layer in other.layers}
    if not layers or not set(layers.values()) <= set(other.layers):
        raise CohortError(
            f"{where}: the layers of {other.name} are {examples(other.layers)}. Map this cohort's to them, "
            f"as `layers: {{{next(iter(cohort.layers))}: {next(iter(other.layers))}}}`."
        )
    selected = other.select(name, entry.group, layers)
    present = {layer: layer for layer, frame in selected.layers.items() if len(frame)}
    if not present:
        raise CohortError(
            f"{where}: no patient of this group has {examples(layers.values())}. Check `group`."
        )
    for layer in present:
        here, there = cohort.layers[layer].columns, selected.layers[layer].columns
        if not here.isin(there).any():
            raise CohortError(
                f"{where}: layer {layer!r} has no feature in common. Here are {examples(here, 3)}; "
                f"there are {examples(there, 3)}. Name them alike, with `feature` or `strip`."
            )
    notes = other.dropped.iloc[: 0 if other is cohort else None]
    outside = (notes["kind"] == "patient") & notes["name"].isin(
        other.patients().difference(selected.patients())
    )
    return replace(selected.select(layers=present), dropped=notes[~outside])


def _without_validation_groups(cohort: Cohort, description: Description) -> Cohort:
    """Patients who validate a model must never train one, so they leave the cohort."""
    aside = {name: entry.group for name, entry in description.validation.items() if not entry.description}
    if not aside:
        return cohort
    findings = Findings(dropped=list(cohort.dropped.itertuples(index=False, name=None)))
    rest: pd.Index = cohort.clinical.index
    for name, group in aside.items():
        assert group is not None
        rest = rest[~rest.isin(cohort.groups[group])]
        findings.drop(
            "validation", "patient", cohort.groups[group], f"set aside as the validation cohort {name}"
        )
    kept = replace(cohort, groups={"": rest, **cohort.groups}).select(group="")
    if empty := [name for name, frame in kept.layers.items() if frame.empty]:
        raise CohortError(f"validation: its groups take every patient of {examples(empty)}. Narrow them.")
    groups = {name: members for name, members in kept.groups.items() if name and name not in aside.values()}
    return replace(kept, groups=groups, dropped=findings.table())
