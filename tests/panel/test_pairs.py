"""The panel's steps against plain, slow versions of them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import t
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from support import made_up

from rulomics.panel.calibration import FOLDS, LEAST_SCALE, best_scale, deal_cohorts, deal_folds
from rulomics.panel.contrasts import Design, contrasts, count_copies
from rulomics.panel.gene_summary import Cells
from rulomics.panel.pair_rules import _forward_search, _moments, find_pairs
from rulomics.panel.probes import probes_of
from rulomics.panel.shortlist import Shortlist, _offset_model, shortlists
from rulomics.samples import Samples


def plain_design(labels):
    return Design.of(labels, np.ones_like(labels), np.zeros_like(labels), labels >= 0)


def plain_weights(labels):
    return plain_design(labels).weights


def cells_of(values, labels, cohorts=None, parts=None):
    samples, same = Samples.of(values), np.zeros_like(labels)
    cohorts, parts = (same if given is None else given for given in (cohorts, parts))
    return Cells.of(samples, probes_of(samples, []), labels, cohorts, parts)


def shortlist_of(values, labels):
    design = plain_design(labels)
    return shortlists(
        cells_of(values, labels).summary(design), design, 20, np.empty(0, int), np.array([5]), False
    )[0]


def plain_shortlist(genes, ridge=0.3):
    """The first half rise and the second half fall; no gap is shrunk."""
    rising = np.arange(genes) < genes // 2
    return Shortlist(np.arange(genes), 0, rising, ~rising, np.ones(genes), ridge * np.eye(genes), 0.0)


def best_pairs(values, labels, ridge=0.3, count=1):
    weights = plain_weights(labels)
    return find_pairs(
        values, contrasts(weights)[0], weights[1:], plain_shortlist(values.shape[1], ridge), count
    )


def test_classes_weigh_the_same_and_so_do_their_patients():
    labels, patients = np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 2, 0, 3, 4])
    weights = Design.of(labels, count_copies(labels, patients), 0 * labels, patients != 2).weights
    assert weights.sum(axis=0) == pytest.approx([0.25, 0.25, 0.5, 0, 0.5, 0.5, 1])
    assert contrasts(weights)[0, 1] == pytest.approx([0, 0, 0, 0, 0.25, 0.25, 0.5])


@pytest.mark.parametrize("left_out", [None, 1])
def test_class_means_and_offsets_are_those_of_weighted_least_squares(left_out):
    """The third cohort lacks a class, and the fourth has only one."""
    rng, cohorts = np.random.default_rng(0), np.repeat(range(4), [30, 12, 9, 7])
    labels = np.r_[np.arange(42) % 3, np.arange(9) % 2, [2] * 7]
    values = rng.normal(5, 1, (58, 1030)) + rng.normal(0, 2, (4, 1030))[cohorts]
    values *= np.array([1, 2, 0.1, 1])[cohorts, None]
    used = cohorts != left_out
    summary = cells_of(values, labels, cohorts).summary(Design.of(labels, 0 * labels + 1, cohorts, used))

    values -= values.mean(axis=1, keepdims=True)
    deviations = np.sqrt([np.mean(values[cohorts == cohort] ** 2) for cohort in range(4)])
    values *= (deviations.mean() / deviations)[cohorts, None]
    each = used / (1 + np.bincount(cohorts)[cohorts] / 200)
    terms = np.r_[
        np.c_[np.eye(3)[labels], np.eye(4)[cohorts]] * np.sqrt(each)[:, None],
        [[0, 0, 0, *np.bincount(cohorts, each)]],
    ]
    fitted = np.linalg.lstsq(terms, np.r_[values * np.sqrt(each)[:, None], np.zeros((1, 1030))], rcond=None)[
        0
    ]
    np.testing.assert_allclose(np.r_[summary.means, summary.offsets], fitted, atol=1e-5)
    residuals = values - pd.DataFrame(values).groupby([cohorts, labels]).transform("mean").to_numpy()
    np.testing.assert_allclose(summary.variances[2], np.average(residuals**2, 0, each * (labels == 2)))


def test_a_missing_value_counts_as_the_genes_mean_and_a_patient_counts_once():
    rng = np.random.default_rng(0)
    labels, patients = np.repeat([0, 1, 2], 12), np.sort(rng.integers(25, size=36))
    values, copies = rng.normal(5, 2, (36, 50)), count_copies(labels, patients)
    values[rng.random(values.shape) < 0.2] = np.nan
    values[:, 5] = np.nan
    design = Design.of(labels, copies, 0 * labels, patients % 3 != 0)
    summary = cells_of(values, labels, parts=copies * 3 + patients % 3).summary(design)

    relative = pd.DataFrame(values - np.nanmean(values, axis=1, keepdims=True))
    relative = relative.fillna(relative.mean()).fillna(0).to_numpy()
    means = design.weights @ relative
    np.testing.assert_allclose(summary.means, means, atol=1e-9)
    np.testing.assert_allclose(summary.variances, design.weights @ relative**2 - means**2, atol=1e-9)


def test_the_offsets_covariance_is_that_of_the_cohorts_shrunk_toward_the_prior():
    offsets = np.random.default_rng(0).normal(size=(6, 4))
    prior, deviations = _offset_model(offsets - offsets.mean(axis=0), np.full(6, 1 / 6), 2.0)
    np.testing.assert_allclose(
        prior * np.eye(4) + deviations.T @ deviations, (2 * np.eye(4) + np.cov(offsets.T)) / 2
    )


def test_the_shortlist_holds_both_ends_of_the_ranking():
    data, rng = made_up((25, 10), genes=5000, shift=1), np.random.default_rng(0)
    values = data.values * rng.uniform(0.5, 2, 5000) + rng.normal(0, 3, (35, 1))
    found = shortlist_of(values, data.labels)

    own, rest = np.split(values - values.mean(axis=1, keepdims=True), [25])
    variances = (own.var(axis=0) + rest.var(axis=0)) / 2
    offset = 0.3 * np.std(own.mean(axis=0) + rest.mean(axis=0)) / 2
    order = np.argsort(
        (rest.mean(axis=0) - own.mean(axis=0)) / np.sqrt(variances + offset**2 + np.median(variances) / 2)
    )
    assert set(found.positions[found.rising]) == set(order[:20])
    assert set(found.positions[found.falling]) == set(order[-20:])


def test_a_gene_is_shrunk_by_the_number_of_genes_that_chance_would_make_as_good():
    data = made_up((15, 15), genes=401, shift=1.5)
    found = shortlist_of(data.values, data.labels)
    own, rest = np.split(data.values - data.values.mean(axis=1, keepdims=True), 2)
    variances = (own.var(axis=0) + rest.var(axis=0)) / 2
    variances = (30 * variances + 10 * np.median(variances)) / 38
    one_sided = t.sf(np.abs(own.mean(axis=0) - rest.mean(axis=0)) / np.sqrt(variances * 2 / 15), 38)
    np.testing.assert_allclose(
        found.shrinkage, np.maximum(1 - 3 * 401 * one_sided[found.positions], 0.3), rtol=1e-4
    )
    assert ((found.shrinkage > 0.4) & (found.shrinkage < 0.9)).any()


def test_covariances_are_shrunk_by_the_number_of_samples():
    data = made_up((10, 10), genes=6, shifted=3)
    own, rest = np.split(data.values, 2)
    within = (np.cov(own.T, ddof=0) + np.cov(rest.T, ddof=0)) / 2
    gaps, covariance = _moments(data.values, contrasts(plain_weights(data.labels))[0])
    np.testing.assert_allclose(gaps, own.mean(axis=0) - rest.mean(axis=0))
    np.testing.assert_allclose(covariance, np.where(np.eye(6), within, within * 20 / 120))


@pytest.mark.parametrize(("sizes", "chosen"), [((10, 10), 0), ((10, 5, 5), 1)])
def test_with_two_classes_values_far_on_the_right_side_are_forgiven(sizes, chosen):
    values = np.array([[3] * 9 + [30] + [0] * 10, [2.5] * 10 + [0] * 10, [0] * 20, [0] * 20]).T
    assert best_pairs(values, np.repeat(range(len(sizes)), sizes), ridge=1.2).gene[0] == chosen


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
    assert list(map(tuple, _forward_search(gaps, covariance, plain_shortlist(16), 4).T)) == chosen


def test_a_cut_lies_midway_and_a_vote_is_full_at_twice_the_way_to_a_class():
    data = made_up((30, 10), genes=2, shifted=1)
    pairs = best_pairs(data.values, data.labels)
    own, rest = np.split(data.values[:, 0] - data.values[:, 1], [30])
    assert pairs.cut[0] + pairs.unit[0] / 2 == pytest.approx(own.mean())
    assert pairs.cut[0] - pairs.unit[0] / 2 == pytest.approx(rest.mean())


def test_the_weights_are_fishers_discriminant():
    rng, labels = np.random.default_rng(0), np.arange(30_000) % 3
    values = rng.normal(size=(30_000, 4)) * [1, 2, 1, 1] + np.outer(labels == 0, [2, 2, -1, -1])
    values[:, :2] += rng.normal(size=(30_000, 1))
    pairs = best_pairs(values, labels, ridge=0, count=2)
    differences = values[:, pairs.gene] - values[:, pairs.minus]
    slopes = LinearDiscriminantAnalysis().fit(differences, labels == 0).coef_[0]
    np.testing.assert_allclose(pairs.weight / pairs.unit * 2, slopes, rtol=0.02)


def test_a_cut_keeps_clear_of_the_nearest_rival():
    labels = np.arange(3000) % 3
    values = np.random.default_rng(0).normal(0, 0.1, (3000, 2)) + np.outer(2 - labels, [1, 0])
    pairs = best_pairs(values, labels)
    assert (pairs.cut[0], pairs.unit[0]) == pytest.approx((1.5, 1), abs=0.02)


@pytest.mark.parametrize(("rival", "cut"), [(0.2, 2.05), (5, 3.85)])
def test_a_rival_that_is_barely_nearer_leaves_the_cut_and_one_beyond_the_class_leaves_a_margin(rival, cut):
    labels = np.repeat([0, 1, 2], 10)
    gene = np.array([4, rival, 0])[labels] + np.resize([1, -1], 30) * (rival < 1)
    assert best_pairs(np.c_[gene, 0 * gene], labels).cut[0] == pytest.approx(cut)


def test_one_wild_value_costs_a_rule_little_weight_and_missing_values_add_none():
    data = made_up((100, 100), genes=2, shifted=1)
    wild, gappy = data.values.copy(), data.values.copy()
    wild[0, 0], gappy[::2, 0] = 50, np.nan
    clean, wild, gappy = (best_pairs(values, data.labels).weight[0] for values in (data.values, wild, gappy))
    assert wild > 0.85 * clean
    assert gappy < 0.8 * clean


def test_inner_folds_keep_patients_together_and_share_out_each_class():
    labels, patients = np.repeat([0, 1], [24, 8]), np.arange(32) // 2
    folds = deal_folds(labels, patients, np.random.default_rng(0))
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds[labels == 1]).tolist() == [8 // FOLDS] * FOLDS


def test_cohorts_are_left_out_only_if_the_rest_can_compare_the_classes():
    cohorts, patients = np.repeat(range(6), 2), np.arange(12)
    folds = deal_cohorts(np.array([0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1]), patients, cohorts)
    assert (folds[::2] == folds[1::2]).all()
    assert folds[2] != folds[10]
    assert deal_cohorts(np.array([0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1]), patients, cohorts) is None
    assert deal_cohorts(np.arange(12) % 2, patients, 0 * cohorts) is None
    assert deal_cohorts(np.arange(12) % 2, patients % 6, patients // 6) is None  # the same patients twice


def test_the_scale_is_raised_for_the_samples_that_the_inner_folds_lacked():
    """Sixty faultless votes and a toss-up make odds of 121 to 1; sixty samples teach three eighths."""
    labels = np.arange(60) % 2
    gain = 60 * (np.log(2) + (121 * np.log(121 / 122) + np.log(1 / 122)) / 122)
    expected = np.log(121) * (1 - 1 / gain) * (1 + (1 - 1 / gain) * 5 / 8 / 3)
    assert best_scale(np.eye(2)[labels], plain_weights(labels)) == pytest.approx(expected, rel=0.04)


def test_the_scale_is_the_logistic_slope_of_many_samples_and_nothing_for_noise():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [3000, 1000])
    margins, weights = rng.normal(labels - 0.5, 0.7), plain_weights(labels)
    slope = minimize_scalar(lambda b: -weights.sum(axis=0) @ np.log(expit(b * margins * (2 * labels - 1)))).x
    assert best_scale(np.c_[0 * margins, margins], weights) == pytest.approx(slope, rel=0.04)
    assert best_scale(np.c_[margins, 0 * margins], weights) == LEAST_SCALE
