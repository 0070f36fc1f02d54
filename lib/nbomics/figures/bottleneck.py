"""P1's subtypes: the Cox screen of the bottleneck, and the subtypes' survival."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nbomics.figures.kaplan_meier import draw_km
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE, label_panels

_TITLES = {
    "train": "Training patients",
    "test_separate": "Test, clustered on their own",
    "test_frozen": "Test, frozen centroids",
}
_TAINT = "† Tainted: these patients' outcomes helped to select the features."


@figure("bottleneck_screen", tables=["bottleneck_screen"], height=88, width="single", per="cohort")
def unit_screen(fig: Figure, screen: pd.DataFrame) -> None:
    """Each bottleneck unit's association with survival, as the z of a Cox score test, in the training
    patients against the test patients. A real association keeps its sign and lies near the diagonal. Without
    test patients, the units are shown in the order of their training z."""
    ax, first = fig.subplots(), screen.iloc[0]
    tested = bool(screen["z_test"].notna().any())
    height = screen["z_test"] if tested else screen["z_train"].rank(method="first")
    kinds = [
        ("Not significant", ~screen["significant"], ".", GREY),
        (
            "Significant in training" + " only" * tested,
            screen["significant"] & ~screen["holds"],
            "x",
            PALETTE[4],
        ),
        ("Holds in test patients", screen["holds"], "o", PALETTE[0]),
    ]
    for label, rows, marker, color in kinds[: 3 if tested else 2]:
        ax.plot(
            screen["z_train"][rows], height[rows], marker, color=color, ms=3, label=f"{label} ({rows.sum()})"
        )
    reach = 1.08 * np.nanmax([2.0, *screen["z_train"].abs(), *screen["z_test"].abs()])
    ax.set(xlim=(-reach, reach), xlabel="z in training patients" + " †" * bool(first.tainted_train))
    ax.set(title=f"{first.cohort}: {first.outcome}", ylabel="Units in order")
    ax.axvline(0, color=GREY, lw=0.4, zorder=0)
    if tested:
        ax.set(ylim=(-reach, reach), ylabel="z in test patients" + " †" * bool(first.tainted_test))
        ax.axhline(0, color=GREY, lw=0.4, zorder=0)
        ax.axline((0, 0), slope=1, color="black", lw=0.5, ls=":", zorder=0)
    taint = _TAINT if first.tainted_train else None
    fig.legend(loc="outside lower center", ncols=2, handletextpad=0.2, title=taint, title_fontsize=5.5)


def _height(curves: pd.DataFrame, groups: pd.DataFrame) -> float:
    return 66 + 8 * curves["group"].nunique() if len(curves) else 35


@figure("p1_fig5b-c", tables=["bottleneck_km", "bottleneck_groups"], height=_height, per="cohort")
def subtype_survival(fig: Figure, curves: pd.DataFrame, groups: pd.DataFrame) -> None:
    """Survival of the bottleneck's subtypes, with 95% bands (P1 Fig. 5b-c). (b) Training patients: their
    survival chose the units, so read the permutation p and not the apparent one. Where there are test
    patients, (c) clusters them on their own, as the paper did, and (d) gives each the subtype of the nearest
    training centroid."""
    groups = groups[groups["outcome"] == groups["outcome"].iloc[0]]
    panels = fig.subfigures(1, len(groups), squeeze=False)[0]
    axes = [
        draw_km(
            panel,
            curves[curves["labeling"] == row.labeling],
            _TITLES[row.labeling] + " †" * bool(row.tainted),
            _notes(row),
            f"Survival probability ({row.outcome})",
        )
        for panel, row in zip(panels, groups.itertuples(), strict=True)
    ]
    label_panels(axes, start=1)
    fig.suptitle(groups["cohort"].iloc[0])
    if groups["tainted"].any():
        fig.supxlabel(_TAINT, size=5.5)


def _notes(row: Any) -> list[str]:
    if row.status != "ok":
        return [row.status[0].upper() + row.status[1:]]
    if row.labeling == "train":
        return [f"Permutation p = {row.p_permutation:.2g}", f"Apparent log-rank p = {row.p_logrank:.1g}"]
    return [f"Log-rank p = {row.p_logrank:.1g}", f"C = {row.c_index:.2f} ({row.c_low:.2f}–{row.c_high:.2f})"]
