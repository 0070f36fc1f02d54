"""What Integrative Network Fusion (INF) adds to the DAP: a tuned rSNF list, and an intersection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nbomics.classification.settings import DapSettings
from nbomics.classification.variance import near_zero_variance
from nbomics.fusion.rsnf import rsnf_ranking
from nbomics.fusion.settings import FusionSettings
from nbomics.fusion.tuning import tuning_scores


@dataclass(frozen=True)
class TunedRanking:
    tuning: pd.DataFrame
    """Columns k, alpha and nmi; the first row was chosen. Empty if no feature varies."""
    features: tuple[str, ...]
    """Best first."""


def varying_layers(
    layers: Sequence[pd.DataFrame], patients: pd.Index, dap: DapSettings
) -> list[pd.DataFrame]:
    """Each layer on these patients, less its near-constant features. A layer left empty is dropped."""
    chosen = (layer.loc[patients] for layer in layers)
    filtered = [layer.loc[:, ~near_zero_variance(layer, dap)] for layer in chosen]
    return [layer for layer in filtered if layer.shape[1]]


def tuned_ranking(
    layers: Sequence[pd.DataFrame], labels: pd.Series, dap: DapSettings, fusion: FusionSettings, seed: int
) -> TunedRanking:
    """Filter, tune and rank on the patients of `labels` alone. Feature names must differ between layers."""
    layers = varying_layers(layers, labels.index, dap)
    if not layers:
        return TunedRanking(pd.DataFrame(columns=["k", "alpha", "nmi"]), ())
    tuning = tuning_scores([layer.to_numpy() for layer in layers], labels.to_numpy(), fusion, seed)
    ranking = rsnf_ranking(layers, int(tuning.k[0]), float(tuning.alpha[0]), fusion.rounds)
    return TunedRanking(tuning, tuple(ranking.index))


def intersection(features: pd.Index, juxt: Sequence[str], rsnf: Sequence[str]) -> pd.Index:
    """The features of both signatures, in the order of `features`: no ranking carries over to INF."""
    return features[np.logical_and(features.isin(juxt), features.isin(rsnf))]
