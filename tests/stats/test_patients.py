"""Tests and shuffles respect patients."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from rulomics.stats.designs import designs
from rulomics.stats.differential import differential_genes
from rulomics.stats.permutations import shuffled_labels
from rulomics.stats.selection import TESTS

# A word is a patient, and a digit the class of one of its samples.
COHORTS = {
    "paired": "01 " * 20,
    "repeated": "00 11 000 111 0 1 " * 5,
    "paired and repeated": "0011 001 011 01 " * 5,
    "mixed": "01 0011 00 11 0 1 " * 7,
    "pairs and lone cases": "01 01 01 1 " * 6,
    "two pairs among singles": "01 01 " + "00 1 " * 12,
}


def cohort(words, genes=10_000):
    """Null genes on which a patient's samples agree, with a correlation of 0.8."""
    rng = np.random.default_rng(1)
    pairs = [(int(label), patient) for patient, word in enumerate(words.split()) for label in word]
    labels, groups = rng.permutation(pairs).T
    values = 2 * rng.normal(size=(groups.max() + 1, genes))[groups] + rng.normal(size=(len(groups), genes))
    return values, labels, groups


def null_p(words, **options):
    values, labels, groups = cohort(words)
    options = {"groups": groups, "permutations": 50, "sam_permutations": 50, **options}
    return differential_genes(values, labels, **options).filter([f"p_{test}" for test in TESTS]).dropna()


@pytest.mark.parametrize("words", COHORTS.values(), ids=COHORTS)
@pytest.mark.parametrize("standardise", [True, False])
def test_null_p_values_are_uniform(words, standardise):
    p = null_p(words, standardise=standardise, variance_filter=0)
    assert (p < 0.01).mean().between(0.005, 0.014).all()
    assert (p < 0.05).mean().between(0.038, 0.059).all()
    assert (p < 0.5).mean().between(0.46, 0.54).all()


def test_ignoring_patients_would_not_be():
    assert (null_p(COHORTS["repeated"], groups=None) < 0.05).mean().min() > 0.12
    assert (null_p(COHORTS["paired"], groups=None) < 0.05).mean().max() < 0.01


def test_repeats_are_averaged():
    values, labels, groups = cohort("00 000 0 11 1 111", genes=30)
    values[np.flatnonzero(groups == 1)[0]] = np.nan
    means = np.array([np.nanmean(values[groups == patient], axis=0) for patient in range(6)])
    genes = differential_genes(values, labels, groups=groups, variance_filter=0)
    assert_allclose(genes["p_t"], stats.ttest_ind(means[:3], means[3:]).pvalue)


def test_pairs_and_singles_are_joined_by_stouffer():
    values = np.random.default_rng(0).normal(size=(17, 30))
    values[10:13, 0] = np.nan  # leaves the first gene only its pairs
    labels, groups = np.repeat([0, 1, 0, 1], [5, 5, 3, 4]), np.r_[0:5, 0:12]
    genes = differential_genes(values, labels, groups=groups, variance_filter=0)
    paired = stats.ttest_rel(values[:5], values[5:10], alternative="greater").pvalue
    single = stats.ttest_ind(values[10:13], values[13:], alternative="greater").pvalue
    joined = stats.combine_pvalues(
        [paired, single], "stouffer", weights=np.sqrt([[5], [12 / 7]]), axis=0
    ).pvalue
    joined[0] = paired[0]
    assert_allclose(genes["p_t"], 2 * np.minimum(joined, 1 - joined))


def test_a_lone_pair_lends_its_sample_to_the_smaller_class():
    _, labels, groups = cohort("01 0 0 0 0 1 1", genes=1)
    (design,) = designs(labels == 1, groups)
    assert not design.paired
    assert sorted(groups[design.rows]) == list(range(7))
    assert design.is_case.sum() == 3


def test_shuffles_keep_each_patient_whole():
    _, labels, groups = cohort("00 1 222 0 011 012", genes=1)
    shuffled = shuffled_labels(labels, groups, 5000, np.random.default_rng(0))
    assert len(np.unique(shuffled, axis=0)) == 12 * 2 * 6
    for row in shuffled[:100]:
        assert len({*zip(groups, labels, row, strict=True)}) == len({*zip(groups, labels, strict=True)})
        assert sorted(row[groups == patient][0] for patient in range(4)) == [0, 0, 1, 2]
        assert [{*row[groups == patient]} for patient in (4, 5)] == [{0, 1}, {0, 1, 2}]


def test_without_patients_every_arrangement_is_as_likely():
    shuffled = shuffled_labels(np.array([0, 0, 0, 1, 1]), None, 5000, np.random.default_rng(0))
    counts = np.unique(shuffled, axis=0, return_counts=True)[1]
    assert len(counts) == 10
    assert stats.chisquare(counts).pvalue > 0.001
