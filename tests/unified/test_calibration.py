"""The default p-values mean what they say. benchmarks/accuracy/unified.py is the full study."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import made_up

from rulomics.data.noise_models import simulate
from rulomics.unified import calibrated
from rulomics.unified.adaptive import Adaptive
from rulomics.unified.distances import class_distances
from rulomics.unified.genes import unified_genes
from rulomics.unified.profiles import make_profiles
from rulomics.unified.roc import area_under_curve
from rulomics.unified.two_way import GeneTree


def assert_uniform(p):
    assert 0.005 < (p <= 0.01).mean() < 0.016
    assert 0.04 < (p <= 0.05).mean() < 0.06
    assert 0.47 < (p <= 0.5).mean() < 0.53


@pytest.mark.parametrize(
    ("labels", "groups"),
    [
        (np.arange(20) % 2, None),
        (np.arange(24) % 3, None),
        (np.arange(20) % 2, np.arange(20) // 2),
        (np.arange(36) % 2, np.arange(36) % 12),
        (np.arange(36) % 2, np.r_[np.arange(12) // 2, 6 + np.arange(24) % 12]),
    ],
    ids=["plain", "three classes", "paired", "repeated", "mixed"],
)
def test_null_p_values_are_uniform(labels, groups):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(len(labels), 6000))
    if groups is not None:
        values += 2 * rng.normal(size=values.shape)[groups]
    values *= rng.lognormal(0, 0.5, 6000)
    values[rng.random(values.shape) < 0.02] = np.nan
    genes = unified_genes(values, labels, groups=groups, permutations=30)
    assert_uniform(genes["p_value"])
    assert genes["selected"].sum() <= 1


def test_thinning_the_shuffles_keeps_them_uniform(monkeypatch):
    monkeypatch.setattr(calibrated, "_NULL_SIZE", 1000)
    values = np.random.default_rng(0).normal(size=(100, 5000))
    values[::2, 0] += 5
    p = unified_genes(values, np.arange(100) % 2, permutations=60)["p_value"]
    assert_uniform(p)
    assert p[0] == 1 / (1 + 5000 * 20)


def test_both_nulls_follow_their_definitions():
    data = made_up((8, 8), genes=300)
    profiles = make_profiles(data.values, data.labels, None)
    tree, adaptive = GeneTree(profiles.values, 2, 6), Adaptive(np.array([[0, 1, 0.5]] * 2), np.ones(2))
    order = np.random.default_rng(0).permutation(16)
    scores, two_way = calibrated._under_shuffles(profiles, adaptive, tree, order[None])

    def surprises(labels):
        return -np.log((stats.rankdata(-tree.scores(labels)) - 0.5) / 300)

    moved = profiles.values[:, np.argsort(order)]
    leaves = tree.router().leaves_of(moved, np.arange(16))
    leaf_mates = np.unique(tree.leaves, return_index=True)[1][leaves]
    true = surprises(data.labels)
    assert_allclose(two_way[0], np.r_[true, surprises(data.labels[order])], rtol=1e-5)
    assert_allclose(two_way[1], np.r_[true, true[leaf_mates]], rtol=1e-5)
    assert_allclose(scores[:, 300:], adaptive.scores(class_distances(moved, data.labels)), atol=1e-5)


def test_the_larger_tail_counts(monkeypatch):
    """Four genes and four shuffled ones, on which the two nulls disagree."""
    two_way = np.array([[1, 3, 5, 7, 0, 0, 0, 6], [1, 3, 5, 7, 2, 2, 4, 4]])
    monkeypatch.setattr(calibrated, "_under_shuffles", lambda *_: (np.ones((2, 8)), two_way))
    data = made_up(genes=4, shifted=0)
    assert_allclose(unified_genes(data.X, data.y)["p_value"], [1, 3 / 5, 2 / 5, 1 / 5])


def test_false_discoveries_are_few_and_the_ranking_beats_t():
    rng = np.random.default_rng(0)
    true, false, gain = 0, 0, 0
    for noise, correlation in [("lognormal", 0), ("laplace", 0), ("lognormal", 0.5)] * 2:
        values, labels, differential = simulate(noise, rng, correlation=correlation)
        genes = unified_genes(values, labels, permutations=50)
        true += genes["selected"][differential].sum()
        false += genes["selected"][~differential].sum()
        t = stats.ttest_ind(values[labels == 0], values[labels == 1]).statistic
        gain += area_under_curve(genes["fused"].to_numpy(), differential) - area_under_curve(
            abs(t), differential
        )
    assert true > 6 * 28
    assert false / (true + false) < 0.09
    assert gain > 0


def test_variable_genes_do_not_crowd_out_real_ones():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(20, 2000)), np.arange(20) % 2
    values[:, :100] += 1.5 * labels[:, None]
    genes = unified_genes(values * rng.lognormal(0, 0.7, 2000), labels, permutations=20)
    assert area_under_curve(genes["fused"].to_numpy(), np.arange(2000) < 100) > 0.95


def test_pairing_finds_what_patients_would_hide():
    rng = np.random.default_rng(0)
    labels, groups = np.arange(24) % 2, np.arange(24) // 2
    values = rng.normal(size=(24, 500)) + 10 * rng.normal(size=(12, 500))[groups]
    values[:, :20] += 3 * labels[:, None]
    assert unified_genes(values, labels, groups=groups)["selected"][:20].all()
    assert not unified_genes(values, labels)["selected"].any()
