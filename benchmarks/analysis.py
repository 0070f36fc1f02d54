"""One endpoint's whole analysis beside the same written plainly on scikit-learn, snfpy and lifelines."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.cluster import spectral_clustering
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import nbomics
from benchmarks import cox, dap, rsnf
from benchmarks.harness import Comparison, timed

REPEATS = 10


def _ours(X: np.ndarray, y: np.ndarray, time: np.ndarray, event: np.ndarray) -> list[Callable]:
    def curve(classifier: str) -> np.ndarray:
        return nbomics.run_dap(X, y, classifier, n_jobs=1, settings=dap.SETTINGS).curve["mcc"].to_numpy()

    return [
        lambda: np.concatenate([curve("rf"), curve("lsvm")]),
        lambda: nbomics.rsnf_ranking(np.array_split(X, 2, axis=1), rsnf.K, rsnf.ALPHA, n_jobs=1),
        lambda: nbomics.cox_screen(pd.DataFrame(X), time, event)["z"],
    ]


def _plain(X: np.ndarray, y: np.ndarray, time: np.ndarray, event: np.ndarray) -> list[Callable]:
    forest = partial(RandomForestClassifier, dap.SETTINGS.trees, random_state=0)
    cluster = partial(spectral_clustering, n_clusters=3, random_state=0)
    return [
        lambda: np.concatenate([dap.plain_dap(X, y, forest)[0], dap.plain_dap(X, y, None)[0]]),
        lambda: rsnf.one_network_a_feature(np.array_split(X, 2, axis=1), cluster),
        lambda: [cox.lifelines_z(pd.Series(column), time, event) for column in X.T],
    ]


def _run(steps: list[Callable]) -> tuple[list, float]:
    """The DAPs cost the same in each repeat, so one is timed and counted ten times."""
    results, seconds = zip(*map(timed, steps), strict=True)
    return list(results), REPEATS * seconds[0] + sum(seconds[1:])


def comparisons(scale: float = 1.0) -> Iterator[Comparison]:
    X, y = dap.simulate(dap.PATIENTS, max(round(1000 * scale), 100))
    _, time, event = cox.simulate(dap.PATIENTS, 1)
    with threadpool_limits(1):
        _run(_ours(X[:, :20], y, time, event))
        ours, ours_s = _run(_ours(X, y, time, event))
        plain, plain_s = _run(_plain(X, y, time, event))
    gap, correlation = np.abs(ours[0] - plain[0]).mean(), np.corrcoef(ours[2], plain[2])[0, 1]
    yield Comparison(
        "RF and LSVM DAPs, rSNF and a Cox screen together",
        "scikit-learn, snfpy and lifelines",
        f"{len(X)} x {X.shape[1]:,}, one core (one DAP repeat timed, ten counted)",
        ours_s,
        plain_s,
        20,
        f"MCC curves {gap:.3f} apart; Cox z r = {correlation:.4f}",
        bool(gap < 0.05 and correlation > 0.99),
    )
