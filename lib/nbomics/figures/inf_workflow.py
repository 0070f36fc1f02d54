"""One INF run: Francescatto et al.'s Fig. 1 with that run's own numbers, and its networks and scores."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.patheffects import withStroke

from nbomics.figures.classification import SETTINGS
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, label_panels, note, series

_NOTHING = "No pair of layers had enough patients for integration."
_WIDTH, _HEIGHT = 29, 24
_ESTIMATES = {"test": "test MCC", "nested": "nested MCC", "cv": "apparent MCC"}


def _box(ax: Axes, x: float, y: float, title: str, lines: list[str], model: bool = False) -> None:
    face, edge = ("#DCEBF5", PALETTE[0]) if model else ("#F5F5F5", GREY)
    corner = (x - _WIDTH / 2, y - _HEIGHT / 2)
    ax.add_patch(FancyBboxPatch(corner, _WIDTH, _HEIGHT, "round,pad=0,rounding_size=1.5", fc=face, ec=edge))
    ax.text(
        x,
        y + _HEIGHT / 2 - 2,
        textwrap.fill(title, 16, max_lines=2, placeholder="…"),
        ha="center",
        va="top",
        weight="bold",
    )
    ax.text(x, y - 3, "\n".join(lines), ha="center", va="center", size=5.8, linespacing=1.35)


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    arrow = {
        "arrowstyle": "-|>",
        "color": "#333333",
        "linewidth": 0.7,
        "shrinkA": 0,
        "shrinkB": 0,
        "mutation_scale": 7,
    }
    ax.annotate("", end, start, arrowprops=arrow)


def _result(row: pd.Series) -> list[str]:
    if pd.isna(row.n_features):
        return ["no model:", *textwrap.wrap(row.status, 22)]
    marks = {"test": row.tainted_test, "nested": row.tainted_cv, "cv": row.tainted_cv}
    scores = [
        f"{name} {row[f'mcc_{key}']:z.2f}" + "†" * bool(marks[key])
        for key, name in _ESTIMATES.items()
        if pd.notna(row[f"mcc_{key}"])
    ]
    return [f"{row.n_features:,.0f} features", *scores]


@figure("p1_fig1", tables=["inf_workflow"], height=74)
def inf_workflow(fig: Figure, inf_workflow: pd.DataFrame) -> None:
    """The INF workflow, with the counts of one run. Two layers are put side by side (juxt) and, apart from
    that, fused into one patient network whose clusters rank the features (rSNF). Each route gives a signature
    through the Data Analysis Protocol (DAP), and a third DAP on the features that they share gives INF's.
    Blue boxes are models. Judge them by the test or nested MCC: the apparent cross-validated one has
    seen its answers."""
    ax = fig.subplots()
    if inf_workflow.empty:
        note(ax, _NOTHING)
        return
    juxt, rsnf, inf = (inf_workflow.set_index("method").loc[method] for method in ("juxt", "rsnf", "inf"))
    ax.set(xlim=(-0.5, 170.5), ylim=(-5, 66))
    ax.set_axis_off()
    x, top, bottom, half = np.linspace(15, 155, 5), 45, 14, _WIDTH / 2
    patients, features = (
        f"{juxt.n_train:,} training patients",
        f"{juxt.features_a + juxt.features_b:,} features",
    )
    _box(ax, x[0], top, juxt.layer_a, [patients, f"{juxt.features_a:,} features"])
    _box(ax, x[0], bottom, juxt.layer_b, [patients, f"{juxt.features_b:,} features"])
    _box(ax, x[1], top, "Side by side", [features, "ranked in each fold", "of the DAP"])
    fusion = [
        f"K = {rsnf.k:.0f}, α = {rsnf.alpha:g}",
        f"{rsnf.rounds} rounds",
        f"{rsnf.clusters} patient clusters",
    ]
    _box(ax, x[1], bottom, "Fused network", fusion)
    _box(ax, x[2], bottom, "rSNF list", [features, "ranked by agreement", "with those clusters"])
    _box(ax, x[3], top, "DAP: juxt", _result(juxt), model=True)
    _box(ax, x[3], bottom, "DAP: rSNF", _result(rsnf), model=True)
    _box(ax, x[4], top, "DAP: INF", _result(inf), model=True)
    _box(ax, x[4], bottom, "Intersection", [f"{inf.shared:,} features", "in both signatures"])
    for first, last, y_from, y_to in [
        *[(0, 1, top, top), (0, 1, bottom, bottom), (0, 1, top - 8, bottom + 8), (0, 1, bottom + 8, top - 8)],
        *[(1, 3, top, top), (1, 2, bottom, bottom), (2, 3, bottom, bottom)],
        *[(3, 4, top - 8, bottom + 8), (3, 4, bottom, bottom)],
    ]:
        _arrow(ax, (x[first] + half, y_from), (x[last] - half, y_to))
    _arrow(ax, (x[4], bottom + _HEIGHT / 2), (x[4], top - _HEIGHT / 2))
    classifier = SETTINGS[f"{juxt.classifier} {juxt.ranking}"]
    protocol = f"{juxt.repeats} × {juxt.folds}-fold cross-validation"
    heading = f"{juxt.cohort}, endpoint {juxt.endpoint}: {classifier}, {protocol}"
    ax.text(0.5, 62, textwrap.fill(heading, 120), va="center", size=7)
    if juxt.tainted_cv:
        ax.text(
            0.5, -2.5, "† The features were preselected on these patients' outcomes.", va="center", size=6
        )


@figure(
    "snf_example",
    tables=["snf_example_networks", "snf_example_tuning", "snf_example_scores"],
    height=112,
    patient_level=True,
)
def snf_example(fig: Figure, networks: pd.DataFrame, tuning: pd.DataFrame, scores: pd.DataFrame) -> None:
    """Similarity network fusion in one run. Top: each layer's patient network and the fused one, with the
    patients sorted by fused cluster; darker is more alike, and lines part the clusters. Bottom left: how well
    the fused clusters match the training labels (NMI) for each K and α; the cross marks the pair chosen.
    Bottom right: each layer's rSNF scores, from its best feature to its worst."""
    if networks.empty:
        note(fig.subplots(), _NOTHING)
        return
    upper, lower = fig.subfigures(2, 1, height_ratios=[6, 5], squeeze=False).flat
    panels = upper.subplots(1, networks.panel.nunique())
    for ax, (_, cells) in zip(panels, networks.groupby("panel"), strict=True):
        image = cells.pivot(index="row", columns="column", values="similarity").to_numpy()
        low, high = np.percentile(image, [5, 98])
        ax.imshow(image, cmap="Greys", vmin=low, vmax=high, interpolation="none")
        for edge in np.flatnonzero(np.diff(cells.groupby("row").cluster.first())) + 0.5:
            for rule in (ax.axhline, ax.axvline):
                rule(
                    edge,
                    color="black",
                    linewidth=0.7,
                    path_effects=[withStroke(linewidth=2, foreground="white")],
                )
        ax.set(
            title=textwrap.fill(cells.network.iloc[0], 30), xticks=[], yticks=[], xlabel="Training patients"
        )
        ax.spines[:].set_visible(True)

    surface, ranks = lower.subplots(1, 2)
    grid, best = tuning.pivot(index="alpha", columns="k", values="nmi"), tuning.iloc[0]
    lower.colorbar(
        surface.imshow(grid, cmap="Blues", origin="lower", aspect="auto"), label="NMI with the labels"
    )
    surface.plot(
        grid.columns.get_loc(best.k), grid.index.get_loc(best.alpha), "X", color="white", mec="black", ms=6
    )
    for axis, values in [(surface.xaxis, grid.columns), (surface.yaxis, grid.index)]:
        ticks = range(0, len(values), 1 + len(values) // 8)
        axis.set_ticks(ticks, [f"{values[tick]:g}" for tick in ticks])
    surface.set(xlabel="Neighbours K", ylabel="Kernel width α")
    for index, (_, own) in enumerate(scores.groupby("layer", sort=False)):
        ranks.plot(own.percent, own.nmi, **series(index) | {"marker": ""})
    ranks.legend(ranks.lines, [textwrap.fill(layer, 30) for layer in scores.layer.unique()])
    ranks.set(
        xlabel="Features of the layer, best first (%)", ylabel="NMI with the fused clusters", ylim=(0, None)
    )
    label_panels([*panels, surface, ranks])
