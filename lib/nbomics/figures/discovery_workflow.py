"""P2's workflow diagram, drawn from a run's own parameters and counts."""

from itertools import pairwise
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from nbomics.figures.discovery import TAINT_NOTE
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE

_SEES_OUTCOMES: dict[str, Any] = {"facecolor": "#FBE3B4", "edgecolor": "black", "linewidth": 1.2}
_BLIND: dict[str, Any] = {"facecolor": "white", "edgecolor": GREY, "linewidth": 0.6}
# Positions are in hundredths of the figure: the centre and width of each method's column.
_COLUMNS = {"autoencoder": (21, 40), "pca": (56.5, 27), "icluster": (85.5, 27)}
_FULL = (50, 98)
_GAP = 3.2
_CHARACTERS_A_UNIT = 1.25
_MOST_LAYERS = 4


@figure("p2_fig1", ["discovery_design", "discovery_filters", "discovery_evidence"], height=140, per="cohort")
def workflow(fig: Figure, design: pd.DataFrame, filters: pd.DataFrame, evidence: pd.DataFrame) -> None:
    """From omics layers to subtypes by three methods, with this run's parameters and counts. Shaded steps
    see the patients' outcomes, so every permutation and every cross-fitting fold repeats them.
    """
    ax = fig.subplots()
    ax.set(xlim=(0, 100), ylim=(100, 0))
    ax.set_axis_off()
    run, fits = design.iloc[0], evidence.drop_duplicates("method").set_index("method")
    kept, patients = filters["kept"].sum(), filters["patients"].iloc[0]
    _box(ax, _FULL, 1, 8, f"{patients} patients", _per_layer(filters, "features"), arrow=False)
    screen = f"Cox filter on each feature: p < {run['feature_p']:g} for {run['outcomes']}"
    _box(ax, _FULL, 12.2, 8, screen, _per_layer(filters, "kept"), sees_outcomes=True)

    widths = [kept, run["hidden"], run["bottleneck"], run["hidden"], kept]
    training = f"z-scored; {run['epochs']} epochs at rate {run['learning_rate']:g}"
    _box(ax, _COLUMNS["autoencoder"], 23.4, 24, "Autoencoder", training, text_height=7)
    _network(ax, _COLUMNS["autoencoder"][0], 37, widths)
    components = max(min(run["components"], patients - 1, kept), 0)
    _box(ax, _COLUMNS["pca"], 23.4, 24, "PCA", f"z-scored; up to {components} components")
    latent = f"centred; {run['icluster_k'] - 1} sparse latent variable{'s' * bool(run['icluster_k'] > 2)}"
    _box(ax, _COLUMNS["icluster"], 23.4, 35.2, "iCluster", f"{latent}\nλ = {run['icluster_lambda']:g}")
    for method, unit in (("autoencoder", "units"), ("pca", "components")):
        result = f"{unit} kept: {fits.loc[method, 'units_kept']}"
        _box(ax, _COLUMNS[method], 50.6, 8, f"Cox filter: p < {run['unit_p']:g}", result, sees_outcomes=True)

    for method, column in _COLUMNS.items():
        fixed, fit = method == "icluster", fits.loc[method]
        choice = (
            f"k = {run['icluster_k']}"
            if fixed
            else f"k = {run['min_k']} to {run['max_k']}, by three criteria"
        )
        _box(ax, column, 61.8, 8, f"k-means, {run['starts']} starts", choice, sees_outcomes=not fixed)
        found = fit["status"] == "ok"
        title, detail = (
            (f"{fit['k']} subtypes, G1 worst", fit["sizes"]) if found else ("No subtypes", fit["status"])
        )
        _box(ax, column, 73, 9, title, detail, sees_outcomes=found)
    validation = "no validation cohort" if pd.isna(run["validation"]) else run["validation"]
    _box(ax, _COLUMNS["autoencoder"], 85.2, 11, "Classifiers for other patients", validation)

    for y, style, meaning in ((87, _SEES_OUTCOMES, "Sees outcomes"), (92, _BLIND, "Sees none")):
        ax.add_patch(Rectangle((72, y), 4, 3, **style))
        ax.text(77.5, y + 1.5, meaning, va="center", size=6)
    if filters["tainted"].any():
        ax.text(50, 99, TAINT_NOTE, ha="center", va="center", size=5.5)


def _per_layer(filters: pd.DataFrame, column: str) -> str:
    shown, rest = filters.iloc[:_MOST_LAYERS], filters.iloc[_MOST_LAYERS:]
    counts = [f"{row['layer'][:30]}{' †' * row['tainted']}: {row[column]:,}" for _, row in shown.iterrows()]
    counts += [f"other layers: {rest[column].sum():,}"] * bool(len(rest))
    return (
        f"{filters[column].sum():,} {'features kept' if column == 'kept' else column} ({'; '.join(counts)})"
    )


def _box(
    ax: Axes,
    column: tuple[float, float],
    top: float,
    height: float,
    title: str,
    detail: str,
    sees_outcomes: bool = False,
    arrow: bool = True,
    text_height: float | None = None,
) -> None:
    centre, width = column
    ax.add_patch(
        Rectangle((centre - width / 2, top), width, height, **(_SEES_OUTCOMES if sees_outcomes else _BLIND))
    )
    letters = int(width * _CHARACTERS_A_UNIT)
    lines = "\n".join(fill(line, letters, max_lines=3, placeholder="…") for line in detail.splitlines())
    divide = top + (text_height or height) / 2 - lines.count("\n")
    heading = fill(title, letters - 4, max_lines=1, placeholder="…")
    ax.text(centre, divide - 0.2, heading, ha="center", va="bottom", weight="bold", size=6.5)
    ax.text(centre, divide + 0.4, lines, ha="center", va="top", size=6)
    if arrow:
        head = {"arrowstyle": "-|>", "color": "black", "lw": 0.7, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", (centre, top), (centre, top - _GAP), arrowprops=head)


def _network(ax: Axes, centre: float, middle: float, widths: list[int]) -> None:
    """Five schematic layers, each labelled with its real width."""
    layers = [
        (centre + 7.5 * (index - 2), middle + 2 * (np.arange(nodes) - (nodes - 1) / 2))
        for index, nodes in enumerate((6, 4, 2, 4, 6))
    ]
    for (left, sources), (right, targets) in pairwise(layers):
        ends = np.array(np.meshgrid(sources, targets)).reshape(2, -1)
        ax.plot([left, right], ends, color="#BBBBBB", lw=0.3)
    for index, ((x, nodes), width) in enumerate(zip(layers, widths, strict=True)):
        ax.plot(
            np.full(len(nodes), x),
            nodes,
            "o",
            ms=4.5,
            color="black",
            mfc=PALETTE[0] if index == 2 else "white",
        )
        ax.text(x, middle + 8, f"{width:,}", ha="center", va="center", size=6)
