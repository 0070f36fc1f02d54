"""The spectral clusters of every single feature, without a full eigendecomposition.

The cluster count (self-links dropped) and the clusters (self-links kept) are two eigenproblems
L v = λ M v with the same Laplacian L, so one Cholesky factor serves both.
"""

from hashlib import blake2b

import numpy as np
from numba import njit

from nbomics.core.cache import cached
from nbomics.core.parallel import parallel_map
from nbomics.fusion.clustering import MAX_CLUSTERS, cluster_count, discretise
from nbomics.fusion.lanczos import SHIFT, lowest_modes

_EPSILON = np.finfo(float).eps
_CHUNK = 250


@cached
def feature_partitions(layer: np.ndarray, k: int, alpha: float, n_jobs: int | None = None) -> np.ndarray:
    """Cluster labels, features x patients, for a layer of patients x features.

    They depend on no outcome and on no other layer. Identical columns are clustered once.
    """
    first: dict[bytes, int] = {}
    twins = [first.setdefault(blake2b(column.tobytes()).digest(), i) for i, column in enumerate(layer.T)]
    distinct, position = np.unique(np.array(twins, dtype=int), return_inverse=True)
    chunks = [distinct[start : start + _CHUNK] for start in range(0, len(distinct), _CHUNK)]
    parts = parallel_map(_partition_chunk, chunks, layer, k, alpha, label="rSNF", threads=True, n_jobs=n_jobs)
    return np.concatenate([np.empty((0, len(layer)), dtype=np.uint8), *parts])[position]


def _partition_chunk(columns: np.ndarray, layer: np.ndarray, k: int, alpha: float) -> np.ndarray:
    n = len(layer)
    labels = np.empty((len(columns), n), dtype=np.uint8)
    scratch = np.zeros(n * n)
    for row, feature in enumerate(np.ascontiguousarray(layer[:, columns].T, dtype=float)):
        # Patients with one value become one weighted node, so rounding error can never part them.
        values, node, sizes = np.unique(feature, return_inverse=True, return_counts=True)
        if len(values) <= MAX_CLUSTERS:
            labels[row] = node
        else:
            scaled, weights = values / feature.std(ddof=1), sizes.astype(float)
            square = scratch[: len(values) ** 2].reshape(len(values), -1)
            labels[row] = _partition(scaled, weights, node, min(k, n - 1), float(alpha), square)
    return labels


@njit(cache=True, nogil=True)
def _partition(
    values: np.ndarray, sizes: np.ndarray, node: np.ndarray, k: int, alpha: float, scratch: np.ndarray
) -> np.ndarray:
    reach = _neighbour_distance(values, sizes, k)
    degree = _fill_laplacian(scratch, values, sizes, reach, alpha)
    full_degree = np.zeros(len(values))
    for i in range(len(values)):
        self_link = sizes[i] * _affinity(0.0, 2 * reach[i], alpha)
        outward = degree[i]
        degree[i] += (sizes[i] - 1) * self_link
        full_degree[i] = degree[i] + self_link
        scratch[i, i] = outward + SHIFT * degree[i]
    factor = np.linalg.cholesky(scratch)
    # A literal count would make numba compile the search a second time.
    count = cluster_count(lowest_modes(factor, degree, np.int64(MAX_CLUSTERS + 1), scratch)[0])  # type: ignore[arg-type]
    return discretise(lowest_modes(factor, full_degree, count, scratch)[1], node)


@njit(cache=True, nogil=True)
def _neighbour_distance(values: np.ndarray, sizes: np.ndarray, k: int) -> np.ndarray:
    """The mean squared distance from each sorted value to its k nearest other patients."""
    n = len(values)
    means = np.zeros(n)
    for i in range(n):
        wanted, total, left, right = k - (sizes[i] - 1), 0.0, i - 1, i + 1
        while wanted > 0:
            if right == n or (left >= 0 and values[i] - values[left] < values[right] - values[i]):
                nearest, left = left, left - 1
            else:
                nearest, right = right, right + 1
            total += min(wanted, sizes[nearest]) * (values[i] - values[nearest]) ** 2
            wanted -= sizes[nearest]
        means[i] = total / k + _EPSILON
    return means


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fill_laplacian(
    laplacian: np.ndarray, values: np.ndarray, sizes: np.ndarray, reach: np.ndarray, alpha: float
) -> np.ndarray:
    """Fill the part below the diagonal; return each node's summed links to the others."""
    degree = np.zeros(len(values))
    for i in range(len(values)):
        row, value, size, own_reach = laplacian[i], values[i], sizes[i], reach[i]
        for j in range(i):
            row[j] = -size * sizes[j] * _affinity((value - values[j]) ** 2, own_reach + reach[j], alpha)
        total = 0.0
        for j in range(i):
            total -= row[j]
            degree[j] -= row[j]
        degree[i] = total
    return degree


@njit(cache=True, nogil=True, inline="always", error_model="numpy")
def _affinity(distance: float, reach: float, alpha: float) -> float:
    """SNF's affinity times √(2π), from a squared distance and the sum of both neighbour distances."""
    sharpness = 3 / (alpha * (reach + distance + 3 * _EPSILON))
    # exp(x) as a Taylor series of x/4096, squared twelve times: unlike np.exp, this compiles to vector code.
    x = -0.5 / 4096 * (distance * sharpness) ** 2
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x / 5040))))))
    for _ in range(12):
        power *= power
    return sharpness * power
