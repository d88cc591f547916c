"""A sample's prediction is the same alone or in any batch, logged or not; or else the scale is named."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rulomics import InputError
from rulomics.data.transforms import apply_transform, beta_values
from rulomics.methods import RULE_METHODS


def expected(frozen, table):
    return frozen.model.scores(table[frozen.genes].to_numpy())[:, 0]


def said(prediction):
    return " ".join(prediction.warnings)


@pytest.mark.parametrize("method", RULE_METHODS)
@pytest.mark.parametrize("only_its_genes", [False, True])
def test_logged_and_unlogged_samples_can_share_a_file(method, only_its_genes, cohort, freeze, predict):
    frozen, new = freeze(cohort(), method), cohort(1).X
    mixed = pd.concat([new[:25], 2 ** new[25:]])[frozen.genes if only_its_genes else new.columns[::-1]]
    batch = predict(frozen, mixed).table
    np.testing.assert_allclose(batch["score"], expected(frozen, new), atol=1e-8)
    for row in (0, 39):
        pd.testing.assert_frame_equal(
            predict(frozen, mixed[row : row + 1]).table, batch[row : row + 1].reset_index(drop=True)
        )


@pytest.mark.parametrize("only_its_genes", [False, True])
def test_the_panel_ignores_intensity(only_its_genes, cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X
    shifted = (
        new[frozen.genes if only_its_genes else new.columns]
        + np.linspace(-12, 8 if only_its_genes else 12, 40)[:, None]
    )
    for table in (shifted, 2 ** shifted[20:]):
        np.testing.assert_allclose(
            predict(frozen, table).table["score"], expected(frozen, new)[-len(table) :], atol=1e-8
        )


def test_ordinary_samples_get_no_warning(cohort, freeze, predict):
    assert predict(freeze(cohort()), cohort(1).X).warnings == []


def test_rules_on_single_genes_flag_another_level(cohort, freeze, predict):
    frozen = freeze(cohort(), "statbicrm")
    assert "overall level differs" in said(predict(frozen, cohort(1).X + 1.5))
    with pytest.raises(InputError, match="overall level differs"):
        predict(frozen, cohort(1).X + 6)


@pytest.mark.parametrize(("trained", "given"), [(2, 10), (2, np.e), (10, 2)])
def test_another_log_base_is_converted_and_named(trained, given, cohort, freeze, predict):
    frozen, new = freeze(cohort(values=cohort().values / np.log2(trained))), cohort(1).X
    prediction = predict(frozen, new / np.log2(given))
    np.testing.assert_allclose(prediction.table["score"], expected(frozen, new / np.log2(trained)), atol=1e-8)
    assert "In 40 of 40 samples" in said(prediction)
    assert "converted from" in said(prediction)


@pytest.mark.parametrize("base", [10, np.e])
def test_another_log_base_in_a_few_genes_is_flagged(base, cohort, freeze, predict):
    frozen = freeze(cohort())
    assert "too few genes to check" in said(predict(frozen, cohort(1).X[frozen.genes] / np.log2(base)))


def test_another_normalisation_is_not_taken_for_another_base(cohort, freeze, predict):
    """As MAS5 against RMA: a higher mean and a wider spread, up to the same maximum."""
    frozen, new = freeze(cohort()), (cohort(1).X / np.log(2)).clip(upper=15)
    prediction = predict(frozen, new)
    np.testing.assert_allclose(prediction.table["score"], expected(frozen, new), atol=1e-8)
    assert "natural log" not in said(prediction)
    assert "spread more widely" in said(prediction)


def test_standardised_genes_get_no_call(cohort, freeze, predict):
    new = cohort(1).X
    assert (predict(freeze(cohort()), (new - new.mean()) / new.std()).table["predicted"] == "").all()


def test_a_sample_on_a_strange_scale_gets_no_class_and_spoils_no_other(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X.copy()
    new.iloc[0] = (new.iloc[0] - 8) / 10
    prediction = predict(frozen, new)
    assert prediction.table["predicted"][0] == ""
    assert np.isnan(prediction.table["score"][0])
    np.testing.assert_allclose(prediction.table["score"][1:], expected(frozen, new)[1:])
    assert "(s0): no call" in said(prediction)
    with pytest.raises(InputError, match="another scale"):
        predict(frozen, new[:1])


@pytest.mark.parametrize(
    ("transform", "raw"),
    [
        ("log2_floor", lambda logs: 2**logs - 60),
        ("log2_plus_one", lambda logs: np.maximum(2**logs - 60, 0)),
        ("log_cpm", lambda logs: np.round(2**logs / 40)),
        ("m_value", lambda logs: beta_values(logs - 8)),
    ],
)
def test_raw_values_get_the_models_transform(transform, raw, cohort, freeze, predict):
    kind = "methylation" if transform == "m_value" else "expression"
    frozen = freeze(
        cohort(values=apply_transform(raw(cohort().values), transform), transform=transform, kind=kind)
    )
    new = raw(cohort(1).X)
    logged = pd.DataFrame(apply_transform(new.to_numpy(), transform), new.index, new.columns)
    for table in (new, logged):
        np.testing.assert_allclose(predict(frozen, table).table["score"], expected(frozen, logged), atol=1e-8)


def test_a_few_genes_give_no_library_size(cohort, freeze, predict):
    frozen = replace(freeze(cohort()), transform="log_cpm")
    with pytest.raises(InputError, match="library size"):
        predict(frozen, np.round(2 ** cohort(1).X[frozen.genes]))


def test_a_few_genes_get_an_estimated_noise_floor(cohort, freeze, predict):
    def floored(data):
        return replace(
            data, values=apply_transform(2**data.values - 150, "log2_floor"), transform="log2_floor"
        )

    frozen = freeze(floored(cohort()))
    prediction = predict(frozen, 2 ** cohort(1).X[frozen.genes] - 150)
    np.testing.assert_allclose(prediction.table["score"], expected(frozen, floored(cohort(1)).X), atol=0.1)
    assert "noise level" in said(prediction)


def test_a_model_of_unlogged_values_takes_them_as_they_are(cohort, freeze, predict):
    frozen, new = freeze(cohort(values=2 ** cohort().values)), cohort(1).X
    np.testing.assert_allclose(predict(frozen, 2**new).table["score"], expected(frozen, 2**new), atol=1e-8)
    with pytest.raises(InputError, match="another scale"):
        predict(frozen, new)


def test_even_the_papers_vote_ignores_the_batch(cohort, freeze, predict):
    frozen, new = freeze(cohort(), "statbicrm", vote="paper", max_rules=4), cohort(1).X
    trained = cohort().X
    calls = [
        predict(frozen, pd.concat([new.add_prefix("new_", axis=0), others])).table["predicted"][:40].tolist()
        for others in (trained[:20], trained[20:])
    ]
    assert calls[0] == calls[1]


def test_genes_outside_their_training_range_are_flagged_or_refused(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X.copy()
    new[frozen.genes] += np.resize([6, -6], 10)
    assert "outside their training range, so" in said(predict(frozen, new))
    new[frozen.genes] += np.resize([16, -16], 10)
    narrow = replace(frozen.gene_statistics, minimum=frozen.gene_statistics.maximum - 3)
    with pytest.raises(InputError, match="far outside"):
        replace(frozen, gene_statistics=narrow).predict(new, transform="none", allow_unlike=True)
