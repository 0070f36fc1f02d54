"""P1's subtypes from the bottleneck of its autoencoder, and how they fare on other patients."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort
from nbomics.core.cache import cached
from nbomics.evaluation.embedding import fit_svms, saved_units
from nbomics.evaluation.nesting import OK, Problem
from nbomics.evaluation.performance import performance_row, stack
from nbomics.evaluation.subtype_evidence import Evidence, subtype_evidence
from nbomics.subtypes.chain import Subtypes, bottleneck_chain, cluster_by_silhouette, subtype_names
from nbomics.subtypes.g1_classifier import G1Classifier
from nbomics.subtypes.settings import EvidenceSettings, SubtypeSettings
from nbomics.survival.adjust import HazardRatio, hazard_ratio
from nbomics.survival.concordance import concordance
from nbomics.survival.curves import KM_COLUMNS, km_table, logrank_p
from nbomics.survival.screen import cox_screen

METHOD = "bottleneck"
TEST_LABELINGS = ("test_frozen", "test_separate")
_GROUP_COLUMNS = [
    *["labeling", "outcome", "status", "patients", "events", "k", "sizes", "n_g1", "n_other"],
    *["p_logrank", "p_permutation", "c_index", "c_low", "c_high", *HazardRatio._fields, "tainted"],
]


@dataclass(frozen=True)
class Bottleneck:
    """A cohort's patients x units."""

    cohort: Cohort
    train: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of(cls, cohort: Cohort, table: pd.DataFrame) -> Self:
        units = saved_units(table, cohort)
        return cls(cohort, *(units.loc[cohort.patients(cohort.layers, part)] for part in ("train", "test")))

    @property
    def outcome(self) -> str:
        """The outcome that screens the units: `os` if the cohort has it, else the first declared."""
        return min(self.cohort.survival, key=lambda name: name.lower() != "os")

    def tainted(self, labeling: str) -> bool:
        return self.cohort.tainted(self.cohort.layers, "test" if labeling.startswith("test") else "train")

    def followed(self, patients: pd.Index, outcome: str) -> pd.DataFrame:
        """`time` and `event` of those `patients` whose outcome is known."""
        survival = self.cohort.survival[outcome]
        return survival[survival.index.isin(patients)]


def screen_units(data: Bottleneck, fdr: float) -> pd.DataFrame:
    """Each unit's Cox score test in the training patients and, separately, in the test patients."""
    table = pd.DataFrame({"unit": data.train.columns, "outcome": data.outcome})
    for part, units in {"train": data.train, "test": data.test}.items():
        survival = data.followed(units.index, data.outcome)
        z = p = adjusted = np.full(len(table), np.nan)
        if len(survival):
            screen = cox_screen(units.loc[survival.index], survival["time"], survival["event"])
            z, p = screen["z"].to_numpy(), screen["p"].to_numpy()
            adjusted = false_discovery_control(p)
        table = table.assign(**{f"z_{part}": z, f"p_{part}": p, f"fdr_{part}": adjusted})
    significant = table["fdr_train"] < fdr
    holds = significant & (table["fdr_test"] < fdr) & (table["z_train"] * table["z_test"] > 0)
    return table.assign(
        significant=significant,
        holds=holds,
        tainted_train=data.tainted("train"),
        tainted_test=data.tainted("test"),
    )


def screen_summary(screen: pd.DataFrame) -> pd.DataFrame:
    """One row. The shares are NaN without a significant unit or without test patients."""
    kept = screen[screen["significant"] & screen["p_test"].notna()]
    return (
        screen[["outcome", "tainted_train", "tainted_test"]]
        .head(1)
        .assign(
            units=len(screen),
            units_significant=screen["significant"].sum(),
            units_holding=screen["holds"].sum() if screen["p_test"].notna().any() else np.nan,
            share_holding=kept["holds"].mean(),
            share_same_direction=(kept["z_train"] * kept["z_test"] > 0).mean(),
        )
    )


def find_subtypes(
    data: Bottleneck, settings: SubtypeSettings, evidence: EvidenceSettings, seed: int
) -> Evidence:
    """Screen and cluster the training patients; then repeat that shuffled, cross-fitted and reseeded."""
    chain = partial(bottleneck_chain, settings=settings, outcome=data.outcome)
    cohort = data.cohort
    return subtype_evidence(
        chain, data.train, cohort.survival, cohort.covariates, evidence, seed, data.tainted("train")
    )


def label_patients(
    data: Bottleneck, fit: Subtypes, settings: SubtypeSettings, seed: int
) -> dict[str, pd.Series]:
    """Labels (0 is G1) by labeling. No test patient's outcome enters any of them."""
    labelings = {"train": pd.Series(fit.labels, data.train.index)}
    if len(data.test):
        units = data.test.to_numpy()
        frozen = separate = fit.assign(units)
        if fit.found:
            separate = fit.name_clusters(units, cluster_by_silhouette(units[:, fit.kept], settings, seed))
        labelings |= {
            "test_separate": pd.Series(separate, data.test.index),
            "test_frozen": pd.Series(frozen, data.test.index),
        }
    return labelings


def label_table(labelings: Mapping[str, pd.Series]) -> pd.DataFrame:
    labels = pd.concat(labelings, names=["labeling", "patient"])
    return labels.index.to_frame(index=False).assign(subtype=subtype_names(labels.to_numpy()))


def group_table(data: Bottleneck, labelings: Mapping[str, pd.Series], evidence: Evidence) -> pd.DataFrame:
    """For each labeling and outcome, how far apart the subtypes' survival is. The screening outcome leads."""
    fit, permuted = evidence.fits[METHOD], evidence.table.set_index("outcome")["p_permutation"]
    rows = []
    for outcome in sorted(data.cohort.survival, key=lambda name: name != data.outcome):
        for labeling, labels, survival in _with_survival(data, labelings, outcome):
            row = {
                "labeling": labeling,
                "outcome": outcome,
                "status": fit.status,
                "tainted": data.tainted(labeling),
            }
            row |= {"patients": len(survival), "events": int(survival["event"].sum())}
            if labeling == "train":
                row["p_permutation"] = permuted[outcome]
            if fit.found:
                row |= _separation(labels, survival, data.cohort.covariates.reindex(survival.index))
            rows.append(row)
    return pd.DataFrame(rows, columns=_GROUP_COLUMNS)


def curve_table(data: Bottleneck, labelings: Mapping[str, pd.Series], fit: Subtypes) -> pd.DataFrame:
    """Kaplan-Meier curves of the screening outcome for each labeling; no rows without subtypes."""
    curves = [
        cached(km_table)(survival["time"], survival["event"], subtype_names(labels)).assign(labeling=labeling)
        for labeling, labels, survival in _with_survival(data, labelings if fit.found else {}, data.outcome)
    ]
    return stack(curves, ["labeling", *KM_COLUMNS])


def _with_survival(
    data: Bottleneck, labelings: Mapping[str, pd.Series], outcome: str
) -> Iterator[tuple[str, np.ndarray, pd.DataFrame]]:
    for labeling, labels in labelings.items():
        survival = data.followed(labels.index, outcome)
        yield labeling, labels.loc[survival.index].to_numpy(), survival


def _separation(labels: np.ndarray, survival: pd.DataFrame, covariates: pd.DataFrame) -> dict[str, Any]:
    present, counts = np.unique(labels, return_counts=True)
    row: dict[str, Any] = {
        "k": len(present),
        "sizes": ", ".join(
            f"{name}: {count}" for name, count in zip(subtype_names(present), counts, strict=True)
        ),
        "n_g1": int((labels == 0).sum()),
        "n_other": int((labels > 0).sum()),
    }
    time, event = survival["time"].to_numpy(), survival["event"].to_numpy()
    if not event.any():
        return row | {"status": "no events among these patients"}
    if len(present) < 2:
        return row | {"status": "all these patients fall in one subtype"}
    row |= zip(("c_index", "c_low", "c_high"), concordance(time, event, -labels), strict=True)
    ratio = cached(hazard_ratio)(time, event, labels == 0, covariates)
    return row | {"p_logrank": logrank_p(time, event, labels)} | ratio._asdict()


def train_classifier(
    data: Bottleneck,
    labelings: Mapping[str, pd.Series],
    fit: Subtypes,
    dap: DapSettings,
    nested: NestedSettings,
    seed: int,
) -> tuple[pd.DataFrame, G1Classifier | None]:
    """A linear SVM for G1 against the rest, with a row for each labeling of the test patients."""
    cohort, is_g1 = data.cohort, {name: (labels == 0).astype(int) for name, labels in labelings.items()}
    tests = {name: is_g1[name] for name in TEST_LABELINGS if name in is_g1} or {"train": is_g1["train"][:0]}
    problem = Problem(
        cohort.name,
        "G1",
        tuple(cohort.layers),
        is_g1["train"],
        next(iter(tests.values())),
        cohort.covariates,
        data.tainted("train"),
        data.tainted("test"),
    )
    status = problem.status(dap, nested) if fit.found else fit.status
    parts = problem.parts(dap, nested, seed) if status == OK else []
    fits = fit_svms(parts, cohort.matrix(cohort.layers)) if parts else []
    rows = [
        performance_row(
            replace(problem, test=test), parts, fits, "features", "lsvm", "native", None if parts else status
        )
        | {"labeling": labeling}
        for labeling, test in tests.items()
    ]
    model = G1Classifier(fits[0].dap.model, fit.k) if fits and fits[0].dap else None
    return pd.DataFrame(rows).drop(columns="cohort"), model
