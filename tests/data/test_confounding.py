"""Every field is held against the class, and technical ones decide which samples are compared."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import from_values

from rulomics.data.batches import is_technical
from rulomics.data.confounding import class_links, shuffling_strata, technical_strata
from rulomics.data.dataset import Dataset
from rulomics.stats.gene_test import GeneTest
from rulomics.stats.permutations import share_unchanged, shuffled_labels

LABELS = np.repeat([0, 1], 20)
CLASSES = np.array(["a", "b"])[LABELS]
THREE_TO_ONE = np.repeat(["x", "y", "x", "y"], [15, 5, 5, 15])
VALUES = np.random.default_rng(0).normal(8, 1, (40, 600)) + np.linspace(-3, 3, 600)


def links(data):
    return {link.field: link for link in class_links(data)}


def test_names_are_technical_in_any_spelling():
    technical = (
        "BatchID seqBatch SequencingBatch ScanDate scan_date site study platform PLATE2 run_id Sentrix_ID"
    )
    assert all(map(is_technical, [*technical.split(), "tissue source site", "Hospital", "date:ch1"]))
    assert all(map(is_technical, ["GPL", "instrument_model", "sequencing facility"]))
    others = [
        "tumor site",
        "platelets",
        "date of birth",
        "study group",
        "days in hospital",
        "label",
        "time",
        "age",
    ]
    assert not any(map(is_technical, others))


def test_a_technical_name_makes_a_batch_unless_told_otherwise():
    fields = {"Site": THREE_TO_ONE, "chip": [f"c{at}" for at in range(40)], "stage": THREE_TO_ONE}
    data = from_values(VALUES, CLASSES, fields)
    assert data.roles.batch_from == ("Site",)
    (warning,) = data.warnings
    assert "confounded with 'Site'" in warning
    data = from_values(VALUES, CLASSES, fields, batch_from=None)
    assert data.batches is None
    assert links(data)["Site"].follows
    assert from_values(VALUES, CLASSES, fields, covariates=["Site"]).roles.batch_from == ("Site",)
    assert from_values(VALUES, CLASSES, fields, batch_from="stage").roles.batch_from == ("stage", "Site")


def test_crossed_fields_do_not_leave_every_sample_in_a_batch_of_its_own():
    rng = np.random.default_rng(1)
    fields = {name: rng.permutation(np.arange(40) % 5) for name in ("plate", "lane", "lab")}
    assert len(set(from_values(VALUES, CLASSES, fields).batches)) == 5


def test_the_tests_are_pearsons_and_kruskal_and_walliss():
    age = np.random.default_rng(0).integers(40, 60, 40) + 8.0 * LABELS
    age[0] = np.nan
    found = links(from_values(VALUES, CLASSES, {"age": age, "stage": THREE_TO_ONE}))
    assert found["age"].p_value == pytest.approx(stats.kruskal(age[1:20], age[20:]).pvalue)
    pearson = stats.chi2_contingency([[15, 5], [5, 15]], correction=False)
    assert found["stage"].p_value == pytest.approx(pearson.pvalue)
    assert found["stage"].strength == pytest.approx(np.sqrt((pearson.statistic / 40 - 1 / 39) / (1 - 1 / 39)))
    assert found["age"].follows
    assert not found["age"].technical


def test_a_patients_samples_count_once():
    fields = {"stage": THREE_TO_ONE, "patient": np.arange(40) // 5}
    assert not links(from_values(VALUES, CLASSES, fields))["stage"].follows


def test_times_of_single_samples_are_checked_as_an_order(tmp_path):
    times = pd.date_range("2020-01-01", periods=40, freq="7h").astype(str)
    from_values(VALUES, CLASSES, {"ScanDate": times}).save(tmp_path)
    assert links(Dataset.load(tmp_path))["ScanDate"][-2:] == (True, True)
    mixed = from_values(VALUES, CLASSES, {"ScanDate": np.random.default_rng(0).permutation(times)})
    assert not technical_strata(mixed).any()


def test_a_drift_over_the_dates_is_no_difference_between_the_classes():
    rng = np.random.default_rng(2)
    months = rng.normal(size=40) + 1.5 * LABELS
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta((60 * months).round(), "D")).astype(str)
    values = VALUES + np.outer(months, rng.normal(size=600))
    values[:, :10] += 5 * LABELS[:, None]
    data = from_values(values, CLASSES, {"scan date": dates}, batch_from="scan date")
    found = GeneTest(data).run().q <= 0.05
    assert found[:10].all()
    assert found[10:].sum() <= 2


@pytest.mark.parametrize("settings", [{}, {"batch_from": "batch"}])
@pytest.mark.parametrize("batches", [[1, 2, 3] * 2, list("xyz") * 2])
def test_a_batch_with_one_sample_of_each_class_is_a_batch(batches, settings):
    data = from_values(VALUES[17:23], CLASSES[17:23], {"batch": batches}, **settings)
    assert (data.roles.batch_from, data.roles.order_from) == (("batch",), ())


@pytest.mark.parametrize(("shift", "follows"), [(0.2, False), (1, True)])
def test_only_a_sizeable_difference_in_intensity_counts(shift, follows):
    data = from_values(VALUES + shift * LABELS[:, None], CLASSES)
    assert links(data)["overall intensity"].p_value < 0.001
    assert technical_strata(data).any() == follows == bool(data.warnings)


def test_many_raised_genes_are_no_difference_in_intensity():
    raised = 3 * np.outer(LABELS, np.arange(600) % 3 == 0)
    assert not from_values(VALUES + raised, CLASSES).warnings


def test_cohorts_may_differ_in_their_mix_of_classes():
    assert not from_values(VALUES, CLASSES, {"study": THREE_TO_ONE}, cohort_from="study").warnings


def test_library_size_is_checked():
    counts = np.random.default_rng(0).poisson(2**VALUES * (1 + LABELS[:, None]))
    assert "confounded with library size" in from_values(counts, CLASSES, transform="log_cpm").warnings[0]


def test_shuffles_keep_each_batchs_classes():
    strata = shuffling_strata(from_values(VALUES, CLASSES, {"site": THREE_TO_ONE}))
    shuffled = shuffled_labels(LABELS, None, 50, np.random.default_rng(0), strata)
    assert set(shuffled[:, THREE_TO_ONE == "x"].sum(axis=1)) == {5}
    assert len(np.unique(shuffled, axis=0)) == 50


@pytest.mark.parametrize(("strata", "share"), [([0, 0, 0, 1, 1, 1], 1), ([0, 0, 1, 0, 1, 1], 1 / 9)])
def test_the_least_p_is_how_often_a_shuffle_changes_nothing(strata, share):
    labels, strata = np.repeat([0, 1], 3), np.array(strata)
    shuffled = shuffled_labels(labels, None, 3000, np.random.default_rng(0), strata)
    assert (shuffled == labels).all(axis=1).mean() == pytest.approx(share, abs=0.02)
    assert share_unchanged(labels, None, strata) == pytest.approx(share)


def test_pairs_that_span_batches_trade_labels_unless_the_batch_follows_the_class():
    def least_p(batches):
        data = from_values(VALUES, CLASSES, {"patient": np.arange(40) % 20, "batch": batches})
        return share_unchanged(data.labels, data.patients, shuffling_strata(data))

    assert least_p([0, 1] * 10 + [1, 0] * 10) < 1e-5
    assert least_p(LABELS) == pytest.approx(1)
