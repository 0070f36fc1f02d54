"""Which genes differ between two groups, and which gene sets they crowd into."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from nbomics.subtypes.transfer_settings import EnrichmentSettings

SET_COLUMNS = ["gene_set", "size", "overlap", "expected", "p", "fdr", "genes"]


def welch_test(X: pd.DataFrame, in_group: ArrayLike) -> pd.DataFrame:
    """By gene: the group's mean minus the others', Welch's p, and its Benjamini-Hochberg FDR."""
    values, inside = X.to_numpy(float), np.asarray(in_group, dtype=bool)
    group, others = (
        (part.mean(axis=0), part.std(axis=0, ddof=1), len(part)) for part in (values[inside], values[~inside])
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        p = stats.ttest_ind_from_stats(*group, *others, equal_var=False).pvalue
    # Rounding can make the two means of a constant gene differ, which would look certain.
    varies = np.ptp(values, axis=0) > 0
    p, difference = np.where(varies, p, 1.0), np.where(varies, group[0] - others[0], 0.0)
    return pd.DataFrame(
        {"difference": difference, "p": p, "fdr": stats.false_discovery_control(p)}, X.columns
    )


def shared_direction(tests: Sequence[pd.DataFrame], fdr: float) -> pd.Series:
    """`up` or `down` for the genes that pass the FDR with that sign in every test, else `none`."""
    signs = pd.concat([np.sign(test["difference"]) * (test["fdr"] < fdr) for test in tests], axis=1)
    agreed = [(signs == sign).all(axis=1) for sign in (1, -1)]
    return pd.Series(np.select(agreed, ["up", "down"], "none"), signs.index)


def over_representation(
    chosen: Collection[str],
    measured: Collection[str],
    gene_sets: Mapping[str, Collection[str]],
    settings: EnrichmentSettings,
) -> pd.DataFrame:
    """The hypergeometric test of each set, most significant first.

    The universe is the measured genes that belong to any set, and a set's size counts only those.
    """
    universe = set(measured) & set().union(*gene_sets.values())
    drawn, rows = universe & set(chosen), []
    for name, genes in sorted(gene_sets.items()):
        members = universe & set(genes)
        if settings.min_set_size <= len(members) <= settings.max_set_size:
            hits = sorted(members & drawn)
            rows.append(
                {"gene_set": name, "size": len(members), "overlap": len(hits), "genes": " ".join(hits)}
            )
    if not rows:
        return pd.DataFrame(columns=SET_COLUMNS)
    table = pd.DataFrame(rows)
    table["expected"] = table["size"] * len(drawn) / len(universe)
    table["p"] = stats.hypergeom.sf(table["overlap"] - 1, len(universe), table["size"], len(drawn)).clip(0, 1)
    table["fdr"] = stats.false_discovery_control(table["p"])
    return table.sort_values("p", kind="stable", ignore_index=True)[SET_COLUMNS]
