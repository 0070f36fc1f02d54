"""The Cox screen against a lifelines loop and a loop over R's `coxph.fit`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

from benchmarks.harness import Comparison, Growth, measure_growth, timed
from nbomics.survival.candidates import Training, fit_candidate
from nbomics.survival.concordance import concordance
from nbomics.survival.screen import cox_screen
from nbomics.survival.settings import RiskFitSettings

PATIENTS, FEATURES, LIFELINES_FEATURES = 249, 40_000, 200

# With no iterations, coxph.fit stops at the score test, which is all that is needed.
R_LOOP = """
library(survival); files <- commandArgs(TRUE); outcome <- read.csv(files[1])
X <- matrix(readBin(files[2], "double", file.size(files[2]) / 8), nrow(outcome))
y <- Surv(outcome$time, outcome$event); control <- coxph.control(iter.max = 0)
score <- function(j)
  coxph.fit(X[, j, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL, FALSE)$score
seconds <- system.time(chi2 <- vapply(seq_len(ncol(X)), score, 0))[["elapsed"]]
cat(sprintf("%.17g", c(seconds, chi2)))
"""


def simulate(patients: int, features: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Follow-up in whole months, so that many times are tied."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((patients, features))
    death, censoring = rng.exponential(60 * np.exp(-X[:, 0])), rng.uniform(1, 100, patients)
    return pd.DataFrame(X, copy=False), np.ceil(np.minimum(death, censoring)), death < censoring


def comparisons(scale: float = 1.0) -> Iterator[Comparison]:
    features = max(int(FEATURES * scale), LIFELINES_FEATURES)
    X, time, event = simulate(PATIENTS, features)
    cox_screen(X, time, event)
    runs = [timed(lambda: cox_screen(X, time, event)) for _ in range(5)]
    ours, seconds = runs[0][0], float(np.median([seconds for _, seconds in runs]))
    size = f"{PATIENTS} x {features:,}"

    count = max(int(LIFELINES_FEATURES * min(scale, 1)), 20)
    z, peer_seconds = timed(lambda: [lifelines_z(X[column], time, event) for column in range(count)])
    correlation = np.corrcoef(z, ours["z"][:count])[0, 1]
    yield Comparison(
        "Cox screen, Efron ties",
        "a lifelines loop",
        f"{size} (lifelines timed on {count} features, and scaled)",
        seconds,
        peer_seconds * features / count,
        2000,
        f"r = {correlation:.4f} with its Wald z (it has no score test)",
        bool(correlation > 0.99),
    )

    r_seconds, agreement, agrees = np.nan, "skipped: R is not installed", True
    if shutil.which("Rscript"):
        r_seconds, *chi2 = _r_scores(X, time, event)
        difference = np.abs(chi2 - ours["chi2"]).max()
        agreement, agrees = f"largest difference in chi-square {difference:.0e}", bool(difference < 1e-8)
    yield Comparison(
        "Cox screen, Efron ties", "a loop over R's coxph.fit", size, seconds, r_seconds, 10, agreement, agrees
    )


def lifelines_z(feature: pd.Series, time: np.ndarray, event: np.ndarray) -> float:
    model = CoxPHFitter().fit(pd.DataFrame({"x": feature, "time": time, "event": event}), "time", "event")
    return model.params_["x"] / model.standard_errors_["x"]


def _r_scores(X: pd.DataFrame, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """R's own time for the loop, then each feature's statistic."""
    with tempfile.TemporaryDirectory() as folder:
        script, outcome, matrix = (Path(folder, name) for name in ("loop.R", "outcome.csv", "matrix.bin"))
        script.write_text(R_LOOP)
        pd.DataFrame({"time": time, "event": event.astype(int)}).to_csv(outcome)
        matrix.write_bytes(X.to_numpy().tobytes(order="F"))
        done = subprocess.run(["Rscript", script, outcome, matrix], capture_output=True, check=True)
    return np.array(done.stdout.split(), dtype=float)


def _fit_ridge(X: pd.DataFrame, time: np.ndarray, event: np.ndarray) -> None:
    survival = {"os": pd.DataFrame({"time": time * 30, "event": event})}
    fit_candidate("ridge", Training(X, np.zeros(X.shape[1], dtype=int), survival), RiskFitSettings(), 0)


def growth() -> Iterator[Growth]:
    X, time, event = simulate(50, 100)
    cox_screen(X, time, event)
    concordance(time, event, X[0])
    _fit_ridge(X, time, event)
    for patients, features in ((PATIENTS, FEATURES), (10 * PATIENTS, FEATURES), (PATIENTS, 10 * FEATURES)):
        X, time, event = simulate(patients, features)
        size = f"{patients:,} x {features:,}"
        yield measure_growth("Cox screen", size, partial(cox_screen, X, time, event))
        tenth = X.iloc[:, : features // 10].copy()
        size = f"{patients:,} x {tenth.shape[1]:,}"
        yield measure_growth(
            "Ridge Cox with its penalty search", size, partial(_fit_ridge, tenth, time, event)
        )
        if features == FEATURES:
            work = partial(concordance, time, event, X[0])
            yield measure_growth("Harrell's C with its interval", f"{patients:,} patients", work)
