import numpy as np
import pandas as pd

from rulomics.biology.biomarkers import biomarkers, signed_genes, with_recurrence
from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.rules.model import RuleModel, membership

INF = np.inf
# g0 > 1;  g1 ≤ 2;  g0 − g2 > 0;  4 ≤ g3 ≤ 6;  0 ≤ g3 ≤ 1
CONDITIONS = Conditions.of(
    [0, 1, 0, 3, 3],
    minus=[NO_GENE, NO_GENE, 2, NO_GENE, NO_GENE],
    low=[1, -INF, 0, 4, 0],
    high=[INF, 2, INF, 6, 1],
)


def model_of(rules, labels, voting="weighted"):
    members = membership(rules, len(CONDITIONS))
    weights, priors = np.ones(len(rules)), np.array([0.5, 0.5])
    return RuleModel(CONDITIONS, members, np.array(labels, dtype=np.intp), weights, priors, voting)


def rows(table):
    return list(table.itertuples(index=False, name=None))


def test_a_rule_counts_once_for_each_signed_gene():
    model = model_of([[0, 1], [0, 2], [1]], [0, 0, 1])
    assert rows(signed_genes(model)) == [(0, 0, "+", 2), (0, 1, "-", 1), (0, 2, "-", 1), (1, 1, "-", 1)]


def test_a_soft_rule_of_two_classes_counts_for_both():
    model = model_of([[2], [1]], [0, 1], voting="soft")
    names = np.array(list("abcd"), dtype=object)
    markers = biomarkers(model, names, names, ["A", "B"])
    assert list(markers["class"] + markers["gene"] + markers["sign"]) == [
        "Aa+",
        "Ab+",
        "Ac-",
        "Ba-",
        "Bb-",
        "Bc+",
    ]
    assert set(markers["frequency"]) == {0.5}


def test_an_interval_has_no_side():
    rules, labels = [[3], [4]], [0, 1]
    assert list(signed_genes(model_of(rules, labels))["sign"]) == ["~", "~"]


def test_no_rules_give_an_empty_table():
    table = signed_genes(model_of([], []))
    assert table.empty
    assert list(table) == ["label", "gene", "sign", "rules"]


def test_biomarkers_rank_by_rules_then_recurrence_then_name():
    model = model_of([[0, 1], [2], [1]], [0, 0, 1])
    genes, symbols = np.array([["p0", "p1", "p2", "p3"], ["Z", "Y", "X", ""]], dtype=object)
    markers = biomarkers(model, genes, symbols, ["A", "B"])
    assert rows(markers) == [
        ("A", 1, "p0", "Z", "+", 2, 1.0),
        ("A", 2, "p2", "X", "-", 1, 0.5),
        ("A", 3, "p1", "Y", "-", 1, 0.5),
        ("B", 1, "p1", "Y", "-", 1, 1.0),
    ]
    chosen = [("A", "p1", "-")] * 3 + [("A", "p2", "+"), ("B", "p0", "+"), ("B", "p1", "-")]
    ranked = with_recurrence(markers, pd.DataFrame(chosen, columns=["class", "gene", "sign"]), folds=4)
    assert rows(ranked[["rank", "gene", "recurrence"]]) == [
        (1, "p0", 0),
        (2, "p1", 0.75),
        (3, "p2", 0),
        (1, "p1", 0.25),
    ]
