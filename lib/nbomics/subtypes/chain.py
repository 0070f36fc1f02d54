"""From units to subtypes: a Cox filter, k-means, and names that are frozen by training survival."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
from scipy.stats import false_discovery_control

from nbomics.subtypes.kmeans import calinski_harabasz, centroids, kmeans, silhouette, squared_distances
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.settings import SubtypeSettings
from nbomics.survival.concordance import concordance
from nbomics.survival.screen import cox_p

NO_SUBTYPE = -1
NO_UNIT = "no unit passed the Cox filter"
ONE_CLUSTER = "one cluster only"
CRITERIA = ("silhouette", "calinski_harabasz", "c_index")


class Encoder(Protocol):
    def encode(self, X: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Subtypes:
    """What a chain learned from its training patients. Label 0 is G1, which had the worst survival."""

    status: str
    """`ok`, or why there are no subtypes."""
    labels: np.ndarray
    kept: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """Positions of the units that were clustered."""
    centroids: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    criteria: dict[str, np.ndarray] = field(default_factory=dict)
    """Each `k` that was tried, and its value under each of `CRITERIA`."""
    encoder: Encoder | None = None
    """Takes the chain's input to its units. None where the input is the units."""

    @property
    def k(self) -> int:
        return len(self.centroids)

    @property
    def found(self) -> bool:
        return self.k > 1

    def assign(self, X: np.ndarray) -> np.ndarray:
        """Each new patient's label: that of the nearest training centroid."""
        return self._nearest(self._points(X)) if self.found else np.full(len(X), NO_SUBTYPE)

    def name_clusters(self, X: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """Labels for patients who were clustered apart: each cluster takes the nearest training name."""
        if not self.found:
            return np.full(len(X), NO_SUBTYPE)
        return self._nearest(centroids(self._points(X), clusters))[clusters]

    def _points(self, X: np.ndarray) -> np.ndarray:
        X = np.asarray(X)
        return (X if self.encoder is None else self.encoder.encode(X))[:, self.kept]

    def _nearest(self, points: np.ndarray) -> np.ndarray:
        return squared_distances(points, self.centroids).argmin(axis=1)


Chain = Callable[[np.ndarray, Outcomes, int], dict[str, Subtypes]]
"""Every step that sees outcomes: (patients x inputs, outcomes, seed) -> subtypes by method."""


def no_subtypes(status: str, patients: int) -> Subtypes:
    return Subtypes(status, np.full(patients, NO_SUBTYPE))


def subtype_names(labels: np.ndarray) -> np.ndarray:
    return np.array(["none" if label == NO_SUBTYPE else f"G{label + 1}" for label in labels], dtype=object)


def cox_filter(X: np.ndarray, outcomes: Outcomes, threshold: float, fdr: bool = False) -> np.ndarray:
    """Positions of the columns whose p, or with `fdr` its adjusted value, is low for any outcome."""
    passed = np.zeros(X.shape[1], dtype=bool)
    for _, known, time, event in outcomes:
        p = cox_p(X if known.all() else X[known], time, event)
        passed |= (false_discovery_control(p) if fdr else p) < threshold
    return np.flatnonzero(passed)


def fit_subtypes(
    units: np.ndarray,
    outcomes: Outcomes,
    settings: SubtypeSettings,
    seed: int,
    paper: Literal["P1", "P2"] = "P2",
) -> Subtypes:
    """P1 filters by FDR and picks k by silhouette. P2 filters by raw p and lets three criteria vote."""
    units = np.asarray(units, dtype=float)
    kept = cox_filter(units, outcomes, *((settings.unit_fdr, True) if paper == "P1" else (settings.unit_p,)))
    if not len(kept):
        return no_subtypes(NO_UNIT, len(units))
    points = units[:, kept]
    distances = squared_distances(points, points)
    excess = _observed_and_expected(outcomes)
    partitions = [_worst_first(clusters, excess) for clusters in _partitions(distances, settings, seed)]
    if not partitions:
        return Subtypes(ONE_CLUSTER, np.full(len(units), NO_SUBTYPE), kept)
    criteria = {
        "k": np.array([labels.max() + 1 for labels in partitions]),
        "silhouette": np.array([silhouette(distances, labels) for labels in partitions]),
        "calinski_harabasz": np.array([calinski_harabasz(distances, labels) for labels in partitions]),
        "c_index": np.array([_untied_c(labels, outcomes) for labels in partitions]),
    }
    by_silhouette, by_variance, by_survival = (criteria[name].argmax() for name in CRITERIA)
    outvoted = paper == "P2" and by_variance == by_survival
    labels = partitions[by_variance if outvoted else by_silhouette]
    return Subtypes("ok", labels, kept, centroids(points, labels), criteria)


def name_by_survival(points: np.ndarray, clusters: np.ndarray | None, outcomes: Outcomes) -> Subtypes:
    """Subtypes from clusters (numbered from 0) that were found without a second Cox filter."""
    if clusters is None or len(np.unique(clusters)) < 2:
        return no_subtypes(ONE_CLUSTER, len(points))
    labels = _worst_first(clusters, _observed_and_expected(outcomes))
    return Subtypes("ok", labels, np.arange(points.shape[1]), centroids(points, labels))


def cluster_by_silhouette(points: np.ndarray, settings: SubtypeSettings, seed: int) -> np.ndarray:
    """Cluster numbers that owe nothing to outcomes; all 0 where the points cannot be split."""
    distances = squared_distances(points, points)
    return max(
        _partitions(distances, settings, seed),
        key=lambda clusters: silhouette(distances, clusters),
        default=np.zeros(len(points), dtype=int),
    )


def bottleneck_chain(
    units: np.ndarray, outcomes: Outcomes, seed: int, *, settings: SubtypeSettings, outcome: str
) -> dict[str, Subtypes]:
    """P1's chain. Its network saw no outcomes, so a rerun may start from the same units."""
    return {"bottleneck": fit_subtypes(units, outcomes.only(outcome), settings, seed, "P1")}


def _partitions(distances: np.ndarray, settings: SubtypeSettings, seed: int) -> list[np.ndarray]:
    counts = range(settings.min_k, min(settings.max_k, len(distances) - 1) + 1)
    tried = (kmeans(distances, k, settings.starts, seed) for k in counts)
    return [clusters for clusters in tried if clusters is not None]


def _observed_and_expected(outcomes: Outcomes) -> np.ndarray:
    """2 x patients: events, and the events expected if all shared one hazard, summed over outcomes."""
    counts = np.zeros((2, len(outcomes.time)))
    for _, known, time, event in outcomes:
        event_times = np.sort(time[event])
        at_risk = len(time) - np.searchsorted(np.sort(time), event_times)
        hazard = np.concatenate([[0], np.cumsum(1 / at_risk)])
        counts[:, known] += [event, hazard[np.searchsorted(event_times, time, side="right")]]
    return counts


def _worst_first(clusters: np.ndarray, counts: np.ndarray) -> np.ndarray:
    observed, expected = (np.bincount(clusters, weights) for weights in counts)
    # A cluster that was never at risk ranks as average, and of two without events the longer-lived is better.
    ratio = (observed + 1e-9) / (expected + 1e-9)
    return np.argsort(np.argsort(-ratio, kind="stable"))[clusters]


def _untied_c(labels: np.ndarray, outcomes: Outcomes) -> float:
    """The mean over outcomes. Harrell's C would reward a larger k merely for tying fewer pairs."""
    values = [
        concordance(time, event, -labels[known], untied=True).value for _, known, time, event in outcomes
    ]
    return float(np.nan_to_num(values, nan=0.5).mean())
