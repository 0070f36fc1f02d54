"""P1's autoencoder: its diagram, its search, its training, and what its bottleneck predicts."""

import textwrap
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, label_panels, note, series, spread

_CHOICES = {
    "depth": "Encoder layers",
    "hidden_activation": "Hidden activation",
    "output_activation": "Output activation",
    "scaling": "Scaling",
    "penalty": "L1 penalty",
}
_SCALINGS: dict[str, dict[str, Any]] = {
    "0..1": {"color": GREY, "marker": "x", "ms": 2.2, "mew": 0.4, "ls": ""},
    "-1..1": {"color": PALETTE[3], "marker": "o", "ms": 1.6, "mew": 0, "ls": ""},
}
_ERROR = "Held-out error ÷ mean profile's"


@figure("p1_fig5a", tables=["autoencoder_layers", "autoencoder_summary"], height=68, per="cohort")
def network_diagram(fig: Figure, layers: pd.DataFrame, summary: pd.DataFrame) -> None:
    """The autoencoder as it was trained (P1 Fig. 5a). Each bar is a layer, fully connected to the next and
    labelled with its units and activation; heights follow the logarithm of the units. The dark bottleneck is
    the encoding that the classifiers and the Cox screen use."""
    ax, network = fig.subplots(), summary.iloc[0]
    logs = np.log(layers["units"].to_numpy(dtype=float))
    halves = 0.3 + 0.7 * (logs - logs.min()) / (np.ptp(logs) or 1)
    for x, (left, right) in enumerate(pairwise(halves)):
        corners = [(x + 0.08, left), (x + 0.92, right), (x + 0.92, -right), (x + 0.08, -left)]
        ax.add_patch(Polygon(corners, color="#E8E8E8", lw=0))
        ax.annotate("", (x + 0.7, 0), (x + 0.3, 0), arrowprops={"arrowstyle": "->", "color": GREY})
    for x, (layer, half) in enumerate(zip(layers.itertuples(), halves, strict=True)):
        color = {"bottleneck": PALETTE[0], "hidden": PALETTE[3]}.get(layer.layer, "white")
        ax.add_patch(Rectangle((x - 0.08, -half), 0.16, 2 * half, facecolor=color, edgecolor="black"))
        detail = f"scaled to {network.scaling}" if layer.layer == "input" else layer.activation
        ax.text(x, -1.08, layer.layer.capitalize(), ha="center", va="top", weight="bold")
        ax.text(x, -1.25, f"{layer.units:,} units\n{detail}", ha="center", va="top")
    last = len(layers) - 1
    for name, start, end in [("Encoder", 0, last / 2 - 0.04), ("Decoder", last / 2 + 0.04, last)]:
        ax.plot([start, start, end, end], [1.07, 1.13, 1.13, 1.07], color="black", lw=0.6)
        ax.text((start + end) / 2, 1.17, name, ha="center", va="bottom")
    ax.set(xlim=(-0.45, last + 0.45), ylim=(-1.6, 1.4))
    ax.set_axis_off()
    source = textwrap.fill(f"{network.cohort}: {network.layers.replace('+', ' + ')}", 110)
    training = f"{network.epochs:,} epochs of Adadelta on the mean squared error"
    ax.set_title(f"{source}\n{network.n_train} training patients in one batch; {training}")


@figure("autoencoder_search", tables=["autoencoder_search"], height=116, per="cohort")
def architecture_search(fig: Figure, search: pd.DataFrame) -> None:
    """The architecture search. Errors are the mean squared errors of held-out training patients, divided by
    that of copying the mean patient: below the dotted line a network has learned something about individuals.
    (a) Each candidate until it was dropped. (b-f) The first round by each design choice; bars are the medians
    within each scaling."""
    axes = fig.subplots(2, 3, sharey=True).ravel()
    search = search.assign(error=search["mse"] / search["mse_mean_profile"])
    _draw_rounds(axes[0], search)
    first = search[search["round"] == 1]
    for ax, (choice, label) in zip(axes[1:], _CHOICES.items(), strict=True):
        groups = dict(list(first.groupby(choice)))
        for x, group in enumerate(groups.values()):
            for scaling, errors in group.groupby("scaling")["error"]:
                ax.plot(x + spread(len(errors), 0.6), errors, **_SCALINGS[scaling])
                ax.hlines(errors.median(), x - 0.38, x + 0.38, color="black", lw=0.9, zorder=3)
        names = [f"{name:g}" if isinstance(name, float) else str(name) for name in groups]
        ax.set_xticks(range(len(groups)), names, rotation=45 if len(groups) > 4 else 0)
        ax.set_xlabel(label)
    for ax in axes:
        ax.axhline(1, color="black", lw=0.6, ls=":")
    _log_y(axes[0])
    scalings = [
        Line2D([], [], label=f"Scaled to {name}", **_SCALINGS[name]) for name in first["scaling"].unique()
    ]
    handles = [*axes[0].get_legend_handles_labels()[0], *scalings]
    fig.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    fig.supylabel(_ERROR)
    fig.suptitle(
        f"{first['cohort'].iloc[0]}: {len(first)} candidates on {first['features'].iloc[0]:,} features"
    )
    label_panels(axes)


def _draw_rounds(ax: Axes, search: pd.DataFrame) -> None:
    for _, path in search.groupby(list(_CHOICES)):
        line = path["round"], path["error"]
        ax.plot(*line, color=GREY, lw=0.3, marker=".", ms=1.5, alpha=0.5)
        for index, (flag, label) in enumerate({"winner": "Winner", "published": "Published"}.items()):
            if path[flag].any():
                ax.plot(*line, label=label, zorder=3, **series(index))
    epochs = search.groupby("round")["epochs"].first()
    ax.set_xticks(epochs.index, epochs.map("{:,}".format))
    ax.set_xlabel("Epochs of each round")


def _log_y(ax: Axes) -> None:
    """A log axis with plain numbers, which the journal style's lack of math text needs."""
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 5 else range(1, 10)
    ax.yaxis.set_major_locator(LogLocator(subs=list(steps)))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.3g}"))
    ax.yaxis.set_minor_formatter(NullFormatter())


@figure(
    "autoencoder_loss",
    tables=["autoencoder_loss", "autoencoder_summary"],
    height=60,
    width="single",
    per="cohort",
)
def training_loss(fig: Figure, loss: pd.DataFrame, summary: pd.DataFrame) -> None:
    """The autoencoder's mean squared error on its training patients, epoch by epoch, and on the test patients
    at the end. The horizontal lines are the errors of copying the mean training patient; only the distance
    below them reflects differences between patients."""
    ax, network = fig.subplots(), summary.iloc[0]
    ax.plot(loss["epoch"], loss["loss"], color=PALETTE[0], label="Training patients")
    ax.axhline(
        network.mse_train_mean_profile, color=PALETTE[0], ls=":", lw=0.8, label="Training, mean profile"
    )
    if network.n_test:
        ax.plot(network.epochs, network.mse_test, "s", color=PALETTE[4], label="Test patients")
        ax.axhline(
            network.mse_test_mean_profile, color=PALETTE[4], ls="--", lw=0.8, label="Test, mean profile"
        )
    ax.set(xlabel="Epoch", ylabel="Mean squared error", title=network.cohort, ylim=(0, None))
    ax.legend(loc="best")


@figure(
    "p1_table3", tables=["autoencoder_classification"], height=lambda table: 30 + 6 * len(table), per="cohort"
)
def features_against_bottleneck(fig: Figure, table: pd.DataFrame) -> None:
    """A linear SVM on all features and on the bottleneck (P1 Table 3), with 95% intervals. The test and
    nested MCCs estimate performance on new patients; the apparent cross-validated MCC also chose the number
    of features. Hollow marks are tainted: those patients' outcomes helped to select the features
    beforehand."""
    estimates = {
        "test": "Test patients",
        "nested": "Nested cross-validation",
        "cv": "Apparent cross-validation",
    }
    estimates = {name: title for name, title in estimates.items() if table[f"mcc_{name}"].notna().any()}
    if not estimates:
        note(fig.subplots(), f"{table['cohort'].iloc[0]}: {table['status'].iloc[0]}")
        return
    axes = fig.subplots(1, len(estimates), sharex=True, sharey=True, squeeze=False)[0]
    endpoints, methods = list(table["endpoint"].unique()), list(table["method"].unique())
    for ax, (name, title) in zip(axes, estimates.items(), strict=True):
        for row in table.to_dict("records"):
            y, index = endpoints.index(row["endpoint"]), methods.index(row["method"])
            style, height = {**series(index), "linestyle": ""}, y + 0.3 * index - 0.15
            hollow = row["tainted_test" if name == "test" else "tainted_cv"]
            ax.plot([row[f"mcc_{name}_low"], row[f"mcc_{name}_high"]], [height] * 2, color=style["color"])
            ax.plot(row[f"mcc_{name}"], height, mfc="white" if hollow else style["color"], **style)
            ax.plot(
                [row.get(f"clinical_{name}", np.nan)] * 2,
                [y - 0.35, y + 0.35],
                color="black",
                lw=0.8,
                ls="--",
            )
        ax.axvline(0, color=GREY, lw=0.5, zorder=0)
        ax.set(title=title, xlabel="MCC")
    ran = table.groupby("endpoint")["mcc_cv"].count() > 0
    labels = [textwrap.fill(name if ran[name] else f"{name} (not run)", 22) for name in endpoints]
    axes[0].set_yticks(range(len(endpoints)), labels)
    axes[0].set_ylim(len(endpoints) - 0.5, -0.5)
    handles = [
        Line2D([], [], label=name.capitalize(), **{**series(i), "linestyle": ""})
        for i, name in enumerate(methods)
    ]
    if table["clinical_nested"].notna().any():
        handles.append(Line2D([], [], color="black", lw=0.8, ls="--", label="Known risk factors alone"))
    if table["tainted_cv"].any():
        handles.append(
            Line2D([], [], color=GREY, marker="o", mfc="white", ls="", label="Tainted by preselection")
        )
    fig.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    fig.suptitle(table["cohort"].iloc[0])
