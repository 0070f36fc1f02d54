"""ΔMCC: the best integration against the best single layer, on the same patients."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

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


def rows_with(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    return table[(table[list(values)] == list(values.values())).all(axis=1)]


class Side(NamedTuple):
    """Rows of performance, and the per-patient predictions behind them."""

    rows: pd.DataFrame
    predictions: pd.DataFrame

    def matching(self, **values: Any) -> "Side":
        return Side(*(rows_with(table, **values) for table in self))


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
        alone = Side(performance_table(singles), prediction_table(singles))
        together = Side(integration, predictions).matching(cohort=cohort.name, layers="+".join(pair))
        tables.append(pd.DataFrame(deltas(alone, together, dap.bootstraps, seed), columns=DELTA_COLUMNS))
    return stack(tables, DELTA_COLUMNS)


def deltas(alone: Side, together: Side, bootstraps: int, seed: int) -> Iterator[dict[str, Any]]:
    """Rows of ΔMCC for one pair of layers."""
    for run in together.rows[RUN_COLUMNS].drop_duplicates().to_dict("records"):
        setting = {name: run[name] for name in ("endpoint", "classifier", "ranking")}
        sides = alone.matching(**setting), together.matching(**setting)
        for estimate, (picked_on, scored_on) in _ESTIMATES.items():
            pick, score = f"mcc_{picked_on}", f"mcc_{scored_on}"
            entrants = [side.rows.dropna(subset=[pick, score]) for side in sides]
            if any(rows.empty for rows in entrants):
                continue
            winners = [rows.nlargest(1, pick) for rows in entrants]
            single, joint = (rows.iloc[0] for rows in winners)
            low = high = np.nan
            if scored_on != "cv":
                # A best that was picked on these same patients is picked again in every resample.
                finalists = entrants if pick == score else winners
                before, after = (
                    _best_draws(rows, side.predictions, scored_on, bootstraps, derive_seed(seed, "delta"))
                    for rows, side in zip(finalists, sides, strict=True)
                )
                low, high = interval(after - before)
            yield run | {
                "estimate": estimate,
                "patients": joint.n_test if scored_on == "test" else joint.n_train,
                "best_layer": single.layers,
                "best_method": joint.method,
                "mcc_single": single[score],
                "mcc_integration": joint[score],
                "delta": joint[score] - single[score],
                "delta_low": low,
                "delta_high": high,
                "tainted": bool(joint.tainted_test if scored_on == "test" else joint.tainted_cv),
            }


def _best_draws(
    rows: pd.DataFrame, predictions: pd.DataFrame, part: str, draws: int, seed: int
) -> np.ndarray:
    """The highest MCC among the models of `rows`, in each resample of the patients."""
    theirs = predictions[predictions.part == part].merge(rows[KEY_COLUMNS]).sort_values("patient")
    models = theirs.groupby(["layers", "method"])
    return np.max([mcc_draws(model.label, model.predicted, draws, seed) for _, model in models], axis=0)
