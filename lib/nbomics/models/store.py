"""Saving and loading a fitted model with all that is needed to score new patients."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.core.errors import UserError
from nbomics.models.archive import read_archive, write_archive
from nbomics.models.scale import TrainingScale
from nbomics.survival.risk_model import COVARIATES, PrognosticModel

WITNESSES = 500
"""About this many further features of a layer are remembered: they show a scale better than a signature."""
MIN_LEVEL_PATIENTS = 5


class Model(Protocol):
    @property
    def features(self) -> tuple[str, ...]:
        """Named `layer:feature`, or `covariate:name`."""

    def score(self, X: pd.DataFrame) -> pd.DataFrame:
        """One row a patient, from values on the training scale."""


@dataclass(frozen=True)
class SavedModel:
    model: Model
    about: str
    trained_on: str
    patients: int
    simulated: bool
    written_by: str
    description: str
    """The training cohort's description as JSON, which says how to read new patients' files."""
    scales: dict[str, TrainingScale]
    """By layer, and under `covariate` for the covariates."""
    companions: tuple["SavedModel", ...]
    """Subtype classifiers that are applied beside the model, where their layers are given."""
    learnt_levels: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """For each covariate with at most two values, those for which a risk can be stated."""

    @property
    def layers(self) -> list[str]:
        return [layer for layer in self.scales if layer != COVARIATES]

    def needs(self, layer: str) -> list[str]:
        """The features that the model takes from this layer, without the layer's name."""
        return _within(self.model.features, layer)


def save_model(
    path: Path,
    model: Model,
    training: pd.DataFrame,
    cohort: Cohort,
    about: str,
    companions: Sequence[SavedModel] = (),
) -> None:
    """`training` holds the training patients' unscaled values, of whole layers if possible."""
    scales = {}
    for layer in dict.fromkeys(feature.partition(":")[0] for feature in model.features):
        others = _within(training.columns, layer)
        kept = sorted({*_within(model.features, layer), *others[:: max(len(others) // WITNESSES, 1)]})
        scales[layer] = TrainingScale.of(
            training[[f"{layer}:{name}" for name in kept]].set_axis(kept, axis=1)
        )
    saved = SavedModel(
        model=model,
        about=about,
        trained_on=cohort.name,
        patients=len(training),
        simulated=cohort.simulated,
        written_by=f"nbomics {version('nbomics')}",
        description=json.dumps(cohort.description),
        scales=scales,
        companions=tuple(companions),
        learnt_levels=_learnt_levels(model, training, cohort),
    )
    write_archive(Path(path), saved)


def load_model(path: str | Path) -> SavedModel:
    """Read a model file. No code in it is run."""
    saved = read_archive(Path(path))
    if not isinstance(saved, SavedModel):
        raise UserError(f"{path} is not an nbomics model.")
    return saved


def _learnt_levels(model: Model, training: pd.DataFrame, cohort: Cohort) -> dict[str, tuple[float, ...]]:
    """An unshrunk coefficient runs off to infinity for a level without events, giving a risk near 0."""
    if not isinstance(model, PrognosticModel):
        return {}
    outcomes = [cohort.survival[name]["event"] for name in model.members]
    events = pd.DataFrame([training.index.isin(event.index[event]) for event in outcomes]).T
    levels = {}
    for name in _within(model.features, COVARIATES):
        by_level = events.groupby(training[f"{COVARIATES}:{name}"].to_numpy())
        if by_level.ngroups <= 2:
            learnt = by_level.any().all(axis=1) & (by_level.size() >= MIN_LEVEL_PATIENTS)
            levels[name] = tuple(learnt.index[learnt])
    return levels


def _within(features: Sequence[str], layer: str) -> list[str]:
    return [feature.removeprefix(f"{layer}:") for feature in features if feature.startswith(f"{layer}:")]
