"""Apparent estimates beside honest ones, gathered from the earlier notebooks' tables."""

from collections.abc import Iterable, Iterator

import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.evaluation.nesting import OK
from nbomics.evaluation.single_findings import leading_estimates
from nbomics.evaluation.subtype_evidence import ALPHA

_SCORES = ["mcc_test", "mcc_nested", "mcc_cv", "clinical_test", "clinical_nested"]
_KEYS = ["cohort", "method", "tainted_cv", "tainted_test"]
OPTIMISM_COLUMNS = [*_KEYS, "runs", *_SCORES, "optimism"]
EVIDENCE_COLUMNS = ["cohort", "method", "outcome", "p_apparent", "p_permutation", "c_held_out", "tainted"]


def taint_table(cohorts: Iterable[Cohort]) -> pd.DataFrame:
    rows = [
        (cohort.name, layer, cohort.tainted([layer], "train"), cohort.tainted([layer], "test"))
        for cohort in cohorts
        for layer in cohort.layers
    ]
    return pd.DataFrame(rows, columns=["cohort", "layer", "training_tainted", "test_tainted"])


def optimism_table(performance: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean scores over the runs that gave a model, so that all means share their runs."""
    runs = performance[performance["status"] == OK]
    if runs.empty:
        return pd.DataFrame(columns=OPTIMISM_COLUMNS)
    groups = runs.groupby(_KEYS, sort=False)
    means = groups[_SCORES].mean().assign(runs=groups.size())
    means = means.assign(optimism=means["mcc_cv"] - means["mcc_nested"]).reset_index()
    return means.sort_values(["cohort", "tainted_test", "tainted_cv"], kind="stable")[OPTIMISM_COLUMNS]


def against_covariates(performance: pd.DataFrame) -> pd.DataFrame:
    """By endpoint, how many untainted runs differ from the clinical baseline by their paired interval."""
    rows = leading_estimates(performance).query("not tainted").dropna(subset="clinical")
    rows = rows.assign(better=rows["gain_low"] > 0, worse=rows["gain_high"] < 0)
    return rows.groupby(["cohort", "endpoint"], sort=False, as_index=False).agg(
        runs=("mcc", "size"),
        median_mcc=("mcc", "median"),
        clinical_mcc=("clinical", "median"),
        better=("better", "sum"),
        worse=("worse", "sum"),
    )


def classifier_findings(optimism: pd.DataFrame, baseline: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    for cohort, rows in baseline.groupby("cohort", sort=False):
        runs, better, worse = rows[["runs", "better", "worse"]].sum()
        yield (
            f"In {cohort}, {better} of {runs} omics classifiers predict better than the clinical covariates "
            f"alone and {worse} predict worse, by paired 95% intervals on held-out patients.",
            True,
        )
    for row in optimism.query("method == 'inf'").dropna(subset="optimism").itertuples():
        yield (
            f"In {row.cohort}, INF's mean MCC is {row.mcc_nested:z.2f} when the whole procedure is "
            f"cross-validated, against {row.mcc_cv:z.2f} in the published kind of cross-validation"
            + (" (both on features that were preselected on outcome)." if row.tainted_cv else "."),
            not row.tainted_cv,
        )


def subtype_findings(evidence: pd.DataFrame, external: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    for (cohort, tainted), rows in evidence.groupby(["cohort", "tainted"], sort=False):
        passed = rows[rows["p_permutation"] < ALPHA]
        named = ", ".join(f"{row.method} for {row.outcome}" for row in passed.itertuples())
        yield (
            f"In {cohort}, {len(passed)} of {len(rows)} tests of a subtyping method against an outcome beat "
            f"shuffled survival (permutation p < {ALPHA}, uncorrected"
            + (f": {named})" if 0 < len(passed) <= 3 else ")")
            + f"; by the apparent p, {(rows['p_apparent'] < ALPHA).sum()} look significant."
            + " Their features were preselected on these patients' outcomes." * bool(tainted),
            not tainted,
        )
    for cohort, rows in external.groupby("cohort", sort=False):
        confirmed = (rows["p_logrank"] < ALPHA) & (rows["c_harrell"] > 0.5)
        yield (
            f"Carried to other patients ({', '.join(rows['validation'].unique())}), the worst subtype of "
            f"{cohort} fares worse in {confirmed.sum()} of {len(rows)} comparisons (log-rank p < {ALPHA}), "
            f"and its hazard ratio stays above 1 after adjustment in {(rows['hr_adjusted_low'] > 1).sum()}.",
            True,
        )
