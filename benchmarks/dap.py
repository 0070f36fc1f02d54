"""A whole DAP beside the same protocol on scikit-learn, scikit-learn-intelex and R's ranger, on one core."""

import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import matthews_corrcoef
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.harness import Comparison, Growth, measure_growth, timed
from nbomics.classification.dap import CLASSIFIERS, run_dap
from nbomics.classification.ladder import feature_steps, prepare, score_fold
from nbomics.classification.settings import DapSettings
from nbomics.core.folds import Fold, stratified_folds
from nbomics.core.seeds import derive_seed

SETTINGS = DapSettings(repeats=1)
PATIENTS, FEATURES = 249, 40_000

RANGER = """
setwd(commandArgs(TRUE)[1])
part <- scan("part", quiet = TRUE); y <- factor(scan("y", quiet = TRUE)); steps <- scan("steps", quiet = TRUE)
X <- matrix(readBin("X", "double", length(y) * max(steps)), length(y)); colnames(X) <- seq_len(ncol(X))
grow <- function(rows, columns, ...) ranger::ranger(
  x = X[rows, columns, drop = FALSE], y = y[rows], num.threads = 1, oob.error = FALSE, seed = 1, ...)
seconds <- system.time({
  scores <- positions <- NULL
  for (held in lapply(unique(part), `==`, part)) {
    full <- grow(!held, TRUE, importance = "impurity")
    ranked <- order(-full$variable.importance)
    positions <- cbind(positions, order(ranked))
    scores <- rbind(scores, sapply(steps, function(step) {
      top <- if (step == ncol(X)) TRUE else ranked[1:step]
      model <- if (step == ncol(X)) full else grow(!held, top)
      called <- predict(model, X[held, top, drop = FALSE], num.threads = 1)$predictions
      if (length(unique(called)) < 2) 0 else cor(called == 1, y[held] == 1)
    }))
  }
  borda <- order(rowMeans(positions))
  grow(TRUE, borda[1:steps[which.max(colMeans(scores))]])
})[["elapsed"]]
cat(seconds, colMeans(scores), borda - 1)
"""

Outcome = tuple[np.ndarray, np.ndarray]
"""The mean MCC of each step, and the Borda list."""


def simulate(patients: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """One feature in a hundred follows a noisy copy of the label, each with its own strength."""
    rng = np.random.default_rng(0)
    y = (rng.random(patients) < 0.37).astype(int)
    values = rng.normal(size=(features, patients))
    values[::100] += np.outer(rng.exponential(0.4, len(values[::100])), y + rng.normal(0, 0.35, patients))
    return values.T, y


def _folds(y: np.ndarray) -> list[Fold]:
    return stratified_folds(y, SETTINGS.folds, 1, seed=0)


def _svm(cost: float) -> LinearSVC:
    return LinearSVC(C=cost, class_weight="balanced", random_state=0)


def _tuned_svm(Z: np.ndarray, y: np.ndarray, fold: int) -> Callable:
    scores = np.zeros(len(SETTINGS.c_grid))
    for train, test in stratified_folds(y, 2, SETTINGS.c_splits, derive_seed(0, "fold", fold))[::2]:
        fitted, held_out = Z[train], Z[test]
        scores += [
            matthews_corrcoef(y[test], _svm(c).fit(fitted, y[train]).predict(held_out))
            for c in SETTINGS.c_grid
        ]
    return partial(_svm, SETTINGS.c_grid[np.argmax(scores.round(12))])


def plain_dap(X: np.ndarray, y: np.ndarray, forest: Callable | None) -> Outcome:
    """The protocol on the given forest, or else on `LinearSVC`. It is spared the variance filter."""
    steps, scores, positions = feature_steps(X.shape[1], SETTINGS), [], []
    for number, (train, test) in enumerate(_folds(y)):
        Z = X if forest else StandardScaler().fit(X[train]).transform(X)
        fitted, held_out = Z[train], Z[test]
        new_model = forest or _tuned_svm(fitted, y[train], number)
        full = new_model().fit(fitted, y[train])
        ranked = np.argsort(-(full.feature_importances_ if forest else np.abs(full.coef_[0])))
        tops = [ranked[:step] for step in steps[:-1]]
        calls = [new_model().fit(fitted[:, top], y[train]).predict(held_out[:, top]) for top in tops]
        scores.append([matthews_corrcoef(y[test], called) for called in [*calls, full.predict(held_out)]])
        positions.append(np.argsort(ranked))
    curve, borda = np.mean(scores, axis=0), np.argsort(np.mean(positions, axis=0), kind="stable")
    new_model().fit(Z[:, borda[: steps[curve.argmax()]]], y)
    return curve, borda


def _ranger(X: np.ndarray, y: np.ndarray) -> tuple[Outcome | None, float]:
    """Timed inside R, so that starting R and reading the matrix do not count."""
    has_ranger = ["Rscript", "-e", "library(ranger)"]
    if not shutil.which("Rscript") or subprocess.run(has_ranger, capture_output=True).returncode:
        return None, np.nan
    steps, part = feature_steps(X.shape[1], SETTINGS), np.empty(len(y))
    for number, fold in enumerate(_folds(y)):
        part[fold.test] = number
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        X.T.tofile(folder / "X")
        for file, numbers in {"y": y, "part": part, "steps": steps}.items():
            np.savetxt(folder / file, numbers)
        (folder / "dap.R").write_text(RANGER)
        output = subprocess.check_output(["Rscript", folder / "dap.R", folder], text=True)
    seconds, curve, borda = np.split(np.array(output.split(), float), [1, 1 + len(steps)])
    return (curve, borda.astype(int)), seconds[0]


def _intelex(X: np.ndarray, y: np.ndarray) -> tuple[Outcome | None, float]:
    if not importlib.util.find_spec("sklearnex"):
        return None, np.nan
    from sklearnex.ensemble import RandomForestClassifier as IntelForest

    forest = partial(IntelForest, SETTINGS.trees, random_state=0, n_jobs=1)
    forest().fit(X[:, :5], y)
    return timed(lambda: plain_dap(X, y, forest))


def _agreement(ours: Outcome, theirs: Outcome | None, classifier: str) -> tuple[str, bool]:
    """Two SVMs should coincide; two forests differ as much as two seeds do."""
    if theirs is None:
        return "not installed", True
    top = max(len(ours[1]) // 1000, 3)
    gap, shared = np.abs(ours[0] - theirs[0]).mean(), len(np.intersect1d(ours[1][:top], theirs[1][:top]))
    widest_gap, least_share = (0.07, 0.65) if classifier == "rf" else (0.005, 0.95)
    text = f"MCC curves {gap:.3f} apart; {shared} of the top {top} features shared"
    return text, bool(gap <= widest_gap and shared >= least_share * top)


def comparisons(scale: float = 1.0) -> Iterator[Comparison]:
    X, y = simulate(PATIENTS, max(round(FEATURES * scale), 100))
    size = f"{PATIENTS} x {X.shape[1]:,}, one repeat of 5 folds, one core"
    forest = partial(RandomForestClassifier, SETTINGS.trees, random_state=0)
    peers = {
        ("rf", "RF DAP, 500 trees, all steps"): [
            ("scikit-learn", 15, lambda: timed(lambda: plain_dap(X, y, forest))),
            ("scikit-learn-intelex", 4, lambda: _intelex(X, y)),
            ("R's ranger", 4, lambda: _ranger(X, y)),
        ],
        ("lsvm", "LSVM DAP with its C search"): [
            ("LinearSVC", 25, lambda: timed(lambda: plain_dap(X, y, None)))
        ],
    }
    for (classifier, work), rivals in peers.items():
        run = partial(run_dap, y=y, classifier=classifier, n_jobs=1, settings=SETTINGS)
        run(X[:, :100])
        result, ours_s = timed(partial(run, X))
        ours = result.curve["mcc"].to_numpy(), result.borda.index.to_numpy(dtype=int)
        for against, target, run_peer in rivals:
            with threadpool_limits(1):
                theirs, peer_s = run_peer()
            yield Comparison(
                work, against, size, ours_s, peer_s, target, *_agreement(ours, theirs, classifier)
            )


def _one_fold(X: np.ndarray, y: np.ndarray, classifier: str) -> None:
    with threadpool_limits(1):
        score_fold((_folds(y)[0], 0), prepare(X, y, SETTINGS), classifier, ["native"], SETTINGS)


def growth() -> Iterator[Growth]:
    for patients, features in [(PATIENTS, FEATURES), (2500, FEATURES), (PATIENTS, 10 * FEATURES)]:
        X, y = simulate(patients, features)
        for classifier in CLASSIFIERS:
            _one_fold(X[:300, :10], y[:300], classifier)  # more than 256 patients compile a second variant
            work = f"{classifier.upper()} DAP, preparation and one fold"
            yield measure_growth(work, f"{patients:,} x {features:,}", partial(_one_fold, X, y, classifier))
