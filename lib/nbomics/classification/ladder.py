"""One fold of the DAP: rank the features once, then refit on more and more of the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbomics.classification.forest import grow_forest, positive_probability
from nbomics.classification.metrics import mcc_of_rows
from nbomics.classification.rankings import anova_f_of_patients, best_first, positions_in
from nbomics.classification.settings import DapSettings
from nbomics.classification.svm import LinearSvm
from nbomics.classification.variance import dense_ranks, nearly_constant
from nbomics.core.folds import Fold
from nbomics.core.seeds import derive_seed


@dataclass(frozen=True)
class TrainingSet:
    """What every fold, step and ranking shares."""

    values: np.ndarray
    """Features x patients."""
    ranks: np.ndarray
    """Only the order of a node's own patients is ever used, so ranking them all together leaks nothing."""
    labels: np.ndarray
    usable: np.ndarray
    """The rows that are complete and pass the variance filter."""


def prepare(X: np.ndarray, labels: np.ndarray, settings: DapSettings) -> TrainingSet:
    values = np.require(X.T, float, "C")
    ranks = dense_ranks(values)
    dropped = nearly_constant(ranks, settings.frequency_ratio, settings.distinct_percent)
    return TrainingSet(values, ranks, labels, np.flatnonzero(~dropped & np.isfinite(values).all(axis=1)))


def feature_steps(features: int, settings: DapSettings) -> list[int]:
    return [*sorted({step for step in settings.steps if step < features}), features]


class FoldResult(NamedTuple):
    mcc: np.ndarray
    """Rankings x steps, on the held-out patients."""
    positions: np.ndarray
    """Rankings x usable features."""
    cost: float
    """The SVM's tuned C; NaN for a forest."""


class _Forests:
    cost = np.nan

    def __init__(self, data: TrainingSet, fold: Fold, settings: DapSettings, seed: int) -> None:
        self.data, self.fold, self.trees, self.seed = data, fold, settings.trees, seed
        self.with_all, self.importance = self._fit(data.usable)

    def _fit(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        data, (train, test), seed = self.data, self.fold, derive_seed(self.seed, len(features))
        nodes, importance = grow_forest(
            data.values, data.ranks, features, train, data.labels[train], self.trees, seed
        )
        return positive_probability(nodes, self.trees, data.values, test) > 0.5, importance

    def native_order(self) -> np.ndarray:
        # Most features of a wide layer are never used. In their given order they would favour early names.
        shuffled = np.random.default_rng(derive_seed(self.seed, "ties")).permutation(len(self.data.usable))
        return shuffled[best_first(self.importance[self.data.usable[shuffled]])]

    def climb(self, features: np.ndarray, steps: list[int]) -> list[np.ndarray]:
        return [self._fit(features[:step])[0] for step in steps]


class _Svms:
    def __init__(self, data: TrainingSet, fold: Fold, settings: DapSettings, seed: int) -> None:
        self.data, self.fold = data, fold
        self.full = self._empty().add(data.usable)
        self.cost = self.full.tune_cost(settings, seed)
        self.with_all = self.full.decisions(self.cost)[fold.test] > 0

    def _empty(self) -> LinearSvm:
        return LinearSvm(self.data.values, self.fold.train, self.data.labels[self.fold.train])

    def native_order(self) -> np.ndarray:
        _, _, weights, _ = self.full.hyperplane(self.cost)
        return best_first(np.abs(weights))

    def climb(self, features: np.ndarray, steps: list[int]) -> list[np.ndarray]:
        svm = self._empty()
        return [
            svm.add(features[len(svm.features) : step]).decisions(self.cost)[self.fold.test] > 0
            for step in steps
        ]


def score_fold(
    seeded_fold: tuple[Fold, int],
    data: TrainingSet,
    classifier: str,
    rankings: Sequence[str | np.ndarray],
    settings: DapSettings,
) -> FoldResult:
    """A ranking is a name, or a fixed order of the usable features. All share the model on every feature."""
    fold, seed = seeded_fold
    models = _Forests(data, fold, settings, seed) if classifier == "rf" else _Svms(data, fold, settings, seed)
    steps = feature_steps(len(data.usable), settings)
    predictions, positions = [], []
    for ranking in rankings:
        if isinstance(ranking, np.ndarray):
            order = ranking
        elif ranking == "native":
            order = models.native_order()
        elif ranking == "kbest":
            order = best_first(
                anova_f_of_patients(data.values, fold.train, data.labels[fold.train])[data.usable]
            )
        else:
            order = np.random.default_rng(derive_seed(seed, "random")).permutation(len(data.usable))
        predictions.append([*models.climb(data.usable[order], steps[:-1]), models.with_all])
        positions.append(positions_in(order))
    return FoldResult(
        mcc_of_rows(data.labels[fold.test], np.array(predictions)), np.array(positions), models.cost
    )
