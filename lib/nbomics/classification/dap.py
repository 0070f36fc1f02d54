"""The Data Analysis Protocol (DAP): repeated cross-validation over ranked features, then one final model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nbomics.classification.forest import grow_forest
from nbomics.classification.ladder import FoldResult, TrainingSet, feature_steps, prepare, score_fold
from nbomics.classification.metrics import interval, resamples
from nbomics.classification.rankings import borda, canberra_stability
from nbomics.classification.settings import DapSettings
from nbomics.classification.signatures import ForestSignature, LinearSignature, Signature
from nbomics.classification.splits import MAX_PATIENTS
from nbomics.classification.svm import LinearSvm
from nbomics.core.errors import UserError
from nbomics.core.folds import stratified_folds
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed

CLASSIFIERS = ("rf", "lsvm")
RANKINGS = ("native", "kbest")
Ranking = str | Sequence[str]
"""`native`, `kbest`, `random`, or feature names, best first."""


class CannotClassify(UserError):
    """The data are valid but too thin for the protocol. The message is short enough to be a row's status."""


@dataclass(frozen=True)
class DapResult:
    mcc_cv: float
    """The best step's mean MCC. It chose that step, so it flatters the model."""
    mcc_cv_low: float
    mcc_cv_high: float
    stability: float
    borda: pd.Series
    """The mean position of every usable feature, best first."""
    curve: pd.DataFrame
    """One row a step: `n_features`, `mcc`, `mcc_low`, `mcc_high`, `stability`."""
    model: Signature

    @property
    def features(self) -> tuple[str, ...]:
        return self.model.features

    @property
    def n_features(self) -> int:
        return len(self.features)

    def predict(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        return self.model.score(pd.DataFrame(X))["predicted"].to_numpy()


def smallest_class(settings: DapSettings) -> int:
    """Every fold must hold out a patient of each class, and keep two to tune on."""
    return max(settings.folds, 4)


def run_dap(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    classifier: str = "rf",
    ranking: Ranking = "native",
    repeats: int | None = None,
    n_jobs: int | None = None,
    seed: int = 0,
    settings: DapSettings | None = None,
) -> DapResult:
    """The DAP on training patients x features with labels 0 and 1. `repeats` overrides the settings'."""
    return run_daps(X, y, classifier, [ranking], repeats, n_jobs, seed, settings)[0]


def run_daps(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    classifier: str = "rf",
    rankings: Sequence[Ranking] = RANKINGS,
    repeats: int | None = None,
    n_jobs: int | None = None,
    seed: int = 0,
    settings: DapSettings | None = None,
) -> list[DapResult]:
    """`run_dap` for each ranking, with the same results; what they have in common is computed once."""
    settings = settings or DapSettings()
    repeats = settings.repeats if repeats is None else repeats
    if classifier not in CLASSIFIERS:
        raise UserError(f"Unknown classifier {classifier!r}: use one of {', '.join(CLASSIFIERS)}.")
    if repeats < 1:
        raise UserError("The DAP needs at least one repeat.")
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    labels = _checked_labels(X, y, settings)
    data = prepare(_checked_values(table), labels, settings)
    if len(data.usable) == 0:
        raise CannotClassify("no feature is complete and varies enough")
    names = table.columns.astype(str)
    orders = [_checked_ranking(ranking, names, data.usable) for ranking in rankings]
    folds = stratified_folds(labels, settings.folds, repeats, seed)
    seeded = [(fold, derive_seed(seed, "fold", number)) for number, fold in enumerate(folds)]
    results = parallel_map(
        score_fold, seeded, data, classifier, orders, settings, label="DAP folds", threads=True, n_jobs=n_jobs
    )
    # A map again, so that the final sums too run on one BLAS thread whatever the machine.
    return parallel_map(
        _conclude,
        range(len(orders)),
        results,
        data,
        names,
        classifier,
        settings,
        seed,
        n_jobs=n_jobs,
        threads=True,
    )


def _checked_labels(X: pd.DataFrame | ArrayLike, y: ArrayLike, settings: DapSettings) -> np.ndarray:
    if np.ndim(X) != 2 or np.shape(y) != np.shape(X)[:1]:
        raise UserError(
            f"X must be patients x features with one label each, not {np.shape(X)} and {np.shape(y)}."
        )
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and not y.index.equals(X.index):
        if not (y.index.is_unique and X.index.isin(y.index).all()):
            raise UserError(
                "X and y are indexed by different patients. Pass y as an array to pair them by position."
            )
        y = y.loc[X.index]
    labels = pd.Series(np.asarray(y))
    if not ((labels == 0) | (labels == 1)).all():
        raise UserError(f"Labels must be 0 and 1, but they include {labels.unique()[:5].tolist()}.")
    if len(labels) > MAX_PATIENTS:
        raise UserError(f"The DAP takes at most {MAX_PATIENTS:,} patients, not {len(labels):,}.")
    rarer = np.bincount(labels.astype(int), minlength=2).min()
    if rarer < smallest_class(settings):
        raise CannotClassify(f"too few patients in a class ({rarer}; {smallest_class(settings)} needed)")
    return labels.to_numpy(dtype=np.intp)


def _checked_values(table: pd.DataFrame) -> np.ndarray:
    if table.columns.has_duplicates:
        raise UserError(f"The feature {table.columns[table.columns.duplicated()][0]!r} occurs twice.")
    try:
        return table.to_numpy(dtype=float)
    except (TypeError, ValueError) as error:
        raise UserError(f"Features must be numbers: {error}") from error


def _checked_ranking(ranking: Ranking, names: pd.Index, usable: np.ndarray) -> str | np.ndarray:
    """A fixed list becomes an order of the usable features; any that it leaves out come last."""
    if isinstance(ranking, str):
        if ranking not in (*RANKINGS, "random"):
            raise UserError(f"Unknown ranking {ranking!r}: use native, kbest, random or a list of features.")
        return ranking
    listed = pd.Index(ranking).astype(str)
    if not listed.isin(names).all():
        raise UserError(f"The ranking lists {listed[~listed.isin(names)][0]!r}, which is not a feature.")
    order = names[usable].get_indexer(listed)
    return pd.unique(np.concatenate([order[order >= 0], np.arange(len(usable))]))


def _conclude(
    ranking: int,
    results: list[FoldResult],
    data: TrainingSet,
    names: pd.Index,
    classifier: str,
    settings: DapSettings,
    seed: int,
) -> DapResult:
    scores = np.array([result.mcc[ranking] for result in results])
    positions = np.array([result.positions[ranking] for result in results])
    steps = feature_steps(len(data.usable), settings)
    draws = scores[resamples(len(scores), settings.bootstraps, derive_seed(seed, "curve"))].mean(axis=1)
    curve = pd.DataFrame(
        [
            (step, scores[:, column].mean(), *interval(draws[:, column]), canberra_stability(positions, step))
            for column, step in enumerate(steps)
        ],
        columns=["n_features", "mcc", "mcc_low", "mcc_high", "stability"],
    )
    best = int(np.argmax(curve["mcc"].round(12)))
    order, mean_positions = borda(positions)
    ranked = data.usable[order]
    top, everyone = ranked[: steps[best]], np.arange(len(data.labels))
    model: Signature
    if classifier == "rf":
        rows = np.arange(len(top))
        nodes, _ = grow_forest(
            data.values[top],
            data.ranks[top],
            rows,
            everyone,
            data.labels,
            settings.trees,
            derive_seed(seed, "final"),
        )
        model = ForestSignature(tuple(names[top]), settings.trees, *(column.copy() for column in nodes))
    else:
        costs, votes = np.unique([result.cost for result in results], return_counts=True)
        svm = LinearSvm(data.values, everyone, data.labels).add(top)
        model = LinearSignature(tuple(names[top]), *svm.hyperplane(costs[votes.argmax()]))
    mcc_cv, low, high, stability = curve.iloc[best, 1:].tolist()
    consensus = pd.Series(mean_positions, names[ranked].rename("feature"), name="mean_position")
    return DapResult(mcc_cv, low, high, stability, consensus, curve, model)
