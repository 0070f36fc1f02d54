"""The findings about P1's autoencoder and its subtypes, as sentences made from table rows."""

from typing import Any, NamedTuple

import pandas as pd

from nbomics.evaluation.nesting import OK
from nbomics.evaluation.subtype_evidence import ALPHA

_TAINT = " These patients' outcomes helped to choose the features, so this may be optimistic."


class Sentence(NamedTuple):
    text: str
    honest: bool = True


def describe_search(search: pd.DataFrame) -> str:
    """From one cohort's rows of the search table."""
    last = search[search["round"] == search["round"].max()]
    best = last.iloc[0]
    text = (
        f"Of {(search['round'] == 1).sum()} candidates the best has depth {best.depth}, "
        f"{best.hidden_activation} hidden units, {best.output_activation} outputs, "
        f"{best.scaling} scaling and an L1 penalty of {best.penalty:g}. "
        f"Its held-out error is {best.mse / best.mse_mean_profile:.2f} times that of the mean profile."
    )
    for row in last[last["published"]].itertuples():
        text += (
            f" The published architecture's is {row.mse / row.mse_mean_profile:.2f} times, "
            f"which ranks {row.rank} of the {len(last)} in the last round."
        )
    return text


def reconstruction_finding(row: Any) -> Sentence:
    """From a cohort's row of the summary table."""
    part = "test" if row.n_test else "train"
    ours, yardstick = getattr(row, f"cosine_{part}"), getattr(row, f"cosine_{part}_mean_profile")
    who = f"{row.n_test} test patients" if row.n_test else "its own training patients (there is no test set)"
    text = (
        f"{row.cohort}: the autoencoder reconstructs {who} from {row.bottleneck} units with a cosine "
        f"distance of {ours:.2f}; copying the mean training patient gives {yardstick:.2f} (0 is perfect)."
    )
    if row.dead_outputs >= 0.01:
        text += f" Of the network's outputs, {row.dead_outputs:.0%} are stuck at zero."
    return Sentence(text, honest=bool(row.n_test))


def encoding_finding(rows: pd.DataFrame) -> Sentence:
    """From one cohort's rows of Table 3. The test set speaks if there is one, else the nested estimate."""
    encoded = rows[rows["method"] == "bottleneck"]
    part = "test" if encoded["change_test"].notna().any() else "nested"
    usable, first = encoded.dropna(subset=f"change_{part}"), encoded.iloc[0]
    if usable.empty:
        return Sentence(f"{first.cohort}: no endpoint could be classified from the units: {first.status}.")
    change, low, high = (usable[f"change_{part}{end}"] for end in ("", "_low", "_high"))
    details = "; ".join(
        f"{endpoint} {_estimate(*values, style='+z.2f')}"
        for endpoint, *values in zip(usable["endpoint"], change, low, high, strict=True)
    )
    text = (
        f"{first.cohort}: classifying from the autoencoder's bottleneck in place of the features changes "
        f"the {part} MCC by: {details}. By these paired 95% intervals, the bottleneck is better for "
        f"{(low > 0).sum()} and worse for {(high < 0).sum()} of {len(usable)}."
    )
    return _marked(text, first.tainted_test if part == "test" else first.tainted_cv)


def describe_screen(row: Any) -> str:
    """From a cohort's row of the screen's summary."""
    text = (
        f"{row.cohort}: {row.units_significant} of {row.units} units are associated with {row.outcome} "
        "in the training patients."
    )
    if pd.notna(row.share_holding):
        text += (
            f" Of those, {row.share_holding:.0%} hold in the test patients, and "
            f"{row.share_same_direction:.0%} at least point the same way."
        )
    if row.units_significant and row.tainted_train:
        return text + (_TAINT if row.tainted_test else _TAINT.replace("These", "The training"))
    return text


def training_finding(row: Any) -> Sentence:
    """From a cohort's evidence row for the screening outcome."""
    opening = f"{row.cohort}: the autoencoder's bottleneck gives"
    if row.status != OK:
        return Sentence(f"{opening} no subtypes for {row.outcome}: {row.status}.")
    text = (
        f"{opening} {row.k} subtypes of the training patients ({row.sizes}). Their {row.outcome} differs "
        f"{'more' if row.p_permutation < ALPHA else 'no more'} than shuffled survival would explain "
        f"(permutation p = {row.p_permutation:.2g}; the apparent p is {row.p_apparent:.1g})."
    )
    if pd.notna(row.c_held_out):
        concordance = _estimate(row.c_held_out, row.c_held_out_low, row.c_held_out_high)
        text += f" Cross-fitted labels have a C-index of {concordance}."
    return _marked(text, row.tainted)


def frozen_finding(row: Any) -> Sentence:
    """From a cohort's `test_frozen` row for the screening outcome."""
    opening = f"{row.cohort}: assigned to the bottleneck's frozen subtypes, the test patients"
    if row.status != OK:
        return Sentence(f"{opening} cannot be compared: {row.status}.")
    text = (
        f"{opening} ({row.sizes}) have a log-rank p of {row.p_logrank:.1g} for {row.outcome} "
        f"and a C-index of {_estimate(row.c_index, row.c_low, row.c_high)}."
    )
    if pd.notna(row.hr_adjusted) and row.adjusted_for:
        ratio = _estimate(row.hr_adjusted, row.hr_adjusted_low, row.hr_adjusted_high)
        text += f" Adjusted for the known risk factors, the hazard ratio of G1 is {ratio}."
    return _marked(text, row.tainted)


def _marked(text: str, tainted: bool) -> Sentence:
    return Sentence(text + _TAINT, honest=False) if tainted else Sentence(text)


def _estimate(value: float, low: float, high: float, *, style: str = ".2f") -> str:
    return f"{value:{style}} ({low:{style}} to {high:{style}})"
