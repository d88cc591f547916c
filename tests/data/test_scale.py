import numpy as np
import pytest

from rulomics.data.scale import TRANSFORMS, apply_transform, beta_values, detect_transform
from rulomics.errors import InputError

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


def test_counts_are_refused_until_asked_for(read):
    with pytest.raises(InputError, match="transform: log_cpm"):
        read(COUNTS)
    expected = np.log2(COUNTS / COUNTS.sum(axis=1, keepdims=True) * 1e6 + 1)
    np.testing.assert_allclose(read(COUNTS, transform="log_cpm").values, expected)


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
    ],
)
def test_scales_that_cannot_be_right_stop(read, values, settings, message):
    with pytest.raises(InputError, match=message):
        read(values, **settings)
