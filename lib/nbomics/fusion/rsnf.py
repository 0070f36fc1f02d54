"""rSNF: features ranked by how well each one alone reproduces the clusters of the fused network."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from nbomics.core.errors import UserError
from nbomics.fusion.clustering import nmi, spectral_clusters
from nbomics.fusion.network import fuse, squared_distances
from nbomics.fusion.partitions import feature_partitions


def rsnf_ranking(
    layers: Sequence[pd.DataFrame | np.ndarray],
    k: int = 20,
    alpha: float = 0.5,
    rounds: int = 20,
    n_jobs: int | None = None,
) -> pd.Series:
    """Each feature's NMI with the fused clusters, best first; ties keep the order given.

    `layers` are patients x features, with the same patients in the same order. The features of plain
    arrays are numbered through the layers. A name that two layers share appears twice.
    """
    _check(layers, k, alpha)
    values = [_numbers(layer, number) for number, layer in enumerate(layers, 1)]
    clusters = spectral_clusters(fuse([squared_distances(layer) for layer in values], k, alpha, rounds))
    scores = [nmi(feature_partitions(layer, k, alpha, n_jobs), clusters) for layer in values]
    names: list[object] = []
    for layer in layers:
        numbers = range(len(names), len(names) + layer.shape[1])
        names.extend(layer.columns if isinstance(layer, pd.DataFrame) else numbers)
    ranking = pd.Series(np.concatenate(scores), index=pd.Index(names, name="feature"), name="nmi")
    return ranking.sort_values(ascending=False, kind="stable")


def _check(layers: Sequence[pd.DataFrame | np.ndarray], k: int, alpha: float) -> None:
    if len(layers) == 0 or any(np.ndim(layer) != 2 for layer in layers):
        raise UserError("rSNF needs a list of layers, each a table of patients x features.")
    frames = [layer for layer in layers if isinstance(layer, pd.DataFrame)]
    if len({len(layer) for layer in layers}) > 1 or any(not f.index.equals(frames[0].index) for f in frames):
        raise UserError("rSNF needs the same patients, in the same order, in every layer.")
    if len(layers[0]) < 3:
        raise UserError(f"rSNF needs at least 3 patients, not {len(layers[0])}.")
    if k < 2 or not 0.1 <= alpha <= 2:
        raise UserError(f"rSNF needs k of 2 or more and alpha from 0.1 to 2, not k={k} and alpha={alpha}.")


def _numbers(layer: pd.DataFrame | np.ndarray, number: int) -> np.ndarray:
    with suppress(TypeError, ValueError):
        values = np.asarray(layer, dtype=float)
        if np.isfinite(values).all():
            return values
    raise UserError(f"Layer {number} has missing, infinite or text values; drop or impute them.")
