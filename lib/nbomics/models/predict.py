"""Scoring new patients from their files."""

import json
from pathlib import Path

import pandas as pd

from nbomics.cohort.new_patients import read_new_covariates, read_new_layer
from nbomics.models.scoring import Scores, check_layer_names, score_patients
from nbomics.models.store import load_model
from nbomics.survival.risk_model import COVARIATES


def predict_files(model: Path, layers: dict[str, Path], clinical: Path | None, rescale: bool) -> Scores:
    """The scores, with a `patient` column, and notes to show. Files are read as the training files were."""
    saved = load_model(model)
    check_layer_names(saved, layers)
    description = json.loads(saved.description)
    tables = {}
    for layer, path in layers.items():
        users = [part for part in (saved, *saved.companions) if layer in part.layers]
        features = sorted({feature for part in users for feature in part.scales[layer].features})
        tables[layer] = read_new_layer(path, description, layer, features)
    covariates = None
    if clinical and COVARIATES in saved.scales:
        patients = pd.Index(sorted({patient for table in tables.values() for patient in table.index}))
        covariates = read_new_covariates(clinical, description, saved.needs(COVARIATES), patients)
    table, notes = score_patients(saved, tables, covariates, rescale)
    return Scores(table.reset_index(), notes)
