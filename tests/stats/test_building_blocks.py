import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import made_up

from rulomics.stats.differential import differential_genes
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.moments import class_moments, gene_shapes
from rulomics.stats.permutations import share_unchanged, shuffled_labels
from rulomics.stats.ranking import best_genes, class_effects, smallest


def test_moments_survive_gaps_blocks_and_a_large_offset():
    rng = np.random.default_rng(0)
    values, labels = rng.exponential(size=(201, 1100)) + 1e6, rng.integers(3, size=201)
    values[rng.random(values.shape) < 0.1] = np.nan
    normality = stats.jarque_bera(values[:30], axis=0, nan_policy="omit").pvalue
    assert_allclose(gene_shapes(values[:30]).normality, normality, rtol=1e-5)
    values[labels == 1, 7] = np.nan
    moments, by_class = class_moments(values, labels), pd.DataFrame(values).groupby(labels)
    assert_array_equal(moments.counts, by_class.count())
    assert_allclose(moments.means, by_class.mean())
    assert_allclose(moments.variances, by_class.var(), rtol=1e-6)
    assert_allclose(gene_shapes(values).variances, np.nanvar(values, axis=0, ddof=1))


@pytest.mark.parametrize("samples", range(5, 9))
def test_moments_survive_a_wild_or_missing_first_value(samples):
    values = np.random.default_rng(samples).normal(size=(samples, 6))
    values[0, :3], values[:3, 3] = [1e8, -50, np.nan], np.nan
    shapes = gene_shapes(np.asfortranarray(values))
    assert_allclose(shapes.means, np.nanmean(values, axis=0))
    assert_allclose(shapes.variances, np.nanvar(values, axis=0, ddof=1))
    assert_allclose(shapes.normality, stats.jarque_bera(values, axis=0, nan_policy="omit").pvalue)


def test_moments_of_counts_are_the_same_to_the_last_digit_in_any_order():
    values, labels = np.random.default_rng(0).poisson(5, (24, 500)).astype(float), np.arange(24) % 2
    moments = class_moments(values, labels)
    assert_array_equal(moments, class_moments(values[::-1], labels[::-1]))
    assert_array_equal(moments.means, [values[0::2].sum(axis=0) / 12, values[1::2].sum(axis=0) / 12])


def test_the_least_values_are_those_of_a_stable_sort():
    values = np.random.default_rng(0).integers(5, size=40).astype(float)
    for count in (1, 7, 39, 40, 50):
        assert_array_equal(smallest(values, count), np.argsort(values, kind="stable")[:count])


def test_rounding_does_not_make_a_constant_vary():
    values = np.full((2001, 3), [0.1, 7.7, 0])
    values[::3, 1] = np.nextafter(7.7, 8)
    assert not gene_shapes(values).variances.any()
    assert not class_moments(values, np.arange(2001) % 2).squares.any()


def test_benjamini_hochberg_skips_missing_values():
    assert_allclose(benjamini_hochberg([0.03, np.nan, 0.001, 0.04]), [0.04, np.nan, 0.003, 0.04])
    assert benjamini_hochberg([]).shape == (0,)


def test_two_classes_are_ranked_as_limma_ranks_them():
    data = made_up()
    values = data.values * np.linspace(0.5, 2, 200)
    genes = differential_genes(values, data.labels, variance_filter=0, normality=0, standardise=False)
    assert_array_equal(best_genes(values, data.labels, 50), genes["p_limma"].nsmallest(50).index)
    assert_array_equal(class_effects(values, data.labels)[0] > 0, genes["log_fold_change"] > 0)


def test_classes_take_turns():
    data = made_up((20, 20, 20), shift=3)
    data.values[data.labels == 0, :10] += 1
    assert (best_genes(data.values, data.labels, 6) // 10).tolist() == [0, 1, 2, 0, 1, 2]


def test_best_genes_leaves_out_what_cannot_be_compared():
    data = made_up((5, 5, 5), genes=6, shifted=1)
    data.values[:, 3], data.values[:, 4], data.values[:, 5] = 0.1, np.nan, 9 * data.labels
    assert sorted(best_genes(data.values, data.labels, 10)) == [0, 1, 2, 5]


@pytest.mark.parametrize(
    ("labels", "groups", "share"),
    [
        ([0, 0, 0, 1, 1, 1], None, 1 / 10),
        ([0, 0, 1, 1, 1], None, 1 / 10),
        ([0, 0, 1, 1, 2, 2], None, 1 / 15),
        ([0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2], 1 / 4),
        ([0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 2, 3], 1 / 3),
        ([0, 1, 0, 0, 1], [0, 0, 1, 2, 3], 1 / 6),
    ],
)
def test_the_share_of_shuffles_that_keep_the_split(labels, groups, share):
    labels, groups = np.array(labels), groups and np.array(groups)
    shuffled = shuffled_labels(labels, groups, 4000, np.random.default_rng(0))
    kept = [(pd.factorize(row)[0] == labels).all() for row in shuffled]
    assert share_unchanged(labels, groups) == pytest.approx(share)
    assert np.mean(kept) == pytest.approx(share, abs=0.02)
