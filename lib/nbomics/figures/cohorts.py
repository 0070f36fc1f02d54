"""Who the patients are, and the main axes of their measurements."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, series

_COLOUR_OF_KIND = {"clinical": GREY, "layer": PALETTE[0], "all_layers": PALETTE[0], "survival": PALETTE[1]}
_MOST_BATCHES = 6


def _short(name: str, width: int) -> str:
    return name if len(name) <= width else name[: width - 1] + "…"


def _flow_rows(flow: pd.DataFrame) -> list[int]:
    """The number of bars in each row of two panels."""
    steps = flow.groupby("cohort", sort=False).size().tolist()
    return [max(steps[at : at + 2]) for at in range(0, len(steps), 2)]


@figure(
    "patient_flow", tables=["patient_flow"], height=lambda flow: sum(15 + 3.6 * n for n in _flow_rows(flow))
)
def patient_flow(fig: Figure, flow: pd.DataFrame) -> None:
    """Patients of each cohort: with clinical data (grey), with each layer (dark blue), in each group and
    part of the split (light blue), and with each survival outcome (orange). Groups, parts and outcomes count
    only patients who have at least one layer."""
    rows = _flow_rows(flow)
    grid = fig.add_gridspec(len(rows), min(flow["cohort"].nunique(), 2), height_ratios=rows)
    for at, (cohort, steps) in enumerate(flow.groupby("cohort", sort=False)):
        ax = fig.add_subplot(grid[divmod(at, 2)])
        colours = [_COLOUR_OF_KIND.get(kind, PALETTE[3]) for kind in steps["kind"]]
        bars = ax.barh(range(len(steps)), steps["patients"], 0.7, color=colours)
        ax.bar_label(bars, [_count(step) for step in steps.itertuples()], padding=2, size=5.5)
        ax.set_yticks(range(len(steps)), [_short(step, 32) for step in steps["step"]])
        ax.set(xlim=(0, 1.75 * steps["patients"].max()), ylim=(rows[at // 2] - 0.4, -0.6), xlabel="Patients")
        ax.set_title(_short(cohort, 36), loc="left")


def _count(step: pd.Series) -> str:
    extra = {"features": step.features, "events": step.events}
    return f"{step.patients:,}" + "".join(f" ({n:,.0f} {what})" for what, n in extra.items() if pd.notna(n))


def _panels(pca: pd.DataFrame) -> list[tuple[str, str]]:
    """Each layer with each label that the cohort has."""
    labels = [label for label in ("part", "batch") if (pca[label] != "none").any()] or ["part"]
    return [(layer, label) for layer in pca["layer"].unique() for label in labels]


@figure(
    "layer_pca",
    tables=["layer_pca"],
    height=lambda pca: 4 + 52 * ((len(_panels(pca)) + 1) // 2),
    per="cohort",
    patient_level=True,
)
def layer_pca(fig: Figure, pca: pd.DataFrame) -> None:
    """Each point is a patient, on the first two principal components of a z-scored layer, and marked by part
    of the split or by batch where the cohort has them. Marks that mix are what one hopes for; marks that
    separate point to a technical difference that a model could mistake for biology."""
    panels = _panels(pca)
    grid = fig.add_gridspec((len(panels) + 1) // 2, min(len(panels), 2))
    fig.suptitle(_short(pca["cohort"].iloc[0], 80))
    for at, (layer, label) in enumerate(panels):
        patients = pca[pca["layer"] == layer]
        marked = {"part": ", by split", "batch": ", by batch"}[label] * bool(
            (patients[label] != "none").any()
        )
        ax = fig.add_subplot(grid[divmod(at, 2)])
        ax.set_box_aspect(0.7)
        _scatter(ax, patients, patients[label], _short(layer, 28) + marked)


def _scatter(ax: Axes, patients: pd.DataFrame, labels: pd.Series, title: str) -> None:
    counts = labels[labels != "none"].value_counts().sort_index(ascending=labels.name == "batch")
    shown = [label for label in counts.index if label in counts.nlargest(_MOST_BATCHES).index]
    rest = patients[~labels.isin(shown)]
    marks = [ax.scatter(rest["pc1"], rest["pc2"], 4, GREY, alpha=0.6, linewidths=0)] if len(rest) else []
    names = ["other"] * len(marks)
    for index, label in enumerate(shown):
        own, style = patients[labels == label], series(index)
        look = {"facecolors": "none", "edgecolors": style["color"], "linewidths": 0.6}
        marks.append(ax.scatter(own["pc1"], own["pc2"], 9, marker=style["marker"], **look))
        names.append(_short(label, 14))
    if shown:
        ax.legend(marks, names, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, borderaxespad=0)
    first = patients.iloc[0]
    ax.set(xlabel=f"PC1 ({first['pc1_share']:.0%} of variance)", ylabel=f"PC2 ({first['pc2_share']:.0%})")
    ax.set_title(title, loc="left")
