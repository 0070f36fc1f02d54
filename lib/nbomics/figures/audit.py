"""Apparent against honest estimates."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from nbomics.figures.discovery import METHODS
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, label_panels

_NAMES = {"single": "One layer", "rsnf": "rSNF", "inf": "INF", "bottleneck": "Bottleneck"} | METHODS
_ROW_MM, _FRAME_MM = 3.4, 19
_APPARENT: dict[str, Any] = {"color": PALETTE[1], "marker": "s"}
_HELD_OUT: dict[str, Any] = {"color": PALETTE[0], "marker": "o"}
_TEST: dict[str, Any] = {"color": PALETTE[2], "marker": "^"}
_CLINICAL: dict[str, Any] = {"color": GREY, "marker": "|", "markersize": 7, "markeredgewidth": 1.2}


def _heights(*tables: pd.DataFrame) -> list[float]:
    return [_FRAME_MM + _ROW_MM * len(table) for table in tables if len(table)]


@figure(
    "apparent_and_honest", ["optimism", "subtype_evidence"], height=lambda *tables: sum(_heights(*tables)) + 8
)
def apparent_and_honest(fig: Figure, optimism: pd.DataFrame, evidence: pd.DataFrame) -> None:
    """Each line joins an estimate that has seen its own answers (square) to the same quantity measured
    without them (circle), so its length is the leak. Classifiers show the mean MCC of their runs, with the
    test set and the clinical covariates alone. Subtyping methods show the log-rank p beside the permutation
    p, and Harrell's C on training patients beside its cross-fitted value. Hollow marks rest on features
    that were preselected on those patients' outcomes, and are optimistic whatever their shape.
    """
    parts = [(draw, table) for draw, table in [(_classifiers, optimism), (_subtypes, evidence)] if len(table)]
    if not parts:
        fig.text(0.5, 0.5, "No model could be fitted.", ha="center", va="center")
        return
    bands = fig.subfigures(len(parts), squeeze=False, height_ratios=_heights(optimism, evidence)).ravel()
    label_panels([ax for band, (draw, table) in zip(bands, parts, strict=True) for ax in draw(band, table)])
    keys = {"Apparent": _APPARENT, "Nested, permuted or cross-fitted": _HELD_OUT}
    keys |= {"Test set": _TEST, "Clinical only": _CLINICAL} if len(optimism) else {}
    keys |= {"Tainted (†)": {"color": GREY, "marker": "o", "markerfacecolor": "white"}}
    handles = [Line2D([], [], linestyle="none", label=label, **style) for label, style in keys.items()]
    fig.legend(handles=handles, loc="outside lower center", ncols=len(handles), handletextpad=0.2)


def _classifiers(band: SubFigure, rows: pd.DataFrame) -> Sequence[Axes]:
    ax = band.subplots()
    _rows(ax, rows, rows["cohort"].map(_short) + ": " + rows["method"].replace(_NAMES), "tainted_cv")
    _pair(ax, rows["mcc_cv"], rows["mcc_nested"], rows["tainted_cv"])
    _marks(ax, rows["mcc_test"], rows["tainted_test"], _TEST)
    ax.plot(rows["clinical_test"].fillna(rows["clinical_nested"]), rows.index, linestyle="none", **_CLINICAL)
    ax.axvline(0, color=GREY, linewidth=0.5)
    ax.set(title="Classifiers", xlabel="Mean MCC")
    return [ax]


def _subtypes(band: SubFigure, rows: pd.DataFrame) -> Sequence[Axes]:
    left, right = band.subplots(1, 2, sharey=True)
    cohort = rows["cohort"].map(_short) + ": " if rows["cohort"].nunique() > 1 else ""
    _rows(left, rows, cohort + rows["method"].replace(_NAMES) + ", " + rows["outcome"].map(_short), "tainted")
    _pair(left, rows["p_apparent"].clip(lower=1e-300), rows["p_permutation"], rows["tainted"])
    left.set(xscale="log", title="Subtypes: separation", xlabel="p (dotted: 0.05)")
    left.xaxis.set_major_formatter(lambda p, _: f"{p:.3g}")
    left.minorticks_off()
    left.invert_xaxis()
    left.axvline(0.05, color=GREY, linewidth=0.6, linestyle=":")
    _pair(right, rows["c_apparent"], rows["c_held_out"], rows["tainted"])
    right.set(title="Subtypes: prediction", xlabel="Harrell's C (dotted: chance)")
    right.axvline(0.5, color=GREY, linewidth=0.6, linestyle=":")
    right.tick_params(axis="y", length=0)
    return [left, right]


def _short(name: str) -> str:
    return textwrap.wrap(name, 20)[0]


def _rows(ax: Axes, rows: pd.DataFrame, names: pd.Series, taint: str) -> None:
    ax.set_yticks(rows.index, names.where(~rows[taint].astype(bool), names + " †"))
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def _pair(ax: Axes, apparent: pd.Series, honest: pd.Series, tainted: pd.Series) -> None:
    ax.grid(axis="y", color="#EEEEEE", linewidth=0.5)
    ax.set_axisbelow(True)
    ax.plot([apparent, honest], [apparent.index] * 2, color=GREY, linewidth=0.9)
    _marks(ax, apparent, tainted, _APPARENT)
    _marks(ax, honest, tainted, _HELD_OUT)


def _marks(ax: Axes, values: pd.Series, tainted: pd.Series, style: dict) -> None:
    for hollow, group in values.groupby(tainted):
        ax.plot(group, group.index, linestyle="none", markerfacecolor="white" if hollow else None, **style)
