"""The tables that say how well the prognostic models did on unseen patients."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nbomics.evaluation.prognosis_selection import COMBINED
from nbomics.evaluation.prognosis_trials import Trial
from nbomics.survival import accuracy
from nbomics.survival.candidates import CLINICAL
from nbomics.survival.concordance import concordance, concordance_gain
from nbomics.survival.curves import KM_COLUMNS, km_table
from nbomics.survival.outcome import DAYS_PER_YEAR
from nbomics.survival.risk_model import risk_column
from nbomics.survival.settings import PrognosisSettings

MIN_EVENTS = 5
_KEYS = "cohort trained_on tested_on evaluation patients outcome model tainted"
COLUMNS = {
    "prognosis": f"{_KEYS} layers rescaled status n events c_index c_low c_high baseline gain gain_low"
    " gain_high calibration_slope horizon auc brier brier_null risk_predicted risk_observed net_benefit",
    "prognosis_horizons": f"{_KEYS} horizon auc brier brier_null risk_predicted risk_observed net_benefit",
    "prognosis_calibration": f"{_KEYS} horizon n predicted observed observed_low observed_high",
    "prognosis_decisions": f"{_KEYS} horizon threshold net_benefit net_benefit_all",
    "prognosis_curves": " ".join([_KEYS, *KM_COLUMNS]),
}
Row = dict[str, Any]


def prognosis_tables(
    trials: dict[str, list[Trial]], obstacles: dict[str, str], settings: PrognosisSettings
) -> dict[str, pd.DataFrame]:
    """Both arguments are keyed by training cohort; `obstacles` says why a cohort has no model."""
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    for name, own in trials.items():
        for trial in own:
            for table, row in _trial_rows(trial, settings):
                rows[table].append({"cohort": name, "trained_on": name, **row})
    for name, status in obstacles.items():
        keys = dict.fromkeys(["cohort", "trained_on", "tested_on"], name)
        rows["prognosis"].append(
            {**keys, "patients": "all", "model": COMBINED, "tainted": False, "status": status}
        )
    return {name: pd.DataFrame(rows[name], columns=columns.split()) for name, columns in COLUMNS.items()}


def _trial_rows(trial: Trial, settings: PrognosisSettings) -> Iterator[tuple[str, Row]]:
    cohort = trial.tested_on
    keys: Row = {
        "tested_on": cohort.name,
        "evaluation": trial.evaluation,
        "patients": "all",
        "model": COMBINED,
    }
    keys |= {"layers": "+".join(trial.layers), "rescaled": trial.rescaled, "tainted": trial.tainted}
    outcomes = [name for name in cohort.survival if f"{name}_score" in trial.scores.get(COMBINED, ())]
    if not outcomes:
        status = "no survival outcome is shared with the training cohort" if trial.scores else trial.status
        yield "prognosis", {**keys, "status": status}
    groups = {
        name: ids for name, ids in cohort.groups.items() if settings.groups is None or name in settings.groups
    }
    for group, members in ({"all": cohort.patients()} | groups).items():
        for outcome in outcomes:
            follow_up = cohort.survival[outcome]
            scored = trial.scores[COMBINED][f"{outcome}_score"].dropna().index
            follow_up = follow_up[follow_up.index.isin(scored) & follow_up.index.isin(members)]
            for model, scores in trial.scores.items():
                own = keys | {"patients": group, "outcome": outcome, "model": model}
                own["tainted"] = trial.tainted and model != CLINICAL
                known = follow_up[scores.loc[follow_up.index, f"{outcome}_score"].notna()]
                pair = scores.loc[known.index], trial.scores[CLINICAL].loc[known.index]
                yield from _model_rows(own, known, *pair, settings)


def _model_rows(
    keys: Row,
    follow_up: pd.DataFrame,
    scores: pd.DataFrame,
    clinical: pd.DataFrame,
    settings: PrognosisSettings,
) -> Iterator[tuple[str, Row]]:
    time, event = follow_up["time"].to_numpy(float), follow_up["event"].to_numpy(bool)
    summary = {**keys, "n": len(time), "events": int(event.sum()), "horizon": settings.horizon}
    if event.sum() < MIN_EVENTS:
        yield "prognosis", {**summary, "status": f"fewer than {MIN_EVENTS} events"}
        return
    score, baseline = (table[f"{keys['outcome']}_score"].to_numpy() for table in (scores, clinical))
    estimate = concordance(time, event, score, strata=scores["fold"])
    summary |= dict(zip(("c_index", "c_low", "c_high"), estimate, strict=True))
    if keys["model"] != CLINICAL:
        summary["baseline"] = "the covariates alone" if np.ptp(baseline) else "chance"
        gain = concordance_gain(time, event, score, baseline, scores["fold"])
        summary |= dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True))
    for years in settings.fit.horizons:
        risk = scores[risk_column(keys["outcome"], years)].to_numpy()
        status = accuracy.status_at(time, event, years * DAYS_PER_YEAR)
        if status is None or np.isnan(risk).any():
            continue
        measures = {"horizon": years, **_measures(status, risk, scores["fold"].to_numpy())}
        yield "prognosis_horizons", keys | measures
        if years == settings.horizon:
            summary |= measures
            if keys["model"] in (CLINICAL, COMBINED):
                yield from _curve_rows(keys | {"horizon": years}, time, event, status, risk)
    slope = accuracy.calibration_slope(time, event, score)
    yield "prognosis", {**summary, "calibration_slope": slope, "status": "ok"}
    if keys["model"] == COMBINED and keys["patients"] == "all":
        third = np.searchsorted(np.quantile(score, [1 / 3, 2 / 3]), score)
        curves = km_table(time, event, np.array(["Low", "Middle", "High"])[third])
        yield from (("prognosis_curves", keys | row) for row in curves.to_dict("records"))


def _measures(status: accuracy.Status, risk: np.ndarray, folds: np.ndarray) -> Row:
    observed = float(status.case.sum())
    return {
        "auc": accuracy.time_dependent_auc(status, risk, folds),
        "brier": accuracy.brier_score(status, risk),
        "brier_null": observed * (1 - observed),
        "risk_predicted": risk.mean(),
        "risk_observed": observed,
        # At this threshold, flagging everyone and flagging nobody are both worth 0.
        "net_benefit": accuracy.net_benefit(status, risk, np.array([observed]))[0],
    }


def _curve_rows(
    keys: Row, time: np.ndarray, event: np.ndarray, status: accuracy.Status, risk: np.ndarray
) -> Iterator[tuple[str, Row]]:
    groups = accuracy.calibration_groups(time, event, risk, keys["horizon"] * DAYS_PER_YEAR)
    yield from (("prognosis_calibration", keys | row) for row in groups.to_dict("records"))
    benefits = accuracy.net_benefit(status, risk), accuracy.net_benefit(status, np.ones(len(risk)))
    for threshold, ours, everyone in zip(accuracy.THRESHOLDS, *benefits, strict=True):
        yield (
            "prognosis_decisions",
            keys | {"threshold": threshold, "net_benefit": ours, "net_benefit_all": everyone},
        )


def prognosis_findings(prognosis: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """A sentence for each set of unseen patients, and whether it is untainted. The untainted come first."""
    ours = prognosis[prognosis["model"] == COMBINED].sort_values("tainted", kind="stable")
    for (trained_on, _, _), rows in ours.groupby(
        ["trained_on", "tested_on", "evaluation"], sort=False, dropna=False
    ):
        first, usable = rows.iloc[0], rows[rows["status"] == "ok"].drop_duplicates(["outcome", "n"])
        where = {
            "test": "on its test patients",
            "nested": "in nested cross-validation",
            "external": f"on {first.tested_on}",
            "external test": f"on the test patients of {first.tested_on}",
        }.get(first.evaluation)
        if usable.empty:
            yield (
                " ".join(filter(None, [f"{trained_on}: no prognostic estimate", where]))
                + f" ({first.status}).",
                True,
            )
            continue
        caveat = " These patients' outcomes helped to preselect the features, so this is optimistic."
        results = "; ".join(map(_describe, usable.itertuples()))
        yield (
            f"The prognostic model of {trained_on}, {where}: {results}.{caveat * bool(first.tainted)}",
            not first.tainted,
        )


def _describe(row: Any) -> str:
    verdict = (
        "better than" if row.gain_low > 0 else "worse than" if row.gain_high < 0 else "not shown to beat"
    )
    return (
        f"{row.outcome} in {row.patients} patients, C = {row.c_index:.2f}, {verdict} {row.baseline}"
        f" (gain {row.gain:+.2f}, 95% interval {row.gain_low:+.2f} to {row.gain_high:+.2f})"
    )
