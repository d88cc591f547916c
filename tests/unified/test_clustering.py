from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from support import made_up

from rulomics.unified import two_way
from rulomics.unified.clustering import (
    asi,
    clustered_correctly,
    davies_bouldin,
    placed_correctly,
    star_coordinates,
)
from rulomics.unified.two_way import GeneTree


def profiles_of(data):
    return (data.values - data.values.mean(axis=0)).T


@pytest.mark.parametrize("shape", [(60, 8), (12, 40)])
def test_asi_is_k_means_from_cuts_of_the_first_component(shape):
    objects = np.random.default_rng(0).normal(5, 1, shape)
    order = np.argsort(PCA(1).fit_transform(objects)[:, 0])
    start = objects[order].reshape(3, -1, shape[1]).mean(axis=1)
    expected = KMeans(3, init=start, n_init=1, tol=0).fit(objects)
    found = asi(objects, 3)
    assert adjusted_rand_score(found.members, expected.labels_) == 1
    assert_allclose(found.centroids[found.members], expected.cluster_centers_[expected.labels_])


def test_random_starts_can_only_tighten():
    gains = []
    for seed in range(10):
        objects = np.random.default_rng(seed).normal(size=(40, 5))
        once, best = asi(objects, 3), asi(objects, 3, np.random.default_rng(0))
        gains.append(
            np.subtract(*(((objects - one.centroids[one.members]) ** 2).sum() for one in (once, best)))
        )
    assert min(gains) > -1e-9
    assert max(gains) > 1


def test_large_and_flat_matrices_cluster():
    data = made_up((70, 80), genes=300)
    assert clustered_correctly(data.values, data.labels) == 150
    assert np.bincount(asi(np.zeros((120, 120)), 2).members).tolist() == [60, 60]


def test_the_printed_update_is_no_better_than_chance():
    data = made_up((30, 30), genes=20)
    assert clustered_correctly(data.values, data.labels) == 60
    assert clustered_correctly(data.values, data.labels, literal=True) < 42


@pytest.mark.parametrize("classes", [2, 4])
def test_placed_correctly_tries_every_matching(classes):
    labels, *partitions = np.random.default_rng(0).integers(classes, size=(20, 30))
    namings = np.array([*permutations(range(classes))])
    expected = [(namings[:, row] == labels).sum(axis=1).max() for row in partitions]
    assert_array_equal(placed_correctly(np.array(partitions), labels), expected)


def test_davies_bouldin_by_hand():
    assert davies_bouldin(np.array([[0, 0], [3, 4], [3, 14]]), [1, 2, 6]) == pytest.approx(
        (0.6 + 0.8 + 0.8) / 3
    )
    assert davies_bouldin(np.zeros((2, 2)), [0, 0]) == np.inf


def test_the_tree_follows_its_definition():
    data = made_up(genes=300, shifted=15)
    profiles = profiles_of(data)
    tree = GeneTree(profiles, 2, 6)
    assert tree.leaf_sizes.min() >= 5
    assert len(set(tree.paths[:, 0])) == 2
    scores = np.zeros(300)
    for clusters, index in zip(tree.paths[tree.leaves].T, tree.davies_bouldin, strict=True):
        parts = {cluster: profiles[clusters == cluster] for cluster in set(clusters)}
        for cluster, part in parts.items():
            scores[clusters == cluster] += placed_correctly(asi(part.T, 2).members[None], data.labels) / 6
        centroids = np.array([part.mean(axis=0) for part in parts.values()])
        assert index == pytest.approx(
            davies_bouldin(centroids, [part.var(0).sum() ** 0.5 for part in parts.values()])
        )
    assert_allclose(tree.scores(data.labels), scores)
    assert scores[:30].min() > np.median(scores[30:])


def test_the_tree_can_stop_at_the_first_rise():
    profiles = profiles_of(made_up(genes=200, shifted=100))
    whole, stopped = (GeneTree(profiles, 2, 6, stop).davies_bouldin for stop in (False, True))
    assert whole[1] > whole[0]
    assert stopped == whole[:1]


def test_the_router_sends_genes_to_their_own_leaves():
    profiles = profiles_of(made_up(genes=300))
    tree = GeneTree(profiles, 2, 6)
    assert_array_equal(tree.router.leaves_of(profiles), tree.leaves)


def test_some_genes_shape_the_tree_of_a_large_matrix(monkeypatch):
    profiles = profiles_of(made_up(genes=900))
    expected = GeneTree(profiles[::3], 2, 6).router.leaves_of(profiles)
    monkeypatch.setattr(two_way, "_MOST_CELLS", 300 * 40)
    assert_array_equal(GeneTree(profiles, 2, 6).leaves, expected)


def test_star_coordinates_sum_unit_axes():
    values = made_up(genes=30).values
    scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    loadings = PCA(3).fit(scaled).components_  # scikit-learn also makes the largest loading positive
    expected = scaled @ (loadings / np.linalg.norm(loadings, axis=0)).T
    assert_allclose(star_coordinates(np.c_[values, np.ones(40)]), expected, atol=1e-9)
    assert_allclose(star_coordinates(values[:, :1]), np.c_[scaled[:, 0], np.zeros((40, 2))])
