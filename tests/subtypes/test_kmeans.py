import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from nbomics.subtypes.kmeans import calinski_harabasz, centroids, kmeans, silhouette, squared_distances

POINTS = np.random.default_rng(0).normal(size=(90, 7))
DISTANCES = squared_distances(POINTS, POINTS)


@pytest.mark.parametrize("k", [2, 3, 6])
def test_sum_of_squares_is_no_worse_than_scikit_learns(k):
    clusters = kmeans(DISTANCES, k, 100, seed=0)
    ours = ((POINTS - centroids(POINTS, clusters)[clusters]) ** 2).sum()
    assert set(clusters) == set(range(k))
    assert ours <= KMeans(k, n_init=100, random_state=0).fit(POINTS).inertia_ + 1e-9


def test_every_point_is_nearest_to_its_own_centroid():
    clusters = kmeans(DISTANCES, 5, 1, seed=3)
    assert (squared_distances(POINTS, centroids(POINTS, clusters)).argmin(axis=1) == clusters).all()


def test_criteria_match_scikit_learn_even_with_a_lone_patient():
    clusters = kmeans(DISTANCES, 3, 5, seed=0)
    clusters[0] = 3
    assert silhouette(DISTANCES, clusters) == pytest.approx(silhouette_score(POINTS, clusters))
    assert calinski_harabasz(DISTANCES, clusters) == pytest.approx(calinski_harabasz_score(POINTS, clusters))


def test_no_more_clusters_than_distinct_points():
    points = np.repeat([[0.1], [0.7], [5.3]], 10, axis=0)
    distances = squared_distances(points, points)
    assert np.bincount(kmeans(distances, 3, 10, seed=0)).tolist() == [10, 10, 10]
    assert kmeans(distances, 4, 10, seed=0) is None
    assert kmeans(np.zeros((5, 5)), 2, 10, seed=0) is None
