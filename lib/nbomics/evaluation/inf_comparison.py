"""INF beside juxt and rSNF: the size of its signatures, and how often it does as well."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from nbomics.evaluation.delta_mcc import RUN_COLUMNS
from nbomics.evaluation.performance import stack

RIVALS = ["juxt", "rsnf"]
POOLED = "(pooled)"
SIMILAR = 0.1
"""Francescatto et al. call two MCCs similar when they differ by less than this."""
_ESTIMATES = {"test": "tainted_test", "nested": "tainted_cv", "cv": "tainted_cv"}


def side_by_side(integration: pd.DataFrame, column: str) -> pd.DataFrame:
    """One row for each run that juxt could fit, and one column a method."""
    wide = integration.pivot(index=RUN_COLUMNS, columns="method", values=column)
    return wide.reindex(columns=[*RIVALS, "inf"]).dropna(subset="juxt").astype(float)


def compactness(integration: pd.DataFrame) -> pd.DataFrame:
    """Signature sizes of INF against each rival, by cohort and, if there are several, pooled."""
    runs = side_by_side(integration, "n_features")
    runs["tainted"] = side_by_side(integration, "tainted_cv")["juxt"].reindex(runs.index) > 0
    cohorts = list(runs.groupby("cohort"))
    rows = []
    for (cohort, sizes), rival in product(cohorts + [(POOLED, runs)] * (len(cohorts) > 1), RIVALS):
        inf, other = sizes["inf"].dropna(), sizes[rival]
        p = mannwhitneyu(inf, other).pvalue if len(inf) else np.nan
        counts = len(sizes), len(sizes) - len(inf), inf.median(), other.median()
        rows.append((cohort, rival, *counts, (1 - sizes["inf"] / other).mean(), p, sizes.tainted.any()))
    columns = ["runs", "inf_failed", "median_inf", "median_other", "reduction", "p_wilcoxon", "tainted"]
    return pd.DataFrame(rows, columns=["cohort", "against", *columns])


def _margins(integration: pd.DataFrame) -> pd.DataFrame:
    """INF's MCC minus each rival's, by run and estimate, for the runs where INF gave a model."""
    fitted = integration[(integration.method == "inf") & integration.n_features.notna()]
    tables = []
    for estimate, taint in _ESTIMATES.items():
        scores = side_by_side(integration, f"mcc_{estimate}").dropna()
        margins = scores[RIVALS].rsub(scores["inf"], axis=0).round(12).reset_index()
        tables.append(fitted[RUN_COLUMNS].assign(estimate=estimate, tainted=fitted[taint]).merge(margins))
    return stack(tables, [*RUN_COLUMNS, "estimate", *RIVALS, "tainted"])


def wins(integration: pd.DataFrame) -> pd.DataFrame:
    """How often INF's MCC is higher, the same or lower by less than 0.1, or lower still."""
    by_estimate = _margins(integration).groupby(["cohort", "estimate"], sort=False)
    rows = []
    for ((cohort, estimate), runs), rival in product(by_estimate, RIVALS):
        better, worse = (runs[rival] > 0).sum(), (runs[rival] <= -SIMILAR).sum()
        rows.append(
            (
                cohort,
                rival,
                estimate,
                len(runs),
                better,
                len(runs) - better - worse,
                worse,
                runs.tainted.any(),
            )
        )
    return pd.DataFrame(
        rows, columns=["cohort", "against", "estimate", "runs", "better", "similar", "worse", "tainted"]
    )


def scenarios(integration: pd.DataFrame) -> pd.DataFrame:
    """Is INF at least equal to both rivals (scenario 1), or at least similar to both (scenario 2)?

    The estimate `cv+test` asks for both MCCs at once, as the paper does. The paper's third condition,
    that INF has no more features, always holds.
    """
    margins = _margins(integration)
    worst = margins[RIVALS].min(axis=1)
    table = margins[[*RUN_COLUMNS, "estimate"]].assign(
        scenario_1=worst >= 0, scenario_2=worst > -SIMILAR, tainted=margins.tainted
    )
    both = table[table.estimate != "nested"].groupby(RUN_COLUMNS, sort=False)
    published = both.agg({"scenario_1": "all", "scenario_2": "all", "tainted": "any"})[both.size() == 2]
    return stack([table, published.reset_index().assign(estimate="cv+test")], list(table.columns))
