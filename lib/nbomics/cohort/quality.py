"""Checks on the measurements alone: their main axes, and patients who are too alike. No outcome enters."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from nbomics.cohort.cohort import Cohort

MOST_FEATURES = 5_000
FEWEST_FEATURES_TO_COMPARE = 100
"""On fewer, unrelated patients can look alike by chance."""
NEAR_IDENTICAL = 0.95
NEAR_IDENTICAL_COPY_NUMBER = 0.99
"""Unrelated tumours gain and lose the same chromosome arms, and then correlate above 0.95."""
_PAIR_COLUMNS = [
    "cohort",
    "layer",
    "patient",
    "part",
    "other_cohort",
    "other_patient",
    "other_part",
    "correlation",
]
_SEARCH_COLUMNS = ["cohort", "other_cohort", "layer", "features", "status", "highest_correlation", "pairs"]


def _spread_out(features: pd.Index) -> pd.Index:
    return features[:: -(-len(features) // MOST_FEATURES) or 1]


def _standardised(values: np.ndarray, axis: int) -> np.ndarray:
    """Mean 0 and SD 1 along `axis`; 0 throughout where the values are constant."""
    centred = values - values.mean(axis, keepdims=True)
    varies = np.ptp(values, axis, keepdims=True) > 0
    return np.divide(centred, centred.std(axis, keepdims=True), out=np.zeros_like(centred), where=varies)


def _label(labels: pd.Series | None, patients: pd.Index) -> np.ndarray:
    return (
        np.full(len(patients), "none")
        if labels is None
        else labels.reindex(patients).fillna("none").to_numpy()
    )


def principal_components(cohort: Cohort) -> pd.DataFrame:
    """Each patient's place on the first two components of each z-scored layer."""
    tables = []
    for name, layer in cohort.layers.items():
        z = _standardised(layer[_spread_out(layer.columns)].to_numpy(), axis=0)
        scores, shares = np.zeros((len(z), 2)), np.zeros(2)
        if z.any():
            variance, axes = eigh(z @ z.T, subset_by_index=(len(z) - 2, len(z) - 1))
            variance, axes = np.maximum(variance[::-1], 0), axes[:, ::-1]
            signs = np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
            scores, shares = axes * signs * np.sqrt(variance), variance / (z * z).sum()
        labels = {"part": _label(cohort.split, layer.index), "batch": _label(cohort.batch, layer.index)}
        columns = {"pc1": scores[:, 0], "pc2": scores[:, 1], "pc1_share": shares[0], "pc2_share": shares[1]}
        tables.append(
            pd.DataFrame({"cohort": cohort.name, "layer": name, "patient": layer.index} | labels | columns)
        )
    return pd.concat(tables, ignore_index=True)


def explained_by_labels(components: pd.DataFrame) -> pd.DataFrame:
    """The share of the two components' variance that lies between parts or batches, and by chance."""
    rows = []
    for (cohort, layer), table in components.groupby(["cohort", "layer"], sort=False):
        for label in ("part", "batch"):
            own = table[table[label] != "none"]
            scores = own[["pc1", "pc2"]] - own[["pc1", "pc2"]].mean()
            if (levels := own[label].nunique()) > 1 and (total := (scores**2).sum().sum()) > 0:
                between = (scores.groupby(own[label]).transform("mean") ** 2).sum().sum()
                rows.append((cohort, layer, label, levels, between / total, (levels - 1) / (len(own) - 1)))
    return pd.DataFrame(rows, columns=["cohort", "layer", "label", "levels", "explained", "by_chance"])


def near_identical(cohorts: Sequence[Cohort]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs of patients whose profiles nearly coincide, and a row for each comparison that was tried.

    Two cohorts are compared on every two layers of one kind that share enough features.
    """
    pairs, searches = [], []
    for one, other in combinations_with_replacement(cohorts, 2):
        for name, layer in one.layers.items():
            kind = one.layer_info[name].kind
            alike = [key for key in other.layers if other.layer_info[key].kind == kind]
            for other_name in [name] if one is other else alike:
                shared = layer.columns.intersection(other.layers[other_name].columns)
                label = name if name == other_name else f"{name} / {other_name}"
                search = (one.name, other.name, label, len(shared))
                if kind == "mutation" or len(shared) < FEWEST_FEATURES_TO_COMPARE:
                    if len(shared):
                        status = "mutations cannot tell" if kind == "mutation" else "too few features"
                        searches.append((*search, status, np.nan, 0))
                    continue
                a, b = layer[_spread_out(shared)], other.layers[other_name][_spread_out(shared)]
                correlation = _correlations(a.to_numpy(), b.to_numpy(), kind == "copy_number")
                if one is other:
                    correlation[np.tril_indices(len(a))] = -1
                threshold = NEAR_IDENTICAL_COPY_NUMBER if kind == "copy_number" else NEAR_IDENTICAL
                rows, columns = np.nonzero(correlation >= threshold)
                searches.append((*search, "ok", correlation.max(), len(rows)))
                parts, other_parts = _label(one.split, a.index), _label(other.split, b.index)
                pairs += [
                    (
                        one.name,
                        label,
                        a.index[i],
                        parts[i],
                        other.name,
                        b.index[j],
                        other_parts[j],
                        correlation[i, j],
                    )
                    for i, j in zip(rows, columns, strict=True)
                ]
    return pd.DataFrame(pairs, columns=_PAIR_COLUMNS), pd.DataFrame(searches, columns=_SEARCH_COLUMNS)


def _correlations(a: np.ndarray, b: np.ndarray, copy_number: bool) -> np.ndarray:
    def between(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return _standardised(x, axis=1) @ _standardised(y, axis=1).T / x.shape[1]

    # Raw profiles all correlate, since genes differ more than patients do; z-scores leave what is individual.
    correlation = between(_standardised(a, axis=0), _standardised(b, axis=0))
    # Unaltered genomes all differ from the average tumour in the same way, which proves nothing.
    return np.minimum(correlation, between(a, b)) if copy_number else correlation


def verdict(pairs: pd.DataFrame, search: pd.DataFrame) -> str:
    """The result of `near_identical` in a sentence."""
    if not (search["status"] == "ok").any():
        return "No layer has enough features to search for patients who were entered twice."
    pairs = pairs.drop_duplicates(["cohort", "patient", "other_cohort", "other_patient"])
    rule = f"near-identical profiles (r ≥ {NEAR_IDENTICAL}, or {NEAR_IDENTICAL_COPY_NUMBER} in copy number)"
    if pairs.empty:
        return f"No two patients have {rule} in the layers that could be compared."
    across = pairs["cohort"] != pairs["other_cohort"]
    straddling = ~across & (pairs["part"] + pairs["other_part"]).isin(["traintest", "testtrain"])
    return (
        f"{len(pairs):,} pair(s) of patients have {rule}: {straddling.sum():,} across a split and "
        f"{across.sum():,} across cohorts. They were kept; the table near_identical names them."
    )
