"""The patients whom every model gets right or wrong, and what the latter share clinically."""

from collections.abc import Sequence

import pandas as pd
from scipy.stats import false_discovery_control, fisher_exact, mannwhitneyu

from nbomics.cohort.cohort import Cohort
from nbomics.evaluation.performance import KEY_COLUMNS, PREDICTION_COLUMNS, stack

_PATIENT = ["cohort", "endpoint", "part", "patient"]


def verdicts(single: pd.DataFrame, integrated: pd.DataFrame, cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """All predictions, marked `right` or not, for the patients whom an integrated model scored.

    These are an endpoint's test patients or, where it has none, its training patients out of fold.
    """
    tested = (integrated.part == "test").groupby([integrated.cohort, integrated.endpoint]).transform("any")
    judged = integrated.loc[(integrated.part == "test") == tested, _PATIENT].drop_duplicates()
    table = stack([single, integrated], PREDICTION_COLUMNS).merge(judged)
    tainted = {
        (cohort.name, part): cohort.tainted(cohort.layers, "test" if part == "test" else "train")
        for cohort in cohorts
        for part in ("test", "nested")
    }
    marks = [tainted[key] for key in zip(table.cohort, table.part, strict=True)]
    return table.assign(right=table.label == table.predicted, tainted=marks)


def consistent_patients(verdicts: pd.DataFrame) -> pd.DataFrame:
    """For each classifier and ranking, the patients right or wrong on every layer and integration."""
    setting = ["cohort", "endpoint", "classifier", "ranking", "part"]
    rows = []
    for key, own in verdicts.groupby(setting, sort=False):
        right, runs = own.groupby("patient").right.mean(), len(own[KEY_COLUMNS].drop_duplicates())
        rows.append((*key, runs, len(right), (right == 1).sum(), (right == 0).sum(), own.tainted.any()))
    return pd.DataFrame(
        rows, columns=[*setting, "runs", "patients", "always_right", "always_wrong", "tainted"]
    )


def misclassified_traits(verdicts: pd.DataFrame, cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Each covariate in the patients whom every model gets wrong, against others with the same outcome.

    Comparing within an outcome keeps the outcome's own risk factors from posing as a cause of error.
    """
    covariates = {cohort.name: cohort.covariates for cohort in cohorts}
    group = ["cohort", "endpoint", "part", "label"]
    rows = []
    for key, own in verdicts.groupby(group, sort=False):
        ever_right = own.groupby("patient").right.any()
        for name, values in covariates[key[0]].items():
            wrong, other = (values[ever_right.index[mask]].dropna() for mask in (~ever_right, ever_right))
            if len(wrong) and len(other):
                summary = len(wrong), len(other), wrong.mean(), other.mean(), _difference_p(wrong, other)
                rows.append((*key, name, *summary, own.tainted.any()))
    columns = [*group, "covariate", "n_wrong", "n_other", "mean_wrong", "mean_other", "p", "tainted"]
    table = pd.DataFrame(rows, columns=columns).sort_values(group, kind="stable", ignore_index=True)
    table.insert(len(columns) - 1, "fdr", table.groupby("cohort").p.transform(false_discovery_control))
    return table


def _difference_p(first: pd.Series, second: pd.Series) -> float:
    """Fisher's exact test for a covariate with two values, else Wilcoxon's rank-sum test."""
    levels = sorted({*first, *second})
    if len(levels) > 2:
        return float(mannwhitneyu(first, second).pvalue)
    return float(
        fisher_exact([[(x == levels[0]).sum(), (x != levels[0]).sum()] for x in (first, second)]).pvalue
    )
