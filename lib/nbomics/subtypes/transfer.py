"""Classifiers that learn the subtypes from one layer, so that new patients need only that layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nbomics.core.cache import cached
from nbomics.core.folds import Fold, stratified_folds
from nbomics.core.parallel import parallel_map
from nbomics.subtypes.elimination import elimination_sizes, fold_margins, rank_by_f, scaling
from nbomics.subtypes.rules import Rule, fit_bayes, fit_logistic, fit_svm, fit_trees
from nbomics.subtypes.transfer_settings import TransferSettings

CLASSIFIERS = ("svm", "naive_bayes", "logistic", "xgboost")
WORST = "G1"
FALSE_POSITIVE_GRID = np.linspace(0, 1, 101).round(2)


@dataclass(frozen=True)
class SubtypeClassifier:
    features: tuple[str, ...]
    mean: np.ndarray
    scale: np.ndarray
    rule: Rule
    others: str
    """What patients outside G1 are called."""

    def score(self, X: pd.DataFrame) -> pd.DataFrame:
        """Each patient's subtype, by the training patients' scaling. A positive margin means G1."""
        margin = self.rule.margin((X[list(self.features)].to_numpy(float) - self.mean) / self.scale)
        return pd.DataFrame(
            {"subtype": np.where(margin > 0, WORST, self.others), "subtype_margin": margin}, X.index
        )

    def score_cohort(self, X: pd.DataFrame) -> pd.DataFrame:
        """As `score`, with each feature z-scored within these patients, which removes a platform's shift."""
        mean, scale = scaling(X[list(self.features)].to_numpy(float))
        return replace(self, mean=mean, scale=scale).score(X)


@dataclass(frozen=True)
class Agreement:
    """How well margins agree with the clusters: held-out values are means over the folds."""

    accuracy_cv: float
    auc_cv: float
    auc_apparent: float
    roc: np.ndarray
    """The folds' mean true-positive rate at each point of `FALSE_POSITIVE_GRID`."""


@dataclass(frozen=True)
class Trained:
    model: SubtypeClassifier
    agreement: Agreement
    accuracy_by_size: pd.Series
    """Empty for XGBoost, which eliminates nothing."""


def obstacle(subtypes: pd.Series, settings: TransferSettings) -> str | None:
    """Why no classifier can be trained on these labels, if none can."""
    if subtypes.empty:
        return "no subtypes were found"
    if subtypes.nunique() < 2:
        return "all patients fall in one cluster"
    smaller = min((subtypes == WORST).sum(), (subtypes != WORST).sum())
    if smaller < settings.min_patients:
        return f"a subtype has too few patients ({smaller}; {settings.min_patients} are needed)"
    return None


@cached
def train_classifiers(
    X: pd.DataFrame, subtypes: pd.Series, settings: TransferSettings, seed: int
) -> dict[str, Trained]:
    """The four classifiers of G1 against the rest, each at the size with the best held-out accuracy."""
    values, y = np.ascontiguousarray(X.loc[subtypes.index], dtype=float), _is_worst(subtypes)
    folds = _folds(y, settings, seed)
    margins = parallel_map(fold_margins, folds, values, y, settings, label="Subtype classifiers", cache=True)

    order, (mean, scale) = rank_by_f(values, y), scaling(values)
    Z, sizes = (values - mean) / scale, elimination_sizes(X.shape[1], settings.drop)
    others = "G2" if subtypes.nunique() == 2 else f"not {WORST}"
    trained = {}
    for name in CLASSIFIERS:
        held_out = [margin[name] for margin in margins]
        accuracy = np.mean(
            [_accuracy(m, y[fold.test]) for m, fold in zip(held_out, folds, strict=True)], axis=0
        )
        best = int(np.argmax(accuracy.round(12)))  # of equals, the shortest list
        offered = order[: settings.boosting_features if name == "xgboost" else sizes[best]]
        rule, used = _fit(name, Z[:, offered], y, settings)
        kept = offered[used]
        trained[name] = Trained(
            SubtypeClassifier(tuple(X.columns[kept]), mean[kept], scale[kept], rule, others),
            _agreement([m[best] for m in held_out], folds, rule.margin(Z[:, kept]), y),
            pd.Series(dtype=float) if name == "xgboost" else pd.Series(accuracy, sizes),
        )
    return trained


def best_by_auc(trained: dict[str, Trained]) -> str:
    return max(trained, key=lambda name: round(trained[name].agreement.auc_cv, 12))


def clinical_agreement(
    covariates: pd.DataFrame, subtypes: pd.Series, settings: TransferSettings, seed: int
) -> Agreement:
    """The baseline: logistic regression on the known risk factors alone, over the same folds."""
    known, y = covariates.loc[subtypes.index], _is_worst(subtypes)

    def margins(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        filled = known.fillna(known.iloc[train].mean()).to_numpy(float)
        filled = filled[:, known.iloc[train].notna().any().to_numpy()]
        mean, scale = scaling(filled[train])
        Z = (filled - mean) / scale
        return fit_logistic(Z[train], y[train], settings).margin(Z[test])

    folds, everyone = _folds(y, settings, seed), np.arange(len(y))
    return _agreement([margins(*fold) for fold in folds], folds, margins(everyone, everyone), y)


def _is_worst(subtypes: pd.Series) -> np.ndarray:
    return (subtypes == WORST).to_numpy(int)


def _folds(y: np.ndarray, settings: TransferSettings, seed: int) -> list[Fold]:
    # An AUC needs both subtypes in every held-out part.
    return stratified_folds(y, min(settings.folds, *np.bincount(y)), settings.repeats, seed)


def _fit(name: str, Z: np.ndarray, y: np.ndarray, settings: TransferSettings) -> tuple[Rule, np.ndarray]:
    if name == "xgboost":
        return fit_trees(Z, y, settings)
    every_column = np.arange(Z.shape[1])
    if name == "naive_bayes":
        return fit_bayes(Z, y), every_column
    return (fit_svm(Z, y, settings) if name == "svm" else fit_logistic(Z, y, settings)), every_column


def _accuracy(margins: np.ndarray, y: np.ndarray) -> np.ndarray:
    return ((margins > 0) == y).mean(axis=-1)


def _agreement(
    held_out: Sequence[np.ndarray], folds: Sequence[Fold], fitted: np.ndarray, y: np.ndarray
) -> Agreement:
    from sklearn.metrics import auc, roc_curve

    parts = [(y[fold.test], margin) for fold, margin in zip(folds, held_out, strict=True)]
    curves = [roc_curve(labels, margin)[:2] for labels, margin in parts]
    return Agreement(
        accuracy_cv=float(np.mean([_accuracy(margin, labels) for labels, margin in parts])),
        auc_cv=float(np.mean([auc(*curve) for curve in curves])),
        auc_apparent=float(auc(*roc_curve(y, fitted)[:2])),
        roc=np.mean([np.interp(FALSE_POSITIVE_GRID, *curve) for curve in curves], axis=0),
    )
