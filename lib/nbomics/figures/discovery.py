"""The subtypes that each method discovers, and how they compare with shuffled survival."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nbomics.figures.kaplan_meier import draw_km
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, label_panels, note, series, spread

METHODS = {
    "autoencoder_clean": "Autoencoder, clean layers",
    "autoencoder": "Autoencoder",
    "untrained": "Untrained network",
    "converged": "Converged network",
    "pca": "PCA",
    "icluster": "iCluster",
    "dgscore": "DGscore (approximation)",
}
TAINT_NOTE = "† Features were preselected on these patients' outcomes, which no shuffling can undo."
_PUBLISHED = ("autoencoder", "pca", "icluster")
_CONTROLS = ("untrained", "converged", "dgscore")
_CRITERIA = {
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski–Harabasz",
    "c_index": "Apparent untied C",
}
_CURVES = ["discovery_curves", "discovery_evidence"]


def _curves_height(evidence: pd.DataFrame, methods: Sequence[str]) -> float:
    groups = evidence.loc[evidence["method"].isin(methods), "k"].max()
    return evidence["outcome"].nunique() * (64 + 8 * groups) + 5


@figure("p2_fig2", _CURVES, height=lambda _, evidence: _curves_height(evidence, _PUBLISHED), per="cohort")
def published_methods(fig: Figure, curves: pd.DataFrame, evidence: pd.DataFrame) -> None:
    """Kaplan-Meier curves, with 95% bands, of the subtypes found by the autoencoder, PCA and iCluster.
    These are the patients whose outcomes chose the features, so the curves part even when there is no
    signal. Read the permutation p, which allows for that; the apparent p is the paper's and does not.
    """
    _draw_curves(fig, curves, evidence, _PUBLISHED)


@figure(
    "subtype_controls", _CURVES, height=lambda _, evidence: _curves_height(evidence, _CONTROLS), per="cohort"
)
def control_methods(fig: Figure, curves: pd.DataFrame, evidence: pd.DataFrame) -> None:
    """Kaplan-Meier curves of training patients, with 95% bands, for the network at its random start, for
    the network trained until it converged, and for an approximation of DGscore. If the untrained network
    does as well as the autoencoder, the separation comes from the Cox filters and not from learning.
    """
    _draw_curves(fig, curves, evidence, _CONTROLS)


def _draw_curves(fig: Figure, curves: pd.DataFrame, evidence: pd.DataFrame, methods: Sequence[str]) -> None:
    outcomes, rows = evidence["outcome"].unique(), evidence.set_index(["method", "outcome"])
    panels = fig.subfigures(len(outcomes), len(methods), squeeze=False)
    for (down, across), panel in np.ndenumerate(panels):
        method, outcome = methods[across], outcomes[down]
        row = rows.loc[method, outcome]
        notes = [f"No subtypes: {row['status']}"]
        if row["status"] == "ok":
            notes = [
                f"Permutation p = {row['p_permutation']:.2g}{' †' * bool(row['tainted'])}",
                f"Apparent p = {row['p_apparent']:.1g}",
            ]
        table = curves[(curves["method"] == method) & (curves["outcome"] == outcome)]
        draw_km(panel, table, f"{METHODS[method]}\n{_short(outcome)}", notes)
        letter = ascii_lowercase[(across * len(outcomes) + down) % len(ascii_lowercase)]
        panel.text(0.02, 0.99, letter, va="top", weight="bold", size=8)
    _explain_taint(fig, evidence[evidence["method"].isin(methods)])


@figure("subtype_choice_of_k", ["discovery_k", "discovery_filters"], height=62, per="cohort")
def choice_of_k(fig: Figure, criteria: pd.DataFrame, filters: pd.DataFrame) -> None:
    """Three criteria for the number of subtypes; higher is better. A ring marks the number chosen: the one
    that two criteria prefer, or else the silhouette's. The C-index is measured on the training patients.
    """
    if criteria.empty:
        note(fig.subplots(), "No method had units to cluster")
        return
    axes = fig.subplots(1, len(_CRITERIA))
    for ax, (column, title) in zip(axes, _CRITERIA.items(), strict=True):
        for index, (_, rows) in enumerate(_by_method(criteria)):
            ax.plot(rows["k"], rows[column], label=_method_label(rows), **series(index))
            chosen = rows[rows["chosen"]]
            ax.plot(chosen["k"], chosen[column], "o", ms=8, mfc="none", color=series(index)["color"])
        ax.set(xlabel="Number of subtypes, k", ylabel=title, xticks=np.unique(criteria["k"]))
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", handlelength=3)
    label_panels(axes)
    _explain_taint(fig, filters)


@figure(
    "subtype_permutation_null",
    ["discovery_null", "discovery_seeds", "discovery_evidence"],
    height=lambda _, __, evidence: (
        10 + evidence["outcome"].nunique() * (16 + 6 * evidence["method"].nunique())
    ),
    per="cohort",
)
def permutation_null(fig: Figure, null: pd.DataFrame, seeds: pd.DataFrame, evidence: pd.DataFrame) -> None:
    """What each method finds when there is nothing to find. Grey dots are the apparent log-rank p of the
    whole method rerun on shuffled survival; the diamond is that of the actual survival, and the ticks are
    other seeds. Only a diamond to the right of nearly all its dots is evidence. A run that finds no subtypes
    lies at 0.
    """
    outcomes = evidence["outcome"].unique()
    axes = fig.subplots(len(outcomes), sharex=True, squeeze=False)[:, 0]
    for ax, outcome in zip(axes, outcomes, strict=True):
        _draw_null(ax, *(table[table["outcome"] == outcome] for table in (null, seeds, evidence)))
        ax.set_title(_short(outcome))
    axes[-1].set_xlabel("−log₁₀ of the apparent log-rank p")
    key = {
        "Shuffled survival": Line2D([], [], ls="", marker="o", ms=2, color=GREY),
        "Actual survival": Line2D([], [], ls="", marker="D", color=PALETTE[0]),
        "Other seeds": Line2D([], [], ls="", marker="|", ms=7, color="black"),
        "Apparent p = 0.05": Line2D([], [], ls=":", color="black", lw=0.7),
    }
    fig.legend(key.values(), key, loc="outside upper left", ncols=len(key))
    _explain_taint(fig, evidence)


def _draw_null(ax: Axes, null: pd.DataFrame, seeds: pd.DataFrame, evidence: pd.DataFrame) -> None:
    names, verdicts = [], []
    for y, (method, rows) in enumerate(_by_method(evidence)):
        row = rows.iloc[0]
        shuffles, reseeded = (_strength(table[table["method"] == method]) for table in (null, seeds))
        ax.plot(shuffles, y + spread(len(shuffles), 0.6), "o", ms=1.8, mew=0, color=GREY, alpha=0.7)
        ax.plot(reseeded[1:], np.full(len(reseeded) - 1, y), "|", ms=7, color="black")
        ax.plot(reseeded[0], y, "D", ms=4, color=PALETTE[0], mfc="white" if row["tainted"] else PALETTE[0])
        names.append(_method_label(rows))
        verdict = f"permutation p = {row['p_permutation']:.2g}" if row["status"] == "ok" else "no subtypes"
        verdicts.append(
            f"{verdict}\n{row['null_share_significant']:.0%} of {len(shuffles)} shuffles below 0.05"
        )
    ax.axvline(-np.log10(0.05), ls=":", color="black", lw=0.7)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    right = ax.secondary_yaxis("right")
    right.set_yticks(range(len(names)), verdicts, size=5.5)
    right.tick_params(length=0)
    right.spines[:].set_visible(False)


def _strength(rows: pd.DataFrame) -> np.ndarray:
    return -np.log10(np.maximum(rows["p_apparent"].to_numpy(float), np.finfo(float).tiny))


def _by_method(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    groups = dict(list(table.groupby("method")))
    return [(method, groups[method]) for method in METHODS if method in groups]


def _method_label(rows: pd.DataFrame) -> str:
    return METHODS[rows["method"].iloc[0]] + " †" * bool(rows["tainted"].any())


def _short(outcome: str) -> str:
    return outcome.upper() if outcome in ("os", "efs") else outcome[:30] + "…" * (len(outcome) > 30)


def _explain_taint(fig: Figure, table: pd.DataFrame) -> None:
    if table["tainted"].any():
        fig.supxlabel(TAINT_NOTE, size=5.5)
