"""Which samples get no call, and what `qc` says of the rest."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from support import changed

from rulomics import InputError
from rulomics.rules.reference import Excerpt, Profile

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def offset(table, size, seed=5):
    """Each gene moved by an amount of its own."""
    return table + np.random.default_rng(seed).normal(0, size, table.shape[1])


def other_tissue(table):
    return pd.DataFrame(np.roll(table.to_numpy(), 100, axis=1), table.index, table.columns)


def test_the_distance_is_the_weighted_difference_of_ranks(cohort):
    profile = Profile.of(Excerpt.of(cohort()))
    values = cohort(1).X.iloc[0][profile.genes].to_numpy().round() + 10  # with ties
    differences = np.abs(rankdata(values) - rankdata(profile.level)) / len(values)
    found = profile.likeness(values, np.ones(len(values), dtype=bool))
    assert found.distance == pytest.approx(np.average(differences, weights=profile.weight))


def test_another_tissue_gets_no_call_alone_or_in_a_batch(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X
    mixed = pd.concat([other_tissue(new[:3]), new[3:]])
    table = predict(frozen, mixed).table
    assert table["qc"][:3].str.startswith("no call: the sample is unlike the training").all()
    assert (table["predicted"][:3] == "").all() and table["score"][:3].isna().all()
    assert (table["qc"][3:] == "ok").all()
    pd.testing.assert_frame_equal(predict(frozen, mixed[:1]).table, table[:1])
    allowed = frozen.predict(mixed[:3], allow_unlike=True)
    assert (allowed["predicted"] != "").all() and allowed["qc"].str.startswith(
        "doubt: the sample is unlike"
    ).all()


def test_another_platform_may_differ_more_than_the_same_probes(cohort, freeze):
    frozen, new = freeze(cohort()), cohort(1)
    moved = offset(new.X, 1.7)
    moved = (moved - 8) * new.values.std() / moved.to_numpy().std() + 8
    assert (frozen.predict(moved)["predicted"] == "").all()
    table = frozen.predict(moved.set_axis(new.symbols, axis=1))
    assert (table["predicted"] != "").all() and table["qc"].str.contains("from another lab").all()


def test_centred_training_genes_give_no_profile_and_refuse_nothing(cohort, freeze):
    data, new = cohort(), cohort(1).X
    frozen = freeze(changed(data, values=data.values - data.values.mean(axis=0)))
    assert frozen.profile is None
    assert (frozen.predict(new - new.mean())["predicted"] != "").all()


@pytest.mark.parametrize("only_its_genes", [False, True])
@pytest.mark.parametrize("top", [35, 16])
def test_inverted_values_get_no_call_until_they_are_declared(top, only_its_genes, cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X
    cycles = (top - new)[frozen.genes if only_its_genes else new.columns]
    for declared in (None, "none"):
        inverted = (
            predict(frozen, cycles, transform=declared)
            .table["qc"]
            .str.startswith("no call: the values look inv")
        )
        assert inverted.all() if top == 35 or not only_its_genes else inverted.mean() > 0.5
    table = predict(frozen, cycles, transform="ct").table
    np.testing.assert_allclose(table["score"], frozen.predict(new)["score"], atol=1e-8)
    assert table["qc"].str.contains("another assay").all()


def test_a_model_of_ct_values_reads_them_unasked_and_asks_about_others(cohort, freeze, predict):
    frozen, new = freeze(cohort(values=cohort().values - 35, transform="ct")), cohort(1).X
    cycles = (35 - new[frozen.genes]).astype(object)
    cycles.iloc[0, 0] = 40
    expected = frozen.model.scores(-cycles.to_numpy(float))[:, 0]
    cycles.iloc[0, 0] = "Undetermined"
    np.testing.assert_allclose(predict(frozen, cycles).table["score"], expected, atol=1e-8)
    with pytest.raises(InputError, match=r"learnt from Ct values.*`transform`"):
        predict(frozen, new)


def test_a_declared_transform_is_not_guessed_again(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X / np.log(2)
    table = predict(frozen, new, transform="none").table
    np.testing.assert_allclose(
        table["score"], frozen.model.scores(new[frozen.genes].to_numpy())[:, 0], atol=1e-8
    )


def test_a_scale_in_doubt_is_asked_for(cohort, freeze, predict):
    frozen = freeze(cohort(), max_genes=2)
    statistics = replace(frozen.gene_statistics, mean=np.array([2.2, 2.2]))
    frozen, new = replace(frozen, gene_statistics=statistics), pd.DataFrame([[2.5, 3]], ["s"], frozen.genes)
    with pytest.raises(InputError, match="may be logs or not; set `transform`"):
        frozen.predict(new)
    assert frozen.predict(new, transform="none")["predicted"][0] != ""


def test_a_call_does_not_rest_on_a_gene_that_was_never_quantified(cohort, freeze, predict):
    frozen, new = freeze(cohort(), max_genes=4), cohort(1)
    table, gene = new.X.copy(), frozen.model.conditions.gene[0]
    table[frozen.genes[gene]] = 0.0
    found = predict(frozen, table)
    assert f"All samples have the same value for {frozen.symbols[gene]}." in found.warnings[-1]
    assert found.table["qc"].str.contains(f"a zero for {frozen.symbols[gene]}").all()
    dropped = predict(frozen, table, drop=[frozen.symbols[gene]]).table
    values = table[frozen.genes].to_numpy(copy=True)
    values[:, gene] = np.nan
    np.testing.assert_allclose(dropped["score"], frozen.model.scores(values)[:, 0])
    called = found.table["predicted"] != ""
    assert 10 < called.sum() < 30
    assert found.table["predicted"][called].equals(dropped["predicted"][called])
    with pytest.raises(InputError, match="no gene 'XIST' to drop"):
        predict(frozen, table, drop=["XIST"])


def test_the_zone_of_no_call_keeps_the_score(cohort, freeze):
    frozen, new = freeze(cohort()), cohort(1).X
    middling = (new[:20] + new[20:].to_numpy()) / 2
    plain, zoned = frozen.predict(middling), replace(frozen, no_call_below=0.8).predict(middling)
    inside = plain["score"].between(0.2, 0.8)
    assert 0 < inside.sum() < 20
    assert zoned["predicted"].equals(plain["predicted"].mask(inside, ""))
    assert zoned["score"].equals(plain["score"])
    assert zoned.equals(frozen.predict(middling, no_call_below=0.8))
