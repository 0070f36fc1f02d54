"""What a layer loses or gains before a model sees it. Only training patients' outcomes are consulted."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nbomics.cohort.cells import name_key
from nbomics.cohort.findings import Findings
from nbomics.core.errors import CohortError

MOST_MISSING_OF_A_FEATURE = 0.2
MOST_MISSING_OF_A_PATIENT = 0.5
_FEWEST_TO_PROVE_A_COPY = (20, 4)
"""Patients, and patients with other than the commonest value. With fewer, a feature can match by chance."""


def without_empty_patients(frame: pd.DataFrame, source: str, findings: Findings) -> pd.DataFrame:
    """A patient who lacks most of the commonly measured features lacks the layer."""
    missing = np.isnan(frame.to_numpy())
    if not missing.any():
        return frame
    empty = missing.all(axis=1)
    if not empty.all() and (common := missing[~empty].mean(axis=0) < 0.5).any():
        empty |= missing[:, common].mean(axis=1) > MOST_MISSING_OF_A_PATIENT
    if empty.all():
        raise CohortError(f"{source} holds missing values alone. Check its file and `missing`.")
    findings.drop(source, "patient", frame.index[empty], "more than half of the values are missing")
    return frame[~empty] if empty.any() else frame


def without_clinical_columns(
    frame: pd.DataFrame,
    clinical: Mapping[str, pd.Series],
    outcomes: Mapping[str, pd.Series],
    training: pd.Index,
    source: str,
    findings: Findings,
) -> pd.DataFrame:
    """Drop the features that are `clinical` columns by name, or `outcomes` by their values."""
    training = training[training.isin(frame.index)]
    stray = {}
    by_key = {name_key(name): values for name, values in clinical.items()}
    for feature in frame.columns if by_key else ():
        if (values := by_key.get(name_key(feature))) is not None:
            # A gene may share its name with a clinical status, but then it takes many more values.
            among = training[training.isin(values.index)]
            if frame.loc[among, feature].nunique() <= values[among].nunique() + 1:
                stray[feature] = "a column of the clinical table, not a feature"
    for name, values in outcomes.items():
        copies = _copies(frame, values[values.index.isin(training)].astype(float))
        stray |= {feature: f"a copy of the outcome {name}" for feature in copies if feature not in stray}
    for feature, reason in stray.items():
        findings.drop(source, "feature", [feature], reason)
    return frame.drop(columns=list(stray)) if stray else frame


def _copies(frame: pd.DataFrame, outcome: pd.Series) -> list[str]:
    """The features that equal the outcome but for a change of unit or coding."""
    patients, others = _FEWEST_TO_PROVE_A_COPY
    if len(outcome) < patients or len(outcome) - outcome.value_counts().max() < others:
        return []
    # A few patients from across the outcome's range rule out nearly every feature cheaply.
    ordered = outcome.sort_values(kind="stable")
    few = ordered.iloc[np.linspace(0, len(ordered) - 1, patients).astype(int)]
    values = frame.loc[few.index].to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        x, y = values - values.mean(axis=0), few.to_numpy() - few.mean()
        unlike = np.abs(y @ x) / np.sqrt((x * x).sum(axis=0) * (y @ y)) < 0.99
        candidates = frame.loc[outcome.index, ~unlike & (np.ptp(values, axis=0) != 0)]
        known = candidates.notna().mean() > 1 - MOST_MISSING_OF_A_FEATURE
        correlation = candidates.loc[:, known].corrwith(outcome)
    return list(correlation.index[correlation.abs() > 0.9995])


def without_missing_values(
    frame: pd.DataFrame, rule: str, training: pd.Index, source: str, findings: Findings
) -> pd.DataFrame:
    """Fill a feature's few gaps with its training median, or drop it. Other patients play no part."""
    values = frame.to_numpy()
    missing = np.isnan(values)
    if missing.any():
        trained = frame.index.isin(training)
        trained = trained if trained.any() else ~trained
        if rule == "drop":
            lost, reason = missing.any(axis=0), "has missing values (`missing_values: drop`)"
        else:
            lost = missing[trained].mean(axis=0) > MOST_MISSING_OF_A_FEATURE
            reason = f"missing in more than {MOST_MISSING_OF_A_FEATURE:.0%} of the training patients"
        findings.drop(source, "feature", frame.columns[lost], reason)
        values, missing, features = values[:, ~lost], missing[:, ~lost], frame.columns[~lost]
        gaps = np.flatnonzero(missing.any(axis=0))
        if gaps.size:
            # The lower median is a value that occurs, so that a mutation stays 0 or 1.
            ordered = np.sort(values[np.ix_(trained, gaps)], axis=0)
            medians = ordered[((~np.isnan(ordered)).sum(axis=0) - 1) // 2, np.arange(gaps.size)]
            values[:, gaps] = np.where(missing[:, gaps], medians, values[:, gaps])
            findings.drop(
                source, "feature", features[gaps], "kept: missing values imputed by the training median"
            )
        frame = pd.DataFrame(values, frame.index, features, copy=False)
    if frame.columns.empty:
        raise CohortError(
            f"{source}: no feature is left once those with missing values or outcomes are dropped. "
            "Check the file; where files hold different patients, they need features in common."
        )
    return frame
