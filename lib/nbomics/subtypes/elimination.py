"""Backward elimination by ANOVA F inside one cross-validation fold.

A feature's F does not depend on the other features, so dropping the weakest again and again visits the
heads of a single ranking. We walk those heads from the shortest to the longest and only add to what we
have: to the patients' inner products for the SVM and logistic regression, and to a running sum for naive
Bayes. Each feature is then touched once a fold, however many steps there are.
"""

import numpy as np

from nbomics.classification.rankings import anova_f, best_first
from nbomics.core.folds import Fold
from nbomics.subtypes.rules import fit_bayes, fit_trees, logistic_dual, radial_kernel, svm_dual
from nbomics.subtypes.transfer_settings import TransferSettings


def elimination_sizes(n_features: int, drop: float) -> np.ndarray:
    """How many features each step keeps, ascending. A step drops at least one."""
    sizes = [n_features]
    while sizes[-1] > 1:
        sizes.append(sizes[-1] - max(1, int(sizes[-1] * drop)))
    return np.array(sizes[::-1])


def scaling(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation; a constant column gets a scale of 1."""
    return X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)


def rank_by_f(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return best_first(anova_f(X, y))


def fold_margins(
    fold: Fold, X: np.ndarray, y: np.ndarray, settings: TransferSettings
) -> dict[str, np.ndarray]:
    """Each classifier's margins, sizes x held-out patients. XGBoost, which selects by itself, has one row."""
    train, labels = len(fold.train), y[fold.train]
    rows = X[np.concatenate(fold)]
    mean, scale = scaling(rows[:train])
    Z = ((rows - mean) / scale).take(rank_by_f(rows[:train], labels), axis=1)
    sizes = elimination_sizes(X.shape[1], settings.drop)

    svm, logistic, solution = [], [], None
    gram = np.zeros((len(Z), len(Z)))
    for start, size in zip([0, *sizes], sizes, strict=False):
        added = Z[:, start:size]
        gram += added @ added.T
        kernel = radial_kernel(gram, size)
        weights, intercept = svm_dual(np.ascontiguousarray(kernel[:train, :train]), labels, settings.svm_c)
        svm.append(kernel[train:, :train] @ weights + intercept)
        solution = logistic_dual(gram[:train, :train], labels, settings.logistic_c, solution)
        logistic.append(gram[train:, :train] @ solution[0] + solution[1])

    bayes = fit_bayes(Z[:train], labels)
    trees, used = fit_trees(Z[:train, : settings.boosting_features], labels, settings)
    return {
        "svm": np.array(svm),
        "naive_bayes": bayes.evidence(Z[train:]).cumsum(axis=1)[:, sizes - 1].T + bayes.prior_log_odds,
        "logistic": np.array(logistic),
        "xgboost": trees.margin(Z[train:, used])[None],
    }
