"""Principal axes from the smaller of a matrix's two Gram matrices."""

import numpy as np

_NULL_SPACE = 1e-12
"""Eigenvalues below this share of the largest are rounding."""


def principal_axes(X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """All non-zero singular values of centred `X`, and its leading axes as features x at most `count`."""
    wide = X.shape[1] > len(X)
    eigenvalues, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    order = np.flatnonzero(eigenvalues > _NULL_SPACE * eigenvalues[-1])[::-1]
    singular, leading = np.sqrt(eigenvalues[order]), vectors[:, order[:count]]
    return singular, X.T @ leading / singular[:count] if wide else leading
