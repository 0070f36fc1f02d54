"""A Kaplan-Meier panel with confidence bands and rows for at risk, censored and events."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from nbomics.figures.style import note, series

COUNTS = {"at_risk": "At risk", "censored": "Censored", "events": "Events"}


def draw_km(
    panel: Figure | SubFigure,
    table: pd.DataFrame,
    title: str = "",
    notes: Sequence[str] = (),
    ylabel: str = "Survival probability",
) -> Axes:
    """Draw one `km_table` and return the curves' axes. Allow 60 mm of height, and 8 mm more a group.

    `notes` are short lines, such as p-values. An empty table shows them alone.
    """
    if table.empty:
        ax = panel.subplots()
        ax.set_title(title)
        note(ax, "\n".join(notes) or "No patients with follow-up")
        return ax
    groups = dict(list(table.groupby("group", sort=False)))
    ax, counts = panel.subplots(2, 1, height_ratios=[15, 3 * (len(groups) + 1)])
    for index, (name, curve) in enumerate(groups.items()):
        style = series(index)
        label = f"{name} (n = {int(curve['at_risk'].iloc[0])})"
        ax.step(curve["years"], curve["survival"], where="post", label=label, **{**style, "marker": ""})
        ax.fill_between(
            curve["years"], curve["low"], curve["high"], step="post", color=style["color"], alpha=0.15, lw=0
        )
    ticks = np.unique(table.loc[table["tick"].astype(bool), "years"])
    limits = np.array([-0.06, 1.04]) * table["years"].max()
    ax.set(xlim=limits, ylim=(0, 1.02), xlabel="Years", ylabel=ylabel)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    _draw_heading(ax, title, notes, list(groups))
    counts.set_xlim(*limits)
    _draw_counts(counts, groups)
    return ax


def _draw_heading(ax: Axes, title: str, notes: Sequence[str], groups: list[str]) -> None:
    """Title, notes and legend stand above the axes, where they can hide no curve."""
    legend = ax.legend(
        title="\n".join(notes) or None,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=2,
        alignment="left",
        fontsize=5.5,
        title_fontsize=5.5,
        borderpad=0,
        borderaxespad=0.3,
        columnspacing=1,
        handletextpad=0.4,
        labelspacing=0.3,
    )
    legend.set_in_layout(False)
    lines = sum(line.count("\n") + 1 for line in notes) + math.ceil(len(groups) / 2)
    ax.set_title(title or " ", pad=6 + 7 * lines)


def _draw_counts(ax: Axes, groups: dict[str, pd.DataFrame]) -> None:
    labels = []
    for column, heading in COUNTS.items():
        labels.append(heading)
        for name, curve in groups.items():
            for years, count in curve.loc[curve["tick"].astype(bool), ["years", column]].to_numpy():
                ax.text(
                    years, len(labels), str(int(count)), ha="center", va="center", size=5.5, in_layout=False
                )
            labels.append(str(name))
    ax.set_yticks(range(len(labels)), labels, size=5.5)
    for heading_label in ax.get_yticklabels()[:: len(groups) + 1]:
        heading_label.set_fontweight("bold")
    ax.set(ylim=(len(labels) - 0.5, -0.5), xticks=[])
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
