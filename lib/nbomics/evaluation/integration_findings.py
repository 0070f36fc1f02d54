"""What the integration tables say about a cohort, in plain sentences."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from nbomics.evaluation.inf_comparison import POOLED
from nbomics.evaluation.mixedness import BALANCED

_WHERE = {"chosen": "on test patients", "test": "on test patients", "nested": "in nested cross-validation"}
_TAINT = " The features were preselected on these patients' outcomes, so this is not a fair test."


class Sentence(NamedTuple):
    text: str
    honest: bool = True


def _leading(rows: pd.DataFrame, estimates: list[str]) -> pd.DataFrame:
    """The rows of the first of `estimates` that has untainted ones, else of the first that has any."""
    choices = [
        rows[(rows.estimate == name) & (rows.tainted == taint)]
        for taint in (False, True)
        for name in estimates
    ]
    return next((choice for choice in choices if len(choice)), rows.iloc[:0])


def delta_findings(integration: pd.DataFrame, delta: pd.DataFrame) -> Iterator[Sentence]:
    for cohort, runs in integration.groupby("cohort", sort=False):
        rows = _leading(delta[delta.cohort == cohort], ["chosen", "nested"])
        if rows.empty:
            yield Sentence(
                f"In {cohort}, no integration could be compared with a single layer: {runs.status.iloc[0]}."
            )
            continue
        estimate, tainted = rows.estimate.iloc[0], bool(rows.tainted.iloc[0])
        gains, losses = (rows.delta_low > 0).sum(), (rows.delta_high < 0).sum()
        yield Sentence(
            f"In {cohort}, joining two layers changed the MCC by a median of {rows.delta.median():+z.2f} "
            f"against the better single layer, {_WHERE[estimate]}. Of {len(rows)} comparisons, the paired "
            f"95% interval shows a gain in {gains} and a loss in {losses}."
            + " Taking the best of three methods against the best of two layers favours joining."
            * (estimate == "nested")
            + _TAINT * tainted,
            not tainted,
        )


def inf_findings(compactness: pd.DataFrame, wins: pd.DataFrame) -> Iterator[Sentence]:
    for sizes in compactness[(compactness.against == "juxt") & (compactness.cohort != POOLED)].itertuples():
        counts = wins[(wins.cohort == sizes.cohort) & (wins.against == "juxt")]
        leading = _leading(counts, ["test", "nested"])
        if leading.empty:
            yield Sentence(
                f"In {sizes.cohort}, INF gave no model in {sizes.runs} runs: "
                f"its two lists shared too few features."
            )
            continue
        lead, apparent = leading.iloc[0], counts[counts.estimate == "cv"].iloc[0]
        yield Sentence(
            f"In {sizes.cohort}, INF gave a model in {sizes.runs - sizes.inf_failed} of {sizes.runs} runs, "
            f"on average with {sizes.reduction:.0%} fewer features than the two layers side by side (juxt). "
            f"It beat juxt in {lead.better} of {lead.runs} {_WHERE[lead.estimate]}; the published kind of "
            f"cross-validation, which has seen its answers, says {apparent.better} of {apparent.runs}."
            + _TAINT
            * bool(lead.tainted),
            not lead.tainted,
        )


def misclassified_findings(verdicts: pd.DataFrame, traits: pd.DataFrame) -> Iterator[Sentence]:
    for cohort, own in verdicts.groupby("cohort", sort=False):
        ever_right = own.groupby(["endpoint", "patient"]).right.any()
        tests = traits[traits.cohort == cohort]
        differing = sorted(set(tests.covariate[tests.fdr < 0.05]))
        if differing:
            shared = f" They differ from others with the same outcome in {', '.join(differing)} (FDR < 0.05)."
        else:
            shared = (
                " No known risk factor sets them apart from others with the same outcome (FDR < 0.05)."
                * (len(tests) > 0)
            )
        tainted = bool(own.tainted.any())
        yield Sentence(
            f"In {cohort}, every model missed the same held-out patient in {(~ever_right).sum()} of "
            f"{len(ever_right)} cases (a case is a patient and an endpoint)." + shared + _TAINT * tainted,
            not tainted,
        )


def mixedness_findings(mixedness: pd.DataFrame) -> Iterator[Sentence]:
    for (cohort, layers), rows in mixedness.groupby(["cohort", "layers"], sort=False):
        majors = rows.major_layer[rows.prop50 < 50].value_counts().sort_index()
        counts = " and ".join(f"{layer} dominates {count}" for layer, count in majors.items())
        tainted = bool(rows.tainted.any())
        yield Sentence(
            f"In {cohort}, {(rows.prop50 >= BALANCED).sum()} of {len(rows)} signatures of {layers} take "
            f"at least {BALANCED}% of their features from each layer; "
            f"{counts or 'neither dominates'}."
            + " A layer that was preselected on these patients' outcomes starts with an advantage."
            * tainted,
            not tainted,
        )
