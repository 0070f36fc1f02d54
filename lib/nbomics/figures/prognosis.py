"""Figures of the prognostic model."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nbomics.figures.kaplan_meier import draw_km
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, label_panels, note, series

MODELS = {"combined": "Chosen model", "clinical": "Covariates alone", "signature": "Compact signature"}
TRIAL = ["tested_on", "evaluation"]
TAINT = "† These patients' outcomes helped to preselect the features, so the result is optimistic."


def _blocks(table: pd.DataFrame) -> list[pd.DataFrame]:
    """One block for each set of patients and outcome, the untainted first."""
    blocks = [rows for _, rows in table.groupby([*TRIAL, "patients", "outcome"], sort=False)]
    return sorted(blocks, key=lambda rows: rows["tainted"].any())


def _where(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    name = first.tested_on if len(first.tested_on) <= 24 else f"{first.tested_on[:23]}…"
    return f"{name}, {first.evaluation}" + " †" * bool(rows["tainted"].any())


def _estimates(prognosis: pd.DataFrame) -> list[pd.DataFrame]:
    """A group that is the whole cohort appears once."""
    return _blocks(
        prognosis[prognosis["status"] == "ok"].drop_duplicates([*TRIAL, "outcome", "model", "n", "c_index"])
    )


def _style(index: int, **changes: Any) -> dict[str, Any]:
    return {**series(index), "zorder": 5 - index, **changes}


def _handle(index: int, label: str, **style: Any) -> Line2D:
    return Line2D([], [], label=label, **_style(index, **style))


def _finish(fig: Figure, table: pd.DataFrame, handles: list[Line2D]) -> None:
    if handles:
        fig.legend(handles=handles, loc="outside upper center", ncols=len(handles))
    if table["tainted"].any():
        fig.supxlabel(TAINT, size=5.5)


@figure(
    "prognosis_concordance",
    ["prognosis"],
    lambda table: 28 + 8 * max(len(_estimates(table)), 1),
    per="cohort",
)
def concordance_and_gain(fig: Figure, prognosis: pd.DataFrame) -> None:
    """The prognostic model on patients that it never saw. (a) Harrell's C with 95% intervals; 0.5 is chance.
    (b) The gain over the covariates alone, with an interval paired by patient: the omics are shown to
    help only where it lies wholly right of zero. Hollow marks are tainted by preselection.
    """
    blocks = _estimates(prognosis)
    if not blocks:
        note(fig.subplots(), f"No estimate: {prognosis['status'].iloc[0]}")
        return
    left, right = fig.subplots(1, 2, sharey=True)
    labels = []
    for place, rows in enumerate(blocks):
        first = rows.iloc[0]
        counts = f"{first.n:.0f} patients, {first.events:.0f} events"
        labels.append(f"{_where(rows)}: {first.outcome}\n{first.patients} ({counts})")
        for row in rows.itertuples():
            index = list(MODELS).index(row.model)
            y, style = place + (0, -0.25, 0.25)[index], _style(index, linestyle="")
            for ax, (value, *ends) in (
                (left, (row.c_index, row.c_low, row.c_high)),
                (right, (row.gain, row.gain_low, row.gain_high)),
            ):
                ax.plot(ends, [y, y], color=style["color"], linewidth=0.8)
                ax.plot(value, y, markerfacecolor="white" if row.tainted else style["color"], **style)
    for ax, reference, label in (
        (left, 0.5, "Harrell's C"),
        (right, 0, "Gain in C over the covariates alone"),
    ):
        ax.axvline(reference, color=GREY, linewidth=0.6, linestyle=":")
        ax.set_xlabel(label)
        ax.locator_params(axis="x", nbins=6)
        for place in range(0, len(blocks), 2):
            ax.axhspan(place - 0.5, place + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    left.set_yticks(range(len(blocks)), labels)
    left.set_ylim(len(blocks) - 0.5, -0.5)
    label_panels([left, right])
    shown = set(prognosis["model"])
    _finish(
        fig,
        prognosis,
        [_handle(i, MODELS[name], linestyle="") for i, name in enumerate(MODELS) if name in shown],
    )


def _everyone(table: pd.DataFrame) -> list[pd.DataFrame]:
    return _blocks(table[table["patients"] == "all"])


def _grid(table: pd.DataFrame, most: int) -> tuple[int, int]:
    count = max(len(_everyone(table)), 1)
    return math.ceil(count / most), min(count, most)


def _grid_height(table: pd.DataFrame) -> float:
    rows, columns = _grid(table, 4)
    return 14 + rows * (46 if columns > 2 else 58)


def _panels(fig: Figure, table: pd.DataFrame) -> Iterator[tuple[Axes, pd.DataFrame]]:
    blocks = _everyone(table)
    axes = fig.subplots(*_grid(table, 4), squeeze=False).ravel()
    for ax in axes[len(blocks) :]:
        note(ax, "" if blocks else "Too few events or too little follow-up at this horizon")
    for ax, rows in zip(axes, blocks, strict=False):
        first = rows.iloc[0]
        ax.set_title(
            f"{textwrap.fill(_where(rows), 26)}\n{first.outcome} at {first.horizon:g} years", size=6.5
        )
        ax.set_box_aspect(1 if len(blocks) == 1 else None)
        yield ax, rows


@figure("prognosis_calibration", ["prognosis_calibration"], _grid_height, per="cohort")
def calibration(fig: Figure, table: pd.DataFrame) -> None:
    """Are the absolute risks right? Unseen patients are grouped by predicted risk, and each group's mean
    prediction is set against its Kaplan-Meier risk, with a 95% interval. Points above the diagonal mean that
    the model is too hopeful, and points below it that it is too gloomy.
    """
    models = list(MODELS)[:2]
    for ax, rows in _panels(fig, table):
        ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, linestyle=":")
        for index, model in enumerate(models):
            own, style = (
                rows[rows["model"] == model],
                _style(index, markersize=2.8),
            )
            ax.vlines(
                own["predicted"], own["observed_low"], own["observed_high"], style["color"], linewidth=0.5
            )
            ax.plot(own["predicted"], own["observed"], **style)
        ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="Predicted risk", ylabel="Observed risk")
    _finish(fig, table, [_handle(index, MODELS[model]) for index, model in enumerate(models)])


@figure("prognosis_decisions", ["prognosis_decisions"], _grid_height, per="cohort")
def decision_curves(fig: Figure, table: pd.DataFrame) -> None:
    """Would acting on the model help? A patient is flagged when the predicted risk reaches the threshold.
    Net benefit counts rightly flagged patients, less the wrongly flagged weighted by the threshold's odds.
    A model is useful where it lies above both flagging everyone and flagging nobody (zero).
    """
    models = list(MODELS)[:2]
    for ax, rows in _panels(fig, table):
        for index, model in enumerate(models):
            own = rows[rows["model"] == model]
            ax.plot(own["threshold"], own["net_benefit"], **_style(index, marker=""))
        everyone = rows.drop_duplicates("threshold")
        ax.plot(everyone["threshold"], everyone["net_benefit_all"], **_style(2, marker=""))
        ax.axhline(0, color=GREY, linewidth=0.6)
        top = max(np.max(rows[["net_benefit", "net_benefit_all"]].to_numpy()), 0.05)
        ax.set(xlim=(0, 0.9), ylim=(-0.25 * top, 1.1 * top), xlabel="Threshold risk", ylabel="Net benefit")
    labels = [*(MODELS[model] for model in models), "Flag everyone"]
    _finish(fig, table, [_handle(index, label, marker="") for index, label in enumerate(labels)])


def _first_trial(table: pd.DataFrame) -> list[pd.DataFrame]:
    blocks = _everyone(table)
    return [rows for rows in blocks if _where(rows) == _where(blocks[0])]


@figure(
    "prognosis_risk_groups",
    ["prognosis_curves"],
    lambda table: 82 * max(math.ceil(len(_first_trial(table)) / 2), 1),
    per="cohort",
)
def risk_groups(fig: Figure, table: pd.DataFrame) -> None:
    """Survival of unseen patients, cut into thirds by the chosen model's score, with 95% bands. The cuts use
    no outcomes. The patients are the cohort's own held-out ones, unless those are tainted and a validation
    cohort is not.
    """
    blocks = _first_trial(table)
    panels = fig.subfigures(math.ceil(len(blocks) / 2), min(len(blocks), 2), squeeze=False).ravel()
    for panel, rows in zip(panels, blocks, strict=False):
        ordered = pd.concat(rows[rows["group"] == name] for name in ("High", "Middle", "Low"))
        notes = ["† Tainted by preselection"] * bool(rows["tainted"].any())
        draw_km(panel, ordered, f"{_where(rows)}: {rows['outcome'].iloc[0]}", notes)
