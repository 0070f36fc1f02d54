"""k-means and its two internal criteria, all from one matrix of squared distances.

A chain is rerun thousands of times with hundreds of starts each. Working on the distances makes the
cost of a start independent of the number of dimensions.
"""

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist

from nbomics.core.seeds import derive_seed

_NEGLIGIBLE = 1e-10
"""Relative differences below this are rounding, and must not decide between two solutions."""


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return cdist(a, b, "sqeuclidean")


def kmeans(distances: np.ndarray, k: int, starts: int, seed: int) -> np.ndarray | None:
    """The best of `starts` runs of Hartigan's method; None with fewer than k distinct points."""
    draws = np.random.default_rng(derive_seed(seed, "kmeans", k)).random((starts, k))
    clusters = _best_of_starts(distances, draws)
    return clusters if len(clusters) else None


def silhouette(distances: np.ndarray, clusters: np.ndarray) -> float:
    """The mean silhouette width. A patient who is alone in a cluster scores 0."""
    members = _members(clusters)
    sizes = members.sum(axis=0)
    totals = np.sqrt(distances) @ members
    own = (totals * members).sum(axis=1) / np.maximum(sizes[clusters] - 1, 1)
    nearest = np.where(members, np.inf, totals / sizes).min(axis=1)
    return float(np.where(sizes[clusters] > 1, (nearest - own) / np.maximum(nearest, own), 0).mean())


def calinski_harabasz(distances: np.ndarray, clusters: np.ndarray) -> float:
    """The ratio of the variance between clusters to that within them."""
    members = _members(clusters)
    patients, k = members.shape
    within = (((distances @ members) * members).sum(axis=0) / members.sum(axis=0)).sum() / 2
    between = distances.sum() / (2 * patients) - within
    return float(between * (patients - k) / (within * (k - 1))) if within > 0 else np.inf


def centroids(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    members = _members(clusters)
    return members.T @ points / members.sum(axis=0)[:, None]


def _members(clusters: np.ndarray) -> np.ndarray:
    return np.eye(clusters.max() + 1)[clusters]


@njit(cache=True, nogil=True)
def _best_of_starts(distances: np.ndarray, draws: np.ndarray) -> np.ndarray:
    patients, k = len(distances), draws.shape[1]
    tolerance = _NEGLIGIBLE * distances.sum() / patients**2
    clusters = np.empty(patients, np.int64)
    nearest = np.empty(patients)
    totals = np.empty((k, patients))
    best, lowest = np.empty(0, np.int64), np.inf
    for start in draws:
        if not _seed_clusters(distances, start, clusters, nearest, tolerance):
            break
        within = _hartigan(distances, clusters, totals, tolerance)
        if within < lowest - tolerance:
            best, lowest = clusters.copy(), within
    return best


@njit(cache=True, nogil=True)
def _seed_clusters(
    distances: np.ndarray, draws: np.ndarray, clusters: np.ndarray, nearest: np.ndarray, tolerance: float
) -> bool:
    """k-means++: each new centre is drawn in proportion to its squared distance from the others."""
    patients = len(distances)
    nearest[:] = distances[int(draws[0] * patients)]
    clusters[:] = 0
    for cluster in range(1, len(draws)):
        total = nearest.sum()
        if total <= tolerance:
            return False
        remaining, centre = draws[cluster] * total, 0
        for i in range(patients):
            if nearest[i] > 0:
                centre = i
                remaining -= nearest[i]
                if remaining < 0:
                    break
        for i in range(patients):
            if distances[centre, i] < nearest[i]:
                nearest[i], clusters[i] = distances[centre, i], cluster
    return True


@njit(cache=True, nogil=True)
def _hartigan(distances: np.ndarray, clusters: np.ndarray, totals: np.ndarray, tolerance: float) -> float:
    """Move single patients while that lowers the within-cluster sum of squares, and return the sum.

    `totals[c, i]` sums the squared distances from i to the members of c. Less the cluster's own sum
    of squares, and divided by its size, that is the squared distance from i to its centroid.
    """
    k, patients = totals.shape
    sizes, within = np.zeros(k), np.zeros(k)
    totals[:] = 0
    for i in range(patients):
        own = clusters[i]
        sizes[own] += 1
        for j in range(patients):
            totals[own, j] += distances[i, j]
    for i in range(patients):
        within[clusters[i]] += totals[clusters[i], i]
    within /= 2 * sizes
    joining = 1 / (sizes + 1)
    i, unmoved = -1, 0
    while unmoved < patients:
        i = i + 1 if i + 1 < patients else 0
        unmoved += 1
        own = clusters[i]
        if sizes[own] == 1:
            continue
        saving = (totals[own, i] - within[own]) / (sizes[own] - 1)
        target, cost = own, saving - tolerance
        for cluster in range(k):
            added = (totals[cluster, i] - within[cluster]) * joining[cluster]
            if added < cost and cluster != own:
                target, cost = cluster, added
        if target != own:
            clusters[i], unmoved = target, 0
            within[own] -= saving
            within[target] += cost
            sizes[own] -= 1
            sizes[target] += 1
            joining[own], joining[target] = 1 / (sizes[own] + 1), 1 / (sizes[target] + 1)
            for j in range(patients):
                totals[own, j] -= distances[i, j]
            for j in range(patients):
                totals[target, j] += distances[i, j]
    return within.sum()
