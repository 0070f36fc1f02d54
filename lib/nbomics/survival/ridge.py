"""Ridge-penalised Cox regression with Efron ties, for more features than patients."""

import numpy as np
from numba import njit
from scipy.optimize import minimize

# On a standardised covariate this moves an estimate by about 0.1/events of itself.
# It only keeps the coefficient finite when a level has no events.
COVARIATE_PENALTY = 0.1


def log_likelihood(score: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    """Cox's log partial likelihood of the linear predictor `score`."""
    order = np.lexsort((event, -time))
    return _efron(score[order], time[order], event[order])[0]


def components(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Principal component scores of Z (patients x features), and their squared singular values.

    A ridge solution lies in their span, so it is the same on them as on Z; its weights on Z are
    `Z.T @ (scores @ (coefficients / squares))`.
    """
    wide = Z.shape[1] > len(Z)
    squares, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = squares > 1e-9 * squares.max(initial=0)
    squares, vectors = squares[kept], vectors[:, kept]
    return (vectors * np.sqrt(squares) if wide else Z @ vectors), squares


def ridge_path(
    covariates: np.ndarray, omics: np.ndarray, time: np.ndarray, event: np.ndarray, penalties: list[float]
) -> np.ndarray:
    """Penalties x coefficients, covariates first. Each maximises log likelihood - penalty |omics part|²/2."""
    order = np.lexsort((event, -time))
    design, time, event = np.column_stack([covariates, omics])[order], time[order], event[order]
    path = np.zeros((len(penalties), design.shape[1]))
    if not design.size or not event.any():
        return path
    design -= design.mean(axis=0)
    curvature = event.sum() * design.var(axis=0)
    for step, penalty in enumerate(penalties):
        each = np.r_[np.full(covariates.shape[1], COVARIATE_PENALTY), np.full(omics.shape[1], penalty)]
        # In these units the Hessian is near the identity, and L-BFGS needs a dozen steps.
        unit = 1 / np.sqrt(curvature + each)
        problem = (design * unit, each * unit**2, time, event)
        fitted = minimize(_loss, path[step - 1] / unit, problem, "L-BFGS-B", True, options={"ftol": 1e-13})
        path[step] = fitted.x * unit
    return path


def cumulative_hazard(score: np.ndarray, time: np.ndarray, event: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Breslow's estimate at those times for a patient whose score is 0; NaN beyond the follow-up."""
    order = np.argsort(time)
    time, event = time[order], event[order]
    at_risk = np.exp(score[order])[::-1].cumsum()[::-1][np.searchsorted(time, time)]
    hazard = np.r_[0, np.cumsum(event / at_risk)][np.searchsorted(time, at, side="right")]
    return np.where(at <= time[-1], hazard, np.nan)


@njit(cache=True, nogil=True)
def _loss(
    coefficients: np.ndarray, design: np.ndarray, penalty: np.ndarray, time: np.ndarray, event: np.ndarray
) -> tuple[float, np.ndarray]:
    likelihood, slope = _efron(design @ coefficients, time, event)
    pull = penalty * coefficients
    return pull @ coefficients / 2 - likelihood, pull - slope @ design


@njit(cache=True, nogil=True)
def _efron(score: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[float, np.ndarray]:
    """The log partial likelihood and its gradient. Patients come latest first, events last among ties."""
    score = np.maximum(score - score.max(), -600.0)
    weight = np.exp(score)
    at_risk = np.cumsum(weight)
    likelihood, hazard, slope = 0.0, 0.0, np.empty(len(score))
    last = len(score) - 1
    while last >= 0:
        ties, tied_weight, discount = 0, 0.0, 0.0
        while ties <= last and event[last - ties] and time[last - ties] == time[last]:
            tied_weight += weight[last - ties]
            ties += 1
        for j in range(ties):
            remaining = at_risk[last] - j / ties * tied_weight
            likelihood += score[last - j] - np.log(remaining)
            hazard += 1 / remaining
            discount += j / ties / remaining
        for i in range(last - max(ties, 1) + 1, last + 1):
            slope[i] = event[i] - weight[i] * (hazard - discount)
        last -= max(ties, 1)
    return likelihood, slope
