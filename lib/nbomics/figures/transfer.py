"""The subtype classifiers: their agreement with the clusters, and survival in the validation cohorts."""

import math
import textwrap
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from nbomics.figures.kaplan_meier import draw_km
from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, label_panels, note, series

NAMES = {
    "svm": "SVM",
    "naive_bayes": "Naive Bayes",
    "logistic": "Logistic regression",
    "xgboost": "XGBoost",
    "clinical": "Covariates alone",
}
PANEL = ["layer", "genes_of"]
CURVE = ["validation", "layer", "classifier", "part", "outcome"]
TAINT_NOTE = "† These patients' outcomes helped to choose the features, so the estimate is optimistic."


def _grid(count: int, most: int = 3) -> tuple[int, int]:
    columns = 2 if count == 4 else min(most, max(count, 2))
    return max(1, math.ceil(count / columns)), columns


def _panel_height(classifiers: pd.DataFrame, *_: pd.DataFrame, row_mm: float = 62) -> float:
    return 6 + row_mm * _grid(len(classifiers.drop_duplicates(PANEL)))[0]


def _panels(
    fig: Figure, classifiers: pd.DataFrame, lines: pd.DataFrame
) -> Iterator[tuple[Axes, pd.Series, pd.DataFrame]]:
    """Lay out a panel for each set of features; yield its axes with each classifier's row and line."""
    groups = classifiers.groupby(PANEL, sort=False)
    axes = fig.subplots(*_grid(len(groups)), squeeze=False).ravel()
    for ax, ((layer, genes_of), rows) in zip(axes, groups, strict=False):
        first = rows.iloc[0]
        scope = f"all {first['offered']:,}" if genes_of == first["cohort"] else f"the {first['offered']:,}"
        shared = "" if genes_of == first["cohort"] else f" shared with {genes_of}"
        ax.set_title(textwrap.fill(f"{layer}{' †' * bool(first['tainted'])}: {scope} features{shared}", 32))
        if first["status"] != "ok":
            note(ax, f"No classifier: {first['status']}")
        for _, row in rows.iterrows():
            line = lines[(lines[[*PANEL, "classifier"]] == row[[*PANEL, "classifier"]]).all(axis=1)]
            if len(line):
                yield ax, row, line
    for ax in axes[len(groups) :]:
        ax.set_axis_off()
    label_panels(axes[: len(groups)])
    if classifiers["tainted"].any():
        fig.supxlabel(TAINT_NOTE, size=5.5)


def _style(classifier: str) -> dict:
    style = series(list(NAMES).index(classifier))
    return style | {"color": GREY} if classifier == "clinical" else style


@figure(
    "p2_fig3",
    tables=["transfer_classifiers", "transfer_roc"],
    height=partial(_panel_height, row_mm=80),
    per="cohort",
)
def agreement_with_clusters(fig: Figure, classifiers: pd.DataFrame, roc: pd.DataFrame) -> None:
    """ROC curves of the subtype classifiers, averaged over cross-validation folds, with their areas. They
    measure agreement with the training clusters, and not the prediction of survival. The star marks the
    classifier chosen; the grey curve uses the clinical covariates alone."""
    for ax, row, line in _panels(fig, classifiers, roc):
        label = f"{NAMES[row['classifier']]} {row['auc_cv']:.2f}{' ★' * bool(row['chosen'])}"
        x, y = np.r_[0, line["false_positive_rate"]], np.r_[0, line["true_positive_rate"]]
        if not ax.lines:
            ax.plot([0, 1], [0, 1], color="#CCCCCC", linewidth=0.5)
        ax.plot(x, y, label=label, markersize=0, **_style(row["classifier"]))
        ax.set(
            xlabel="Other patients called G1", ylabel="G1 patients called G1", xlim=(-0.02, 1), ylim=(0, 1.02)
        )
        ax.legend(
            title="AUC against the clusters",
            loc="upper center",
            bbox_to_anchor=(0.5, -0.22),  # below the axes, where no curve can cross it
            fontsize=5.5,
            title_fontsize=5.5,
            labelspacing=0.25,
            borderaxespad=0,
        )


@figure(
    "backward_elimination",
    tables=["transfer_classifiers", "transfer_elimination"],
    height=_panel_height,
    per="cohort",
)
def accuracy_by_size(fig: Figure, classifiers: pd.DataFrame, elimination: pd.DataFrame) -> None:
    """Held-out agreement with the clusters as the features with the lowest ANOVA F are dropped, from right
    to left. A mark shows the size that each classifier keeps. Where a curve is flat, that size is nearly
    arbitrary."""
    floor = np.min(elimination["accuracy_cv"].to_numpy(float), initial=0.9)
    floor -= 0.3 * (1 - floor)  # room for the legend
    for ax, row, line in _panels(fig, classifiers, elimination):
        best = np.flatnonzero(line["n_features"] == row["n_features"])
        style = _style(row["classifier"])
        ax.semilogx(
            line["n_features"], line["accuracy_cv"], markevery=best, label=NAMES[row["classifier"]], **style
        )
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.xaxis.set_minor_formatter(NullFormatter())
        ax.set(xlabel="Features kept", ylabel="Held-out accuracy", ylim=(floor, 1.01))
        ax.legend(loc="lower right", fontsize=5.5)


def _shown(validation: pd.DataFrame, pick: str) -> pd.DataFrame:
    return validation[validation[pick] & validation["leads"]]


def _curves_height(validation: pd.DataFrame, *_: pd.DataFrame) -> float:
    return 5 + 78 * _grid(len(_shown(validation, "chosen")), most=2)[0]


def _survival_panels(fig: Figure, validation: pd.DataFrame, curves: pd.DataFrame, pick: str) -> None:
    rows = _shown(validation, pick)
    panels = fig.subfigures(*_grid(len(rows), most=2), squeeze=False).ravel()
    axes = []
    for panel, (_, row) in zip(panels, rows.iterrows(), strict=False):
        who = row["validation"] + ", test patients" * (row["part"] == "test") + " †" * bool(row["tainted"])
        how = f"{NAMES[row['classifier']]} on {row['layer']}" if row["classifier"] in NAMES else row["layer"]
        title = "\n".join(textwrap.shorten(line, 52, placeholder="…") for line in (who, how))
        curve = curves[(curves[CURVE] == row[CURVE]).all(axis=1)] if len(curves) else curves
        axes.append(draw_km(panel, curve, title, _notes(row), ylabel=f"Survival ({row['outcome']})"))
    label_panels(axes)
    if rows["tainted"].any():
        fig.supxlabel(TAINT_NOTE, size=5.5)


def _notes(row: pd.Series) -> list[str]:
    if row["status"] != "ok":
        return [row["status"][0].upper() + row["status"][1:]]
    baseline = f" (covariates alone {row['c_clinical']:.2f})" if pd.notna(row["c_clinical"]) else ""
    return [f"Log-rank p = {row['p_logrank']:.2g}", f"Harrell's C {row['c_harrell']:.2f}{baseline}"]


@figure("p2_fig4", tables=["transfer_validation", "transfer_curves"], height=_curves_height, per="cohort")
def survival_by_papers_pick(fig: Figure, validation: pd.DataFrame, curves: pd.DataFrame) -> None:
    """Survival of the validation patients by predicted subtype, with 95% bands, using the paper's
    classifiers: XGBoost for copy number and the SVM otherwise. These patients took no part in finding the
    subtypes, so the p-values need no permutation. The subtypes hold if G1's curve lies below the other."""
    _survival_panels(fig, validation, curves, "papers_pick")


@figure(
    "validation_by_best_auc",
    tables=["transfer_validation", "transfer_curves"],
    height=_curves_height,
    per="cohort",
)
def survival_by_best_auc(fig: Figure, validation: pd.DataFrame, curves: pd.DataFrame) -> None:
    """Survival of the validation patients by predicted subtype, with 95% bands, using the classifier with
    the best held-out AUC in the training cohort. The subtypes hold if G1's curve lies below the other."""
    _survival_panels(fig, validation, curves, "chosen")
