"""Classification on single layers: performance, feature-count curves and random controls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, label_panels, note, series

ESTIMATES = {"test": "Test set", "nested": "Nested cross-validation", "cv": "Apparent cross-validation"}
SETTINGS = {
    "rf native": "RF",
    "rf kbest": "RF, KBest",
    "lsvm native": "LSVM",
    "lsvm kbest": "LSVM, KBest",
}


def _short(name: str, width: int = 20) -> str:
    """Long lines lose their middle, since related names tend to differ at an end."""
    half = width // 2
    return "\n".join(
        line if len(line) <= width else f"{line[:half]}…{line[1 - half :]}" for line in name.split("\n")
    )


def _with_setting(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(setting=(table["classifier"] + " " + table["ranking"]).map(SETTINGS))


def _key(label: str, **style: Any) -> Line2D:
    return Line2D([], [], label=label, **{"linestyle": "none", "color": GREY, **style})


def _mcc_strips(axes: Sequence[Axes], rows: pd.DataFrame, band: str, by: str, groups: Sequence[str]) -> None:
    """One panel for each estimate, one band for each value of `band`, one line in it for each group."""
    bands = list(rows[band].unique())
    for ax, (estimate, title) in zip(axes, ESTIMATES.items(), strict=True):
        ax.set_title(title)
        ax.set_yticks(range(len(bands)), [_short(name) for name in bands])
        ax.set(ylim=(len(bands) - 0.5, -0.5), xlabel="MCC")
        ax.tick_params(axis="y", length=0)
        ax.axvline(0, color=GREY, linewidth=0.5)
        for shaded in range(0, len(bands), 2):
            ax.axhspan(shaded - 0.5, shaded + 0.5, color="#F2F2F2", linewidth=0, zorder=0)
        if rows[f"mcc_{estimate}"].isna().all():
            absent = "No test set" if estimate == "test" and not rows["n_test"].any() else "No estimate"
            ax.text(0.5, 0.5, absent, ha="center", va="center", transform=ax.transAxes)
        else:
            for place in np.flatnonzero(rows.groupby(band, sort=False)[f"mcc_{estimate}"].count() == 0):
                ax.text(0.5, int(place), "No estimate", ha="center", va="center", color=GREY)
        tainted = rows["tainted_test" if estimate == "test" else "tainted_cv"]
        for (group, hollow), marks in rows.groupby([by, tainted]):
            number = list(groups).index(group)
            style: dict[str, Any] = series(number) | {"linestyle": "none", "markersize": 3}
            offset = 0.8 * ((number + 0.5) / len(groups) - 0.5)
            heights = marks[band].map(bands.index) + offset
            ax.plot(marks[f"mcc_{estimate}"], heights, **style, markerfacecolor="white" if hollow else None)
    lowest = rows[[f"mcc_{estimate}" for estimate in ESTIMATES]].min(axis=None)
    axes[0].set_xlim(np.fmin(lowest, -0.2) - 0.06, 1.04)


def _group_keys(groups: Sequence[str]) -> list[Line2D]:
    return [
        _key(_short(name, 14), **series(number) | {"linestyle": "none"}) for number, name in enumerate(groups)
    ]


def _band_heights(single_dataset: pd.DataFrame) -> list[float]:
    endpoints = single_dataset.groupby("cohort", sort=False)["endpoint"].nunique()
    return [max(6.0 * count, 15) for count in endpoints] * 2


@figure(
    "p1_fig2",
    ["single_dataset"],
    height=lambda table: max(sum(_band_heights(table)), 15) + 15 * len(_band_heights(table)) + 8,
)
def single_dataset_performance(fig: Figure, single_dataset: pd.DataFrame) -> None:
    """Matthews correlation (MCC) of classifiers on single layers, one mark a run: first by classifier and
    ranking, then by layer, for each cohort. Test and nested estimates speak for new patients; the apparent
    one chose its own number of features. Bars are the clinical covariates alone. Hollow marks are
    optimistic, because those patients' outcomes helped to choose the layer's features."""
    if single_dataset.empty:
        return note(fig.subplots(), "No endpoint to classify.")
    cohorts = list(_with_setting(single_dataset).groupby("cohort", sort=False))
    panels = [(cohort, rows, by) for by in ("setting", "layers") for cohort, rows in cohorts]
    grid = fig.subplots(
        len(panels), 3, sharey="row", sharex="row", height_ratios=_band_heights(single_dataset)
    )
    for axes, (cohort, rows, by) in zip(grid, panels, strict=True):
        groups = list(rows[by].unique())
        _mcc_strips(axes, rows, "endpoint", by, groups)
        axes[0].set_ylabel(_short(cohort, 14), weight="bold")
        axes[2].legend(
            handles=_group_keys(groups), loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0.1
        )
        bands = rows["endpoint"].factorize()[0]
        for ax, estimate in zip(axes, ["test", "nested"], strict=False):
            ax.vlines(
                rows[f"clinical_{estimate}"], bands - 0.45, bands + 0.45, color=GREY, linewidth=1.4, zorder=1
            )
    label_panels(grid[:, 0])
    fig.align_ylabels(grid[:, 0])
    keys = [_key("Clinical covariates alone", marker="|", markersize=7, markeredgewidth=1.4)]
    keys *= bool(single_dataset["clinical_nested"].notna().any())
    _footnote(fig, keys, single_dataset)


def _footnote(fig: Figure, keys: list[Line2D], table: pd.DataFrame) -> None:
    if table["tainted_cv"].any():
        keys = [*keys, _key("Features preselected on these outcomes", marker="o", markerfacecolor="white")]
    if keys:
        fig.legend(handles=keys, loc="outside lower center", ncols=len(keys), columnspacing=1.2)


def _control_height(single_controls: pd.DataFrame, _: pd.DataFrame) -> float:
    return 28 + 7 * max(len(single_controls.groupby(["endpoint", "layers"])), 2)


@figure("random_controls", ["single_controls", "single_dataset"], height=_control_height, per="cohort")
def random_controls(fig: Figure, single_controls: pd.DataFrame, single_dataset: pd.DataFrame) -> None:
    """The protocol with the true labels, with the features in random order, and with the training labels
    shuffled; one mark for each classifier and ranking. Shuffled labels should scatter around zero. A random
    ranking still reaches the model on all features, so it can do as well as a real one."""
    if single_controls.empty:
        return note(fig.subplots(), "No controls were run.")
    true = single_dataset[single_dataset["endpoint"].isin(single_controls["endpoint"])]
    rows = pd.concat([true.assign(control="true labels"), single_controls], ignore_index=True)
    rows["band"] = rows["endpoint"] + "\n" + rows["layers"]
    groups = ["true labels", "random ranking", "random labels"]
    _mcc_strips(fig.subplots(1, 3, sharex=True, sharey=True), rows, "band", "control", groups)
    _footnote(fig, _group_keys(groups), rows)


def _curve_grid(single_dataset: pd.DataFrame) -> tuple[int, int]:
    panels = max(len(single_dataset.groupby(["endpoint", "layers"])), 1)
    columns = 3 if single_dataset["layers"].nunique() % 3 == 0 and panels > 1 else min(panels, 2)
    return -(-panels // columns), columns


@figure(
    "dap_curves",
    ["single_curves", "single_dataset"],
    height=lambda _, table: 16 + 36 * _curve_grid(table)[0],
    per="cohort",
)
def dap_curves(fig: Figure, single_curves: pd.DataFrame, single_dataset: pd.DataFrame) -> None:
    """Mean cross-validated MCC against the number of top-ranked features. A curve's peak is the apparent
    MCC; the marks at the left, with 95% intervals over patients, are the nested estimates of the same four
    procedures. Grey curves are the two classifiers with the features in random order."""
    grid = fig.subplots(*_curve_grid(single_dataset), sharey=True, squeeze=False)
    curves, panels = (
        _with_setting(single_curves),
        _with_setting(single_dataset).groupby(["endpoint", "layers"], sort=False),
    )
    for ax in grid.flat[len(panels) :]:
        ax.set_axis_off()
    for ax, ((endpoint, layer), rows) in zip(grid.flat, panels, strict=False):
        ax.set_title(f"{_short(endpoint)}, {_short(layer, 16)}")
        here = curves[(curves["endpoint"] == endpoint) & (curves["layers"] == layer)]
        if here.empty:
            note(ax, rows["status"].iloc[0])
            continue
        for _, curve in here[here["control"] == "random ranking"].groupby("classifier"):
            ax.plot(curve["mcc"].to_numpy(), color="#AAAAAA", linewidth=0.7)
        for number, row in enumerate(rows.itertuples()):
            style = series(number) | {"markerfacecolor": "white" if row.tainted_cv else None, "markersize": 3}
            curve = here[(here["setting"] == row.setting) & (here["control"] == "none")]
            ax.plot(curve["mcc"].to_numpy(), **style)
            place = -2.1 + 0.3 * number
            ax.vlines(
                place, row.mcc_nested_low, row.mcc_nested_high, color=style["color"], linewidth=0.6, zorder=1
            )
            ax.plot(place, row.mcc_nested, **style)
        steps = sorted(here["n_features"].unique())
        ax.set_xticks(
            [-1.65, *range(len(steps))],
            ["nested", *(f"{step:,}" for step in steps)],
            rotation=45,
            ha="right",
            rotation_mode="anchor",
        )
        ax.axhline(0, color=GREY, linewidth=0.5)
        ax.set_xlabel("Features")
    for ax in grid[:, 0]:
        ax.set_ylabel("MCC")
    keys = [_key(label, **series(number)) for number, label in enumerate(SETTINGS.values())]
    if (curves["control"] == "random ranking").any():
        keys.append(_key("Random ranking", color="#AAAAAA", linestyle="-"))
    _footnote(fig, keys, single_dataset)
