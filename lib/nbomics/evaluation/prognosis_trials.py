"""Applying the chosen prognostic model to patients that it has not seen."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.core.errors import UserError
from nbomics.evaluation.prognosis_selection import Selection, fit_model, layers_of, model_input, nested_scores
from nbomics.models.scale import TrainingScale
from nbomics.survival.candidates import Training
from nbomics.survival.risk_model import COVARIATES
from nbomics.survival.settings import PrognosisSettings


@dataclass(frozen=True)
class Trial:
    """One set of unseen patients, and each reported model's scores for them."""

    tested_on: Cohort
    evaluation: str
    """`test`, `nested`, `external`, or `external test` for another cohort's test patients alone."""
    layers: list[str]
    tainted: bool
    scores: dict[str, pd.DataFrame] = field(default_factory=dict)
    rescaled: bool = False
    status: str = "ok"


def internal_trial(
    cohort: Cohort, training: Training, selection: Selection, settings: PrognosisSettings, seed: int
) -> Trial:
    """The test patients; without any, nested cross-validation of the whole procedure."""
    layers, test = layers_of(training.X.columns), cohort.patients(part="test")
    if test.empty:
        return Trial(
            cohort, "nested", layers, cohort.tainted(layers, "train"), nested_scores(training, settings, seed)
        )
    scores = _scores(model_input(cohort, test), training, selection, settings, seed)
    return Trial(cohort, "test", layers, cohort.tainted(layers, "test"), scores)


def external_trials(
    other: Cohort, training: Training, selection: Selection, settings: PrognosisSettings, seed: int
) -> list[Trial]:
    """Refit the chosen candidate, on the training patients, to what `other` has measured; then apply it."""
    X = model_input(other, other.patients())
    usable = X.columns[(X.notna().mean() >= 0.5) | ~X.columns.str.startswith(f"{COVARIATES}:")]
    training = training.only(training.X.columns.isin(usable))
    layers, rescale = layers_of(training.X.columns), other.name in settings.rescale
    trial = Trial(other, "external", layers, other.tainted(layers, "train"), rescaled=rescale)
    if not layers:
        return [replace(trial, status="no feature is shared with the training cohort")]
    try:
        blocks = [
            _on_training_scale(X, training.X.loc[:, training.layer == number], layer, rescale)
            for number, layer in zip(training.layers, layers, strict=True)
        ]
    except UserError as refusal:
        return [replace(trial, status=f"another scale: {refusal} (parameter prognosis.rescale)")]
    X = pd.concat([X[training.X.columns[training.layer < 0]], *blocks], axis=1)
    trial = replace(trial, scores=_scores(X, training, selection, settings, seed))
    test = other.patients(part="test")
    if trial.tainted and len(test) and not other.tainted(layers, "test"):
        scores = {name: table.loc[test] for name, table in trial.scores.items()}
        return [replace(trial, evaluation="external test", tainted=False, scores=scores), trial]
    return [trial]


def _on_training_scale(X: pd.DataFrame, training: pd.DataFrame, layer: str, rescale: bool) -> pd.DataFrame:
    scale, new = TrainingScale.of(training), X[training.columns]
    new = new[~np.isnan(new.iloc[:, 0])]
    if rescale:
        return scale.rescale(new)
    if mismatch := scale.mismatch(new):
        raise UserError(f"in {layer}, {mismatch}")
    return new


def _scores(
    X: pd.DataFrame, training: Training, selection: Selection, settings: PrognosisSettings, seed: int
) -> dict[str, pd.DataFrame]:
    return {
        name: fit_model(candidate, training, settings.fit, seed).score(X).assign(fold=0)
        for name, candidate in selection.reported.items()
    }
