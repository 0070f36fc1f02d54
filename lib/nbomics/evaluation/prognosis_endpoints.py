"""Yes-or-no endpoints predicted from the prognostic score, and published results to set beside ours."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from nbomics.classification.metrics import interval, mcc, mcc_draws
from nbomics.core.files import BUNDLED
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.prognosis_selection import COMBINED, Selection
from nbomics.evaluation.prognosis_trials import Trial
from nbomics.survival.candidates import CLINICAL

DRAWS = 2000
MIN_CLASS = 3
ENDPOINT_COLUMNS = (
    *(
        "cohort",
        "endpoint",
        "status",
        "score",
        "threshold",
        "n_test",
        "mcc_test",
        "mcc_test_low",
        "mcc_test_high",
    ),
    *("clinical_test", "gain_test", "gain_test_low", "gain_test_high", "tainted"),
)


def best_threshold(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The threshold with the highest smoothed MCC, and that MCC.

    A patient near the threshold counts partly on each side (Silverman's bandwidth). The plain
    maximum would jump with single patients.
    """
    if np.ptp(scores) == 0:
        return np.inf, 0.0
    thresholds = np.linspace(np.quantile(scores, 0.02), np.quantile(scores, 0.98), 200)
    called = ndtr((scores - thresholds[:, None]) / (0.9 * scores.std() * len(scores) ** -0.2))
    share = called.mean(axis=1)
    smoothed = called @ (labels - labels.mean()) / len(labels) / (labels.std() * np.sqrt(share * (1 - share)))
    return float(thresholds[np.argmax(smoothed)]), float(smoothed.max())


def endpoint_table(selections: dict[str, Selection], trials: dict[str, Trial], seed: int) -> pd.DataFrame:
    """Test MCC by endpoint. Training patients decide which outcome's score is used, and where it is cut."""
    rows = [row for name, trial in trials.items() for row in _endpoint_rows(selections[name], trial, seed)]
    return pd.DataFrame(rows, columns=ENDPOINT_COLUMNS)


def _endpoint_rows(selection: Selection, trial: Trial, seed: int) -> Iterator[dict[str, Any]]:
    held_out = {
        model: selection.held_out[selection.reported[model]]
        .filter(regex="_score$")
        .groupby(level=0)
        .mean()
        .dropna()
        for model in (COMBINED, CLINICAL)
    }
    scored = trial.scores[COMBINED].filter(regex="_score$").dropna().index
    for endpoint, labels in trial.tested_on.endpoints.items():
        row = {"cohort": trial.tested_on.name, "endpoint": endpoint, "tainted": trial.tainted}
        train, test = labels[labels.index.isin(held_out[COMBINED].index)], labels[labels.index.isin(scored)]
        if trial.evaluation != "test" or test.empty:
            yield row | {"status": "no test patients"}
            continue
        if min(train.sum(), (1 - train).sum()) < MIN_CLASS:
            yield row | {"status": f"fewer than {MIN_CLASS} training patients in a class"}
            continue
        cuts = {model: _best_cut(scores.loc[train.index], train) for model, scores in held_out.items()}
        called = {
            model: trial.scores[model].loc[test.index, score] > cut for model, (score, cut) in cuts.items()
        }
        ours, theirs = (mcc(test, called[model]) for model in (COMBINED, CLINICAL))
        draws = {
            model: mcc_draws(test, calls, DRAWS, derive_seed(seed, endpoint))
            for model, calls in called.items()
        }
        row |= dict(zip(("score", "threshold"), cuts[COMBINED], strict=True))
        row |= dict(zip(("mcc_test_low", "mcc_test_high"), interval(draws[COMBINED]), strict=True))
        row |= dict(
            zip(("gain_test_low", "gain_test_high"), interval(draws[COMBINED] - draws[CLINICAL]), strict=True)
        )
        yield row | {
            "status": "ok",
            "n_test": len(test),
            "mcc_test": ours,
            "clinical_test": theirs,
            "gain_test": ours - theirs,
        }


def _best_cut(scores: pd.DataFrame, labels: pd.Series) -> tuple[str, float]:
    cuts = {
        name: best_threshold(column.to_numpy(), labels.to_numpy(float)) for name, column in scores.items()
    }
    best = max(cuts, key=lambda name: cuts[name][1])
    return best, cuts[best][0]


def beside_published(prognosis: pd.DataFrame, endpoints: pd.DataFrame) -> pd.DataFrame:
    """Our test results beside the published ones of `data/yardsticks.csv` for the same cohort."""
    tested = prognosis.query(
        "model == @COMBINED and evaluation == 'test' and patients == 'all' and status == 'ok'"
    )
    names = ["cohort", "predicted", "ours", "ours_low", "ours_high"]
    ours = [
        *(
            ("c_index", *row)
            for row in tested[["cohort", "outcome", "c_index", "c_low", "c_high"]].to_numpy()
        ),
        *(
            ("mcc", *row)
            for row in endpoints[["cohort", "endpoint", "mcc_test", "mcc_test_low", "mcc_test_high"]]
            .dropna()
            .to_numpy()
        ),
    ]
    table = pd.read_csv(BUNDLED / "data" / "yardsticks.csv").merge(
        pd.DataFrame(ours, columns=["measure", *names])
    )
    side = [table["published"] < table["ours_low"], table["published"] > table["ours_high"]]
    return table.assign(
        published_lies=np.select(side, ["below", "above"], "within") + np.array(" our interval")
    )
