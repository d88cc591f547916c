from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import made_up

from rulomics.errors import InputError
from rulomics.unified.framework import analyse_unified, unified_genes

pytestmark = pytest.mark.filterwarnings("error")


def analyse(data, **settings):
    return analyse_unified(data, np.arange(0, len(data.samples), 3), permutations=50, **settings)


@pytest.mark.parametrize("sizes", [(18, 18), (12, 12, 12)])
def test_shifted_genes_are_found_and_cluster_held_out_samples(sizes):
    data = made_up(sizes, shift=3)
    data.values[:, 100], data.values[:, 101], data.values[::5, :20] = 1, np.nan, np.nan
    tables, notes = analyse(data)
    genes, shifted = tables["genes"], 10 * len(sizes)
    assert genes["gene"].tolist() == data.genes.tolist()
    assert genes["selected"].equals(genes["q_value"] <= 0.05)
    assert genes["selected"][:shifted].all()
    assert genes["selected"].sum() <= shifted + 4
    assert sorted(genes["rank"].dropna()) == list(range(1, 199))
    assert genes.sort_values("rank")["p_value"].dropna().is_monotonic_increasing
    assert genes.loc[10, "class"] == ("A" if len(sizes) == 2 else "B")
    assert genes.loc[10, "log_fold_change"] == pytest.approx(-3 if len(sizes) == 2 else 3, abs=1)
    assert tables["validation"]["samples"].tolist() == [24, 12]
    assert tables["validation"]["clustered_correctly"].iloc[1] >= 9
    assert tables["levels"]["best_placed_share"].max() > 0.8
    assert len(tables["star"]) == 36
    assert not notes


def test_held_out_samples_do_not_choose_their_genes():
    data = made_up((18, 18), shift=0)
    data.values[:18:3, :50] += 5
    data.values[:18, 50:60] += 5
    tables = analyse(data).tables
    assert tables["genes"]["selected"].sum() > 25
    assert tables["validation"]["genes"].iloc[0] < 14


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (made_up(shift=0), "No gene was selected at"),
        (made_up((3, 3), shift=0), "so few samples"),
        (made_up((1, 1)), "Nothing was tested"),
        (replace(made_up(), values=np.ones((40, 200))), "Nothing was tested"),
        (made_up().with_labels(groups=made_up().classes), "Nothing was tested"),
    ],
)
def test_finding_nothing_is_explained(data, reason):
    tables, (note,) = analyse(data)
    assert reason in note
    assert not tables["genes"]["selected"].any()
    assert tables["star"].empty
    assert "x" in tables["star"]


def test_small_classes_are_not_split():
    tables, (note,) = analyse(made_up((5, 5), shift=6))
    assert "too few samples" in note
    assert len(tables["star"]) == 10


@pytest.mark.parametrize("p_values", ["calibrated", "published"])
@pytest.mark.parametrize("genes", [1, 12])
def test_a_handful_of_genes_is_enough(genes, p_values):
    data = made_up(genes=genes, shifted=1, shift=4)
    assert unified_genes(data.X, data.y, p_values=p_values)["rank"].iloc[0] <= 2


@pytest.mark.parametrize("p_values", ["calibrated", "published"])
def test_genes_that_allow_no_test_get_no_p_value(p_values):
    data = made_up((7, 7), shift=5)
    data.values[:, 50], data.values[:7, 51], data.values[1:-1, 52] = 0.1, np.nan, np.nan
    data.values[2:-1, 53], data.values[:, 54] = np.nan, data.labels
    genes = unified_genes(data.values, data.labels, p_values=p_values, permutations=20)
    assert genes.index[genes["p_value"].isna()].tolist() == [50, 51, 52]
    assert np.isfinite(genes["fused"].dropna()).all()


def test_the_seed_decides_the_result():
    data = made_up()
    first, again, other = (
        unified_genes(data.X, data.y, permutations=20, random_state=seed) for seed in (1, 1, 2)
    )
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    assert not first["p_value"].equals(other["p_value"])


def test_bad_options_are_named():
    with pytest.raises(InputError, match="fdr is 5"):
        analyse(made_up(), fdr=5)


def test_samples_cluster_by_class_though_their_cohorts_lie_further_apart():
    data, cohorts = made_up((18, 18)), np.arange(36) % 3
    data.values[:] += np.random.default_rng(1).normal(0, 6, (3, 200))[cohorts]
    checks = analyse_unified(data.with_labels(cohorts=cohorts), np.flatnonzero(cohorts == 0)).tables[
        "validation"
    ]
    assert checks["clustered_correctly"].tolist() == [24, 12]
