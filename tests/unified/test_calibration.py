"""The default p-values mean what they say. benchmarks/accuracy/unified.py is the full study."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import made_up

from rulomics.reading.simulate import simulate_noise
from rulomics.unified import calibrated
from rulomics.unified.adaptive import Adaptive
from rulomics.unified.calibrated import random_signs
from rulomics.unified.distances import class_distances
from rulomics.unified.framework import unified_genes
from rulomics.unified.profiles import make_profiles
from rulomics.unified.rivals import area_under_curve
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


@pytest.mark.parametrize(
    ("sizes", "spread", "missing"),
    [((8, 32), 2, 0), ((20, 20), 3, 0), ((6, 10, 20), 2, 0), ((24, 8), 1, 0.6)],
    ids=["small class varies more", "equal sizes", "three classes", "gaps in one class"],
)
def test_classes_that_differ_only_in_spread_or_gaps_give_no_genes(sizes, spread, missing):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(labels), 5000)) * rng.lognormal(0, 0.5, 5000)
    values[: sizes[0]] *= np.where(rng.random((sizes[0], 5000)) < missing, np.nan, spread)
    genes = unified_genes(values, labels, permutations=20)
    assert 0.004 < (genes["p_value"] <= 0.01).mean() < 0.014
    assert genes["selected"].sum() <= 1


@pytest.mark.parametrize("groups", [None, np.arange(6) % 3], ids=["unpaired", "paired"])
def test_three_samples_a_class_are_enough(groups):
    data = made_up((3, 3), genes=2000, shifted=50, shift=8)
    genes = unified_genes(data.X, data.y, groups=groups, permutations=40)
    assert genes["selected"].iloc[:100].sum() > 80
    assert genes["selected"].iloc[100:].sum() < 12
    other_splits = 9 if groups is None else 3
    assert genes["p_value"].min() >= 1 / (1 + 2000 * other_splits)


@pytest.mark.parametrize(("differing", "draws"), [(1, 20), (200, 2)])
def test_a_large_matrix_takes_more_draws_only_if_few_genes_differ(monkeypatch, differing, draws):
    monkeypatch.setattr(calibrated, "_NULL_CELLS", 1000)
    values = np.random.default_rng(0).normal(size=(100, 5000))
    values[::2, :differing] += 5
    p = unified_genes(values, np.arange(100) % 2, permutations=60)["p_value"]
    assert_uniform(p[differing:])
    assert p[0] == 1 / (1 + 5000 * draws)


def test_both_nulls_follow_their_definitions():
    data = made_up((8, 8), genes=300)
    profiles = make_profiles(data)
    tree, adaptive = GeneTree(profiles.values, 2, 6), Adaptive(np.array([[0, 1, 0.5]] * 2), np.ones(2))
    rng = np.random.default_rng(0)
    split, signs = rng.permutation(data.labels), rng.choice([-1, 1], 16)
    shuffles, flips = calibrated._null_evidence(profiles, adaptive, tree, split[None], signs[None], 1)

    def surprises(labels):
        return -np.log((stats.rankdata(-tree.scores(labels)) - 0.5) / 300)

    assert_allclose(shuffles[:2], adaptive.scores(class_distances(data.values.T, split)), atol=1e-5)
    assert_allclose(shuffles[2], surprises(split), rtol=1e-5)
    null = (data.X - data.X.groupby(data.labels).transform("mean")).to_numpy().T * np.sqrt(8 / 7) * signs
    null -= null.mean(axis=1, keepdims=True)
    leaf_mates = np.unique(tree.leaves, return_index=True)[1][tree.router.leaves_of(null)]
    assert_allclose(flips[:2], adaptive.scores(class_distances(null, data.labels)), atol=1e-5)
    assert_allclose(flips[2], surprises(data.labels)[leaf_mates], rtol=1e-5)


def test_a_patients_cells_flip_together():
    signs = random_signs(np.array([0, 2, 2, 0, 5, 5]), 2000, np.random.default_rng(0))
    patients = np.array([0, 1, 1, 2, 3, 3])
    assert_allclose(signs.T @ signs / 2000, patients == patients[:, None], atol=0.1)


def test_the_larger_tail_counts():
    """Four genes and four null ones of each kind, which differ only in their two-way surprise."""
    evidence = np.ones((3, 3, 4))
    evidence[:, 2] = [[1, 3, 5, 7], [0, 0, 0, 6], [2, 2, 4, 4]]
    fused, p = calibrated._calibrate(*evidence)
    assert_allclose(fused, evidence[0, 2] / 4)
    assert_allclose(p, [1, 3 / 5, 2 / 5, 1 / 5])


def test_false_discoveries_are_few_and_the_ranking_beats_t():
    rng = np.random.default_rng(0)
    true, false, gain = 0, 0, 0
    for noise, correlation in [("lognormal", 0), ("laplace", 0), ("lognormal", 0.5)] * 2:
        values, labels, differential = simulate_noise(noise, rng, correlation=correlation)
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
    assert area_under_curve(genes["fused"].to_numpy(), np.arange(2000) < 100) > 0.97


def test_pairing_finds_what_patients_would_hide():
    rng = np.random.default_rng(0)
    labels, groups = np.arange(24) % 2, np.arange(24) // 2
    values = rng.normal(size=(24, 500)) + 10 * rng.normal(size=(12, 500))[groups]
    values[:, :20] += 3 * labels[:, None]
    assert unified_genes(values, labels, groups=groups)["selected"][:20].all()
    assert not unified_genes(values, labels)["selected"].any()
