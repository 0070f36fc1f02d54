"""Scoring new patients: match features by name, check coverage and scale, then apply the model."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbomics.core.errors import UserError
from nbomics.models.scale import TrainingScale
from nbomics.models.store import SavedModel
from nbomics.survival.risk_model import COVARIATES

RESEARCH_ONLY = "For research only; not for clinical decisions."
MIN_COVERAGE = 0.8
MIN_COVARIATES = 0.5


class Scores(NamedTuple):
    table: pd.DataFrame
    """One row a patient. Where `status` is not `ok`, it says why that patient has no score."""
    notes: list[str]


class _Input(NamedTuple):
    """One layer, or the covariates, ready for the model."""

    values: pd.DataFrame
    coverage: pd.Series
    faults: pd.Series
    notes: list[str]


def score_patients(
    saved: SavedModel,
    layers: Mapping[str, pd.DataFrame],
    covariates: pd.DataFrame | None = None,
    rescale: bool = False,
) -> Scores:
    """Each table is patients x features. `rescale` scales each layer within these patients first."""
    check_layer_names(saved, layers)
    table, notes = _score(saved, layers, covariates, rescale)
    notes.insert(0, f"{saved.about} Trained on {saved.patients} patients of {saved.trained_on}.")
    subtypes = pd.DataFrame(index=table.index)
    for companion in saved.companions:
        source = "+".join(companion.layers)
        if set(companion.layers) <= set(layers):
            try:
                labels = _score(companion, layers, covariates, rescale).table["subtype"]
            except UserError as refusal:
                notes.append(f"No subtype from {source}. {refusal}")
            else:
                subtypes[f"subtype_from_{source}"] = labels
    if len(subtypes.columns):
        first = subtypes.apply(lambda row: next(iter(row.dropna()), None), axis=1)
        table = pd.concat([first.rename("subtype"), table, subtypes], axis=1)
    notice = "Trained on SIMULATED data. " * saved.simulated + RESEARCH_ONLY
    return Scores(table.assign(notice=notice).rename_axis("patient"), [*notes, notice])


def check_layer_names(saved: SavedModel, layers: Iterable[str]) -> None:
    known = [layer for model in (saved, *saved.companions) for layer in model.layers]
    if unknown := [layer for layer in layers if layer not in known]:
        raise UserError(
            f"The model has no layer {unknown[0]!r}. It takes: {', '.join(dict.fromkeys(known))}."
        )


def _score(
    saved: SavedModel, layers: Mapping[str, pd.DataFrame], covariates: pd.DataFrame | None, rescale: bool
) -> Scores:
    any_layer_serves = getattr(saved.model, "tolerates_missing_layers", False)
    absent = [layer for layer in saved.layers if layer not in layers]
    if absent and not (any_layer_serves and len(absent) < len(saved.layers)):
        raise UserError(
            f"The model needs the layer {(' or ' if any_layer_serves else ' and ').join(absent)}."
        )
    inputs = {
        layer: _prepare_layer(saved, layer, layers[layer], rescale)
        for layer in saved.layers
        if layer in layers
    }
    patients = pd.Index(dict.fromkeys(id_ for table in layers.values() for id_ in table.index))
    if COVARIATES in saved.scales:
        inputs[COVARIATES] = _prepare_covariates(saved, covariates, patients)

    faults = pd.DataFrame({name: part.faults for name, part in inputs.items()}).reindex(patients)
    lacking = faults.drop(columns=COVARIATES, errors="ignore").isna()
    excused = ~lacking.all(axis=1) & any_layer_serves
    for layer in lacking.columns:
        faults.loc[lacking[layer], layer] = np.where(excused[lacking[layer]], "", f"no {layer} values")
    status = faults.apply(lambda row: "; ".join(filter(None, row)) or "ok", axis=1)
    if not (status == "ok").any():
        raise UserError(f"No patient can be scored. For {patients[0]}: {status.iloc[0]}.")

    X = pd.concat([part.values.add_prefix(f"{name}:") for name, part in inputs.items()], axis=1)
    table = saved.model.score(X.reindex(patients[status == "ok"], columns=list(saved.model.features)))
    coverage = {
        f"coverage_{name}": part.coverage.reindex(patients, fill_value=0) for name, part in inputs.items()
    }
    notes = [note for part in inputs.values() for note in part.notes]
    notes += [f"{layer}: not given, so the other layers decide." for layer in absent]
    if unscored := int((status != "ok").sum()):
        notes.append(f"{unscored} of {len(patients)} patients have no score; `status` says why.")
    return Scores(table.reindex(patients).assign(**coverage, status=status), notes)


def _prepare_layer(saved: SavedModel, layer: str, new: pd.DataFrame, rescale: bool) -> _Input:
    scale, needed = saved.scales[layer], saved.needs(layer)
    new = _numbers(new, scale, layer)
    found = new.reindex(columns=needed).notna()
    missing = found.columns[~found.any()]
    counted = f"{layer}: {len(needed) - len(missing)} of the model's {len(needed)} features were found"
    if found.any().mean() < MIN_COVERAGE:
        raise UserError(
            f"{counted}, and {MIN_COVERAGE:.0%} are needed. Missing, for example: {', '.join(missing[:5])}."
            " Features are matched by name."
        )
    notes = [counted + ("." if found.all(axis=None) else "; missing values take the training mean.")]
    try:
        if rescale:
            new = scale.rescale(new)
            notes.append(
                f"{layer}: scaled within this cohort, which assumes a case mix like the training one."
            )
        elif mismatch := scale.mismatch(new):
            raise UserError(mismatch)
    except UserError as refusal:
        raise UserError(f"{layer} is not usable on the model's scale: {refusal}.") from None
    misfits = scale.misfits(new)
    shift, spread = scale.drift(new[misfits == ""])
    if shift > 0.75 or not 0.5 < spread < 2:
        notes.append(
            f"{layer}: the typical feature is shifted by {shift:.1f} training SDs and varies {spread:.1f}"
            " times as much. If the platform differs, absolute risks and subtypes are biased."
        )
    coverage = found.mean(axis=1)
    faults = misfits.map(lambda misfit: misfit and f"{layer} is on another scale: {misfit}")
    faults[coverage < MIN_COVERAGE] = f"under {MIN_COVERAGE:.0%} of the {layer} features have values"
    return _Input(_filled(new, scale, needed), coverage, faults, notes)


def _prepare_covariates(saved: SavedModel, new: pd.DataFrame | None, patients: pd.Index) -> _Input:
    scale, needed = saved.scales[COVARIATES], saved.needs(COVARIATES)
    if new is None:
        raise UserError(f"The model needs a clinical table with these covariates: {', '.join(needed)}.")
    new = _numbers(new, scale, "the clinical table").reindex(patients, columns=list(scale.features))
    found = new[needed].notna()
    coverage = found.mean(axis=1)
    fault = f"too few of the covariates ({', '.join(needed)}) are known"
    notes = [
        f"Covariate {name} is unknown for {count} of {len(patients)} patients, and takes the training mean."
        for name, count in (~found).sum().items()
        if count
    ]
    faults = (coverage < MIN_COVARIATES).map({True: fault, False: ""})
    for name, *training in zip(scale.features, scale.mean, scale.sd, scale.low, scale.high, strict=True):
        for patient, value in _implausible(new[name].dropna(), *training).items():
            faults[patient] = f"{name} = {value:g} is far outside the training values"
    for name, levels in saved.learnt_levels.items():
        for patient, value in new.loc[new[name].notna() & ~new[name].isin(levels), name].items():
            faults[patient] = f"too few training patients or events had {name} = {value:g}"
    return _Input(new[needed], coverage, faults, notes)


def _implausible(values: pd.Series, mean: float, sd: float, low: float, high: float) -> pd.Series:
    """A covariate's stray values. Another coding or unit, which puts every patient in doubt, is refused."""
    two_valued = np.isclose(sd**2, (high - mean) * (mean - low))
    fits = values.isin((low, high)) if two_valued else values.between(2 * low - high, 2 * high - low)
    stray = values[~fits & (high > low)]
    if len(stray) > (0 if two_valued else len(values) / 2):
        raise UserError(
            f"Covariate {values.name} is {stray.iloc[0]:g} for {stray.index[0]}, but was {low:g}"
            f" {'or' if two_valued else 'to'} {high:g} in training. Check its unit and coding."
        )
    return stray


def _numbers(new: pd.DataFrame, scale: TrainingScale, source: str) -> pd.DataFrame:
    """The columns that the model knows, as finite numbers or NaN."""
    new = new.loc[:, new.columns.isin(scale.features)]
    if not len(new):
        raise UserError(f"There are no patients in {source}.")
    for names in (new.index, new.columns):
        if names.has_duplicates:
            raise UserError(f"{names[names.duplicated()][0]!r} appears twice in {source}. Keep one.")
    try:
        values = new.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise UserError(f"There is text among the numbers of {source} ({error}).") from None
    if np.isinf(values).any():
        raise UserError(
            f"There is an infinite value in {source}, under {new.columns[np.isinf(values).any(0)][0]}."
        )
    return pd.DataFrame(values, new.index, new.columns)


def _filled(new: pd.DataFrame, scale: TrainingScale, needed: list[str]) -> pd.DataFrame:
    values = new.reindex(columns=needed).to_numpy()
    mean = pd.Series(scale.mean, scale.features)[needed].to_numpy()
    return pd.DataFrame(np.where(np.isnan(values), mean, values), new.index, needed)
