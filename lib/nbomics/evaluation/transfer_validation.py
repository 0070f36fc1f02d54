"""Do the subtypes that a classifier gives to other patients differ in survival?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.evaluation.transfer_training import Panel, Transfer
from nbomics.subtypes.transfer import WORST
from nbomics.survival.adjust import HazardRatio, hazard_ratio
from nbomics.survival.concordance import Estimate, concordance, concordance_gain
from nbomics.survival.curves import KM_COLUMNS, km_table, logrank_p
from nbomics.survival.ridge import ridge_path

MIN_PATIENTS = 10
"""Below this, means and standard deviations within a cohort say too little to scale by."""
ALPHA = 0.05
CALL_KEYS = ["cohort", "validation", "layer", "classifier", "chosen", "papers_pick"]
GROUP_KEYS = [*CALL_KEYS, "part", "outcome", "tainted", "leads"]
ESTIMATES = ("c_harrell", "c_untied", "c_clinical", "c_gain")
VALIDATION_COLUMNS = [
    *GROUP_KEYS,
    *["status", "patients", "g1_patients", "events", "p_logrank"],
    *[name + suffix for name in ESTIMATES for suffix in ("", "_low", "_high")],
    *HazardRatio._fields,
]


@dataclass(frozen=True)
class Calls:
    """One classifier's subtypes for one validation cohort. Unless the status is `ok`, there are none."""

    transfer: Transfer
    validation: str
    classifier: str
    status: str
    subtypes: pd.Series

    @property
    def cohort(self) -> Cohort:
        return self.transfer.panel.cohort.validation[self.validation]

    @property
    def keys(self) -> dict[str, Any]:
        panel = self.transfer.panel
        # A row that only states why there is no classifier stands for both picks.
        picks = (self.transfer.chosen, panel.papers_pick) if self.status == "ok" else (self.classifier,) * 2
        names = (panel.cohort.name, self.validation, panel.layer, self.classifier)
        return dict(zip(CALL_KEYS, (*names, *(self.classifier == pick for pick in picks)), strict=True))


def call_subtypes(transfer: Transfer) -> Iterator[Calls]:
    """Apply the classifier with the best AUC, and the paper's pick, to each cohort that the panel serves."""
    panel = transfer.panel
    for name in panel.serves:
        X, status = (
            _new_patients(panel, panel.cohort.validation[name], transfer.subtypes.index),
            transfer.status,
        )
        if status == "ok" and len(X) < MIN_PATIENTS:
            status = f"too few new patients ({len(X)}; {MIN_PATIENTS} are needed)"
        if status != "ok":
            yield Calls(transfer, name, "none", status, pd.Series(dtype=object))
            continue
        for classifier in dict.fromkeys([transfer.chosen, panel.papers_pick]):
            subtypes = transfer.trained[classifier].model.score_cohort(X)["subtype"]
            yield Calls(transfer, name, classifier, status, subtypes)


def _new_patients(panel: Panel, other: Cohort, trained_on: pd.Index) -> pd.DataFrame:
    """Leaves out a training patient who turns up again, with the same id and the same values."""
    X = panel.matrix(other)
    both = X.index.intersection(trained_on)
    return X.drop(both[np.isclose(X.loc[both], panel.matrix(panel.cohort).loc[both]).all(axis=1)])


def parts(cohort: Cohort, layer: str) -> Iterator[tuple[str, pd.Index, bool]]:
    """Name, patients and taint of the test part if that alone is untainted, then of the whole cohort."""
    tainted, test = cohort.tainted([layer], "train"), cohort.patients([layer], "test")
    if tainted and len(test) and not cohort.tainted([layer], "test"):
        yield "test", test, False
    yield "all", cohort.patients([layer]), tainted


def label_table(calls: Iterable[Calls]) -> pd.DataFrame:
    rows = [(*call.keys.values(), *item) for call in calls for item in call.subtypes.items()]
    return pd.DataFrame(rows, columns=[*CALL_KEYS, "patient", "subtype"])


def _follow_ups(call: Calls) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """Keys, and each patient's `time`, `event` and `subtype`, for every part and outcome."""
    for place, (part, patients, tainted) in enumerate(parts(call.cohort, call.transfer.panel.layer)):
        called = call.subtypes[call.subtypes.index.isin(patients)].rename("subtype")
        for outcome, survival in call.cohort.survival.items():
            keys = call.keys | {"part": part, "outcome": outcome, "tainted": tainted, "leads": place == 0}
            yield keys, survival.join(called, how="inner")


def curve_table(calls: Iterable[Calls]) -> pd.DataFrame:
    curves = [
        km_table(group["time"], group["event"], group["subtype"]).assign(**keys)
        for call in calls
        if call.status == "ok"
        for keys, group in _follow_ups(call)
        if len(group)
    ]
    columns = [*GROUP_KEYS, *KM_COLUMNS]
    return pd.concat(curves, ignore_index=True)[columns] if curves else pd.DataFrame(columns=columns)


def validation_table(calls: Iterable[Calls]) -> pd.DataFrame:
    rows = []
    for call in calls:
        if call.status != "ok" or not call.cohort.survival:
            status = "no survival outcome is declared" if call.status == "ok" else call.status
            rows.append(
                call.keys
                | {"part": "all", "outcome": "none", "tainted": False, "leads": True, "status": status}
            )
        else:
            rows += [keys | _survival_row(call, keys["outcome"], group) for keys, group in _follow_ups(call)]
    return pd.DataFrame(rows, columns=VALIDATION_COLUMNS)


def _survival_row(call: Calls, outcome: str, group: pd.DataFrame) -> dict[str, Any]:
    time, event, worst = group["time"], group["event"], group["subtype"] == WORST
    row = {"patients": len(group), "g1_patients": int(worst.sum()), "events": int(event.sum())}
    if not event.any():
        return row | {"status": "no patient had an event"}
    if worst.nunique() < 2:
        return row | {"status": "every patient was given the same subtype"}
    covariates = call.cohort.covariates.loc[group.index]
    estimates = {
        "c_harrell": concordance(time, event, worst),
        "c_untied": concordance(time, event, worst, untied=True),
    }
    baseline = _clinical_risk(call.transfer, outcome, covariates)
    if baseline is not None:
        estimates["c_clinical"] = concordance(time, event, baseline)
        estimates["c_gain"] = concordance_gain(time, event, worst, baseline)
    return (
        row
        | {"status": "ok", "p_logrank": logrank_p(time, event, worst)}
        | _flat(estimates)
        | hazard_ratio(time, event, worst, covariates)._asdict()
    )


def _flat(estimates: dict[str, Estimate]) -> dict[str, float]:
    return {
        name + suffix: value
        for name, estimate in estimates.items()
        for suffix, value in zip(("", "_low", "_high"), estimate, strict=True)
    }


def _clinical_risk(transfer: Transfer, outcome: str, covariates: pd.DataFrame) -> np.ndarray | None:
    """The new patients' risk by a Cox model of the shared covariates, fitted on the training patients."""
    cohort = transfer.panel.cohort
    if outcome not in cohort.survival:
        return None
    survival = cohort.survival[outcome][cohort.survival[outcome].index.isin(transfer.subtypes.index)]
    known = cohort.covariates.loc[survival.index]
    names = [
        name for name in covariates.dropna(axis=1, how="all") if name in known and known[name].nunique() > 1
    ]
    if not names or not survival["event"].any():
        return None
    mean, spread = known[names].mean(), known[names].std()
    training, new = (
        ((table[names] - mean) / spread).fillna(0).to_numpy(float) for table in (known, covariates)
    )
    weights = ridge_path(
        training, training[:, :0], survival["time"].to_numpy(), survival["event"].to_numpy(), [1.0]
    )[0]
    # Summed row by row, so that patients with equal covariates stay exactly tied.
    return (new * weights).sum(axis=1)


def finding(rows: pd.DataFrame) -> str:
    """One sentence on the leading rows of one validation cohort and layer."""
    first = rows.iloc[0]
    who = first["validation"] + (" (its test patients)" if first["part"] == "test" else "")
    outcomes = "; ".join(_outcome_clause(row) for _, row in rows.iterrows())
    caveat = " These patients' outcomes helped to choose the features." if first["tainted"] else ""
    return f"Subtypes of {first['cohort']}, carried by {first['layer']} to {who}: {outcomes}.{caveat}"


def _outcome_clause(row: pd.Series) -> str:
    if row["status"] != "ok":
        return row["status"] if row["outcome"] == "none" else f"{row['outcome']}: {row['status']}"
    # The C-index gives the direction, since a hazard ratio does not exist when a group has no events.
    direction = "G1 fares worse" if row["c_harrell"] > 0.5 else "G1 fares better, against the prediction,"
    numbers = [f"log-rank p = {row['p_logrank']:.1g}", f"Harrell's C {row['c_harrell']:.2f}"]
    if pd.notna(row["c_clinical"]):
        numbers.append(f"against {row['c_clinical']:.2f} for the covariates alone")
    if pd.notna(row["hr_adjusted"]) and pd.notna(row["adjusted_for"]) and row["adjusted_for"]:
        interval = f"{row['hr_adjusted_low']:.1f} to {row['hr_adjusted_high']:.1f}"
        numbers.append(f"adjusted hazard ratio {row['hr_adjusted']:.1f}, 95% interval {interval}")
    result = direction if row["p_logrank"] < ALPHA else "no significant difference"
    return f"{result} in {row['outcome']} ({', '.join(numbers)})"


def unvalidated(classifiers: pd.DataFrame) -> str:
    """The sentence for a cohort without a validation cohort, from its rows of the agreement table."""
    name = classifiers["cohort"].iloc[0]
    if (classifiers["status"] != "ok").all():
        return f"No subtype classifier was trained for {name}: {classifiers['status'].iloc[0]}."
    return f"Subtype classifiers for {name} were saved untested, since it has no validation cohort."
