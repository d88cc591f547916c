"""Samples of one patient are found from the sheet, the ids and the values; failed ones are named."""

import numpy as np
import pandas as pd
import pytest
from support import from_values

PATIENTS = np.repeat(np.arange(12), 3)
CLASSES = np.array(["a", "b"])[PATIENTS % 2]


def profiles(count, seed=0, genes=300):
    rng = np.random.default_rng(seed)
    return rng.normal(8, 2, genes) + rng.normal(size=(count, genes))


def replicated(noise):
    return profiles(12)[PATIENTS] + np.random.default_rng(1).normal(0, noise, (36, 300))


def partition(groups):
    return pd.factorize(np.asarray(groups))[0].tolist()


@pytest.mark.parametrize("noise", [0.02, 0.6])
def test_unmarked_replicates_are_grouped_and_named(noise):
    values = replicated(noise) + np.linspace(-1, 1, 36)[:, None]  # some are brighter
    values[0, :30] = np.nan
    data = from_values(values, CLASSES)
    assert partition(data.groups) == PATIENTS.tolist()
    assert "s0 = s1 = s2, s3 = s4 = s5" in data.warnings[0]
    assert from_values(values, CLASSES, group_from=None).groups is None


def test_replicates_in_different_batches_are_found():
    runs = np.arange(36) % 3
    values = replicated(0.2) + np.random.default_rng(2).normal(0, 1.5, (3, 300))[runs]
    assert partition(from_values(values, CLASSES, {"run": runs}).groups) == PATIENTS.tolist()


def test_a_replicate_under_another_patients_name_joins_the_two():
    values = profiles(24)
    values[4] = values[0] + 0.1 * (profiles(2, seed=1)[0] - profiles(2, seed=1)[1])
    data = from_values(values, CLASSES[:24], {"patient": np.arange(24) // 2})
    assert partition(data.groups)[:8] == [0, 0, 1, 1, 0, 0, 2, 2]


@pytest.mark.parametrize(("samples", "genes"), [(6, 300), (10, 12), (40, 20), (40, 300), (300, 30)])
def test_independent_samples_stay_apart(samples, genes):
    found = [from_values(profiles(samples, seed, genes), ["a", "b"] * (samples // 2)) for seed in range(5)]
    assert sum(data.groups is not None for data in found) <= 1


def test_the_wells_of_an_experiment_are_no_replicates():
    classes, tissues = np.tile(np.repeat(["mock", "virus"], 3), 3), np.repeat(["eye", "gut", "lung"], 6)
    values = profiles(6)[np.arange(18) // 3] + np.random.default_rng(1).normal(0, 0.2, (18, 300))
    titles = [
        f"{tissue}_{name}_rep{at % 3 + 1}"
        for at, (tissue, name) in enumerate(zip(tissues, classes, strict=True))
    ]
    assert from_values(values, classes, {"tissue": tissues, "title": titles}).groups is None
    assert from_values(values[:6], classes[:6], {"title": titles[:6]}).groups is None


@pytest.mark.parametrize(
    "field", ["case_id", "SUBJID", "USUBJID", "mouse", "cell_line", "bcr_patient_barcode"]
)
def test_a_field_that_is_named_like_a_patient_groups(field):
    data = from_values(profiles(36), CLASSES, {field: PATIENTS})
    assert partition(data.groups) == PATIENTS.tolist()


@pytest.mark.parametrize(
    ("form", "is_grouped"),
    [
        ("S{}_rep{}", True),
        ("tumour {}, technical replicate {}", True),
        ("TCGA-ZZ-{:04}-01A-1{}R-A00Z-07", True),
        ("strain {}, biological rep{}", False),
        ("S{}_prep{}", False),
    ],
)
def test_ids_show_the_patient(form, is_grouped):
    ids = [form.format(patient, at % 3 + 1) for at, patient in enumerate(PATIENTS)]
    data = from_values(profiles(36), CLASSES, ids=ids)
    assert partition(data.groups) == PATIENTS.tolist() if is_grouped else data.groups is None


def test_a_patient_with_dozens_of_samples_is_named():
    patients = ["pool"] * 30 + [f"p{at}" for at in range(10)]
    data = from_values(profiles(40), ["a", "b"] * 20, {"patient": patients})
    assert "dozens of samples: 'pool' (30)" in data.warnings[0]


def test_an_outlier_is_named():
    values = profiles(20)
    assert not from_values(values, ["a", "b"] * 10).warnings
    values[7] = profiles(1, seed=5)
    assert "any class: s7." in from_values(values, ["a", "b"] * 10).warnings[0]


def test_an_empty_library_is_left_out_and_a_shallow_one_named():
    depths = np.array([0, 0.02, *[1] * 18])[:, None]
    counts = np.random.default_rng(0).poisson(depths * 2 ** profiles(20))
    data = from_values(counts, ["a", "b"] * 10, transform="log_cpm")
    assert "s0" not in data.samples
    assert "every value is 0 (1): s0" in data.warnings[0]
    assert any("may have failed: s1." in warning for warning in data.warnings)
