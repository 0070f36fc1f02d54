"""iCluster (Shen et al. 2009) as its R package 2.1.0 computes it, without any features x features matrix."""

import numpy as np

from nbomics.subtypes.pca import principal_axes

_MAX_ROUNDS = 49
_TOLERANCE = 1e-3
_VARIANCE_FLOOR = 1e-8
"""As a share of the mean variance. A constant feature, or a very short list, leaves no noise."""


def icluster_projection(X: np.ndarray, k: int, threshold: float) -> np.ndarray:
    """The features x (k - 1) matrix that takes centred patients to their latent scores.

    `X` is patients x features, centred and not scaled. A latent variable whose loadings all fall
    below `threshold` stays zero, as do those beyond the rank of `X`.
    """
    patients, latent = len(X), k - 1
    sums_of_squares = np.einsum("ij,ij->j", X, X)
    floor = _VARIANCE_FLOOR * sums_of_squares.mean() / patients
    loadings, common_noise = _start(X, latent)
    noise = np.full(X.shape[1], max(common_noise, floor))
    previous = np.full((patients, latent), np.inf)
    for _ in range(_MAX_ROUNDS):
        weighted = loadings / noise[:, None]
        projection = np.linalg.solve(np.eye(latent) + loadings.T @ weighted, weighted.T).T
        scores = X @ projection
        if np.abs(scores - previous).max() < _TOLERANCE:
            break
        previous = scores
        # The package multiplies the identity by the number of latent variables; we follow it.
        moments = latent * np.eye(latent) - projection.T @ loadings + scores.T @ scores
        products = X.T @ scores
        loadings = np.linalg.solve(moments, products.T).T
        loadings = np.sign(loadings) * np.maximum(np.abs(loadings) - threshold, 0)
        lengths = np.linalg.norm(loadings, axis=0)
        loadings /= np.where(lengths > 0, lengths, 1)
        noise = np.maximum((sums_of_squares - (loadings * products).sum(axis=1)) / patients, floor)
    return projection


def _start(X: np.ndarray, latent: int) -> tuple[np.ndarray, float]:
    """Loadings and noise variance from the singular values, those beyond the rank counting as zero."""
    singular, axes = principal_axes(X, latent)
    noise = singular[latent:].sum() / max(len(X) - latent, 1)
    loadings = np.zeros((X.shape[1], latent))
    found = axes.shape[1]
    loadings[:, :found] = axes * np.sqrt(np.maximum(singular[:found] ** 2 - noise, 0))
    return loadings, noise
