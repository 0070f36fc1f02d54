"""The candidate prognostic models. Each is a Cox model on unpenalised covariates plus penalised omics."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nbomics.core.folds import stratified_folds
from nbomics.survival.outcome import DAYS_PER_YEAR
from nbomics.survival.ridge import components, cumulative_hazard, log_likelihood, ridge_path
from nbomics.survival.risk_model import CoxModel, PrognosticModel, standardise
from nbomics.survival.screen import cox_z
from nbomics.survival.settings import RiskFitSettings

CLINICAL = "clinical"


@dataclass(frozen=True)
class Training:
    """Patients to learn from. A layer that a patient lacks, or an unknown covariate, is NaN."""

    X: pd.DataFrame
    layer: np.ndarray
    """For each column its layer's number; the covariates come first and have -1."""
    survival: dict[str, pd.DataFrame]

    def without(self, patients: pd.Index) -> "Training":
        survival = {name: table.drop(patients, errors="ignore") for name, table in self.survival.items()}
        return replace(self, X=self.X.drop(patients), survival=survival)

    def only(self, columns: np.ndarray) -> "Training":
        return replace(self, X=self.X.loc[:, columns], layer=self.layer[columns])

    @property
    def layers(self) -> np.ndarray:
        return np.unique(self.layer[self.layer >= 0])

    @property
    def complete(self) -> pd.Index:
        """The patients who have every layer."""
        first_columns = np.searchsorted(self.layer, self.layers)
        return self.X.index[self.X.iloc[:, first_columns].notna().all(axis=1)]


def fit_candidate(
    candidate: str, training: Training, settings: RiskFitSettings, seed: int
) -> PrognosticModel:
    """`clinical`: covariates alone. `ridge`: every feature. `screened`, `signature`: the features that
    the Cox screen ranks first. `late_fusion`: a ridge model for each layer, on all who have that layer.
    """
    covariates = training.layer < 0
    parts = [training]
    if candidate == CLINICAL:
        parts = [training.only(covariates)]
    elif candidate == "late_fusion":
        parts = [training.only(covariates | (training.layer == layer)) for layer in training.layers]
    size = {"screened": settings.screened_size, "signature": settings.signature_size}.get(candidate)
    members = {
        outcome: tuple(_fit_cox(part, outcome, size, settings, seed) for part in parts)
        for outcome in training.survival
    }
    used = {feature for models in members.values() for model in models for feature in model.features}
    features = tuple(feature for feature in training.X.columns if feature in used)
    return PrognosticModel(candidate, features, tuple(map(float, settings.horizons)), members)


def _fit_cox(
    training: Training, outcome: str, size: int | None, settings: RiskFitSettings, seed: int
) -> CoxModel:
    follow_up = training.survival[outcome]
    follow_up = follow_up[follow_up.index.isin(training.complete)]
    time, event = follow_up["time"].to_numpy(float), follow_up["event"].to_numpy(bool)
    values = training.X.to_numpy()[training.X.index.get_indexer(follow_up.index)]
    n_covariates = int(np.sum(training.layer < 0))
    center, scale = _moments(values, n_covariates)
    for column in range(n_covariates):
        if _has_thin_level(values[:, column], event, settings.min_level_patients):
            scale[column] = np.inf
    Z = standardise(values, center, scale, n_covariates, settings.clip)
    covariates, omics, layer = Z[:, :n_covariates], Z[:, n_covariates:], training.layer[n_covariates:]
    penalties = sorted(settings.penalties, reverse=True)

    def reduced(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The features that these patients select, their multipliers, and everyone's components."""
        if size is None:
            kept = np.arange(omics.shape[1])
            multiplier = 1 / np.sqrt(np.bincount(layer)[layer])
        else:
            kept = strongest_distinct(omics[rows], time[rows], event[rows], size, settings.max_correlation)
            multiplier = np.full(len(kept), max(len(kept), 1) ** -0.5)
        return kept, multiplier, *components(omics[:, kept] * multiplier)

    kept, multiplier, scores, squares = reduced(np.arange(len(time)))
    # Column 0 is the model without omics, and the others follow the penalties.
    likelihood, held_out = np.zeros(len(penalties) + 1), np.zeros((len(time), len(penalties) + 1))
    for train, test in stratified_folds(event, min(settings.tuning_folds, len(time)), 1, seed):
        own = scores if size is None else reduced(train)[2]
        known = covariates[train], time[train], event[train]
        plain = ridge_path(known[0], own[train, :0], *known[1:], penalties[:1])
        path = ridge_path(known[0], own[train], *known[1:], penalties if own.size else penalties[:1])
        fitted = np.empty_like(held_out)
        fitted[:, :1], fitted[:, 1:] = covariates @ plain.T, np.column_stack([covariates, own]) @ path.T
        held_out[test] = fitted[test]
        # Verweij and van Houwelingen's criterion, which stays sound in a fold with few events.
        likelihood += [
            log_likelihood(s, time, event) - log_likelihood(s[train], *known[1:]) for s in fitted.T
        ]

    best = int(np.argmax(likelihood[1:]))
    coefficients = ridge_path(covariates, scores, time, event, penalties[: best + 1])[-1]
    omics_weights = multiplier**2 * (omics[:, kept].T @ (scores @ (coefficients[n_covariates:] / squares)))
    columns = np.r_[np.arange(n_covariates), n_covariates + kept]
    # Held-out scores are as noisy as a new patient's; the fitted ones would bias the baseline.
    baseline = cumulative_hazard(
        held_out[:, best + 1], time, event, np.array(settings.horizons) * DAYS_PER_YEAR
    )
    return CoxModel(
        features=tuple(training.X.columns[columns]),
        n_covariates=n_covariates,
        center=center[columns],
        scale=scale[columns],
        clip=settings.clip,
        weights=np.r_[coefficients[:n_covariates], omics_weights],
        baseline=baseline,
        penalty=float(penalties[best]),
        gain=float((likelihood[best + 1] - likelihood[0]) / max(event.sum(), 1)),
    )


def strongest_distinct(
    X: np.ndarray, time: np.ndarray, event: np.ndarray, size: int, max_correlation: float
) -> np.ndarray:
    """The columns that the Cox screen ranks first, skipping any that nearly repeats a stronger one.

    Without the skip, the genes of one copy-number segment would fill the whole list.
    """
    strength = np.abs(cox_z(X, time, event))
    ranked = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    kept: list[int] = []
    directions = np.empty((size, len(X)))
    for start in range(0, len(ranked), 256):
        columns = ranked[start : start + 256]
        block = X[:, columns] - X[:, columns].mean(axis=0)
        block /= np.linalg.norm(block, axis=0)
        distinct = (np.abs(directions[: len(kept)] @ block) <= max_correlation).all(axis=0)
        while distinct.any() and len(kept) < size:
            first = int(np.argmax(distinct))
            directions[len(kept)] = block[:, first]
            kept.append(columns[first])
            distinct &= np.abs(block[:, first] @ block) <= max_correlation
            distinct[first] = False
        if len(kept) == size:
            break
    return np.sort(np.array(kept, dtype=int))


def _has_thin_level(covariate: np.ndarray, event: np.ndarray, min_patients: int) -> bool:
    """An unshrunk coefficient for such a level is arbitrary, and would put its patients' risk near 0 or 1."""
    levels = pd.Series(event).groupby(covariate)
    return (
        min_patients > 0
        and levels.ngroups == 2
        and (levels.size().min() < min_patients or not levels.any().all())
    )


def _moments(values: np.ndarray, n_covariates: int) -> tuple[np.ndarray, np.ndarray]:
    """Means and SDs. A column that does not vary gets an infinite scale, which makes it 0 for everyone."""
    center, scale = values.mean(axis=0), values.std(axis=0)
    covariates = pd.DataFrame(values[:, :n_covariates])
    center[:n_covariates], scale[:n_covariates] = covariates.mean().fillna(0), covariates.std(ddof=0)
    return center, np.where(scale > 1e-12 * np.abs(center), scale, np.inf)
