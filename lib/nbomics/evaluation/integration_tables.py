"""The results of juxt, rSNF and INF as tables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from nbomics.classification.dap import DapResult
from nbomics.evaluation.integration import Integration
from nbomics.evaluation.nesting import OK
from nbomics.evaluation.performance import (
    KEY_COLUMNS,
    PERFORMANCE_COLUMNS,
    PREDICTION_COLUMNS,
    performance_row,
    prediction_rows,
    row_key,
    stack,
)


def integration_table(runs: Sequence[Integration]) -> pd.DataFrame:
    """The columns of a single layer's rows, the tuned K and alpha, and INF's count of juxt fallbacks."""
    rows = []
    for run in runs:
        tuned = run.rankings[0].tuning[:1] if run.rankings else pd.DataFrame()
        for key, fits in run.fits.items():
            scored = run.scored_fits(*key)
            row = performance_row(
                run.problem, run.parts, scored, *key, None if run.status == OK else run.status
            )
            if key[0] != "juxt" and len(tuned):
                row |= {"k": tuned.k[0], "alpha": tuned.alpha[0]}
            fallbacks = sum(used is not fit for used, fit in zip(scored, fits, strict=True))
            rows.append(row | {"outer_folds": len(fits[1:]), "fallback_folds": fallbacks})
    return pd.DataFrame(rows, columns=[*PERFORMANCE_COLUMNS, "k", "alpha", "outer_folds", "fallback_folds"])


def prediction_table(runs: Sequence[Integration]) -> pd.DataFrame:
    tables = [prediction_rows(run.problem, run.scored_fits(*key), *key) for run in runs for key in run.fits]
    return stack(tables, PREDICTION_COLUMNS)


def final_models(runs: Sequence[Integration]) -> Iterator[tuple[Integration, dict[str, str], DapResult]]:
    """Each DAP that was fitted on all training patients, with its run and the key of its row."""
    for run in runs:
        for key, fits in run.fits.items():
            if fits and fits[0].dap:
                yield run, row_key(run.problem, *key), fits[0].dap


def signature_table(runs: Sequence[Integration]) -> pd.DataFrame:
    """The features of each final model, best first, with the layer that each comes from."""
    tables = []
    for run, key, dap in final_models(runs):
        first, second = run.problem.layers
        features = pd.Index(dap.features)
        layer = np.where(features.str.startswith(f"{first}:"), first, second)
        tables.append(
            pd.DataFrame(key | {"rank": range(1, len(features) + 1), "feature": features, "layer": layer})
        )
    return stack(tables, [*KEY_COLUMNS, "rank", "feature", "layer"])


def tuning_table(runs: Sequence[Integration]) -> pd.DataFrame:
    """The score of every K and alpha on all training patients, the chosen pair first."""
    tables = [
        run.rankings[0].tuning.assign(**row_key(run.problem, "", "", "")) for run in runs if run.rankings
    ]
    return stack(tables, ["cohort", "endpoint", "layers", "k", "alpha", "nmi"])
