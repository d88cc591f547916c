"""The gene test: its parts against limma, edgeR and metafor, and the whole on data with a known answer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import made_up

from rulomics import differential_genes, unified_genes
from rulomics.data.scale import as_log_cpm
from rulomics.data.validate import as_dataset
from rulomics.stats.differential import analyse_genes
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.gene_test import CohortModel, GeneTest
from rulomics.stats.measurements import tmm_factors
from rulomics.stats.meta_analysis import random_effects
from rulomics.stats.selection import Selection

pytestmark = pytest.mark.filterwarnings("error")

ARRAYS, COUNTS, COHORTS = (
    pd.read_csv(Path(__file__).parent / "reference" / f"{name}.tsv.gz", sep="\t")
    for name in ("arrays", "counts", "cohorts")
)
TWO, THREE = np.repeat([0, 1], 6), np.repeat([0, 1, 2], 4)
BATCH = [1, 1, 1, 2, 2, 3, 1, 2, 2, 3, 3, 3]
COVARIATES = pd.DataFrame({"site": ["a", "b"] * 6, "age": [31, 45, 52, 38, 67, 59, 44, 71, 63, 49, 55, 36]})
ROLES = {"groups": 6, "batches": 3, "cohorts": 2}
DESIGNS = {
    "plain": {"y": TWO},
    "paired": {"y": TWO, "groups": np.tile(np.arange(6), 2)},
    "batch": {"y": TWO, "batches": BATCH},
    "covariates": {"y": TWO, "batches": BATCH, "covariates": COVARIATES},
    "three": {"y": THREE},
    "three_batch": {"y": THREE, "batches": BATCH},
}


def matrix(table, pattern=r"^s\d"):
    return table.filter(regex=pattern).to_numpy(float).T


def parts(data):
    return CohortModel(data).test(data.labels)


def run(X, y, **roles):
    return GeneTest(as_log_cpm(as_dataset(X, y, **roles))).run()


@pytest.mark.parametrize("design", DESIGNS)
def test_the_pooled_part_is_limma_with_a_trend(design):
    data = as_dataset(matrix(ARRAYS), **DESIGNS[design])
    assert_allclose(parts(data).pooled.p, ARRAYS[design], rtol=1e-6)


def test_missing_values_and_fold_changes_are_limmas():
    values = matrix(ARRAYS)
    assert_allclose(run(values, **DESIGNS["covariates"], case=1).change, ARRAYS["change"], atol=1e-7)
    gappy = np.where(np.arange(values.size).reshape(values.shape) % 7 == 0, np.nan, values)
    assert_allclose(parts(as_dataset(gappy, TWO)).pooled.p, ARRAYS["gappy"], rtol=1e-6)


@pytest.mark.parametrize("design", list(DESIGNS)[:4])
def test_counts_are_filtered_normalised_and_weighted_as_by_edger_and_voom(design):
    counts, kept = matrix(COUNTS), COUNTS[design].notna()
    data = as_log_cpm(as_dataset(counts, **DESIGNS[design]))
    assert_array_equal(GeneTest(data).detected, kept)
    assert_allclose(tmm_factors(counts[:, kept]), COUNTS["factor"].dropna(), rtol=1e-8)
    assert_allclose(parts(data).pooled.p, COUNTS[design].dropna(), rtol=1e-4)


@pytest.mark.parametrize("design", ["plain", "paired", "three"])
def test_with_equal_classes_and_spreads_the_whole_test_is_limmas(design):
    assert_allclose(
        np.log(run(matrix(ARRAYS), **DESIGNS[design]).p), np.log(ARRAYS[design]), rtol=0.03, atol=0.01
    )


def test_the_meta_analysis_is_metafors_and_never_bolder():
    summary = random_effects(matrix(COHORTS, r"^e\d"), matrix(COHORTS, r"^v\d"))
    for name in ("effect", "standard_error", "tau_squared", "i_squared", "p_heterogeneity"):
        assert_allclose(getattr(summary, name), COHORTS[name], rtol=1e-7, atol=1e-12)
    assert (summary.p >= COHORTS["p"] * (1 - 1e-7)).all()


def simulated(rng, sizes, spread, genes=2000):
    """The first class has `spread` times the others' spread, and differs in the first tenth of the genes."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(labels), genes))
    values[labels == 0] *= spread
    values[labels == 0, : genes // 10] += 5 * np.hypot(spread / sizes[0] ** 0.5, sizes[1] ** -0.5)
    return values * np.sqrt(4 / rng.chisquare(4, genes)) + rng.normal(8, 2, genes), labels


@pytest.mark.parametrize("sizes", [(3, 3), (8, 32), (5, 45), (5, 20, 20)])
@pytest.mark.parametrize("spread", [1, 2])
def test_the_false_discovery_rate_holds(sizes, spread):
    rng = np.random.default_rng(0)
    found = np.array([run(*simulated(rng, sizes, spread)).q <= 0.05 for _ in range(8)])
    assert found[:, :200].mean() > 0.35
    assert found[:, 200:].sum() / found.sum() < 0.07


def test_limma_alone_would_not_hold_it():
    found = (
        benjamini_hochberg(parts(as_dataset(*simulated(np.random.default_rng(0), (5, 45), 2))).pooled.p)
        <= 0.05
    )
    assert found[200:].sum() > found[:200].sum()


@pytest.mark.parametrize(
    "patients",  # a word for each, of the classes of its samples
    [
        "000 0 00 0000 0 111 1 11 1111 1",
        "01 01 001 01 011 0 0 0 1 1 1 1",
        "01 01 01 01 0 0",
        "01 01 01 01 2 2 2 2",
    ],
)
def test_a_patient_is_one_unit_of_evidence(patients):
    rng = np.random.default_rng(0)
    labels, groups = np.array([(int(c), at) for at, word in enumerate(patients.split()) for c in word]).T
    values = 2 * rng.normal(size=(groups.max() + 1, 6000))[groups] + rng.normal(size=(len(groups), 6000))
    values[labels == 0, :500] += 6
    p = run(values * np.sqrt(6 / rng.chisquare(6, 6000)), labels, groups=groups).p
    assert 0.003 < np.mean(p[500:] < 0.01) < 0.015
    assert np.mean(p[:500] < 0.01) > 0.6


def test_copies_of_samples_add_no_evidence():
    values, copies = matrix(COUNTS), np.repeat(np.arange(12), 2)
    assert_allclose(run(matrix(ARRAYS)[copies], TWO[copies], groups=copies).p, run(matrix(ARRAYS), TWO).p)
    once, twice = run(values, TWO).p, run(values[copies], TWO[copies], groups=copies).p
    assert np.nanmedian(np.log10(twice / once)) == pytest.approx(0, abs=0.02)


def test_a_batch_that_follows_the_class_is_not_taken_for_it():
    data = made_up((20, 20), genes=500, shifted=10, shift=4)
    batches = np.repeat([0, 1, 0, 1], [16, 4, 4, 16])
    values = data.values + 3 * np.outer(batches, np.arange(500) >= 300)
    assert (run(values, data.labels).q[300:] <= 0.05).mean() > 0.9
    for test in (differential_genes, unified_genes):
        found = test(values, data.labels, batches=batches)["q_value"] <= 0.05
        assert found[:20].all()
        assert found[20:].sum() <= 4


def test_a_batch_that_is_the_class_leaves_nothing_to_test():
    data = made_up()
    genes, notes = analyse_genes(data.with_labels(batches=data.labels), Selection())
    assert genes["p_value"].isna().all()
    assert "cannot be told from batch" in notes[-1]
    assert not unified_genes(data.X, data.y, batches=data.labels)["selected"].any()


def read_counts(rng, depths, genes=1500):
    means = np.outer(depths, np.exp(rng.normal(4, 1.5, genes)))
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape)).astype(float)


@pytest.mark.parametrize("test", [differential_genes, unified_genes])
def test_neither_depth_nor_one_abundant_transcript_makes_genes_differ(test):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 10)
    counts = read_counts(rng, np.where(labels, 4, 1))
    counts[labels == 1, 0] += (0.43 * counts[labels == 1].sum(axis=1)).round()
    found = test(counts, labels)["q_value"] <= 0.05
    assert found[0]
    assert found.sum() <= 3


@pytest.mark.parametrize("test", [differential_genes, unified_genes])
def test_floors_of_the_samples_own_make_no_gene_differ(test):
    data = made_up((15, 15), genes=900, shifted=10, shift=3)
    data.values[:, 300:600] -= 3.5  # near the floor
    data.values[:, 600:] = 0
    floors = 4 + data.labels + np.random.default_rng(0).normal(0, 0.1, 30)
    genes = test(np.maximum(data.values, floors[:, None]), data.labels)
    assert genes["p_value"][600:].isna().all()
    assert not genes["selected"][600:].any()
    assert (genes["q_value"][:20] <= 0.05).all()
    assert (genes["q_value"][20:] <= 0.05).sum() <= 4


def studies(rng, sizes, genes=2000, heterogeneity=0.0):
    """Cohorts with offsets and scales of their own. The first hundred genes are higher in class 0."""
    labels = np.concatenate([np.repeat([0, 1], size) for size in sizes])
    cohorts = np.repeat(np.arange(len(sizes)), np.sum(sizes, axis=1))
    effects = 1.5 * (np.arange(genes) < 100) + rng.normal(0, heterogeneity, (len(sizes), genes))
    values = rng.normal(size=(len(labels), genes)) + effects[cohorts] * (labels == 0)[:, None]
    return values * (1 + cohorts[:, None]) / 4 + rng.normal(8, 2, effects.shape)[cohorts], labels, cohorts


@pytest.mark.parametrize("heterogeneity", [0, 0.4])
def test_cohorts_are_joined_without_pooling(heterogeneity):
    rng = np.random.default_rng(0)
    values, labels, cohorts = studies(
        rng, [(20, 6), (8, 25), (12, 12), (10, 15), (9, 0)], 2000, heterogeneity
    )
    values[(cohorts == 2) & (labels == 0), 100] += 5
    genes, notes = analyse_genes(as_dataset(values, labels, cohorts=cohorts), Selection())
    found = genes["q_value"] <= 0.05
    assert found[:100].mean() > 0.8
    assert found[100:].sum() <= 0.08 * found.sum()
    assert genes["effect"][:100].mean() == pytest.approx(1.5, abs=0.1)
    assert (genes["log_fold_change"][:100] > 0).all()
    assert not found[100]
    assert genes.loc[100, "i_squared"] > 0.8
    assert genes.loc[100, "effect_2"] > 4
    assert (genes["cohorts"] == 4).all()
    assert not genes["selected"].any()
    assert "too few samples to compare: 4." in " ".join(notes)


def test_a_study_that_is_deposited_twice_counts_once():
    values, labels, cohorts = studies(np.random.default_rng(0), [(6, 6), (5, 5)], 300)
    rows = np.r_[0:22, 0:12]
    twice = run(values[rows], labels[rows], cohorts=np.r_[cohorts, [2] * 12], groups=rows)
    assert_allclose(twice.p, run(values, labels, cohorts=cohorts).p)


def test_a_cohorts_effect_is_hedges_g():
    values, labels, cohorts = studies(np.random.default_rng(0), [(60, 60), (5, 5)], 300)
    values *= np.exp(np.random.default_rng(1).normal(0, 1, 300))  # so unlike that few are shrunk much
    g = stats.ttest_ind(values[:60], values[60:120]).statistic / 30**0.5 * (1 - 3 / (4 * 118 - 1))
    assert np.median(abs(run(values, labels, cohorts=cohorts).by_cohort["effect_0"] / g - 1)) < 0.01


def test_the_unified_analysis_compares_within_cohorts():
    values, labels, cohorts = studies(np.random.default_rng(0), [(20, 6), (6, 20), (9, 0)], 1000)
    found = unified_genes(values, labels, cohorts=cohorts)["selected"]
    assert found[:100].mean() > 0.7
    assert found[100:].sum() <= 0.1 * found.sum()


def test_counts_are_normalised_in_a_cohort_beside_arrays():
    rng, labels, cohorts = np.random.default_rng(0), np.tile(np.repeat([0, 1], 10), 2), np.repeat([0, 1], 20)
    counts = read_counts(rng, np.ones(40))
    counts[labels == 1, 0] += counts[labels == 1].sum(axis=1)
    data = as_log_cpm(as_dataset(counts, labels, cohorts=cohorts))
    data = replace(data, library_sizes=np.where(cohorts == 0, data.library_sizes, np.nan))
    effects = GeneTest(data).run().by_cohort
    assert abs(np.nanmedian(effects["effect_0"])) < 0.1
    assert np.nanmedian(effects["effect_1"]) > 1


@pytest.mark.parametrize("table", [ARRAYS, COUNTS], ids=["arrays", "counts"])
def test_fitting_in_parts_changes_nothing(table, monkeypatch):
    whole = run(matrix(table), **DESIGNS["batch"]).p
    monkeypatch.setattr("rulomics.stats.gene_test._PART_CELLS", 12 * 70)
    assert_allclose(run(matrix(table), **DESIGNS["batch"]).p, whole)


def test_shuffled_labels_are_tested_as_a_data_set_of_their_own_would_be():
    data = as_log_cpm(as_dataset(matrix(COUNTS), TWO, batches=BATCH))
    shuffled = np.random.default_rng(0).permutation(TWO)
    assert_array_equal(GeneTest(data).run(shuffled).p, GeneTest(data.with_labels(classes=shuffled)).run().p)


def test_any_small_design_gives_p_values_or_none():
    rng = np.random.default_rng(0)
    for _ in range(120):
        samples, genes = rng.integers(3, 12), rng.choice([1, 2, 7, 40, 200])
        values = read_counts(rng, rng.choice([0.02, 1], samples), genes)
        values = values if rng.random() < 0.5 else np.log2(values + 1.5)
        values[rng.random(values.shape) < rng.choice([0, 0.3])] = np.nan
        roles = {name: rng.integers(0, most, samples) for name, most in ROLES.items() if rng.random() < 0.4}
        found = run(values, rng.permutation(np.arange(samples) % rng.integers(2, 5)), **roles)
        tested = ~np.isnan(found.p)
        assert ((found.p >= 0) & (found.p <= found.q) & (found.q <= 1))[tested].all()
        assert_array_equal(np.isfinite(found.change), tested)


def test_the_best_of_three_classes_over_cohorts_holds_its_level():
    labels, cohorts = np.tile(np.repeat([0, 1, 2], 10), 2), np.repeat([0, 1], 30)
    values = np.random.default_rng(0).normal(8, 1, (60, 300))
    alone = [run(values, labels == label, cohorts=cohorts).p for label in range(3)]
    assert_allclose(run(values, labels, cohorts=cohorts).p, np.minimum(3 * np.min(alone, axis=0), 1))


def test_unpaired_patients_do_not_drown_the_paired_ones():
    rng, labels = np.random.default_rng(0), np.tile([0, 1], 16)
    patients = np.r_[np.arange(16) // 2, np.arange(8, 24)]
    values = rng.normal(8, 3, (24, 1000))[patients] + rng.normal(0, 0.3, (32, 1000))
    values[labels == 1, :100] += 1
    found = run(values, labels, groups=patients).q <= 0.05
    assert found[:100].mean() > 0.9
    assert found[100:].sum() <= 0.12 * found.sum()


def test_genes_that_vary_more_in_a_small_class_are_seldom_found():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [5, 45])
    values = rng.normal(0, 1, (50, 10_000))
    values[:5, :500] *= 2
    assert np.mean(run(values + 8, labels).p[:500] < 0.001) < 0.03
