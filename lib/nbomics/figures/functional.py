"""The genes, gene sets and marker that tell the subtypes apart."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, label_panels, note

MARKS = {
    "none": ("#BBBBBB", ".", "other genes"),
    "up": (PALETTE[0], "^", "higher in G1"),
    "down": (PALETTE[1], "v", "lower in G1"),
}
BARS: dict[str, tuple[str, float, dict]] = {
    "g1": ("G1", -0.2, {"color": PALETTE[0]}),
    "other": ("Others", 0.2, {"color": "white", "edgecolor": PALETTE[1], "hatch": "//////"}),
}
SETS_SHOWN = 4
TABLES = ["functional_summary", "differential_expression", "enrichment", "marker_frequency"]


def _height(summary: pd.DataFrame, genes: pd.DataFrame, sets: pd.DataFrame, marker: pd.DataFrame) -> float:
    return 62 * len(summary) + 24 + 8 * len(marker)


@figure("subtype_biology", tables=TABLES, height=_height, per="cohort")
def subtype_biology(
    fig: Figure, summary: pd.DataFrame, genes: pd.DataFrame, sets: pd.DataFrame, marker: pd.DataFrame
) -> None:
    """Left: each gene's difference between G1 and the other training patients; triangles pass the false
    discovery rate in every cohort that measured them. Right: the gene sets with the smallest p-values, with
    the number of their genes that differ; filled marks pass the false discovery rate. Bottom: the marker's
    frequency by subtype, with Fisher's exact test."""
    heights = [62] * len(summary) + [20 + 8 * len(marker)]
    *rows, bottom = fig.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()
    axes = []
    for panel, (_, row) in zip(rows, summary.iterrows(), strict=True):
        left, right = panel.subplots(1, 2)
        dagger = " †" * bool(row["tainted"])
        left.set_title(f"Genes: {row['layer']}{dagger}")
        right.set_title(f"Gene sets{dagger}")
        _volcano(left, genes[genes["layer"] == row["layer"]], row["status"])
        _gene_sets(right, sets[sets["layer"] == row["layer"]], row["enrichment_status"])
        axes += [left, right]
    axes.append(bottom.subplots())
    _marker(axes[-1], marker)
    label_panels(axes)
    if summary["tainted"].any() or marker["tainted"].any():
        bottom.supxlabel("† These patients' outcomes helped to choose the features.", size=5.5)


def _volcano(ax: Axes, genes: pd.DataFrame, status: str) -> None:
    if genes.empty:
        note(ax, f"No genes were compared: {status}")
        return
    for direction, (color, marker, label) in MARKS.items():
        own = genes[genes["direction"] == direction]
        height = -np.log10(own["p"].clip(lower=1e-300))
        ax.plot(
            own["difference"], height, marker, color=color, ms=2.5, mew=0, label=f"{label} ({len(own):,})"
        )
    ax.set(xlabel="Mean in G1 minus mean in the others", ylabel="−log₁₀ p", ylim=(0, 1.3 * ax.get_ylim()[1]))
    ax.legend(loc="upper left", fontsize=5.5, markerscale=1.5, handletextpad=0.2, labelspacing=0.2)


def _gene_sets(ax: Axes, sets: pd.DataFrame, status: str) -> None:
    shown = sets[sets["overlap"] > 0].groupby("direction").head(SETS_SHOWN)
    if shown.empty:
        note(ax, status.capitalize())
        return
    for place, row in enumerate(shown.itertuples()):
        color, marker, _ = MARKS[row.direction]
        x = -np.log10(max(row.p, 1e-300))
        ax.hlines(place, 0, x, color=GREY, linewidth=0.5)
        ax.plot(x, place, marker, color=color, markerfacecolor=color if row.enriched else "white", ms=4.5)
        ax.annotate(
            f"{row.overlap} of {row.size}",
            (x, place),
            (5, 0),
            textcoords="offset points",
            va="center",
            size=5.5,
        )
    names = [
        "\n".join(textwrap.wrap(name.replace("_", " "), 26, max_lines=2, placeholder="…"))
        for name in shown["gene_set"]
    ]
    ax.set_yticks(range(len(shown)), names, size=5.5)
    ax.set(xlabel="−log₁₀ p", xlim=(0, 1.25 * max(ax.get_xlim()[1], 2)), ylim=(len(shown) - 0.4, -0.6))


def _marker(ax: Axes, marker: pd.DataFrame) -> None:
    tested = marker[marker["status"] == "ok"]
    if tested.empty:
        note(ax, f"No marker was compared: {marker['status'].iloc[0]}")
        return
    places = np.arange(len(tested))
    for name, (label, shift, style) in BARS.items():
        bars = ax.barh(places + shift, 100 * tested[f"{name}_share"], 0.36, label=label, **style)
        counts = tested[[f"{name}_positive", f"{name}_patients"]].to_numpy(int)
        ax.bar_label(bars, [f"{positive} of {total}" for positive, total in counts], padding=2, size=5.5)
    ax.set_yticks(places, [_who(row) for _, row in tested.iterrows()], size=5.5)
    ax.set_xticks(range(0, 101, 20))
    ax.set(title=f"Marker: {tested['marker'].iloc[0]}", xlabel="Patients with the marker (%)")
    ax.set(xlim=(0, 112), ylim=(len(tested) - 0.5, -0.5))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _who(row: pd.Series) -> str:
    part = "" if row["part"] == "all" else f", {row['part']} patients"
    how = "clustered" if row["part"] == "training" else f"by {row['layer']}"
    return f"{row['patients_of']}{part}{' †' * bool(row['tainted'])}\n{how}, p = {row['p']:.2g}"
