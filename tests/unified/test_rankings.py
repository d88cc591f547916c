from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import roc_auc_score

from rulomics.reading.simulate import simulate_noise
from rulomics.unified.adaptive import Adaptive, consistencies, resample
from rulomics.unified.distances import class_distances
from rulomics.unified.framework import unified_genes
from rulomics.unified.r_test import fdr_by_alpha, least_fdr_selection, r_test
from rulomics.unified.rivals import FALSE_POSITIVE_RATES, area_under_curve, true_positive_rates


@pytest.mark.parametrize("sizes", [(5, 9), (1, 4), (4, 7, 3), (300, 310)])
def test_distances_equal_brute_force(sizes):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    profiles = rng.normal(8, 1, (300, len(labels))).round(1 if len(labels) < 100 else 6)
    parts = [profiles[:, labels == label] for label in range(len(sizes))]
    hausdorff = [
        [
            np.quantile(np.abs(a[:, None] - b).min(axis=1), 0.75, method="inverted_cdf")
            for a, b in zip(*pair, strict=True)
        ]
        for pair in permutations(parts, 2)
    ]
    pooled = sum(part.var(axis=1) * part.shape[1] for part in parts) / (len(labels) - len(sizes))
    expected = [
        np.ptp([part.mean(axis=1) for part in parts], axis=0),
        np.max(hausdorff, axis=0),
        np.sqrt(pooled),
    ]
    assert_allclose(class_distances(profiles, labels), expected, atol=1e-5)


def test_distances_skip_missing_values():
    rng = np.random.default_rng(0)
    profiles, labels = rng.normal(size=(300, 9)).round(1), np.repeat([0, 1], [4, 5])
    profiles[rng.random(profiles.shape) < 0.4] = np.nan
    for profile, found in zip(profiles, class_distances(profiles, labels).T, strict=True):
        known = ~np.isnan(profile)
        counts = np.bincount(labels[known], minlength=2)
        if counts.all():
            shrinkage = np.sqrt((1 / 4 + 1 / 5) / (1 / counts).sum())
            expected = class_distances(profile[None, known], labels[known])[:, 0] * [shrinkage, shrinkage, 1]
            assert_allclose(found, expected, atol=1e-6)
        else:
            assert not found[:2].any()


def test_adaptive_scores_and_their_combination():
    adaptive = Adaptive(np.array([[1, 2, 3], [0, 0, 1]]), np.array([0.6, 0.2]))
    distances = np.array([[4.0, 13], [9, 8], [1, 2]])
    assert_allclose(adaptive.scores(distances), [[1, 2], [9, 8]])
    assert_allclose(adaptive.combined(distances), [1.75, 1.25])
    assert_allclose(adaptive._replace(consistencies=np.zeros(2)).combined(distances), [1.5, 1.5])


def test_consistency_is_the_overlap_of_the_best_genes():
    rng = np.random.default_rng(0)
    profiles, labels = rng.normal(size=(200, 40)), np.arange(40) % 2
    bare = np.array([[0.0, 0, 1]])
    assert consistencies(profiles, labels, bare, rng).max() < 0.4
    profiles[:20] += 10 * labels
    assert_array_equal(consistencies(profiles, labels, bare, rng), [[1], [1]])


def test_resamples_stay_within_classes():
    labels, rng = np.array([1, 0, 1, 1, 0]), np.random.default_rng(0)
    assert labels[resample(labels, rng)].tolist() == [0, 0, 1, 1, 1]
    assert labels[resample(labels, rng, 1)].tolist() == [0, 1]


def test_r_test_by_hand():
    ranks = np.tile(np.arange(1.0, 11), (3, 1))
    ranks[0, [0, 9]] = 10, 1
    assert_allclose(r_test(ranks)[[0, 1, 9]], np.array([2, 5, 28]) / 28)


def test_the_fdr_estimate_gives_the_papers_figure_for_its_count():
    p = np.repeat([0.0005, 0.008, 0.5], [66, 100, 1834])
    assert fdr_by_alpha(p)["fdr"].round(4).tolist() == [0.1205, 0.1515, 0.0303]
    assert least_fdr_selection(p).sum() == 66
    assert least_fdr_selection(np.repeat([0.0005, 0.008, 0.5], [10, 90, 1900])).sum() == 100
    assert not least_fdr_selection(np.full(10, 0.5)).any()


def test_published_p_values_are_fishers_fusion():
    values, labels, differential = simulate_noise(
        "lognormal", np.random.default_rng(0), genes=600, differential=20
    )
    genes = unified_genes(values, labels, p_values="published")
    assert_allclose(
        genes["p_value"], stats.combine_pvalues(genes[["p_combined", "p_two_way"]], axis=1).pvalue
    )
    for column in ("p_mean", "p_hausdorff", "p_combined", "p_two_way", "p_value"):
        assert area_under_curve(-genes[column].to_numpy(), differential) > 0.85
    assert differential[genes["selected"]].mean() > 0.7


def test_roc_moves_tied_genes_together():
    rng = np.random.default_rng(0)
    differential = rng.random(500) < 0.2
    scores = (rng.normal(size=500) + differential).round()
    area = roc_auc_score(differential, scores)
    assert area_under_curve(scores, differential) == pytest.approx(area)
    assert np.trapezoid(true_positive_rates(scores, differential), FALSE_POSITIVE_RATES) == pytest.approx(
        area, abs=1e-3
    )


@pytest.mark.parametrize(
    ("noise", "skew"), [("lognormal", 0), ("laplace", stats.laplace_asymmetric(1.2).stats("s"))]
)
def test_simulations_have_the_stated_moments(noise, skew):
    values, labels, _ = simulate_noise(noise, np.random.default_rng(0), genes=40_000, differential=20_000)
    first, second, others = values[labels == 0, :20_000], values[labels == 1, :20_000], values[:, 20_000:]
    assert_allclose([first.mean(), second.mean(), others.mean()], [0, 3, 0], atol=0.03)
    assert_allclose([first.var(), second.var(), others.var()], [3, 2 + 1, 2], rtol=0.03)
    assert (others**3).mean() / stats.gamma(2).expect(lambda v: v**1.5) == pytest.approx(skew, abs=0.08)


def test_correlated_genes_share_a_module():
    rng = np.random.default_rng(0)
    sets = [
        simulate_noise("lognormal", rng, genes=50, differential=0, correlation=0.5).values for _ in range(50)
    ]
    assert np.mean([np.corrcoef(values.T)[0, 1:] for values in sets]) == pytest.approx(0.5, abs=0.06)
