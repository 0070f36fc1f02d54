"""Fitted classifiers on named features. They hold plain arrays only, so they can be saved without pickle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nbomics.classification.forest import Trees, positive_probability
from nbomics.core.errors import UserError


def _columns(X: pd.DataFrame, features: tuple[str, ...]) -> np.ndarray:
    """Patients x features, matched by name."""
    found = X.columns.astype(str).get_indexer(features)
    if (found < 0).any():
        absent = [name for name, place in zip(features, found, strict=True) if place < 0]
        raise UserError(
            f"{len(absent)} of the model's {len(features)} features are absent, such as {absent[0]!r}."
        )
    values = X.iloc[:, found].to_numpy(dtype=float)
    if not np.isfinite(values).all():
        raise UserError("The model's features have missing or infinite values: impute them before scoring.")
    return values


def _scores(X: pd.DataFrame, score: np.ndarray, threshold: float) -> pd.DataFrame:
    return pd.DataFrame({"score": score, "predicted": (score > threshold).astype(int)}, index=X.index)


@dataclass(frozen=True)
class ForestSignature:
    features: tuple[str, ...]
    trees: int
    node_feature: np.ndarray
    node_value: np.ndarray
    node_left: np.ndarray

    def __post_init__(self) -> None:
        # The compiled descent checks no bounds, and these arrays may come from a damaged file.
        tested, left = self.node_feature, self.node_left
        nodes = tested.size
        if not (
            tested.shape == self.node_value.shape == left.shape == (nodes,)
            and tested.dtype == left.dtype == np.int32
            and 0 < self.trees <= nodes
            and tested.max() < len(self.features)
            and ((tested < 0) | ((left > np.arange(nodes)) & (left < nodes - 1))).all()
        ):
            raise UserError("The forest is damaged: its nodes do not form trees.")

    def score(self, X: pd.DataFrame) -> pd.DataFrame:
        """`score` is the trees' mean vote for class 1, which is `predicted` above one half."""
        nodes = Trees(self.node_feature, self.node_value, self.node_left)
        votes = positive_probability(nodes, self.trees, _columns(X, self.features).T, np.arange(len(X)))
        return _scores(X, votes, 0.5)


@dataclass(frozen=True)
class LinearSignature:
    features: tuple[str, ...]
    means: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    intercept: float

    def score(self, X: pd.DataFrame) -> pd.DataFrame:
        """`score` is the SVM's decision value; class 1 is `predicted` above zero."""
        terms = (_columns(X, self.features) - self.means) / self.scales * self.weights
        # Summing along contiguous rows gives a patient the same bits alone as in a batch.
        return _scores(X, np.ascontiguousarray(terms).sum(axis=1) + self.intercept, 0.0)


Signature = ForestSignature | LinearSignature
