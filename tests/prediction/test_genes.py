"""Matching genes, and what is said of those that are missing."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from support import made_up

from rulomics import InputError
from rulomics.names import numbered
from rulomics.rules.conditions import Conditions
from rulomics.rules.gene_matching import FileGenes
from rulomics.rules.model import RuleModel, membership
from rulomics.rules.text import grounds, named_rules


def match_genes(frozen, genes, symbols):
    return FileGenes(genes, symbols).match_model(frozen)


def named(frozen, *pairs):
    """The model with the first of its genes renamed to these (id, symbol) pairs."""
    genes, symbols = frozen.genes.copy(), frozen.symbols.copy()
    genes[: len(pairs)], symbols[: len(pairs)] = zip(*pairs, strict=True)
    return replace(frozen, genes=genes, symbols=symbols)


def test_another_platform_is_matched_by_symbol(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1)
    other = predict(frozen, new.X.add_prefix("ILMN_"), new.symbols)
    assert other.table.equals(predict(frozen, new.X).table)
    assert "10 of the model's 10 genes were matched by symbol" in other.warnings[0]
    assert other.table.equals(predict(frozen, new.X.set_axis(new.symbols, axis=1)).table)


def test_ids_match_as_r_and_ensembl_respell_them(cohort, freeze):
    own = ["1007_s_at", "HLA-DRA", "ENSG00000141510.11", "KRTAP1-11"]
    frozen = named(freeze(cohort()), *((gene, "") for gene in own))
    matches = match_genes(frozen, ["KRTAP11-1", "ENSG00000141510.17", "hla.dra", "X1007_s_at"], [""] * 4)
    np.testing.assert_array_equal(matches.read(np.arange(4.0))[:4], [3, 2, 1, np.nan])


def test_a_repeated_id_is_named(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X
    twice = new[[*new.columns, frozen.genes[0]]]
    assert f"Several rows have the id {frozen.genes[0]}." in predict(frozen, twice).warnings[0]


def test_an_id_beats_a_symbol_and_the_highest_pure_probe_counts(cohort, freeze):
    frozen = named(freeze(cohort()), ("1_at", "ZYX"), ("2_at", "CST3"), ("3_at", "HBB"), ("MPO", ""))
    file = {
        "1_AT": "",
        "a": "ZYX",
        "b": "Cst3",
        "c": "CST3",
        "d": "CST3 /// CST4",
        "e": "HBB /// HBD",
        "f": "MPO",
    }
    matches = match_genes(frozen, list(file), list(file.values()))
    np.testing.assert_array_equal(matches.read(np.arange(7.0))[:5], [0, 3, 5, 6, np.nan])
    assert matches.read(np.array([0, 1, 2, np.nan, 4, 5, 6]))[1] == 2


def test_two_probes_of_one_gene_are_not_subtracted_once_merged(cohort, freeze):
    frozen = freeze(cohort(), max_genes=2)
    assert match_genes(named(frozen, ("1_at", "ZYX"), ("2_at", "ZYX")), ["a"], ["ZYX"]).found.sum() == 1


def test_row_numbers_that_mean_other_genes_are_not_trusted(freeze, predict):
    frozen, new = freeze(made_up()), made_up(seed=1)
    renumbered = new.X.iloc[:, ::-1].set_axis(new.genes, axis=1)
    prediction = predict(frozen, renumbered, new.symbols[::-1])
    assert prediction.table.equals(predict(frozen, new.X).table)
    assert "other symbols" in prediction.warnings[0]
    assert "may be row numbers" in predict(frozen, made_up(genes=300).X).warnings[0]


def test_a_missing_gene_is_named_and_its_rule_abstains(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X
    values = new[frozen.genes].to_numpy(copy=True)
    values[:, 0] = np.nan
    prediction = predict(frozen, new.drop(columns=frozen.genes[0]))
    np.testing.assert_allclose(prediction.table["score"], frozen.model.scores(values)[:, 0])
    missing = f"1 of the model's 10 genes are missing: {frozen.symbols[0]} [{frozen.genes[0]}]."
    assert prediction.warnings[0] == missing


def test_too_many_missing_genes_stop_it(cohort, freeze, predict):
    frozen = freeze(cohort())
    with pytest.raises(InputError, match=f"too few of the model's genes.*{frozen.genes[3]}"):
        predict(frozen, cohort(1).X.drop(columns=frozen.genes[:4]))


def test_a_class_that_lost_all_its_rules_stops_it(cohort, freeze, predict):
    frozen = freeze(cohort(sizes=(15, 15, 15)))
    lost = frozen.genes[frozen.model.conditions.gene[frozen.model.labels == 2]]
    with pytest.raises(InputError, match="too few of the model's genes"):
        predict(frozen, cohort(1).X.drop(columns=lost))


def test_a_sample_without_the_models_genes_gets_no_class(cohort, freeze, predict):
    frozen, new = freeze(cohort()), cohort(1).X.copy()
    new.loc["s0", frozen.genes] = new.loc["s1", frozen.genes[0]] = np.nan
    prediction = predict(frozen, new)
    assert prediction.table["predicted"][:2].tolist() == ["", "A"]
    assert "(s0): no call" in prediction.warnings[0]
    assert prediction.table["qc"][1] == f"doubt: no vote from {frozen.symbols[0]}"


def test_ids_that_reading_numbered_give_way_to_the_symbols(cohort, freeze, predict):
    """As where a table has the Entrez id 0 for each gene that lacks one."""
    data, new = cohort(), cohort(1)
    frozen = freeze(replace(data, genes=np.array(numbered(["0"] * 30 + list(data.genes[30:])), dtype=object)))
    table = new.X.set_axis(["0"] * 30 + list(new.genes[30:]), axis=1)
    same, turned = (
        predict(frozen, table, new.symbols),
        predict(frozen, table.iloc[:, ::-1], new.symbols[::-1]),
    )
    assert turned.table.equals(same.table)
    assert same.table["predicted"].tolist() == new.classes.tolist()
    assert "file's order" not in " ".join(same.warnings)


def test_a_model_of_old_names_or_ensembl_ids_finds_todays_symbols(cohort, freeze):
    frozen = named(freeze(cohort(), max_genes=2), ("1_at", "IL8"), ("2_at", "CYR61"))
    assert match_genes(frozen, ["CCN1", "CXCL8"], ["CCN1", "CXCL8"]).columns == [[1], [0]]
    frozen = named(frozen, ("ENSG00000141510", ""), ("ENSG00000169429", ""))
    assert match_genes(frozen, ["a", "b"], ["CXCL8", "TP53"]).columns == [[1], [0]]


def test_large_numbers_are_no_row_numbers(cohort, freeze):
    frozen = named(freeze(cohort(), max_genes=2), ("83358", ""), ("97921", ""))
    assert match_genes(frozen, ["97921", "5", "83358"], [""] * 3).warnings == []


def test_the_printed_panel_is_the_whole_model(cohort, freeze):
    frozen, new = freeze(cohort()), cohort(1)
    middling = (new.X[:20] + new.X[20:].to_numpy()) / 2
    values, odds = middling.set_axis(new.symbols, axis=1), 0
    printed = re.findall(r"(\w+) − (\w+) > (\S+) → (\w)  \(weight (\S+), full_vote_at (\S+)\)", str(frozen))
    for gene, minus, cut, label, weight, full in printed:
        vote = float(weight) * ((values[gene] - values[minus] - float(cut)) / float(full)).clip(-1, 1)
        odds += vote if label == "A" else -vote
    table = frozen.predict(middling)
    assert table.columns.tolist() == ["sample", "predicted", "score", "rules", "qc"]
    np.testing.assert_allclose(table["score"], expit(odds), atol=1e-4)
    for text, total in zip(table["rules"], odds, strict=True):
        votes = re.findall(r"→ (not )?(\w) \((\S+)\)", text)
        signed = [
            float(vote) if bool(fails) != (label == "A") else -float(vote) for fails, label, vote in votes
        ]
        assert (len(signed), sum(signed)) == (5, pytest.approx(total, abs=0.03))


def test_a_call_without_a_rule_that_holds_names_its_nearest():
    conditions = Conditions.of([0, 1, 2], low=[5, 2, 0])
    model = RuleModel(
        conditions, membership([[0], [1], [2]], 3), np.array([0, 0, 1]), np.ones(3), np.ones(2), "graded"
    )
    rules = named_rules(model, ["X", "Y", "Z"], ["A", "B"])
    assert grounds(model, rules, np.ones(3), called=0) == "nearest: Y ≥ 2 → A; Z ≥ 0 → B"
    assert grounds(model, rules, np.ones(3), called=1) == "Z ≥ 0 → B"
