import numpy as np
import pandas as pd
import pytest

from rulomics import RulePanel, load_model
from rulomics.data.dataset import Dataset
from rulomics.data.detect_scale import detect_transform
from rulomics.data.scale import as_log_cpm
from rulomics.data.transforms import TRANSFORMS, apply_transform, beta_values
from rulomics.data.validate import as_dataset
from rulomics.errors import InputError
from rulomics.reading.read import read_matrix

RNG = np.random.default_rng(0)
SHAPE = (10, 400)
LOGS = RNG.normal(7, 2, SHAPE)
BETA = RNG.beta(0.5, 0.5, SHAPE)
COUNTS = RNG.poisson(2**LOGS * (RNG.random(SHAPE) < 0.7)).astype(float)
TPM = RNG.lognormal(0, 2, SHAPE) * (RNG.random(SHAPE) < 0.4)
SUBTRACTED = (2**LOGS + RNG.normal(0, 80, SHAPE)).round()

EXPRESSION = {
    "logs": (LOGS, "none"),
    "rounded logs": (LOGS.round().clip(0), "none"),
    "log ratios": (LOGS - 7, "none"),
    "log tpm": (np.log2(TPM + 1), "none"),
    "log tpm without zeros": (np.log2(RNG.lognormal(1, 1.5, SHAPE) + 1), "none"),
    "intensities": (2**LOGS, "log2"),
    "whole intensities with a floor": ((2**LOGS).round().clip(20), "log2"),
    "ratios": (RNG.lognormal(0, 0.8, SHAPE), "log2"),
    "background subtracted": (SUBTRACTED, "log2_floor"),
    "dim and mostly background": (RNG.normal(20, 60, SHAPE), "log2_floor"),
    "tpm": (TPM, "log2_plus_one"),
    "fpkm": (TPM * RNG.uniform(0.5, 2, (10, 1)), "log2_plus_one"),
    "counts per million": (COUNTS / COUNTS.sum(axis=1)[:, None] * 1e6, "log2_plus_one"),
    "logged counts with two decimals": (np.log2(COUNTS + 1).round(2), "log2_counts"),
    "logs with one decimal": (np.log2(TPM + 1).round(1), "none"),
    "logs of whole intensities with a floor": (np.log2((2**LOGS).round().clip(20)), "none"),
    "logs of whole intensities": (
        np.log2((2 ** (LOGS[0] + RNG.normal(0, 0.3, SHAPE))).round().clip(1)),
        "none",
    ),
    "counts": (COUNTS, "log_cpm"),
    "counts plus one": (COUNTS + 1, "log_cpm"),
    "estimated counts": (COUNTS * np.where(RNG.random(SHAPE) < 0.2, 1.013, 1), "log_cpm"),
}


@pytest.mark.parametrize("name", EXPRESSION)
def test_the_scale_of_expression_is_recognised(name):
    values, transform = EXPRESSION[name]
    assert detect_transform(values) == transform


def test_whole_numbers_from_an_array_are_not_counts():
    assert detect_transform((2**LOGS).round(), array=True) == "log2"


def test_methylation_is_never_given_the_log_rule():
    m_values = np.log2(BETA / (1 - BETA)).clip(-9, 9)
    found = [
        detect_transform(values, "methylation") for values in (BETA, BETA * 1.04 - 0.02, BETA * 100, m_values)
    ]
    assert found == ["m_value", "m_value", "m_value_percent", "none"]
    with pytest.raises(InputError, match="not beta values"):
        detect_transform(2**LOGS, "methylation")


@pytest.mark.parametrize(
    ("name", "sample", "expected"),
    [
        ("log2", [8, 0, -1], [3, np.nan, np.nan]),
        ("log2_floor", [-1, -4, -9, 2, 16], [2, 2, 2, 2, 4]),
        ("log2_floor", [0, 2, 16], [1, 1, 4]),
        ("log2_plus_one", [0, 7], [0, 3]),
        ("log_cpm", [0, 6, 1_999_994], [0, 2, np.log2(999_998)]),
        ("m_value", [0, 0.5, 0.8, 1], [-np.log2(999), 0, 2, np.log2(999)]),
        ("m_value_percent", [20, 50], [-2, 0]),
    ],
)
def test_values_of_each_transform(name, sample, expected):
    np.testing.assert_allclose(apply_transform(np.array([[*sample, np.nan]]), name)[0], [*expected, np.nan])


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_sample_is_transformed_alike_alone_and_in_a_batch(name):
    np.testing.assert_array_equal(
        apply_transform(SUBTRACTED, name)[3], apply_transform(SUBTRACTED[3:4], name)[0]
    )


def test_rescaling_a_sample_only_shifts_its_floored_logs():
    shift = apply_transform(SUBTRACTED * 8, "log2_floor") - apply_transform(SUBTRACTED, "log2_floor")
    np.testing.assert_allclose(shift, 3)


def test_beta_values_undo_m_values():
    np.testing.assert_allclose(beta_values(apply_transform(BETA, "m_value")), BETA, atol=0.001)


@pytest.fixture
def read(study):
    def read_values(values, **settings):
        study.genes, study.values = [f"g{at}" for at in range(SHAPE[1])], values
        return study.read(**settings)

    return read_values


DEEPER = COUNTS * np.tile([3, 1], 5)[:, None]  # the tumours, which differ in nothing else
ESTIMATED = DEEPER * RNG.uniform(0.8, 1.25, SHAPE)


@pytest.mark.parametrize(
    ("counts", "written"),
    [
        (COUNTS, COUNTS),
        (ESTIMATED, ESTIMATED),
        (COUNTS, np.log2(COUNTS + 1)),
        (COUNTS, np.log2(COUNTS + 0.5)),
        (COUNTS, np.log1p(COUNTS)),
        (COUNTS, np.log10(COUNTS + 1)),
        (ESTIMATED, np.log2(ESTIMATED + 1)),
    ],
)
def test_counts_are_recognised_and_can_be_had_back(read, study, counts, written):
    data = read(written)
    data.save(study.folder / "saved")
    frame = pd.DataFrame(written, study.samples, study.genes)
    made = Dataset.from_frames(frame, data.sheet, class_from="class")
    others = (
        Dataset.load(study.folder / "saved"),
        as_dataset(data.X, data.y),
        as_log_cpm(as_dataset(frame, data.y)),
    )
    for each in (data, made, *others):
        assert each.transform == "log_cpm"
        np.testing.assert_allclose(
            each.values, np.log2(counts / counts.sum(axis=1)[:, None] * 1e6 + 1), atol=1e-9
        )
        np.testing.assert_allclose(
            each.take([7, 2], [5, 1]).counts(), counts[np.ix_([7, 2], [5, 1])], atol=1e-5
        )
    np.testing.assert_array_equal(frame, written)


def test_only_counts_have_library_sizes(read):
    assert read(TPM).library_sizes is None
    with pytest.raises(InputError, match="no read counts"):
        read(TPM).counts()


def test_a_class_with_deeper_libraries_and_no_other_sign_of_counts_is_a_question(read, study):
    values = 2 ** (LOGS[0] + RNG.normal(0, 0.3, SHAPE)) * np.tile([3, 1], 5)[:, None]
    with pytest.raises(InputError, match=r"higher in 'tumour'.*`transform: log_cpm`.*`transform: log2`"):
        read(values)
    assert read(values, transform="log2").transform == "log2"
    study.genes = [f"ENSG{at:011}" for at in range(SHAPE[1])]
    assert study.read().transform == "log_cpm"


def filtered_estimates(depths):
    """Estimated counts of which none is zero, as after genes of few reads were removed."""
    rng = np.random.default_rng(1)
    means = 2 ** rng.uniform(3.5, 12, SHAPE[1]) * np.array(depths)[:, None]
    return rng.poisson(means * rng.gamma(100, 0.01, SHAPE)).clip(1) * rng.uniform(0.97, 1.03, SHAPE)


@pytest.mark.parametrize("written", [np.asarray, lambda counts: np.log2(counts + 1)])
def test_estimated_counts_without_zeros_are_told_by_their_noise(read, written):
    counts = filtered_estimates(np.linspace(1, 3, 10))
    np.testing.assert_allclose(read(written(counts)).library_sizes, counts.sum(axis=1), rtol=1e-6)
    as_noisy_when_bright = 2 ** (LOGS[0] + 2 + RNG.normal(0, 0.3, SHAPE)) * np.linspace(1, 3, 10)[:, None]
    assert read(written(as_noisy_when_bright)).library_sizes is None
    assert read(written(filtered_estimates([1] * 10))).library_sizes is None
    with pytest.raises(InputError, match=r"higher in 'tumour' than in 'normal', most by about 1\.3"):
        read(written(filtered_estimates([1.3, 1] * 5)))


def test_estimated_counts_in_log10_are_a_question_where_one_class_is_deeper(read):
    with pytest.raises(InputError, match="`log10_counts`"):
        read(np.log10(filtered_estimates([3, 1] * 5) + 1))


def test_logged_estimates_are_predicted_on_the_scale_of_their_training(read, study):
    counts = filtered_estimates(np.linspace(1, 3, 10))
    counts[::2, :4] *= 3
    data = read(logs := np.log2(counts + 1))
    RulePanel().fit(data.X, data.y).save(study.folder / "model.json")
    model = load_model(study.folder / "model.json")
    expected = model.predict(data.X)["score"]
    for values in (logs, data.values):
        scores = model.predict(pd.DataFrame(values, study.samples, study.genes))["score"]
        np.testing.assert_allclose(scores, expected, rtol=1e-9)


def test_logs_that_are_all_higher_in_one_class_are_a_question_unless_a_batch_is_the_cause(read, study):
    values = LOGS[0].clip(2) + RNG.normal(0, 0.3, SHAPE) + np.tile([1.5, 0], 5)[:, None]
    with pytest.raises(InputError, match=r"`transform: log2_counts`.*`transform: none`"):
        read(values)
    with pytest.raises(InputError, match="nearly all genes are higher"):
        study.read(sheet=study.sheet(batch=list("aaaaabbbbb")))
    assert study.read(transform="none").transform == "none"
    assert study.read(sheet=study.sheet(batch=list("ababababab"))).transform == "none"
    assert read(values - 7).transform == "none"


@pytest.mark.parametrize(
    ("values", "stray", "cells", "transform"),
    [
        (LOGS, -999, 1, "none"),
        (LOGS, 845, 1, "none"),
        (LOGS, 9999, 400, "none"),
        (LOGS - 7, 58.3, 2, "none"),
        (COUNTS, -1, 3, "log_cpm"),
        (2**LOGS, -999, 100, "log2"),
    ],
)
def test_stray_values_go_missing_and_do_not_decide_the_scale(read, values, stray, cells, transform):
    places = np.arange(cells) % 10, np.arange(cells)
    spoilt, expected = values.copy(), values.copy()
    spoilt[places], expected[places] = stray, np.nan
    data = read(spoilt)
    np.testing.assert_allclose(data.values, apply_transform(expected, transform))
    assert f"missing ({cells}): {stray} (g0, S1)" in data.warnings[0]


CT = (36 - LOGS).round(2).clip(15, 39)


def test_ct_values_are_negated_and_relative_to_their_reference_genes(study):
    study.values = CT[:, :4].copy()
    rows = study.rows()
    rows[2][1:8], study.values[:7, 1] = ["Undetermined"] * 7, 40
    with pytest.raises(InputError, match=r"'Undetermined'.*`transform: ct`"):
        study.read(rows)
    np.testing.assert_array_equal(study.read(rows, transform="ct").values, -study.values)
    keys = {"transform": "ct", "reference_genes": ["myc", "KRAS"]}
    data = study.read(rows, **keys)
    np.testing.assert_allclose(data.values, study.values[:, 2:].mean(axis=1)[:, None] - study.values)
    assert data.reference_genes == ("MYC", "KRAS")
    frame = pd.DataFrame([row[1:] for row in rows[1:]], study.genes, study.samples).T
    assert Dataset.from_frames(frame, data.sheet, class_from="class", **keys).X.equals(data.X)
    np.testing.assert_array_equal(read_matrix(study.folder / "matrix.txt", **keys).values, data.values)
    for gene, message in (("EGFR", "undetected or missing in S1, S2"), ("ACTB", "lacks the reference gene")):
        with pytest.raises(InputError, match=message):
            study.read(rows, transform="ct", reference_genes=[gene])


def test_a_declared_transform_settles_a_doubt(read):
    values = CT.copy()
    values[2, 3] = 999
    with pytest.raises(InputError, match=r"`transform: ct`.*`transform: none`"):
        read(values)
    data = read(values, transform="none")
    assert "999 (g3, S3)" in data.warnings[0] and data.values[0, 0] == CT[0, 0]
    np.testing.assert_array_equal(read(np.log2(COUNTS + 1), transform="none").values, np.log2(COUNTS + 1))


@pytest.mark.parametrize(("genes", "logged"), [(8, 5), (60, 5), (60, 9), (400, 9)])
def test_logged_and_unlogged_samples_stop_in_a_panel_of_any_size(study, genes, logged):
    study.genes = [f"g{at}" for at in range(genes)]
    study.values = np.vstack([LOGS[:logged], 2 ** LOGS[logged:]])[:, :genes]
    with pytest.raises(InputError, match="Put all samples on one scale"):
        study.read()


def test_the_decision_and_the_lost_values_are_recorded(read):
    values = 2**LOGS
    values[0, :3] = 0
    data = read(values)
    assert data.transform == "log2"
    assert "log2-transformed" in data.notes[0] and "became missing (3)" in data.notes[0]
    np.testing.assert_allclose(data.values[1:], LOGS[1:])


def test_an_override_is_followed_with_a_warning(read):
    data = read(2**LOGS, transform="none")
    np.testing.assert_array_equal(data.values, 2**LOGS)
    assert "look like intensities" in data.warnings[0]


def test_beta_values_become_m_values_when_their_kind_is_given(read):
    assert "kind: methylation" in read(BETA).warnings[0]
    data = read(BETA, kind="methylation")
    assert (data.kind, data.transform) == ("methylation", "m_value")


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (np.vstack([LOGS[:2], 2 ** LOGS[2:]]), {}, "S1, S2 stay below 25"),
        (BETA * 100, {"kind": "methylation", "transform": "log2"}, "does not apply to methylation"),
        (BETA * 100, {"kind": "methylation", "transform": "m_value"}, "does not fit"),
        (SUBTRACTED, {"transform": "log_cpm"}, "negative"),
        (np.where(np.arange(400) < 20, LOGS.clip(5) * 100, LOGS), {}, "200 lie far beyond them, in g0, g1"),
        (LOGS, {"reference_genes": ["g1"]}, "need `transform: ct`"),
    ],
)
def test_scales_that_cannot_be_right_stop(read, values, settings, message):
    with pytest.raises(InputError, match=message):
        read(values, **settings)


def test_a_stray_value_among_a_few_is_a_question(study):
    study.values[2, 1] = 999
    with pytest.raises(InputError, match="1 lie far beyond them, in EGFR"):
        study.read()


def test_one_sample_of_logged_estimates_is_told_from_log_cpm_by_its_total():
    deep = ESTIMATED[:1] * 50
    assert detect_transform(np.log2(deep + 1)) == "log2_counts"
    assert detect_transform(apply_transform(deep, "log_cpm")) == "none"
