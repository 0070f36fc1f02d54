"""A classifier's row in a results table: apparent, nested and test MCC, beside the clinical baseline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbomics.classification.metrics import interval, mcc, mcc_draws
from nbomics.core.cache import cached
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.clinical_baseline import clinical_predictions
from nbomics.evaluation.nesting import OK, Fit, Part, Problem

KEY_COLUMNS = ["cohort", "endpoint", "layers", "method", "classifier", "ranking"]
PREDICTION_COLUMNS = [*KEY_COLUMNS, "part", "patient", "label", "score", "predicted"]


def _with_interval(name: str) -> list[str]:
    return [name, f"{name}_low", f"{name}_high"]


PERFORMANCE_COLUMNS = [
    *KEY_COLUMNS,
    *["status", "n_train", "n_test", "n_features", "stability"],
    *_with_interval("mcc_test"),
    *_with_interval("mcc_nested"),
    *_with_interval("mcc_cv"),
    *["clinical_test", "clinical_nested"],
    *_with_interval("gain_test"),
    *_with_interval("gain_nested"),
    *["tainted_cv", "tainted_test"],
]


def row_key(problem: Problem, method: str, classifier: str, ranking: str) -> dict[str, str]:
    names = [problem.cohort, problem.endpoint, "+".join(problem.layers), method, classifier, ranking]
    return dict(zip(KEY_COLUMNS, names, strict=True))


def _held_out(problem: Problem, fits: Sequence[Fit]) -> list[tuple[str, pd.Series, slice]]:
    """The honest estimates that exist: each one's name, its true labels and the parts behind it."""
    return [
        (name, labels, behind)
        for name, labels, behind in [
            ("nested", problem.train, slice(1, None)),
            ("test", problem.test, slice(1)),
        ]
        if len(labels) and fits[behind] and all(fit.dap for fit in fits[behind])
    ]


@cached
def _clinical(parts: Sequence[Part], covariates: pd.DataFrame) -> pd.Series | None:
    predictions = [clinical_predictions(part, covariates) for part in parts]
    return None if any(prediction is None for prediction in predictions) else pd.concat(predictions)


def performance_row(
    problem: Problem,
    parts: Sequence[Part],
    fits: Sequence[Fit],
    method: str,
    classifier: str,
    ranking: str,
    status: str | None = None,
) -> dict[str, Any]:
    """`fits` holds one fit for each of `parts`. An estimate that does not exist is NaN."""
    row: dict[str, Any] = dict.fromkeys(PERFORMANCE_COLUMNS, np.nan) | row_key(
        problem, method, classifier, ranking
    )
    row["status"] = status or next((fit.status for fit in fits if fit.status != OK), OK)
    row["n_train"], row["n_test"] = len(problem.train), len(problem.test)
    row["tainted_cv"], row["tainted_test"] = problem.tainted_cv, problem.tainted_test
    if fits and fits[0].dap:
        row |= {
            name: getattr(fits[0].dap, name)
            for name in ["n_features", "stability", *_with_interval("mcc_cv")]
        }
    for name, labels, behind in _held_out(problem, fits):
        if labels.nunique() < 2:
            continue  # an MCC of zero would read as a failure to predict
        bootstrap = parts[0].settings.bootstraps, derive_seed(parts[0].seed, "patients")
        predicted = pd.concat([fit.scores["predicted"] for fit in fits[behind]]).loc[labels.index]
        estimate, draws = mcc(labels, predicted), mcc_draws(labels, predicted, *bootstrap)
        row.update(zip(_with_interval(f"mcc_{name}"), [estimate, *interval(draws)], strict=True))
        clinical = _clinical(parts[behind], problem.covariates)
        if clinical is not None:
            clinical = clinical.loc[labels.index]
            row[f"clinical_{name}"] = baseline = mcc(labels, clinical)
            gains = draws - mcc_draws(labels, clinical, *bootstrap)
            row.update(
                zip(_with_interval(f"gain_{name}"), [estimate - baseline, *interval(gains)], strict=True)
            )
    return row


def prediction_rows(
    problem: Problem, fits: Sequence[Fit], method: str, classifier: str, ranking: str
) -> pd.DataFrame:
    """Each training patient's out-of-fold prediction, and each test patient's prediction."""
    key = row_key(problem, method, classifier, ranking)
    tables = [
        pd.concat([fit.scores for fit in fits[behind]])
        .loc[labels.index]
        .assign(**key, part=name, patient=labels.index, label=labels)
        for name, labels, behind in _held_out(problem, fits)
    ]
    return stack(tables, PREDICTION_COLUMNS)


def stack(tables: Sequence[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """One table, which has its columns even if it has no rows."""
    filled = [table[columns] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)
