"""Nested cross-validation: the parts that a classifier is trained on, and the patients it then faces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil

import pandas as pd

from nbomics.classification.dap import CannotClassify, DapResult, Ranking, run_daps, smallest_class
from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort
from nbomics.core.folds import stratified_folds
from nbomics.core.seeds import derive_seed

OK = "ok"


@dataclass(frozen=True)
class Part:
    """One run of a whole procedure. It knows who is held out, but not their outcomes."""

    labels: pd.Series
    held_out: pd.Index
    settings: DapSettings
    seed: int


@dataclass(frozen=True)
class Fit:
    """What a part gave. If the DAP could not run, `dap` is None, `scores` is empty and `status` says why."""

    dap: DapResult | None
    scores: pd.DataFrame
    """`score` and `predicted` of each held-out patient."""
    status: str = OK


@dataclass(frozen=True)
class Problem:
    """An endpoint to predict from some layers: the labels of the patients who have them all."""

    cohort: str
    endpoint: str
    layers: tuple[str, ...]
    train: pd.Series
    test: pd.Series
    covariates: pd.DataFrame
    tainted_cv: bool
    tainted_test: bool

    def status(self, dap: DapSettings, nested: NestedSettings) -> str:
        """`ok`, unless some outer fold would leave the DAP too few patients of a class."""
        rarer = int(min(self.train.sum(), (1 - self.train).sum()))
        needed = next(size for size in count(1) if size - ceil(size / nested.folds) >= smallest_class(dap))
        return OK if rarer >= needed else f"too few training patients in a class ({rarer}; {needed} needed)"

    def parts(self, dap: DapSettings, nested: NestedSettings, seed: int) -> list[Part]:
        """First all training patients against the test set, then one part for each outer fold."""
        inner = dap.model_copy(update={"repeats": min(nested.inner_repeats, dap.repeats)})
        outer = stratified_folds(self.train, nested.folds, 1, derive_seed(seed, "outer"))
        return [
            Part(self.train, self.test.index, dap, seed),
            *(
                Part(
                    self.train.iloc[train], self.train.index[test], inner, derive_seed(seed, "outer", number)
                )
                for number, (train, test) in enumerate(outer)
            ),
        ]


def make_problem(cohort: Cohort, endpoint: str, layers: Iterable[str]) -> Problem:
    layers, labels = tuple(layers), cohort.endpoints[endpoint].astype(int)
    return Problem(
        cohort.name,
        endpoint,
        layers,
        train=labels[labels.index.isin(cohort.patients(layers, "train"))],
        test=labels[labels.index.isin(cohort.patients(layers, "test"))],
        covariates=cohort.covariates,
        tainted_cv=cohort.tainted(layers, "train"),
        tainted_test=cohort.tainted(layers, "test"),
    )


def fit_part(part: Part, X: pd.DataFrame, classifier: str, rankings: Sequence[Ranking]) -> list[Fit]:
    """For each ranking, the whole DAP on the part's training patients and its scores of the held-out ones."""
    try:
        daps = run_daps(
            X.loc[part.labels.index],
            part.labels,
            classifier,
            rankings,
            seed=part.seed,
            settings=part.settings,
        )
    except CannotClassify as reason:
        return [Fit(None, pd.DataFrame(columns=["score", "predicted"]), str(reason))] * len(rankings)
    held_out = X.loc[part.held_out]
    return [Fit(dap, dap.model.score(held_out)) for dap in daps]
