"""Each test against scipy, limma, samr or its definition."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from rulomics.stats.designs import designs
from rulomics.stats.differential import differential_genes
from rulomics.stats.pooled_null import Directions, count_beyond, fudge_factor, pooled_p

R = pd.read_csv(Path(__file__).parent / "reference" / "limma_samr.tsv.gz", sep="\t")
VALUES = R.filter(regex=r"^s\d").to_numpy().T
LABELS = np.repeat([0, 1], [5, 7])
PAIRS = np.tile(np.arange(5), 2)
GAPPY = np.where(np.arange(VALUES.size).reshape(VALUES.shape) % 7 == 0, np.nan, VALUES)


def table_of(values, labels=LABELS, **options):
    """Every gene, in one branch, unscaled."""
    return differential_genes(
        values, labels, **{"variance_filter": 0, "normality": 0, "standardise": False} | options
    )


@pytest.mark.parametrize(
    "values", [VALUES, GAPPY[:, :100], VALUES.round()[:, :100]], ids=["plain", "gaps", "ties"]
)
@pytest.mark.parametrize("standardise", [False, True])
def test_plain_tests_agree_with_scipy(values, standardise):
    genes = table_of(values, standardise=standardise)
    first, second, omit = values[:5], values[5:], {"nan_policy": "omit"}
    student = stats.ttest_ind(first, second, **omit).pvalue
    variances = [np.nanvar(part, axis=0, ddof=1) for part in (first, second)]
    degrees = [np.isfinite(part).sum(axis=0) - 1 for part in (first, second)]
    with np.errstate(divide="ignore"):
        unequal = np.abs(stats.f.cdf(variances[0] / variances[1], *degrees) - 0.5) > 0.475
    assert unequal.any()
    assert_allclose(genes["p_t"], student)
    welch = stats.ttest_ind(first, second, equal_var=False, **omit).pvalue
    assert_allclose(genes["p_welch"], np.where(unequal, welch, student))
    assert_allclose(
        genes["p_wilcoxon"], stats.mannwhitneyu(first, second, method="asymptotic", **omit).pvalue
    )
    assert_allclose(genes["log_fold_change"], np.nanmean(first, 0) - np.nanmean(second, 0), atol=1e-12)


def test_pearson_agrees_with_scipy_in_both_forms():
    assert_allclose(
        table_of(VALUES)["p_pearson"], stats.pearsonr(VALUES, 1.0 * LABELS[:, None], axis=0).pvalue
    )
    literal = table_of(VALUES[:10], LABELS[:10], pearson="classes")["p_pearson"]
    assert_allclose(literal, stats.pearsonr(VALUES[:5], VALUES[5:10], axis=0).pvalue)


def test_literal_pearson_is_skipped_for_unequal_classes():
    genes = table_of(VALUES, pearson="classes")
    assert genes["p_pearson"].isna().all()
    assert genes["selected"].equals(table_of(VALUES)["selected"])


def test_limma_agrees_with_limma():
    assert_allclose(table_of(VALUES)["p_limma"], R["limma"], rtol=1e-6)
    assert_allclose(table_of(GAPPY)["p_limma"], R["limma_gappy"], rtol=1e-6)
    assert_allclose(table_of(VALUES, standardise=True)["p_limma"], R["limma_z"], rtol=1e-6)
    assert_allclose(table_of(VALUES[:10], LABELS[:10], groups=PAIRS)["p_limma"], R["limma_paired"], rtol=1e-6)


def test_sam_agrees_with_samr():
    differences = VALUES[:5].mean(0) - VALUES[5:].mean(0)
    errors = differences / stats.ttest_ind(VALUES[:5], VALUES[5:]).statistic
    assert fudge_factor(differences, errors) == pytest.approx(R["sam_s0"][0], rel=1e-6)
    # samr counts each tail alone and draws other shuffles.
    assert_allclose(table_of(VALUES, sam_permutations=500)["p_sam"], R["sam"], atol=0.012)


def test_paired_tests_agree_with_scipy():
    values = VALUES[:10, :100].round(1)
    order = np.random.default_rng(0).permutation(10)
    genes = table_of(values[order], LABELS[order], groups=PAIRS[order])
    assert_allclose(genes["p_t"], stats.ttest_rel(values[:5], values[5:]).pvalue)
    signed = stats.wilcoxon(values[:5], values[5:], correction=True, method="asymptotic")
    assert_allclose(genes["p_wilcoxon"], signed.pvalue)


def test_bayes_pools_each_gene_with_its_ten_nearest():
    values = VALUES[:, :60]
    means = values.mean(0)
    pooled = (4 * values[:5].var(0, ddof=1) + 6 * values[5:].var(0, ddof=1)) / 10
    shared = pooled[np.argsort(np.abs(means[:, None] - means), axis=1)[:, :11]].mean(axis=1)
    t = (values[:5].mean(0) - values[5:].mean(0)) / np.sqrt(shared * (1 / 5 + 1 / 7))
    assert_allclose(table_of(values)["p_bayes"], 2 * stats.t.sf(np.abs(t), 110))


@pytest.mark.parametrize("fudge", [None, 0.4])
@pytest.mark.parametrize("paired", [False, True])
def test_pooled_p_equals_a_loop_over_permutations(paired, fudge):
    values = VALUES[: 10 if paired else 12, :200]
    (design,) = designs(LABELS[: len(values)] == 0, PAIRS if paired else None)
    shuffles = design.shuffled_contrasts(60, np.random.default_rng(0))

    def statistic(contrast):
        if paired:
            flipped = (values[:5] - values[5:]) * np.sign(contrast)[:, None]
            difference, error = flipped.mean(0), stats.sem(flipped)
        else:
            cases, others = values[contrast > 0], values[contrast < 0]
            difference = cases.mean(0) - others.mean(0)
            error = np.sqrt((5 * cases.var(0) + 7 * others.var(0)) / 10 * (1 / 5 + 1 / 7))
        return np.abs(difference) / (error + (fudge or 0))

    null = np.concatenate([statistic(contrast) for contrast in shuffles])
    expected = (1 + (null >= statistic(design.contrast)[:, None] - 1e-12).sum(axis=1)) / (1 + len(null))
    genes = np.arange(200)
    found = pooled_p(Directions(values, genes, design), genes, shuffles, fudge and np.full(200, fudge))
    assert_allclose(found, expected, rtol=5e-3)
    assert (found >= expected - 1e-12).all()


def test_count_beyond_spans_batches():
    rng = np.random.default_rng(0)
    null, observed = rng.integers(50, size=(5, 500_000)).astype(float), np.array([7.0, 50, 2, 49, 7])
    assert_array_equal(count_beyond(observed, iter(null)), [(null >= value).sum() for value in observed])
