"""The findings about P1's autoencoder and its subtypes, as sentences made from table rows."""

from typing import Any, NamedTuple

import pandas as pd

from nbomics.evaluation.subtype_evidence import ALPHA

_TAINT = " These patients' outcomes helped to choose the features, so this is optimistic and proves nothing."


class Sentence(NamedTuple):
    text: str
    honest: bool = True


def describe_search(search: pd.DataFrame) -> str:
    """From one cohort's rows of the search table."""
    last = search[search["round"] == search["round"].max()]
    best = last.iloc[0]
    text = (
        f"Of {(search['round'] == 1).sum()} candidates the best has depth {best.depth}, "
        f"{best.hidden_activation} hidden units, {best.output_activation} outputs, {best.scaling} scaling and "
        f"an L1 penalty of {best.penalty:g}. Its held-out error is {best.mse / best.mse_mean_profile:.2f} "
        "times that of the mean profile."
    )
    for row in last[last["published"]].itertuples():
        text += f" The published architecture ranks {row.rank} of {len(last)} in the last round"
        text += ", which it reached only by being carried" * bool(row.carried)
        text += f", at {row.mse / row.mse_mean_profile:.2f}."
    return text


def reconstruction_finding(row: Any) -> Sentence:
    part = "test" if row.n_test else "train"
    ours, yardstick = getattr(row, f"cosine_{part}"), getattr(row, f"cosine_{part}_mean_profile")
    who = f"{row.n_test} test patients" if row.n_test else "its own training patients (there is no test set)"
    return Sentence(
        f"{row.cohort}: the autoencoder reconstructs {who} from {row.bottleneck} units with a cosine distance "
        f"of {ours:.2f}; copying the mean training patient gives {yardstick:.2f}."
        + f" Of its outputs, {row.dead_outputs:.0%} are stuck at zero."
        * bool(row.dead_outputs >= 0.01),
        honest=bool(row.n_test),
    )


def encoding_finding(rows: pd.DataFrame) -> Sentence:
    """From one cohort's rows of Table 3. The test set speaks if there is one, else the nested estimate."""
    encoded = rows[rows["method"] == "bottleneck"]
    part = "test" if encoded["change_test"].notna().any() else "nested"
    usable = encoded.dropna(subset=f"change_{part}")
    cohort = rows["cohort"].iloc[0]
    if usable.empty:
        return Sentence(
            f"{cohort}: no endpoint could be classified from the bottleneck ({encoded['status'].iloc[0]})."
        )
    change, low, high = (usable[f"change_{part}{end}"] for end in ("", "_low", "_high"))
    details = "; ".join(
        f"{endpoint} {_estimate(*values, signed=True)}"
        for endpoint, *values in zip(usable["endpoint"], change, low, high, strict=True)
    )
    tainted = bool(usable["tainted_test" if part == "test" else "tainted_cv"].any())
    return Sentence(
        f"{cohort}: classifying from the bottleneck in place of the features changes the {part} MCC by: {details}. "
        f"Of {len(usable)} paired 95% intervals, {(low > 0).sum()} lie above zero and {(high < 0).sum()} below."
        + _TAINT
        * tainted,
        not tainted,
    )


def describe_screen(row: Any) -> str:
    text = f"{row.cohort}: {row.units_significant} of {row.units} units are associated with {row.outcome} in the training patients."
    if pd.notna(row.share_holding):
        text += (
            f" Of those, {row.share_holding:.0%} hold in the test patients, and "
            f"{row.share_same_direction:.0%} at least point the same way."
        )
    return text + _TAINT * bool(row.tainted_train and row.units_significant)


def training_finding(row: Any) -> Sentence:
    """From a cohort's evidence row for the screening outcome."""
    if row.status != "ok":
        return Sentence(
            f"{row.cohort}: the autoencoder's bottleneck gives no subtypes for {row.outcome}: {row.status}."
        )
    verdict = "more" if row.p_permutation < ALPHA else "no more"
    text = (
        f"{row.cohort}: the bottleneck gives {row.k} subtypes of the training patients ({row.sizes}). Their {row.outcome} differs "
        f"{verdict} than shuffled survival would explain (permutation p = {row.p_permutation:.2g}; the apparent "
        f"p is {row.p_apparent:.1g})."
    )
    if pd.notna(row.c_held_out):
        text += f" Cross-fitted labels have a C-index of {_estimate(row.c_held_out, row.c_held_out_low, row.c_held_out_high)}."
    return Sentence(text + _TAINT * bool(row.tainted), not row.tainted)


def frozen_finding(row: Any) -> Sentence:
    """From a cohort's `test_frozen` row for the screening outcome."""
    opening = f"{row.cohort}: with the bottleneck's training centroids frozen,"
    if row.status != "ok":
        return Sentence(f"{opening} the test patients cannot be compared: {row.status}.")
    text = (
        f"{opening} the test patients ({row.sizes}) have a log-rank p of {row.p_logrank:.1g} for {row.outcome} "
        f"and a C-index of {_estimate(row.c_index, row.c_low, row.c_high)}."
    )
    if pd.notna(row.hr_adjusted) and row.adjusted_for:
        ratio = _estimate(row.hr_adjusted, row.hr_adjusted_low, row.hr_adjusted_high)
        text += f" Adjusted for the known risk factors, the hazard ratio of G1 is {ratio}."
    return Sentence(text + _TAINT * bool(row.tainted), not row.tainted)


def _estimate(value: float, low: float, high: float, signed: bool = False) -> str:
    style = "+z.2f" if signed else ".2f"
    return f"{value:{style}} ({low:{style}} to {high:{style}})"
