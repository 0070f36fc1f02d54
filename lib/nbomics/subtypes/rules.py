"""Four ways to tell two subtypes apart, each stored as plain arrays.

Every rule takes z-scored patients x features and gives a margin, which is positive for class 1.
Margins are summed row by row, so that a patient's does not depend on who else is scored.
"""

import json
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from nbomics.subtypes.transfer_settings import TransferSettings

VARIANCE_FLOOR = 1e-9


@dataclass(frozen=True)
class RadialRule:
    support: np.ndarray
    weights: np.ndarray
    intercept: float

    def margin(self, Z: np.ndarray) -> np.ndarray:
        kernels = (np.exp(-np.square(self.support - row).mean(axis=1)) for row in Z)
        return np.array([(kernel * self.weights).sum() + self.intercept for kernel in kernels])


@dataclass(frozen=True)
class LinearRule:
    weights: np.ndarray
    intercept: float

    def margin(self, Z: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(Z * self.weights).sum(axis=1) + self.intercept


@dataclass(frozen=True)
class BayesRule:
    means: np.ndarray
    """Classes x features, as `variances` is."""
    variances: np.ndarray
    prior_log_odds: float

    def evidence(self, Z: np.ndarray) -> np.ndarray:
        """Each feature's log-likelihood ratio, patients x features."""
        deviance = np.square(Z[:, None, :] - self.means) / self.variances + np.log(self.variances)
        return np.ascontiguousarray(deviance[:, 0] - deviance[:, 1]) / 2

    def margin(self, Z: np.ndarray) -> np.ndarray:
        return self.evidence(Z).sum(axis=1) + self.prior_log_odds


@dataclass(frozen=True)
class TreeRule:
    """The nodes of all trees in one list. A leaf is its own left and right child."""

    roots: np.ndarray
    feature: np.ndarray
    value: np.ndarray
    """A split's threshold, or a leaf's contribution to the margin; float32, as XGBoost compares them."""
    left: np.ndarray
    right: np.ndarray
    intercept: float

    def margin(self, Z: np.ndarray) -> np.ndarray:
        values, rows = Z.astype(np.float32), np.arange(len(Z))[:, None]
        nodes = np.tile(self.roots, (len(Z), 1))
        while (self.left[nodes] != nodes).any():
            below = values[rows, self.feature[nodes]] < self.value[nodes]
            nodes = np.where(below, self.left[nodes], self.right[nodes])
        return self.value[nodes].astype(float).sum(axis=1) + self.intercept


Rule = RadialRule | LinearRule | BayesRule | TreeRule


def radial_kernel(gram: np.ndarray, n_features: int) -> np.ndarray:
    """exp(-|a - b|^2 / n_features) for every pair of patients, from their inner products."""
    norms = gram.diagonal()
    return np.exp((2 * gram - norms - norms[:, None]) / n_features)


def svm_dual(kernel: np.ndarray, y: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
    """One weight a patient, and the intercept."""
    from sklearn import config_context
    from sklearn.svm import SVC

    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm = SVC(C=cost, kernel="precomputed", random_state=0).fit(kernel, y)
    weights = np.zeros(len(y))
    weights[svm.support_] = svm.dual_coef_[0]
    return weights, float(svm.intercept_[0])


def logistic_dual(
    gram: np.ndarray, y: np.ndarray, cost: float, start: tuple[np.ndarray, float] | None = None
) -> tuple[np.ndarray, float]:
    """Ridge logistic regression by Newton's method on the patients' inner products.

    Its cost does not grow with the number of features. Returns one weight a patient, and the intercept.
    """

    def loss(weights: np.ndarray, intercept: float) -> tuple[float, np.ndarray]:
        linear = gram @ weights
        margin = linear + intercept
        return cost * (np.logaddexp(0, margin) - y * margin).sum() + weights @ linear / 2, margin

    weights, intercept = start or (np.zeros(len(y)), 0.0)
    current, margin = loss(weights, intercept)
    for _ in range(100):
        probability = expit(margin)
        root = np.sqrt(cost * np.maximum(probability * (1 - probability), 1e-10))
        system = gram * root * root[:, None]
        system.flat[:: len(y) + 1] += 1
        sides = np.column_stack([root * margin + cost * (y - probability) / root, root])
        factor = cho_factor(system, overwrite_a=True, check_finite=False)
        free, per_intercept = (root[:, None] * cho_solve(factor, sides, check_finite=False)).T
        # The intercept is unpenalised, which makes the weights sum to zero.
        target = free.sum() / per_intercept.sum()
        step = free - target * per_intercept - weights, target - intercept
        for length in 0.5 ** np.arange(30):
            trial = weights + length * step[0], intercept + length * step[1]
            reached, moved = loss(*trial)
            if reached <= current:
                break
        settled = np.abs(moved - margin).max() < 1e-2 and (length == 1 or current - reached < 1e-12 * current)
        (weights, intercept), current, margin = trial, reached, moved
        if settled:  # Newton's error squares at each step, so what is left is near 1e-4
            break
    return weights, float(intercept)


def fit_svm(Z: np.ndarray, y: np.ndarray, settings: TransferSettings) -> RadialRule:
    weights, intercept = svm_dual(radial_kernel(Z @ Z.T, Z.shape[1]), y, settings.svm_c)
    return RadialRule(np.ascontiguousarray(Z[weights != 0]), weights[weights != 0], intercept)


def fit_logistic(Z: np.ndarray, y: np.ndarray, settings: TransferSettings) -> LinearRule:
    weights, intercept = logistic_dual(Z @ Z.T, y, settings.logistic_c)
    return LinearRule(weights @ Z, intercept)


def fit_bayes(Z: np.ndarray, y: np.ndarray) -> BayesRule:
    classes = Z[y == 0], Z[y == 1]
    return BayesRule(
        np.array([part.mean(axis=0) for part in classes]),
        np.array([part.var(axis=0) for part in classes]) + VARIANCE_FLOOR,
        _log_odds(y),
    )


def fit_trees(Z: np.ndarray, y: np.ndarray, settings: TransferSettings) -> tuple[TreeRule, np.ndarray]:
    """XGBoost's trees, and the columns of Z that they use. The rule takes those columns only."""
    import xgboost

    parameters = {
        "objective": "binary:logistic",
        "tree_method": "exact",
        "max_depth": settings.boosting_depth,
        "eta": settings.boosting_rate,
        "base_score": float(y.mean()),
        "nthread": 1,
    }
    booster = xgboost.train(parameters, xgboost.DMatrix(Z, y, nthread=1), settings.boosting_rounds)
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]

    def joined(field: str) -> np.ndarray:
        return np.concatenate([tree[field] for tree in trees])

    lengths = [len(tree["left_children"]) for tree in trees]
    roots = np.cumsum([0, *lengths[:-1]])
    offset, splits = np.repeat(roots, lengths), joined("left_children") >= 0
    left, right = (
        np.where(splits, joined(side) + offset, np.arange(len(offset)))
        for side in ("left_children", "right_children")
    )
    feature = joined("split_indices")
    # Trees without a single split still need a column to be handed.
    used = np.unique(feature[splits]) if splits.any() else np.array([0])
    renumbered = np.where(splits, np.searchsorted(used, feature), 0)
    value = joined("split_conditions").astype(np.float32)
    return TreeRule(roots, renumbered, value, left, right, _log_odds(y)), used


def _log_odds(y: np.ndarray) -> float:
    return float(np.log(y.sum() / (len(y) - y.sum())))
