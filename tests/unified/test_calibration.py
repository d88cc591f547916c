"""The default p-values mean what they say. benchmarks/accuracy/unified.py is the full study."""

import numpy as np
import pytest
from scipy import stats

from rulomics.data.noise_models import simulate
from rulomics.unified import calibrated
from rulomics.unified.genes import unified_genes
from rulomics.unified.roc import area_under_curve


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


def test_bystanders_of_real_differences_are_not_favoured(monkeypatch):
    """With the two-way score at full weight, shuffling all labels gives too many small p-values."""
    monkeypatch.setattr(calibrated, "_TWO_WAY", 3)
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(20, 20_000)), np.arange(20) % 2
    values[:, :400] += 1.5 * np.outer(labels, rng.choice([-1, 1], 400))
    p = unified_genes(values * rng.lognormal(0, 0.7, 20_000), labels, permutations=20)["p_value"][400:]
    assert (p <= 0.002).mean() < 0.003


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
