import numpy as np
import pytest

from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.rules.model import RuleModel, membership
from rulomics.rules.text import display_names, named_rules

INF = np.inf
MODEL = RuleModel(
    Conditions.of(
        [1, 1, 3, 0, 5],
        minus=[NO_GENE, NO_GENE, NO_GENE, NO_GENE, 3],
        low=[2, -INF, 1, 0, 0.4],
        high=[INF, 2, 3, 1, INF],
        strict=[True, False, False, False, True],
    ),
    membership([[0, 2], [1], [4]], conditions=5),
    labels=np.array([0, 1, 1]),
    weights=np.array([1.0, 0.5, 0.25]),
    priors=np.array([0.5, 0.5]),
    voting="weighted",
)


def test_rules_read_as_they_are_meant():
    assert [str(rule) for rule in named_rules(MODEL, "abcdef", ["ALL", "AML"])] == [
        "b > 2 and 1 ≤ d ≤ 3 → ALL",
        "b ≤ 2 → AML",
        "f − d > 0.4 → AML",
    ]


@pytest.mark.parametrize(
    ("b", "d", "f", "fired"),
    [
        (2.1, 3, 0, [True, False, False]),
        (2.1, 1, 1.5, [True, False, True]),
        (2, 0, 0.4, [False, True, False]),
        (np.nan, 2, np.nan, [False, False, False]),
    ],
)
def test_bounds_and_missing_values(b, d, f, fired):
    assert MODEL.fired(np.array([[0, b, 0, d, 0, f]]))[0].tolist() == fired


def test_a_compacted_model_fires_the_same_from_fewer_genes():
    values = np.random.default_rng(0).normal(2, 1, (200, 6))
    compact, genes = MODEL.compacted()
    assert genes.tolist() == [1, 3, 5]
    np.testing.assert_array_equal(compact.fired(values[:, genes]), MODEL.fired(values))


def test_best_keeps_the_first_rules_of_each_class():
    assert MODEL.best(1).weights.tolist() == [1, 0.5]


def test_probes_of_one_gene_are_told_apart():
    assert display_names(["1", "2", "3", "4"], ["TP53", "TP53", "MYC", ""]) == [
        "TP53 [1]",
        "TP53 [2]",
        "MYC",
        "4",
    ]
