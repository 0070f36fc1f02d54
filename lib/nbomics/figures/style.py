"""The journal style, and small marks that many figures share."""

import textwrap
from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any

import numpy as np
from cycler import cycler
from matplotlib.axes import Axes

# Okabe and Ito's colours, ordered so that neighbours also differ in grey.
PALETTE = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7")
GREY = "#777777"
_LINES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (7, 2)), (0, (1, 3)))
_MARKERS = ("o", "s", "^", "D", "v", "P", "X")

JOURNAL: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # ships with Matplotlib, so every machine draws the same file
    "font.size": 6.5,
    "axes.titlesize": 7,
    "axes.labelsize": 6.5,
    "figure.titlesize": 7.5,
    "figure.labelsize": 6.5,
    "xtick.labelsize": 6,
    "ytick.labelsize": 6,
    "legend.fontsize": 6,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.7,
    "patch.linewidth": 0.6,
    "hatch.linewidth": 0.5,
    "text.parse_math": False,  # a user's name may hold dollar signs
    "pdf.fonttype": 42,
    "svg.hashsalt": "nbomics",
}


def series(index: int) -> dict[str, Any]:
    """Colour, line type and marker of the index-th series, so that none relies on colour alone."""
    index %= len(PALETTE)
    return {"color": PALETTE[index], "linestyle": _LINES[index], "marker": _MARKERS[index]}


def label_panels(axes: Iterable[Axes] | np.ndarray, start: int = 0) -> None:
    for letter, ax in zip(ascii_lowercase[start:], np.ravel(np.array(axes, dtype=object)), strict=False):
        ax.annotate(
            letter,
            (0, 1),
            (-16, 5),
            xycoords="axes fraction",
            textcoords="offset points",
            weight="bold",
            size=8,
        )


def note(ax: Axes, text: str) -> None:
    """State a result in a panel that has nothing to plot."""
    ax.set_axis_off()
    ax.text(
        0.5, 0.5, textwrap.fill(text, 34), ha="center", va="center", color="#444444", transform=ax.transAxes
    )


def spread(count: int, width: float = 0.3) -> np.ndarray:
    """Offsets within ±width/2 that scatter `count` points evenly, with no random numbers."""
    golden_ratio = (1 + 5**0.5) / 2
    return ((0.5 + np.arange(count) * golden_ratio) % 1 - 0.5) * width
