"""Choosing a prognostic model by cross-validation. Nothing here sees a test or validation patient."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.core.cache import cached
from nbomics.core.folds import stratified_folds
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed
from nbomics.survival.candidates import CLINICAL, Training, fit_candidate
from nbomics.survival.concordance import concordance
from nbomics.survival.risk_model import COVARIATES, PrognosticModel
from nbomics.survival.settings import PrognosisSettings, RiskFitSettings

COMBINED = "combined"
SELECTION_COLUMNS = ["cohort", "outcome", "candidate", "n", "events", "c_cv", "chosen", "tainted"]


@dataclass(frozen=True)
class Selection:
    chosen: str
    """The committed candidate if there is one, else `best`."""
    best: str
    table: pd.DataFrame
    held_out: dict[str, pd.DataFrame]
    """By candidate, each patient's held-out scores, once a repeat, with the `fold` that gave them."""

    @property
    def reported(self) -> dict[str, str]:
        return reported_models(self.chosen, self.held_out)


def model_input(cohort: Cohort, patients: pd.Index) -> pd.DataFrame:
    """Covariates, then every layer; NaN where a patient has no value."""
    tables = [(COVARIATES, cohort.covariates), *cohort.layers.items()]
    values = np.hstack([table.reindex(patients).to_numpy(float) for _, table in tables])
    return pd.DataFrame(values, patients, [f"{name}:{column}" for name, table in tables for column in table])


def training_set(cohort: Cohort, settings: PrognosisSettings) -> Training | str:
    """The training patients, with the outcomes and layers that have enough events; or why there are none."""
    train = cohort.patients(part="train")

    def events(outcome: str, layer: str) -> int:
        follow_up = cohort.survival[outcome]
        return int(follow_up["event"][follow_up.index.isin(cohort.patients([layer], "train"))].sum())

    def enough(outcome: str, layer: str) -> bool:
        return events(outcome, layer) >= settings.min_events

    outcomes = [name for name in cohort.survival if any(enough(name, layer) for layer in cohort.layers)]
    layers = [layer for layer in cohort.layers if all(enough(name, layer) for name in outcomes)]
    if not outcomes or not layers:
        return f"fewer than {settings.min_events} training patients with omics had an event"
    cohort = cohort.select(layers={layer: layer for layer in layers})
    followed = [patient for name in outcomes for patient in cohort.survival[name].index]
    measured = [patient for table in cohort.layers.values() for patient in table.index]
    patients = train[train.isin(followed) & train.isin(measured)]
    widths = [table.shape[1] for table in (cohort.covariates, *cohort.layers.values())]
    survival = {name: cohort.survival[name][cohort.survival[name].index.isin(patients)] for name in outcomes}
    training = Training(
        model_input(cohort, patients), np.repeat(np.arange(-1, len(layers)), widths), survival
    )
    known = training.X.iloc[:, : widths[0]].notna().any().to_numpy()
    return training if known.all() else training.only(np.r_[known, np.ones(sum(widths[1:]), dtype=bool)])


def layers_of(features: pd.Index | tuple[str, ...]) -> list[str]:
    names = dict.fromkeys(feature.partition(":")[0] for feature in features)
    return [name for name in names if name != COVARIATES]


@cached
def fit_model(candidate: str, training: Training, settings: RiskFitSettings, seed: int) -> PrognosticModel:
    return fit_candidate(candidate, training, settings, derive_seed(seed, "prognosis", "penalty"))


def reported_models(chosen: str, candidates: Collection[str]) -> dict[str, str]:
    """The only models that meet held-out patients, each with its candidate. The signature is secondary."""
    compact = {"signature": "signature"} if "signature" in candidates else {}
    return {CLINICAL: CLINICAL, COMBINED: chosen, **compact}


def select_model(cohort: Cohort, training: Training, settings: PrognosisSettings, seed: int) -> Selection:
    """The rule: the highest cross-validated Harrell's C, averaged over the outcomes."""
    candidates = [CLINICAL, *_applicable(training, settings)]
    held_out = _cross_validate(training, candidates, settings.folds, settings.repeats, settings.fit, seed)
    table = _concordances(training, held_out)
    best = _best(table)
    chosen = settings.committed.get(cohort.name, best)
    chosen = chosen if chosen in candidates else best
    tainted = (table["candidate"] != CLINICAL) & cohort.tainted(layers_of(training.X.columns), "train")
    table = table.assign(cohort=cohort.name, chosen=table["candidate"] == chosen, tainted=tainted)
    return Selection(chosen, best, table[SELECTION_COLUMNS], held_out)


def selection_table(selections: Iterable[Selection]) -> pd.DataFrame:
    rows = [row for selection in selections for row in selection.table.to_dict("records")]
    return pd.DataFrame(rows, columns=SELECTION_COLUMNS)


def weight_table(models: dict[str, dict[str, PrognosticModel]]) -> pd.DataFrame:
    """The largest weights of each cohort's reported models; the model file has them all."""
    rows = [
        (cohort, label, outcome, number, cox.features[column], cox.weights[column], cox.penalty)
        for cohort, fitted in models.items()
        for label, model in fitted.items()
        for outcome, members in model.members.items()
        for number, cox in enumerate(members, 1)
        for column in np.argsort(-np.abs(cox.weights), kind="stable")[: cox.n_covariates + 100]
    ]
    return pd.DataFrame(
        rows, columns=["cohort", "model", "outcome", "member", "feature", "weight", "penalty"]
    )


def nested_scores(training: Training, settings: PrognosisSettings, seed: int) -> dict[str, pd.DataFrame]:
    """Held-out scores of the reported models, with the choice of model made again inside each fold."""
    folds = _held_out_patients(training, settings.folds, 1, derive_seed(seed, "outer"))
    shared = training, _applicable(training, settings), settings.folds, settings.fit, seed
    parts = parallel_map(_nested_fold, folds, *shared, label="Nested prognosis", cache=True)
    return {
        name: pd.concat(part[name].assign(fold=fold) for fold, part in enumerate(parts)) for name in parts[0]
    }


def _nested_fold(
    patients: pd.Index, training: Training, candidates: list[str], folds: int, fit: RiskFitSettings, seed: int
) -> dict[str, pd.DataFrame]:
    inner, chosen = training.without(patients), candidates[0]
    if len(candidates) > 1:
        chosen = _best(_concordances(inner, _cross_validate(inner, candidates, folds, 1, fit, seed)))
    reported = reported_models(chosen, candidates)
    scores = _score_fold(patients, training, list(dict.fromkeys(reported.values())), fit, seed)
    return {name: scores[candidate] for name, candidate in reported.items()}


def _applicable(training: Training, settings: PrognosisSettings) -> list[str]:
    """Leaves out candidates that would repeat `ridge`, or that too few complete patients could train."""
    complete = training.complete
    events = [table["event"][table.index.isin(complete)].sum() for table in training.survival.values()]
    if min(events) < settings.min_events:
        return ["late_fusion"]
    repeats_ridge = {
        "late_fusion": len(training.layers) == 1,
        "screened": np.sum(training.layer >= 0) <= settings.fit.screened_size,
    }
    return [name for name in settings.candidates if not repeats_ridge.get(name)] or ["ridge"]


def _held_out_patients(training: Training, folds: int, repeats: int, seed: int) -> list[pd.Index]:
    patients = training.X.index
    events = sum(
        patients.isin(table.index[table["event"]]).astype(int) for table in training.survival.values()
    )
    strata = 2 * events + patients.isin(training.complete)
    parts = stratified_folds(strata, min(folds, len(patients)), repeats, derive_seed(seed, "prognosis"))
    return [patients[part.test] for part in parts]


def _cross_validate(
    training: Training, candidates: list[str], folds: int, repeats: int, fit: RiskFitSettings, seed: int
) -> dict[str, pd.DataFrame]:
    held_out = _held_out_patients(training, folds, repeats, seed)
    shared = training, candidates, fit, seed
    parts = parallel_map(_score_fold, held_out, *shared, label="Prognostic candidates", cache=True)
    return {
        name: pd.concat(part[name].assign(fold=fold) for fold, part in enumerate(parts))
        for name in candidates
    }


def _score_fold(
    patients: pd.Index, training: Training, candidates: list[str], fit: RiskFitSettings, seed: int
) -> dict[str, pd.DataFrame]:
    others, held_out = training.without(patients), training.X.loc[patients]
    seed = derive_seed(seed, "prognosis", "penalty")
    return {name: fit_candidate(name, others, fit, seed).score(held_out) for name in candidates}


def _concordances(training: Training, held_out: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Over the patients whom every candidate can score, and over pairs that one model scored."""
    rows = []
    for outcome, follow_up in training.survival.items():
        scores = np.column_stack([table[f"{outcome}_score"] for table in held_out.values()])
        folds = next(iter(held_out.values()))["fold"]
        usable = ~np.isnan(scores).any(axis=1) & folds.index.isin(follow_up.index)
        known = follow_up.loc[folds.index[usable]]
        once = known[~known.index.duplicated()]
        for name, score in zip(held_out, scores[usable].T, strict=True):
            c_cv = concordance(known["time"], known["event"], score, strata=folds[usable]).value
            rows.append((outcome, name, len(once), int(once["event"].sum()), c_cv))
    return pd.DataFrame(rows, columns=["outcome", "candidate", "n", "events", "c_cv"])


def _best(table: pd.DataFrame) -> str:
    omics = table[table["candidate"] != CLINICAL]
    return omics.groupby("candidate", sort=False)["c_cv"].mean().fillna(0).round(9).idxmax()
