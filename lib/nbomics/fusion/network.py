"""Patient similarity networks, and their fusion through snfpy."""

import warnings
from collections.abc import Sequence

import numpy as np

_BLOCK = 4096


def squared_distances(layer: np.ndarray) -> np.ndarray:
    """Patients x patients squared Euclidean distances over the z-scored features of a layer."""
    gram = np.zeros((len(layer), len(layer)))
    for start in range(0, layer.shape[1], _BLOCK):
        block = np.array(layer[:, start : start + _BLOCK], dtype=float, order="C")
        block = block[:, np.ptp(block, axis=0) > 0]
        z = (block - block.mean(axis=0)) / block.std(axis=0, ddof=1)
        gram += z @ z.T
    lengths = np.diag(gram)
    return np.maximum(lengths[:, None] + lengths - 2 * gram, 0)


def affinity(distances: np.ndarray, k: int, alpha: float) -> np.ndarray:
    """Similarities that fade on the scale of each patient's distance to their k nearest neighbours."""
    from snf.compute import affinity_matrix

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # snfpy's use of scikit-learn
        return affinity_matrix(distances.copy(), K=min(k, len(distances) - 1), mu=alpha)


def fuse(distances: Sequence[np.ndarray], k: int, alpha: float, rounds: int = 20) -> np.ndarray:
    """One network from each layer's distances. A single layer has nothing to fuse with."""
    from snf.compute import snf

    networks = [affinity(layer, k, alpha) for layer in distances]
    if len(networks) == 1:
        return networks[0]
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return snf(*networks, K=min(k, len(networks[0]) - 1), t=rounds)
