"""Francescatto et al.'s Figs. 3 and 4: the gain from integration, signature sizes and mixedness."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from nbomics.figures.classification import SETTINGS
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, label_panels, note, series, spread

METHOD_NAMES = {"juxt": "juxt", "rsnf": "rSNF", "inf": "INF"}
_ESTIMATE_TITLES = {
    "chosen": "Test patients,\nchosen beforehand",
    "test": "Test patients,\nbest of 3 − best of 2",
    "nested": "Nested CV,\nbest of 3 − best of 2",
    "cv": "Apparent CV (leaks),\nbest of 3 − best of 2",
}
_TAINT_LABEL = "hollow: features preselected on these patients' outcomes"


def _settings(table: pd.DataFrame) -> pd.Series:
    return (table.classifier + " " + table.ranking).map(SETTINGS)


def _points(ax: Axes, x: np.ndarray, y: np.ndarray, index: int, hollow: pd.Series) -> None:
    style = series(index)
    faces = ["white" if tainted else style["color"] for tainted in hollow]
    ax.scatter(
        x,
        y,
        10,
        marker=style["marker"],
        facecolors=faces,
        edgecolors=style["color"],
        linewidths=0.7,
        zorder=3,
    )


def _key(label: str, color: str, marker: str, face: str | None = None) -> Line2D:
    return Line2D([], [], color=color, marker=marker, linestyle="", markerfacecolor=face, label=label)


def _hollow_key(tainted: pd.Series) -> list[Line2D]:
    return [_key(_TAINT_LABEL, GREY, "o", "white")] if tainted.any() else []


def _strips(
    ax: Axes, values: pd.Series, groups: pd.Series, names: Mapping[str, str], hollow: pd.Series
) -> None:
    """One column of points for each group, with a bar at its median."""
    for index, group in enumerate(names):
        own = values[groups == group].sort_values(kind="stable")
        if len(own):
            _points(ax, index + spread(len(own), 0.6), own.to_numpy(), index, hollow[own.index])
            ax.hlines(own.median(), index - 0.4, index + 0.4, GREY, linewidth=1.4, zorder=4)
    ax.set_xticks(range(len(names)), list(names.values()))
    ax.set_xlim(-0.6, len(names) - 0.4)


def _delta_heights(delta_mcc: pd.DataFrame) -> list[float]:
    """Millimetres for the row of panels by classifier, then for each cohort and pair of layers."""
    endpoints = delta_mcc.groupby(["cohort", "layers"], sort=False).endpoint.nunique()
    return [24, *(max(18, 9 * count) for count in endpoints)]


@figure("p1_fig3", tables=["delta_mcc"], height=lambda table: 24 + sum(h + 8 for h in _delta_heights(table)))
def delta_mcc(fig: Figure, delta_mcc: pd.DataFrame) -> None:
    """ΔMCC, the best integration's MCC minus the best single layer's, on the same patients. Right of zero,
    integration helped. The top row pools all runs by classifier (bars are medians, of the filled
    points if there are any); the rows below show each endpoint, with paired 95% bootstrap intervals.
    Picking the best of three methods against the best of two
    layers favours integration, unless both were chosen on training patients beforehand. Apparent
    cross-validation (CV) is also inflated by INF's leak."""
    if delta_mcc.empty:
        note(fig.subplots(), "No integration could be compared with a single layer.")
        return
    table = delta_mcc.assign(setting=_settings(delta_mcc))
    estimates = [name for name in _ESTIMATE_TITLES if name in set(table.estimate)]
    heights = _delta_heights(table)
    axes = fig.subplots(
        len(heights), len(estimates), sharex=True, sharey="row", squeeze=False, height_ratios=heights
    )
    for ax, estimate in zip(axes[0], estimates, strict=True):
        _deltas_by_setting(ax, table[table.estimate == estimate])
        ax.set_title(_ESTIMATE_TITLES[estimate])
    axes[0, 0].set_ylabel("All runs")
    for row, ((cohort, layers), own) in zip(
        axes[1:], table.groupby(["cohort", "layers"], sort=False), strict=True
    ):
        for ax, estimate in zip(row, estimates, strict=True):
            _deltas_by_endpoint(ax, own[own.estimate == estimate], list(own.endpoint.unique()))
        row[0].set_ylabel(
            "\n".join([*textwrap.wrap(cohort, 14), *textwrap.wrap(layers.replace("+", " + "), 14)])
        )
    for ax in axes.flat:
        ax.axvline(0, color=GREY, linewidth=0.6)
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    for ax in axes[-1]:
        ax.set_xlabel("ΔMCC")
    label_panels(axes[:, 0])
    fig.align_ylabels()
    keys = [
        _key(name, series(index)["color"], series(index)["marker"])
        for index, name in enumerate(SETTINGS.values())
    ]
    fig.legend(
        handles=keys + _hollow_key(table.tainted), loc="outside lower center", ncols=5, handletextpad=0.2
    )


def _deltas_by_setting(ax: Axes, rows: pd.DataFrame) -> None:
    for index, name in enumerate(SETTINGS.values()):
        own = rows[rows.setting == name]
        if len(own):
            _points(ax, own.delta.to_numpy(), index + spread(len(own), 0.5), index, own.tainted)
            clean = own if own.tainted.all() else own[~own.tainted]
            ax.vlines(clean.delta.median(), index - 0.4, index + 0.4, GREY, linewidth=1.4, zorder=4)
    ax.set_yticks(range(len(SETTINGS)), list(SETTINGS.values()))
    ax.set_ylim(len(SETTINGS) - 0.4, -0.6)


def _deltas_by_endpoint(ax: Axes, rows: pd.DataFrame, endpoints: list[str]) -> None:
    if rows.empty:
        ax.text(
            0.5, 0.5, "no test set", ha="center", color=GREY, backgroundcolor="white", transform=ax.transAxes
        )
    for index, name in enumerate(SETTINGS.values()):
        own = rows[rows.setting == name]
        if len(own):
            y = np.array([endpoints.index(endpoint) for endpoint in own.endpoint]) + (index - 1.5) * 0.19
            ax.hlines(y, own.delta_low, own.delta_high, series(index)["color"], linewidth=0.7)
            _points(ax, own.delta.to_numpy(), y, index, own.tainted)
    ax.set_yticks(range(len(endpoints)), [textwrap.fill(endpoint, 16) for endpoint in endpoints])
    ax.set_ylim(len(endpoints) - 0.5, -0.5)


@figure("p1_fig4a", tables=["integration", "inf_compactness"], height=70, width="single")
def signature_sizes(fig: Figure, integration: pd.DataFrame, inf_compactness: pd.DataFrame) -> None:
    """The number of features in each final model, by method; bars are medians. INF picks from the
    intersection of the other two lists, so it can never be larger, and a small Wilcoxon rank-sum p-value
    arises largely by construction. Runs whose intersection was too small have no INF point."""
    ax, fitted = fig.subplots(), integration.dropna(subset="n_features")
    if fitted.empty:
        note(ax, "No integrated model could be fitted.")
        return
    counts = fitted.method.value_counts()
    names = {method: f"{name}\n{counts.get(method, 0)} models" for method, name in METHOD_NAMES.items()}
    _strips(ax, fitted.n_features, fitted.method, names, fitted.tainted_cv)
    ax.set(yscale="log", ylabel="Features in the signature")
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.yaxis.set_minor_locator(NullLocator())
    ax.set_ylim(1, max(10, 1.5 * fitted.n_features.max()))
    overall = inf_compactness.drop_duplicates("against", keep="last").dropna(subset="p_wilcoxon")
    tests = [
        f"INF against {METHOD_NAMES[row.against]}: p = {row.p_wilcoxon:.1g}" for row in overall.itertuples()
    ]
    ax.set_title("; ".join(tests) or "INF gave no model", size=6.5)
    label_panels([ax])
    if keys := _hollow_key(fitted.tainted_cv):
        fig.legend(handles=keys, loc="outside lower center", handletextpad=0.2)


@figure("p1_fig4b-e", tables=["mixedness"], height=lambda table: 8 + 46 * max(1, table.cohort.nunique()))
def mixedness(fig: Figure, mixedness: pd.DataFrame) -> None:
    """Mixedness of each integrated signature, by classifier (left) and by method (right), one row a cohort.
    Prop50 is the percentage of features from the layer that gives fewer: 0 means one layer only, and 50 an
    even share. Signatures on or above the dashed line count as balanced; bars are medians."""
    if mixedness.empty:
        note(fig.subplots(), "No integrated model could be fitted.")
        return
    cohorts = list(mixedness.groupby("cohort", sort=False))
    axes = fig.subplots(len(cohorts), 2, sharey=True, squeeze=False, width_ratios=[4, 3])
    settings = {name: name for name in SETTINGS.values()}
    for (left, right), (cohort, own) in zip(axes, cohorts, strict=True):
        _strips(left, own.prop50, _settings(own), settings, own.tainted)
        _strips(right, own.prop50, own.method, METHOD_NAMES, own.tainted)
        name = textwrap.fill(cohort, 36)
        left.set(ylabel="Prop50 (%)", ylim=(-3, 53), title=f"{name}, by classifier")
        right.set_title(f"{name}, by method")
    for ax in axes.flat:
        ax.axhline(40, color=GREY, linestyle="--", linewidth=0.6)
    label_panels(axes, start=1)
    if keys := _hollow_key(mixedness.tainted):
        fig.legend(handles=keys, loc="outside lower center", handletextpad=0.2)
