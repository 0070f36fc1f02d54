"""ΔMCC: the best integration against the best single layer, on the same patients."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from nbomics.classification.metrics import interval, mcc_draws
from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.integration import layer_pairs
from nbomics.evaluation.performance import KEY_COLUMNS, stack
from nbomics.evaluation.single_datasets import performance_table, prediction_table, run_single_datasets

RUN_COLUMNS = ["cohort", "endpoint", "layers", "classifier", "ranking"]
DELTA_COLUMNS = [
    *RUN_COLUMNS,
    *["estimate", "patients", "best_layer", "best_method", "mcc_single", "mcc_integration"],
    *["delta", "delta_low", "delta_high", "tainted"],
]
# The MCC that picks each side's best model, and the MCC on which the two then compete.
_ESTIMATES = {
    "chosen": ("nested", "test"),
    "test": ("test", "test"),
    "nested": ("nested", "nested"),
    "cv": ("cv", "cv"),
}


Model = dict[str, Any]
"""A row of performance, with its MCC on resampled patients under `draws_nested` and `draws_test`."""


def delta_table(
    cohort: Cohort,
    integration: pd.DataFrame,
    predictions: pd.DataFrame,
    dap: DapSettings,
    nested: NestedSettings,
    seed: int,
) -> pd.DataFrame:
    """Every run's ΔMCC, by each estimate that exists for it.

    The single layers are fitted on the patients who have both. Where no patient lacks a layer,
    these are the single-layer runs themselves, and they come from the cache.
    """
    tables = []
    for pair in layer_pairs(cohort):
        patients = cohort.patients(pair)
        paired = replace(cohort, layers={name: cohort.layers[name].loc[patients] for name in pair})
        singles = run_single_datasets(paired, dap, nested, seed)
        own = integration[(integration.cohort == cohort.name) & (integration.layers == "+".join(pair))]
        alone = models(performance_table(singles), prediction_table(singles), dap.bootstraps, seed)
        together = models(own, predictions, dap.bootstraps, seed)
        tables.append(pd.DataFrame(deltas(alone, together), columns=DELTA_COLUMNS))
    return stack(tables, DELTA_COLUMNS)


def models(performance: pd.DataFrame, predictions: pd.DataFrame, bootstraps: int, seed: int) -> list[Model]:
    """Models that scored the same patients get the same resamples, so their differences are paired."""
    found = {tuple(row[name] for name in KEY_COLUMNS): row for row in performance.to_dict("records")}
    theirs = predictions.merge(performance[KEY_COLUMNS]).sort_values("patient")
    for (*key, part), own in theirs.groupby([*KEY_COLUMNS, "part"]):
        draws = mcc_draws(own.label, own.predicted, bootstraps, derive_seed(seed, "delta"))
        found[tuple(key)][f"draws_{part}"] = draws
    return list(found.values())


def deltas(alone: list[Model], together: list[Model]) -> Iterator[dict[str, Any]]:
    """Rows of ΔMCC for one pair of layers."""
    setting = itemgetter("endpoint", "classifier", "ranking")
    for run, (estimate, (picked_on, scored_on)) in product(
        dict.fromkeys(map(setting, together)), _ESTIMATES.items()
    ):
        pick, score = f"mcc_{picked_on}", f"mcc_{scored_on}"
        entrants = [
            [model for model in side if setting(model) == run and pd.notna(model[pick] + model[score])]
            for side in (alone, together)
        ]
        if not all(entrants):
            continue
        single, joint = (max(side, key=itemgetter(pick)) for side in entrants)
        low = high = np.nan
        if scored_on != "cv":
            # A best that was picked on these same patients is picked again in every resample.
            finalists = entrants if pick == score else [[single], [joint]]
            before, after = (
                np.max([model[f"draws_{scored_on}"] for model in side], axis=0) for side in finalists
            )
            low, high = interval(after - before)
        yield {name: joint[name] for name in RUN_COLUMNS} | {
            "estimate": estimate,
            "patients": joint["n_test" if scored_on == "test" else "n_train"],
            "best_layer": single["layers"],
            "best_method": joint["method"],
            "mcc_single": single[score],
            "mcc_integration": joint[score],
            "delta": joint[score] - single[score],
            "delta_low": low,
            "delta_high": high,
            "tainted": joint["tainted_test" if scored_on == "test" else "tainted_cv"],
        }
