"""Fitted prognostic models. Scoring needs NumPy and pandas only."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

COVARIATES = "covariate"
"""Stands in place of a layer's name in `covariate:age`."""


def risk_column(outcome: str, years: float) -> str:
    return f"{outcome}_risk_{years:g}y"


@dataclass(frozen=True)
class CoxModel:
    """A weighted sum of standardised features, and the baseline hazard that turns it into a probability."""

    features: tuple[str, ...]
    """Covariates first."""
    n_covariates: int
    center: np.ndarray
    scale: np.ndarray
    clip: float
    weights: np.ndarray
    baseline: np.ndarray
    """Cumulative hazard at each horizon for a score of 0."""
    penalty: float
    gain: float
    """What the omics added to the cross-validated log likelihood, per event."""

    def linear_score(self, X: pd.DataFrame) -> np.ndarray:
        """NaN for a patient who lacks the omics. An unknown covariate takes the training mean."""
        values = X[list(self.features)].to_numpy(float)
        Z = standardise(values, self.center, self.scale, self.n_covariates, self.clip)
        # A sum along contiguous rows gives each patient the same bits alone as in a batch.
        return np.ascontiguousarray(Z * self.weights).sum(axis=1)


def standardise(
    values: np.ndarray, center: np.ndarray, scale: np.ndarray, n_covariates: int, clip: float
) -> np.ndarray:
    Z = (values - center) / scale
    Z[:, :n_covariates] = np.nan_to_num(Z[:, :n_covariates])
    np.clip(Z[:, n_covariates:], -clip, clip, out=Z[:, n_covariates:])
    return Z


@dataclass(frozen=True)
class PrognosticModel:
    """For each outcome one Cox model; in late fusion, one a layer, averaged over those that a patient has."""

    candidate: str
    features: tuple[str, ...]
    horizons: tuple[float, ...]
    members: dict[str, tuple[CoxModel, ...]]

    @property
    def tolerates_missing_layers(self) -> bool:
        return self.candidate == "late_fusion"

    def score(self, X: pd.DataFrame) -> pd.DataFrame:
        """By outcome: the log hazard ratio against the average training patient, and the absolute risks."""
        columns = {}
        for outcome, members in self.members.items():
            scores = np.column_stack([member.linear_score(X) for member in members])
            # The floor lets a layer that added nothing still serve a patient who has no other.
            say = np.where(np.isnan(scores), 0, [max(member.gain, 0.001) for member in members])
            total = say.sum(axis=1, keepdims=True)
            say = say / np.where(total > 0, total, np.nan)
            columns[f"{outcome}_score"] = score = (say * np.nan_to_num(scores)).sum(axis=1)
            log_baselines = np.log(np.maximum([member.baseline for member in members], 1e-12))
            for years, log_baseline in zip(self.horizons, log_baselines.T, strict=True):
                hazard = np.exp(score + (say * log_baseline).sum(axis=1))
                columns[risk_column(outcome, years)] = -np.expm1(-hazard)
        return pd.DataFrame(columns, X.index)
