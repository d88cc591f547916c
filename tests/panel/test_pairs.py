"""The panel's steps against plain, slow versions of them."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import t
from support import made_up

from rulomics.panel.calibration import FOLDS, LEAST_SCALE, best_scale, deal_folds
from rulomics.panel.contrasts import class_weights, contrasts
from rulomics.panel.pairs import _forward_search, _moments, find_pairs
from rulomics.panel.shortlist import Shortlist, gaps_and_spreads, shortlists
from rulomics.samples import Samples


def plain_weights(labels):
    return class_weights(labels, np.arange(len(labels)), np.ones(len(labels), dtype=bool))


def uncentred(values):
    return replace(Samples.of(values), _all_means=lambda: np.zeros(len(values)))


def one_pair(values, labels, noise=1.0):
    """The best rule for class 0, from genes whose gaps are not shrunk."""
    weights, genes = plain_weights(labels), values.shape[1]
    shortlist = Shortlist(np.arange(genes), noise, np.ones(genes))
    return find_pairs(uncentred(values), contrasts(weights)[0], weights[1:], shortlist, 1)


def test_classes_weigh_the_same_and_so_do_their_patients():
    labels, patients = np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 2, 0, 3, 4])
    weights = class_weights(labels, patients, patients != 2)
    assert weights.sum(axis=0).tolist() == [0.25, 0.25, 0.5, 0, 0.5, 0.5, 1]
    assert contrasts(weights)[0, 1].tolist() == [0, 0, 0, 0, 0.25, 0.25, 0.5]


@pytest.mark.parametrize("missing", [0, 0.1])
def test_the_shortlist_holds_both_ends_of_the_ranking(missing):
    data, rng = made_up((25, 10), genes=5000, shift=1), np.random.default_rng(0)
    values = data.values * rng.uniform(0.5, 2, 5000) + rng.normal(0, 3, (35, 1))
    values[rng.random(values.shape) < missing] = np.nan
    (found,) = shortlists(Samples.of(values), contrasts(plain_weights(data.labels)), 20)

    relative = values - np.nanmean(values, axis=1, keepdims=True)
    relative = np.where(np.isnan(relative), np.nanmean(relative, axis=0), relative)
    own, rest = relative[:25], relative[25:]
    spreads = np.sqrt((own.var(axis=0) + rest.var(axis=0)) / 2)
    order = np.argsort((rest.mean(axis=0) - own.mean(axis=0)) / (spreads + 0.3 * np.median(spreads)))
    assert found.columns.tolist() == [*order[:20], *order[-20:]]
    assert found.noise == pytest.approx(np.median(spreads), rel=1e-3)


def test_contrasts_that_share_a_pass_get_the_gaps_and_spreads_of_their_own_weights():
    rng = np.random.default_rng(0)
    labels, patients = np.repeat([0, 1, 2], 12), np.sort(rng.integers(25, size=36))
    sides = np.concatenate([contrasts(class_weights(labels, patients, patients % 3 != k)) for k in range(4)])
    values = rng.normal(5, 2, (36, 1030))
    values[rng.random(values.shape) < 0.2] = np.nan
    values[:, 5] = np.nan
    gaps, spreads = gaps_and_spreads(Samples.of(values), sides)

    relative = values - np.nanmean(values, axis=1, keepdims=True)
    relative = (pd.DataFrame(relative) - pd.DataFrame(relative).mean()).fillna(0).to_numpy()
    means, squares = sides @ relative, sides @ relative**2
    np.testing.assert_allclose(gaps, means[:, 0] - means[:, 1], atol=1e-6)
    np.testing.assert_allclose(spreads**2, (squares - means**2).mean(axis=1), rtol=1e-6)


def test_rounding_leaves_a_spread_to_genes_that_are_constant_within_each_class():
    labels = np.repeat([0, 1], [7, 11])
    values = np.random.default_rng(0).normal(size=(2, 200))[labels]
    assert (gaps_and_spreads(uncentred(values), contrasts(plain_weights(labels)))[1] < 1e-6).all()


def test_a_gene_is_shrunk_by_the_number_of_genes_that_chance_would_make_as_good():
    data = made_up((15, 15), genes=400, shift=1.5)
    (found,) = shortlists(uncentred(data.values), contrasts(plain_weights(data.labels)), 20)
    own, rest = np.split(data.values[:, found.columns], 2)
    variances = (14 * own.var(axis=0, ddof=1) + 14 * rest.var(axis=0, ddof=1) + 10 * found.noise**2) / 38
    one_sided = t.sf(np.abs(own.mean(axis=0) - rest.mean(axis=0)) / np.sqrt(variances * 2 / 15), 38)
    np.testing.assert_allclose(found.shrinkage, np.maximum(1 - 400 * one_sided, 0.2), rtol=1e-4)
    assert ((found.shrinkage > 0.3) & (found.shrinkage < 0.9)).any()


def test_covariances_are_shrunk_by_the_number_of_samples():
    data = made_up((10, 10), genes=6, shifted=3)
    own, rest = np.split(data.values, 2)
    within = (np.cov(own.T, ddof=0) + np.cov(rest.T, ddof=0)) / 2
    gaps, covariance = _moments(data.values, contrasts(plain_weights(data.labels))[0], 0.1)
    np.testing.assert_allclose(gaps, own.mean(axis=0) - rest.mean(axis=0))
    np.testing.assert_allclose(covariance, np.where(np.eye(6), within + 0.1, within * 20 / 80))


@pytest.mark.parametrize(("sizes", "chosen"), [((10, 10), 0), ((10, 5, 5), 1)])
def test_with_two_classes_values_far_on_the_right_side_are_forgiven(sizes, chosen):
    values = np.array([[3] * 9 + [30] + [0] * 10, [2.5] * 10 + [0] * 10, [0] * 20, [0] * 20]).T
    assert one_pair(values, np.repeat(range(len(sizes)), sizes), noise=2.0).gene[0] == chosen


@pytest.mark.parametrize("seed", range(5))
def test_each_pair_adds_most_to_the_mahalanobis_distance(seed):
    rng = np.random.default_rng(seed)
    covariance = np.cov(rng.normal(size=(16, 20))) + 0.1 * np.eye(16)
    gaps = np.r_[rng.uniform(2, 3, 8), -rng.uniform(2, 3, 8)]

    def distance(pairs):
        rows = np.array([np.eye(16)[gene] - np.eye(16)[minus] for gene, minus in pairs])
        weights = np.linalg.solve(rows @ covariance @ rows.T, rows @ gaps)
        return rows @ gaps @ weights if weights[-1] > 0 else 0

    chosen = []
    for _ in range(4):
        free = [pair for pair in product(range(8), range(8, 16)) if not np.isin(pair, chosen).any()]
        chosen.append(max(free, key=lambda pair: distance([*chosen, pair])))
    assert list(map(tuple, _forward_search(gaps, covariance, 4).T)) == chosen


def test_a_cut_lies_midway_and_a_weight_is_a_shrunken_effect_size():
    data = made_up((30, 10), genes=2, shifted=1)
    pairs = one_pair(data.values, data.labels)
    own, rest = np.split(data.values[:, 0] - data.values[:, 1], [30])
    effect = (own.mean() - rest.mean()) / np.sqrt((own.var() + rest.var()) / 2 + 2 * 0.3)
    assert pairs.cut[0] + pairs.unit[0] == pytest.approx(own.mean())
    assert pairs.cut[0] - pairs.unit[0] == pytest.approx(rest.mean())
    assert pairs.weight[0] == pytest.approx(effect - 3 * np.sqrt(1 / 30 + 1 / 10))


def test_a_cut_keeps_clear_of_the_nearest_rival():
    labels = np.arange(3000) % 3
    values = np.random.default_rng(0).normal(0, 0.1, (3000, 2)) + np.outer(2 - labels, [1, 0])
    pairs = one_pair(values, labels)
    assert (pairs.cut[0], pairs.unit[0]) == pytest.approx((1.5, 0.5), abs=0.02)


@pytest.mark.parametrize(("rival", "cut"), [(0.2, 2.05), (5, 3.85)])
def test_a_rival_that_is_barely_nearer_leaves_the_cut_and_one_beyond_the_class_leaves_a_margin(rival, cut):
    labels = np.repeat([0, 1, 2], 10)
    gene = np.array([4, rival, 0])[labels] + np.resize([1, -1], 30) * (rival < 1)
    assert one_pair(np.c_[gene, 0 * gene], labels).cut[0] == pytest.approx(cut)


def test_one_wild_value_costs_a_rule_little_weight_and_missing_values_add_none():
    data = made_up((100, 100), genes=2, shifted=1)
    wild, gappy = data.values.copy(), data.values.copy()
    wild[0, 0], gappy[::2, 0] = 50, np.nan
    clean, wild, gappy = (one_pair(values, data.labels).weight[0] for values in (data.values, wild, gappy))
    assert wild > 0.85 * clean
    assert gappy < 0.7 * clean


def test_inner_folds_keep_patients_together_and_share_out_each_class():
    labels, patients = np.repeat([0, 1], [24, 8]), np.arange(32) // 2
    folds = deal_folds(labels, patients, np.random.default_rng(0))
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds[labels == 1]).tolist() == [8 // FOLDS] * FOLDS


def test_the_scale_is_raised_for_the_samples_that_the_inner_folds_lacked():
    """Sixty faultless votes and a toss-up make odds of 121 to 1; sixty samples teach half."""
    labels = np.arange(60) % 2
    gain = 60 * (np.log(2) + (121 * np.log(121 / 122) + np.log(1 / 122)) / 122)
    expected = np.log(121) * (1 - 1 / gain) * (1 + (1 - 1 / gain) / 6)
    assert best_scale(np.eye(2)[labels], plain_weights(labels)) == pytest.approx(expected, rel=0.04)


def test_the_scale_is_the_logistic_slope_of_many_samples_and_nothing_for_noise():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [3000, 1000])
    margins, weights = rng.normal(labels - 0.5, 0.7), plain_weights(labels)
    slope = minimize_scalar(lambda b: -weights.sum(axis=0) @ np.log(expit(b * margins * (2 * labels - 1)))).x
    assert best_scale(np.c_[0 * margins, margins], weights) == pytest.approx(slope, rel=0.04)
    assert best_scale(np.c_[margins, 0 * margins], weights) == LEAST_SCALE
