"""Checks of a loaded cohort against known facts, which a misread file would not pass."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from nbomics.cohort.arrays.sample_sheet import choose_arrays
from nbomics.cohort.arrays.spec import Agreement, Cgh, Checks, Count, Dosage, Marker
from nbomics.cohort.cohort import Cohort
from nbomics.cohort.description import Description
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.ids import Roster, extract_ids
from nbomics.core.errors import CohortError

_FEWEST_PATIENTS = 5
_FEWEST_GENES = 20
_DYE_ADVICE = "Check `tumour_dye` in the sample sheet."


def run_checks(cohort: Cohort, description: Description) -> list[str]:
    """A sentence for each failure. A check that cannot be made has failed."""
    checks, findings = description.checks or Checks(), Findings()
    runs = [
        *(_count(cohort, description, check) for check in checks.counts),
        *(_marker(cohort, description, check) for check in checks.markers),
        *(_agreement(cohort, description, check) for check in checks.agreement),
        *(_dosage(cohort, description, check) for check in checks.dosage),
    ]
    for run in runs:
        with findings.collecting():
            findings.problems.extend(run)
    return findings.problems


def _count(cohort: Cohort, description: Description, check: Count) -> Iterator[str]:
    where = _files(description, *check.layers)
    parts = [cohort.patients(check.layers, "train"), cohort.patients(check.layers, "test")]
    if check.endpoint is not None:
        labelled = _named(cohort.endpoints, "endpoint", check.endpoint).index
        parts = [part.intersection(labelled) for part in parts]
    if [len(part) for part in parts] != [check.train, check.test]:
        clinical = examples(file.name for source in description.clinical for file in source.file)
        yield (
            f"{where}: {check.endpoint or 'the cohort'} has {len(parts[0])} training and "
            f"{len(parts[1])} test patients, not {check.train} and {check.test}. "
            f"Check the sample ids, there and in {clinical}."
        )


def _marker(cohort: Cohort, description: Description, check: Marker) -> Iterator[str]:
    where, layer = _files(description, check.layer), cohort.layers[check.layer]
    if check.feature not in layer:
        raise CohortError(
            f"{where} has no feature {check.feature!r} to check; it has {examples(layer.columns, 3)}. "
            "Check which column names the features."
        )
    status = _named(cohort.covariates, "covariate", check.covariate).reindex(layer.index)
    positive, negative = layer[check.feature][status == 1], layer[check.feature][status == 0]
    _require(
        min(len(positive), len(negative)),
        _FEWEST_PATIENTS,
        where,
        f"patients in a class of {check.covariate}",
    )

    def too_low(values: pd.Series) -> str | None:
        auc = _auc(values, negative)
        shortfall = (
            f"{check.feature} tells {check.covariate} with an AUC of {auc:.2f}, under {check.min_auc:g}"
        )
        return shortfall if auc < check.min_auc else None

    if shortfall := too_low(positive):
        yield f"{where}: {shortfall}. Check the sample ids, the feature names and the genome build."
    arrays = _cgh_arrays(cohort, description, check.layer)
    if arrays is None:
        return
    for name, members in _strata(arrays, positive.index):
        if shortfall := too_low(positive[members.index]):
            yield f"{examples(members['file'])} ({name}): {shortfall}. {_DYE_ADVICE}"
    # With the dyes swapped, an amplification reads as a loss far deeper than any real one.
    excess, scatter = positive - negative.median(), negative - negative.median()
    if _auc(excess.abs(), scatter.abs()) >= check.min_auc:
        for patient in excess.index[excess < -excess.abs().median() / 2]:
            yield (
                f"{arrays['file'][patient]}: {check.feature} reads as a deep loss in a patient with "
                f"{check.covariate}, so the dyes look flipped. {_DYE_ADVICE}"
            )


def _agreement(cohort: Cohort, description: Description, check: Agreement) -> Iterator[str]:
    where = _files(description, *check.layers)
    first, second = (_standardised(values, 0) for values in _shared(cohort, check.layers, where))
    correlation = (first * second).mean().median()
    if not correlation >= check.min_correlation:
        yield (
            f"{where}: the median gene correlates at {correlation:.2f} between them, under "
            f"{check.min_correlation:g}. Check the sample ids of both, and the table of probes and genes."
        )


def _dosage(cohort: Cohort, description: Description, check: Dosage) -> Iterator[str]:
    where = _files(description, check.copy_number, check.expression)
    correlations = dosage_correlations(*_shared(cohort, (check.copy_number, check.expression), where))
    arrays = _cgh_arrays(cohort, description, check.copy_number)
    fault = f"gained genes are expressed less in {check.expression}"
    if not correlations.median() > 0:
        yield f"{where}: in most patients, {fault}. Check the sample ids and the sign of the log ratios."
    if arrays is None:
        return
    for name, members in _strata(arrays, correlations.index):
        if correlations[members.index].median() < 0:
            yield f"{examples(members['file'])} ({name}): in most of these, {fault}. {_DYE_ADVICE}"
    for patient, correlation in correlations[correlations < check.min_correlation].items():
        file = arrays["file"][patient]
        yield f"{file}: {fault} (r = {correlation:.2f}), so the dyes look flipped. {_DYE_ADVICE}"


def dosage_correlations(copy_number: pd.DataFrame, expression: pd.DataFrame) -> pd.Series:
    """For each patient, across genes: how their departures from the cohort in the two layers correlate."""
    departures = (_standardised(_standardised(values, 0), 1) for values in (copy_number, expression))
    return np.multiply(*departures).mean(axis=1)


def _standardised(values: pd.DataFrame, axis: int) -> pd.DataFrame:
    """NaN along a constant row or column."""
    centred = values.sub(values.mean(axis=axis), axis=1 - axis)
    return centred.div(values.std(axis=axis, ddof=0).where(lambda sd: sd > 1e-12), axis=1 - axis)


def _auc(positive: pd.Series, negative: pd.Series) -> float:
    return float(np.sign(positive.to_numpy()[:, None] - negative.to_numpy()).mean() + 1) / 2


def _shared(cohort: Cohort, names: tuple[str, str], where: str) -> list[pd.DataFrame]:
    first, second = (cohort.layers[name] for name in names)
    patients, genes = cohort.patients(names), first.columns.intersection(second.columns)
    _require(len(patients), _FEWEST_PATIENTS, where, "patients in common")
    _require(len(genes), _FEWEST_GENES, where, "feature names in common")
    return [first.loc[patients, genes], second.loc[patients, genes]]


def _require(count: int, fewest: int, where: str, what: str) -> None:
    if count < fewest:
        raise CohortError(f"{where}: a check needs {fewest} {what}, and there are {count}.")


def _named(tables: dict | pd.DataFrame, kind: str, name: str) -> pd.Series:
    if name not in tables:
        raise CohortError(f"`checks` names the {kind} {name!r}, but there are only: {examples(tables, 12)}.")
    return tables[name]


def _files(description: Description, *layers: str) -> str:
    files = {name: _named(description.layers, "layer", name).file for name in layers}
    return " and ".join(
        f"layer {name} ({examples((file.name for file in own), 2)})" for name, own in files.items()
    )


def _cgh_arrays(cohort: Cohort, description: Description, name: str) -> pd.DataFrame | None:
    """By patient: the `file` name, `platform` and `tumour_dye` behind a layer of raw CGH arrays."""
    layer = description.layers[name]
    if not isinstance(layer.array, Cgh):
        return None
    arrays = choose_arrays(layer.array.samples, layer.file, True, Findings())
    patients = Roster(cohort.clinical.index).match(extract_ids(list(arrays.index), layer.id_pattern))
    arrays = arrays.assign(file=[file.name for file in arrays["file"]]).set_axis(patients)
    return arrays[~arrays.index.duplicated()]


def _strata(arrays: pd.DataFrame, patients: pd.Index) -> Iterator[tuple[str, pd.DataFrame]]:
    """These patients' arrays by platform and dye order, where there are enough to judge as a group."""
    for (platform, dye), members in arrays.loc[patients].groupby(["platform", "tumour_dye"]):
        if len(members) >= _FEWEST_PATIENTS:
            yield f"{platform or 'all platforms'}, tumour in {dye}", members
