"""Choosing SNF's K and alpha by how well the fused clusters match the training labels."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from nbomics.core.folds import stratified_folds
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed
from nbomics.fusion.clustering import nmi, spectral_clusters
from nbomics.fusion.network import fuse, squared_distances
from nbomics.fusion.settings import FusionSettings

_SMALLEST_FOLD = 6  # the eigengap compares six eigenvalues


def tuning_scores(
    layers: Sequence[np.ndarray], labels: np.ndarray, settings: FusionSettings, seed: int
) -> pd.DataFrame:
    """Columns k, alpha and nmi, best first; ties go to the smallest K, then the smallest alpha."""
    labels = np.asarray(labels, dtype=np.uint8)
    neighbours = sorted({min(k, len(labels) - 1) for k in settings.k})
    grid = list(product(neighbours, sorted(set(settings.alpha))))
    count = max(1, min(settings.tuning_folds, len(labels) // _SMALLEST_FOLD))
    folds = stratified_folds(labels, count, settings.tuning_repeats, derive_seed(seed, "snf"))
    repeats = [[fold.test for fold in folds[start : start + count]] for start in range(0, len(folds), count)]
    distances = [squared_distances(layer) for layer in layers]
    scores = parallel_map(_score, grid, distances, labels, repeats, settings.rounds, label="Tuning SNF")
    table = pd.DataFrame(grid, columns=["k", "alpha"]).assign(nmi=scores)
    return table.sort_values("nmi", ascending=False, kind="stable", ignore_index=True)


def _score(
    point: tuple[int, float],
    distances: list[np.ndarray],
    labels: np.ndarray,
    repeats: list[list[np.ndarray]],
    rounds: int,
) -> float:
    fused = fuse(distances, *point, rounds)

    def agreement(fold: np.ndarray) -> float:
        return nmi(spectral_clusters(fused[np.ix_(fold, fold)])[None], labels[fold])[0]

    return float(np.median([np.median([agreement(fold) for fold in folds]) for folds in repeats]))
