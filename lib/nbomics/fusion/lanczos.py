"""The lowest eigenpairs of a graph Laplacian, by Lanczos iteration on its inverse.

On the inverse the few lowest eigenvalues stand far apart from the rest, so about twenty steps find them.
"""

import numpy as np
from numba import njit

from nbomics.fusion.clustering import dot

SHIFT = 1e-10
"""The share of each node's degree that is added to the singular Laplacian before it is factorised."""
_TOLERANCE = 1e-7


@njit(cache=True, nogil=True, error_model="numpy")
def lowest_modes(
    factor: np.ndarray, mass: np.ndarray, wanted: int, basis: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Ascending eigenvalues, and eigenvectors as rows, of the Laplacian normalised by `mass`.

    `factor` is the shifted Laplacian's lower Cholesky factor, and `basis` scratch space of its shape.
    """
    n = len(mass)
    root, vector, diagonal, beside = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    for i in range(n):
        root[i] = np.sqrt(mass[i])
    # The eigenvector of eigenvalue 0 is known, and the search stays clear of it.
    _add(basis[0], 0.0, root, 1 / np.sqrt(dot(root, root)))
    length, check_at = 0.0, 2 * wanted + 4
    for step in range(1, n):
        if length <= 1e-14 * diagonal[step - 1]:
            # The first step, or an exhausted subspace: go on from an irregular vector.
            for i in range(n):
                vector[i] = np.sin(float(step + i) ** 2) + 2 * i / n
            length = _orthogonalise(vector, basis[:step])
        _add(basis[step], 0.0, vector, 1 / length)
        _apply_inverse(factor, root, basis[step], vector)
        diagonal[step] = dot(vector, basis[step])
        length = beside[step] = _orthogonalise(vector, basis[: step + 1])
        if step == check_at or step == n - 1:
            inverses, weights = _tridiagonal_modes(diagonal[1 : step + 1], beside[1:step])
            converged = True
            for mode in range(1, wanted):
                converged &= length * abs(weights[-1, -mode]) < _TOLERANCE * inverses[-mode]
            if converged:
                break
            check_at += 2 + step // 8

    eigenvalues, vectors = np.zeros(wanted), np.zeros((wanted, n))
    _add(vectors[0], 0.0, basis[0], 1.0)
    for mode in range(1, wanted):
        eigenvalues[mode] = 1 / inverses[-mode] - SHIFT
        for row in range(len(inverses)):
            _add(vectors[mode], 1.0, basis[row + 1], weights[row, -mode])
    return eigenvalues, vectors


@njit(cache=True, nogil=True, fastmath=True)
def _add(target: np.ndarray, keep: float, source: np.ndarray, weight: float) -> None:
    """target = keep * target + weight * source, in place, over the length of `source`."""
    for i in range(len(source)):
        target[i] = keep * target[i] + weight * source[i]


@njit(cache=True, nogil=True, error_model="numpy")
def _apply_inverse(factor: np.ndarray, root: np.ndarray, vector: np.ndarray, result: np.ndarray) -> None:
    n = len(vector)
    for i in range(n):
        result[i] = (root[i] * vector[i] - dot(factor[i, :i], result)) / factor[i, i]
    for i in range(n - 1, -1, -1):
        solved = result[i] / factor[i, i]
        _add(result, 1.0, factor[i, :i], -solved)
        result[i] = root[i] * solved


@njit(cache=True, nogil=True)
def _orthogonalise(vector: np.ndarray, basis: np.ndarray) -> float:
    """Remove from `vector` its part along the rows of `basis`; return the length that is left."""
    for _ in range(2):  # once is not enough where the eigenvalues span ten orders of magnitude
        for row in range(len(basis)):
            _add(vector, 1.0, basis[row], -dot(basis[row], vector))
    return np.sqrt(dot(vector, vector))


@njit(cache=True, nogil=True)
def _tridiagonal_modes(diagonal: np.ndarray, beside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    matrix = np.zeros((len(diagonal), len(diagonal)))
    for i in range(len(diagonal)):
        matrix[i, i] = diagonal[i]
        if i:
            matrix[i, i - 1] = matrix[i - 1, i] = beside[i - 1]
    return np.linalg.eigh(matrix)
