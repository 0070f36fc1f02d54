"""The rSNF ranking against snfpy's affinity and scikit-learn's spectral clustering, on one core."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import snf
from scipy.stats import spearmanr
from sklearn.cluster import spectral_clustering
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from benchmarks.harness import Comparison, Growth, measure_growth, timed
from nbomics.fusion.clustering import spectral_clusters
from nbomics.fusion.rsnf import rsnf_ranking

K, ALPHA = 20, 0.5


def simulated_layers(patients: int, features: int) -> list[np.ndarray]:
    """Two layers in which three groups of patients shift each feature by a different amount."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(patients, features))
    shifts = rng.normal(size=(3, features)) * rng.exponential(0.7, features)
    for patient in range(patients):
        values[patient] += shifts[patient % 3]
    return np.array_split(values, 2, axis=1)


def one_network_a_feature(layers: list[np.ndarray], cluster) -> np.ndarray:
    """rSNF scores by the plain route: snfpy's affinity for each feature, then `cluster(network)`."""
    with warnings.catch_warnings(action="ignore"):
        fused = cluster(snf.snf(snf.make_affinity(*layers, K=K, mu=ALPHA), K=K))
        return np.array(
            [
                normalized_mutual_info_score(
                    fused, cluster(snf.make_affinity(x[:, None], K=K, mu=ALPHA)), average_method="geometric"
                )
                for layer in layers
                for x in layer.T
            ]
        )


def comparisons(scale: float = 1.0) -> Iterator[Comparison]:
    features = max(20, round(1200 * scale))
    layers = simulated_layers(249, features)
    rsnf_ranking(simulated_layers(30, 4))
    with threadpool_limits(1):
        ours, ours_s = timed(lambda: rsnf_ranking(layers, K, ALPHA, n_jobs=1).sort_index().to_numpy())
        # The peer is told the number of clusters, which we must find for each feature.
        k_means = partial(spectral_clustering, n_clusters=3, random_state=0)
        _, peer_s = timed(lambda: one_network_a_feature(layers, k_means))
        dense = one_network_a_feature(layers, spectral_clusters)
    # scikit-learn ends in k-means, a different procedure, so agreement is with the dense Yu-Shi method.
    rho, equal = spearmanr(ours, dense).statistic, np.mean(np.abs(ours - dense) < 1e-4)
    yield Comparison(
        "rSNF ranking",
        "snfpy affinity + scikit-learn spectral clustering",
        f"249 x {features:,} (a slice: the cost is per feature), one core",
        ours_s,
        peer_s,
        20,
        f"Spearman {rho:.4f} with the dense method; {equal:.1%} of scores within 1e-4",
        bool(rho >= 0.99),
    )


def growth() -> Iterator[Growth]:
    rsnf_ranking(simulated_layers(30, 4))
    series = [
        ("rSNF ranking", 20, [(249, 4_000), (249, 40_000), (25, 40_000), (25, 400_000)]),
        # At 2,500 patients snfpy's twenty rounds of dense products would hide the cost of the features.
        ("rSNF ranking, one round of fusion", 1, [(250, 40), (2_500, 40)]),
    ]
    for work, rounds, sizes in series:
        for patients, features in sizes:
            ranking = partial(rsnf_ranking, simulated_layers(patients, features), rounds=rounds, n_jobs=-1)
            yield measure_growth(work, f"{patients:,} x {features:,}", ranking)
