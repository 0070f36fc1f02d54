"""Spectral clustering as SNFtool does it: the eigengap count, then Yu and Shi's rotation."""

import numpy as np
import scipy.linalg  # noqa: F401  (loads the LAPACK that numba calls, so that thread limits reach it)
from numba import njit
from scipy.special import entr

MAX_CLUSTERS = 5
_MAX_ROTATIONS = 20
_TINY = np.finfo(float).tiny


def spectral_clusters(network: np.ndarray) -> np.ndarray:
    """Labels 0, 1, ... for the patients (three or more) of a symmetric similarity network."""
    links = network.copy()
    np.fill_diagonal(links, 0)
    count = cluster_count(np.linalg.eigvalsh(_normalised_laplacian(links)))
    vectors = np.linalg.eigh(_normalised_laplacian(network)).eigenvectors
    return discretise(np.ascontiguousarray(vectors[:, :count].T), np.arange(len(network)))


def _normalised_laplacian(network: np.ndarray) -> np.ndarray:
    scale = np.maximum(network.sum(axis=1), _TINY) ** -0.5
    return np.eye(len(network)) - scale[:, None] * network * scale


@njit(cache=True, nogil=True, error_model="numpy")
def cluster_count(eigenvalues: np.ndarray) -> int:
    """The count in 2..5 with the widest weighted gap in a normalised Laplacian's ascending eigenvalues."""
    best, widest = 2, -np.inf
    for count in range(2, min(MAX_CLUSTERS, len(eigenvalues) - 1) + 1):
        below, above = eigenvalues[count - 1], eigenvalues[count]
        gap = (above - below) * (1 - below) / (1 - above)
        if gap > widest:
            best, widest = count, gap
    return best


@njit(cache=True, nogil=True, fastmath=True)
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@njit(cache=True, nogil=True, error_model="numpy")
def discretise(vectors: np.ndarray, node: np.ndarray) -> np.ndarray:
    """Patients' cluster labels, from eigenvectors (clusters x nodes) and the node of each patient."""
    n, count = len(node), len(vectors)
    rows = np.empty((n, count))
    for i in range(n):
        for j in range(count):
            rows[i, j] = vectors[j, node[i]]
        length = np.sqrt(dot(rows[i], rows[i]) + _TINY)
        for j in range(count):
            rows[i, j] /= length

    axes = _starting_axes(rows)
    labels = np.empty(n, dtype=np.uint8)
    for rotation in range(_MAX_ROTATIONS):
        rotated = rows @ axes.T
        sums = np.zeros((count, count))
        moved = rotation == 0
        for i in range(n):
            nearest = 0
            for j in range(1, count):
                if rotated[i, j] > rotated[i, nearest]:
                    nearest = j
            moved |= nearest != labels[i]
            labels[i] = nearest
            for j in range(count):
                sums[nearest, j] += rows[i, j]
        if not moved:
            break
        left, _, right = np.linalg.svd(sums)
        axes = left @ right
    return labels


@njit(cache=True, nogil=True)
def _starting_axes(rows: np.ndarray) -> np.ndarray:
    """The middle patient's row, then in turn the row most nearly orthogonal to those already taken."""
    n, count = rows.shape
    axes, overlap = np.empty((count, count)), np.zeros(n)
    chosen = round(n / 2) - 1
    for axis in range(count):
        for j in range(count):
            axes[axis, j] = rows[chosen, j]
        chosen = 0
        for i in range(n):
            overlap[i] += abs(dot(rows[i], axes[axis]))
            if overlap[i] < overlap[chosen]:
                chosen = i
    return axes


def nmi(partitions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mutual information of each row of `partitions` with `labels`, over their entropies' geometric mean.

    Both hold cluster numbers below MAX_CLUSTERS. A partition into one cluster scores 0.
    """
    joint = _contingency(np.ascontiguousarray(partitions, np.uint8), np.array(labels, np.uint8))
    own, theirs = _entropy(joint.sum(axis=2)), _entropy(joint.sum(axis=1))
    shared = np.maximum(own + theirs - _entropy(joint.reshape(-1, MAX_CLUSTERS**2)), 0)
    return np.divide(shared, np.sqrt(own * theirs), out=np.zeros_like(shared), where=own * theirs > 0)


@njit(cache=True, nogil=True, boundscheck=True)
def _contingency(partitions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    joint = np.zeros((len(partitions), MAX_CLUSTERS, MAX_CLUSTERS))
    for row in range(len(partitions)):
        for patient in range(len(labels)):
            joint[row, partitions[row, patient], labels[patient]] += 1
    return joint


def _entropy(counts: np.ndarray) -> np.ndarray:
    # Summed in sorted order, so that renumbering the clusters cannot break a tie between features.
    return entr(np.sort(counts) / counts.sum(axis=1, keepdims=True)).sum(axis=1)
