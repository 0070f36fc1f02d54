"""From a description to a Cohort. A fault ends one step alone, so that all faults are reported together."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
from pydantic import BaseModel

from nbomics.cohort.annotations import read_gene_sets, read_network
from nbomics.cohort.cells import name_key
from nbomics.cohort.cleaning import without_clinical_columns, without_empty_patients, without_missing_values
from nbomics.cohort.clinical import Clinical, read_clinical
from nbomics.cohort.cohort import Cohort, LayerInfo
from nbomics.cohort.description import Description
from nbomics.cohort.findings import Findings
from nbomics.cohort.ids import Roster
from nbomics.cohort.layers import file_names, read_layer
from nbomics.cohort.outcomes import (
    covariate_columns,
    endpoint_labels,
    group_members,
    split_parts,
    survival_table,
)
from nbomics.cohort.scales import transformed
from nbomics.cohort.sources import InputFile
from nbomics.core.cache import cached
from nbomics.core.errors import CohortError


@cached
def assemble(description: Description) -> Cohort:
    """The whole cohort, before any group is set aside for validation."""
    findings = Findings()
    subject = f"Cohort {description.name}"
    clinical = None
    with findings.collecting():
        clinical = read_clinical(description.clinical, findings)
    if clinical is None:  # nothing else can be read without the patients' ids
        findings.raise_problems(subject)
    assert clinical is not None

    layers = _layers(description, clinical, findings)
    groups: dict[str, pd.Index] = {}
    for name, rule in description.groups.items():
        with findings.collecting():
            groups[name] = group_members(clinical, rule, groups, layers)
    with findings.collecting():
        clinical = _included(description, clinical, groups, layers, findings)
    cohort = Cohort(
        description.name,
        clinical.frame(),
        {name: _rows(frame, clinical.patients) for name, frame in layers.items()},
        {
            name: LayerInfo(
                "expression" if layer.kind == "counts" else layer.kind, layer.preselected_on_outcome
            )
            for name, layer in description.layers.items()
        },
        _covariates(description, clinical, findings),
        groups={name: members[members.isin(clinical.patients)] for name, members in groups.items()},
        marker=description.marker,
        simulated=description.simulated,
        inputs={file.name: file.sha256 for file in _files_in(description)},
        description=description.model_dump(mode="json", exclude={"validation", "checks"}),
    )
    cohort = _with_annotations(_with_outcomes(cohort, description, clinical, findings), description, findings)
    cohort = _with_clean_layers(cohort, description, clinical, findings)
    if description.checks and not findings.problems:
        from nbomics.cohort.arrays.checks import run_checks

        findings.problems += run_checks(cohort, description)
    findings.raise_problems(subject)
    return replace(cohort, dropped=findings.table())


def _rows(frame: pd.DataFrame, patients: pd.Index) -> pd.DataFrame:
    wanted = frame.index.isin(patients)
    return (frame if wanted.all() else frame[wanted]).rename_axis("patient", copy=False)


def _layers(description: Description, clinical: Clinical, findings: Findings) -> dict[str, pd.DataFrame]:
    roster = Roster(clinical.patients)
    layers = {}
    for name, layer in description.layers.items():
        with findings.collecting():
            frame = read_layer(layer, roster, clinical.id_name, findings)
            layers[name] = without_empty_patients(frame, f"layer {name}", findings)
    return layers


def _included(
    description: Description,
    clinical: Clinical,
    groups: dict[str, pd.Index],
    layers: dict[str, pd.DataFrame],
    findings: Findings,
) -> Clinical:
    if description.include is None:
        return clinical
    members = group_members(clinical, description.include, groups, layers)
    if members.empty:
        raise CohortError("include: no patient meets its conditions. Loosen them.")
    findings.drop("include", "patient", clinical.patients.difference(members), "does not meet the conditions")
    return replace(clinical, patients=members)


def _covariates(description: Description, clinical: Clinical, findings: Findings) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    outcome_columns = {
        name_key(column) for rule in description.survival.values() for column in (rule.time, rule.event)
    }
    for name, rule in description.covariates.items():
        with findings.collecting():
            if name_key(rule.column) in outcome_columns:
                raise CohortError(
                    f"covariates.{name}: {rule.column!r} is a survival outcome, not a risk factor."
                )
            own = covariate_columns(clinical, name, rule)
            known = next(iter(own.values())).index if own else clinical.patients[:0]
            if known.empty:
                raise CohortError(
                    f"{clinical.where(rule.column)}: this covariate has no values, or one category. Remove "
                    "it."
                )
            findings.drop(
                f"covariate {name}", "patient", clinical.patients.difference(known), "kept: value unknown"
            )
            if rule.values is not None:
                others = clinical.text(rule.column, rule.values)[own[name] == 0]
                findings.drop(
                    f"covariate {name}", "label", set(others), "kept: not in `values`, so counted as 0"
                )
            if name == description.marker and not (name in own and own[name].isin([0, 1]).all()):
                raise CohortError(
                    f"marker: the covariate {name!r} must be 0 or 1. Give it `values` or `above`."
                )
            columns |= own
    return pd.DataFrame(
        {name: values.reindex(clinical.patients) for name, values in columns.items()}, clinical.patients
    )


def _with_outcomes(
    cohort: Cohort, description: Description, clinical: Clinical, findings: Findings
) -> Cohort:
    def among(group: str | None) -> pd.Index:
        return cohort.groups.get(group or "", clinical.patients)

    endpoints, survival, split, batch = {}, {}, None, None
    for name, endpoint in description.endpoints.items():
        with findings.collecting():
            endpoints[name] = endpoint_labels(clinical, name, endpoint, among(endpoint.group), findings)
    for name, outcome in description.survival.items():
        survival[name] = survival_table(clinical, name, outcome, findings)
    if description.split is not None:
        with findings.collecting():
            split = split_parts(clinical, description.split, among(description.split.group), findings)
    if description.batch is not None:
        with findings.collecting():
            batch = clinical.text(description.batch)
    return replace(cohort, endpoints=endpoints, survival=survival, split=split, batch=batch)


def _with_annotations(cohort: Cohort, description: Description, findings: Findings) -> Cohort:
    if description.gene_sets is not None:
        with findings.collecting():
            cohort = replace(cohort, gene_sets=read_gene_sets(description.gene_sets.file))
    if description.network is not None:
        with findings.collecting():
            cohort = replace(cohort, network=read_network(description.network))
    return cohort


def _with_clean_layers(
    cohort: Cohort, description: Description, clinical: Clinical, findings: Findings
) -> Cohort:
    training = cohort.patients(part="train")
    for entry in description.validation.values():
        if entry.description is None:
            training = training.difference(cohort.groups.get(entry.group or "", []))
    outcomes = dict(cohort.endpoints)
    for name, table in cohort.survival.items():
        outcomes |= {f"{name} (time)": table["time"], f"{name} (event)": table["event"]}
    named = [endpoint.column for endpoint in description.endpoints.values()]
    named += [column for rule in description.survival.values() for column in (rule.time, rule.event)]
    named += [description.batch or "", description.split.column or "" if description.split else ""]
    columns = {name: _labels(clinical, name) for name in filter(None, named)}
    covariates = {rule.column: _labels(clinical, rule.column) for rule in description.covariates.values()}
    layers = {}
    for name, frame in cohort.layers.items():
        rule, source = description.layers[name], f"layer {name}"
        # A gene's mutation or copy number may well be a covariate too.
        known = columns if rule.kind in ("mutation", "copy_number") else covariates | columns
        with findings.collecting():
            if frame.empty:
                raise CohortError(f"{source} has none of the patients that `include` keeps.")
            frame = without_clinical_columns(frame, known, outcomes, training, source, findings)
            frame = transformed(frame, rule, f"{source} ({file_names(rule)})")
            layers[name] = without_missing_values(frame, rule.missing_values, training, source, findings)
    return replace(cohort, layers=layers)


def _labels(clinical: Clinical, name: str) -> pd.Series:
    """Empty for a column whose fault has been reported where it is used."""
    try:
        return clinical.text(name)
    except CohortError:
        return pd.Series(dtype=object)


def _files_in(value: Any) -> Iterator[InputFile]:
    if isinstance(value, InputFile):
        yield value
    elif isinstance(value, BaseModel | dict | list):
        items = value if isinstance(value, list) else dict(value).values()
        for item in items:
            yield from _files_in(item)
