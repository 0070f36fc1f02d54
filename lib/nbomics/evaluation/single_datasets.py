"""The DAP on every endpoint and single layer of a cohort, its two random controls, and their tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from nbomics.classification.dap import CLASSIFIERS, RANKINGS, DapResult
from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.nesting import OK, Fit, Part, Problem, fit_part, make_problem
from nbomics.evaluation.performance import (
    KEY_COLUMNS,
    PERFORMANCE_COLUMNS,
    PREDICTION_COLUMNS,
    performance_row,
    prediction_rows,
    row_key,
    stack,
)

NO_CONTROL, RANDOM_LABELS, RANDOM_RANKING = "none", "random labels", "random ranking"
CURVE_COLUMNS = [
    *KEY_COLUMNS,
    "control",
    "n_features",
    "mcc",
    "mcc_low",
    "mcc_high",
    "stability",
    "tainted_cv",
]
SIGNATURE_COLUMNS = [*KEY_COLUMNS, "rank", "feature", "mean_position"]


@dataclass(frozen=True)
class Run:
    """One classifier and ranking on one problem. Without enough patients it has no parts and no fits."""

    problem: Problem
    classifier: str
    ranking: str
    control: str
    parts: list[Part]
    fits: list[Fit]
    status: str | None

    @property
    def key(self) -> dict[str, str]:
        return row_key(self.problem, "single", self.classifier, self.ranking)

    @property
    def dap(self) -> DapResult | None:
        """The DAP on all training patients."""
        return self.fits[0].dap if self.fits else None

    def row(self) -> dict[str, Any]:
        return performance_row(
            self.problem, self.parts, self.fits, "single", self.classifier, self.ranking, self.status
        )


def run_single_datasets(cohort: Cohort, dap: DapSettings, nested: NestedSettings, seed: int) -> list[Run]:
    """Both classifiers with both rankings, on each endpoint and layer."""
    return _run_grid(cohort, list(cohort.endpoints), {NO_CONTROL: RANKINGS}, dap, nested, seed)


def run_controls(cohort: Cohort, dap: DapSettings, nested: NestedSettings, seed: int) -> list[Run]:
    """The same grid on shuffled training labels, and with the features in random order."""
    controls = {RANDOM_LABELS: RANKINGS, RANDOM_RANKING: ("random",)}
    return _run_grid(cohort, list(cohort.endpoints)[: nested.controls], controls, dap, nested, seed)


def with_random_labels(problem: Problem, seed: int) -> Problem:
    """No preselection of features saw the shuffled labels, so their cross-validation is untainted."""
    shuffled = pd.Series(
        np.random.default_rng(seed).permutation(problem.train.to_numpy()), problem.train.index
    )
    return replace(problem, train=shuffled, tainted_cv=False)


def _fit_job(job: tuple[Part, str, Sequence[str]], X: pd.DataFrame) -> list[Fit]:
    part, classifier, rankings = job
    return fit_part(part, X, classifier, rankings)


def _run_grid(
    cohort: Cohort,
    endpoints: list[str],
    controls: Mapping[str, Sequence[str]],
    dap: DapSettings,
    nested: NestedSettings,
    seed: int,
) -> list[Run]:
    runs = []
    for layer in cohort.layers if endpoints else ():
        plans = []
        for endpoint, control, classifier in product(endpoints, controls, CLASSIFIERS):
            problem = make_problem(cohort, endpoint, [layer])
            if control == RANDOM_LABELS:
                problem = with_random_labels(problem, derive_seed(seed, control, endpoint, layer, classifier))
            status = problem.status(dap, nested)
            parts = problem.parts(dap, nested, seed) if status == OK else []
            plans.append((problem, classifier, control, parts, status))
        jobs = [
            (part, classifier, controls[control])
            for _, classifier, control, parts, _ in plans
            for part in parts
        ]
        label = f"DAPs on {cohort.name}, {layer}"
        finished = iter(parallel_map(_fit_job, jobs, cohort.matrix([layer]), label=label, cache=True))
        for problem, classifier, control, parts, status in plans:
            by_part = [next(finished) for _ in parts]
            runs += [
                Run(
                    problem,
                    classifier,
                    ranking,
                    control,
                    parts,
                    [fits[number] for fits in by_part],
                    None if parts else status,
                )
                for number, ranking in enumerate(controls[control])
            ]
    return sorted(runs, key=lambda run: endpoints.index(run.problem.endpoint))


def performance_table(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame([run.row() for run in runs], columns=PERFORMANCE_COLUMNS)


def control_table(runs: Sequence[Run]) -> pd.DataFrame:
    table = performance_table(runs)
    table.insert(len(KEY_COLUMNS), "control", [run.control for run in runs])
    return table


def curve_table(runs: Sequence[Run]) -> pd.DataFrame:
    curves = [
        run.dap.curve.assign(**run.key, control=run.control, tainted_cv=run.problem.tainted_cv)
        for run in runs
        if run.dap
    ]
    return stack(curves, CURVE_COLUMNS)


def signature_table(runs: Sequence[Run]) -> pd.DataFrame:
    """The features of each final model, best first."""
    tops = [(run.key, run.dap.borda.head(run.dap.n_features).reset_index()) for run in runs if run.dap]
    return stack([top.assign(**key, rank=top.index + 1) for key, top in tops], SIGNATURE_COLUMNS)


def prediction_table(runs: Sequence[Run]) -> pd.DataFrame:
    tables = [prediction_rows(run.problem, run.fits, "single", run.classifier, run.ranking) for run in runs]
    return stack(tables, PREDICTION_COLUMNS)
