"""How much of each integrated signature comes from each layer."""

from collections.abc import Sequence

import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.evaluation.integration import layer_pairs
from nbomics.evaluation.performance import KEY_COLUMNS

TIE = "tie"
BALANCED = 40
"""The Prop50 from which Francescatto et al. call a signature balanced."""


def layer_counts(signatures: pd.DataFrame, cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Two rows a signature: each layer's `count` of features in it, and its share of all on offer."""
    pairs = {
        (cohort.name, "+".join(pair)): (cohort, pair) for cohort in cohorts for pair in layer_pairs(cohort)
    }
    rows = []
    for key, signature in signatures.groupby(KEY_COLUMNS, sort=False):
        cohort, pair = pairs[signature.cohort.iloc[0], signature.layers.iloc[0]]
        pool = sum(cohort.layers[layer].shape[1] for layer in pair)
        for layer in pair:
            counts = len(signature), (signature.layer == layer).sum(), cohort.layers[layer].shape[1] / pool
            rows.append((*key, layer, cohort.layer_info[layer].kind, *counts, cohort.tainted(pair, "train")))
    return pd.DataFrame(
        rows, columns=[*KEY_COLUMNS, "layer", "kind", "n_features", "count", "pool_share", "tainted"]
    )


def mixedness(counts: pd.DataFrame) -> pd.DataFrame:
    """Each signature's Prop50, the percentage that its minor layer gives, and its major layer."""
    major = counts[2 * counts["count"] >= counts.n_features].drop_duplicates(KEY_COLUMNS)
    tied = 2 * major["count"] == major.n_features
    return (
        major[[*KEY_COLUMNS, "n_features"]]
        .assign(
            prop50=100 * (major.n_features - major["count"]) / major.n_features,
            major_layer=major.layer.mask(tied, TIE),
            major_kind=major.kind.mask(tied, TIE),
            tainted=major.tainted,
        )
        .reset_index(drop=True)
    )


def dominant_layers(counts: pd.DataFrame) -> pd.DataFrame:
    """By pair and method, how many signatures each layer dominates, and its mean share of them."""
    shares = counts.assign(
        share=counts["count"] / counts.n_features, major=2 * counts["count"] > counts.n_features
    )
    return shares.groupby(["cohort", "layers", "method", "layer"], sort=False, as_index=False).agg(
        signatures=("share", "size"),
        dominated=("major", "sum"),
        mean_share=("share", "mean"),
        pool_share=("pool_share", "first"),
        tainted=("tainted", "any"),
    )
