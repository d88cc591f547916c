import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn import metrics

from rulomics.rules.conditions import Conditions
from rulomics.rules.model import RuleModel, calibrated, membership
from rulomics.statbicrm.rule_weights import mean_rank, rank_weights, rule_measures


def test_measures_of_a_mixed_rule():
    truth, match = np.repeat([1, 0, 1, 0], [6, 2, 4, 8]), np.repeat([1, 0], [8, 12])
    expected = {
        "support": 0.3,
        "confidence": metrics.precision_score(truth, match),
        "coverage": 0.4,
        "prevalence": 0.5,
        "sensitivity": metrics.recall_score(truth, match),
        "specificity": 8 / 12,
        "accuracy": metrics.accuracy_score(truth, match),
        "lift": 1.5,
        "leverage": 0.55,
        "added_value": 0.25,
        "relative_risk": 0.75 / (4 / 12),
        "jaccard": metrics.jaccard_score(truth, match),
        "yules_q": (6 - 1) / (6 + 1),
        "klosgen": 0.3**0.5 * 0.25,
        "laplace": 0.7,
        "gini": 0.5 - 0.4 * 2 * 0.75 * 0.25 - 0.6 * 2 / 3 * 2 / 3,
        "two_way_support": 0.3 * np.log2(1.5),
        "phi": metrics.matthews_corrcoef(truth, match),
        "cosine": 6 / 80**0.5,
        "least_contradiction": 0.4,
        "zhang": 0.1 / 0.15,
        "piatetsky_shapiro": 0.1,
        "kappa": metrics.cohen_kappa_score(truth, match),
        "samples": 6,
    }
    assert len(expected) == 24
    assert {name: float(value) for name, value in rule_measures(6, 2, 4, 8).items()} == pytest.approx(
        expected
    )


@pytest.mark.filterwarnings("error")
def test_pure_rules_rank_by_support():
    supports = np.array([10, 10, 7, 2])
    measures = rule_measures(supports, 0, 10 - supports, 15)
    assert measures["relative_risk"][0] == np.inf
    assert np.allclose([measures["yules_q"], measures["zhang"]], 1)
    expected = np.mean([rankdata(-column.round(12)) for column in measures.values()], axis=0)
    assert mean_rank(measures).tolist() == expected.tolist()
    assert rank_weights(expected).tolist() == [0.875, 0.875, 0.5, 0.25]


def one_gene_rules(labels, weights, vote, priors=(0.4, 0.6)):
    """Rule i is `gene i > 0`."""
    genes = np.arange(len(labels))
    conditions = Conditions.of(genes, low=0, strict=True)
    members = membership(genes[:, None], len(genes))
    return RuleModel(
        conditions, members, np.array(labels), np.array(weights), np.array(priors), "weighted", {"vote": vote}
    )


def test_the_papers_vote():
    model = one_gene_rules([0, 1, 1, 0, 1], [0.9, 0.6, 0.3, 0.3, 0.1], "paper")
    cases = {
        (1, 1, 1, 0, 1): 1,  # the larger sum
        (1, 1, 1, 0, 0): 0,  # equal sums: the best rule
        (0, 0, 1, 1, 0): 1,  # equal rules: the larger class
    }
    for sample, label in cases.items():
        assert model.scores(np.array([sample], dtype=float)).argmax() == label
    for rule, label in ((0, 0), (1, 1)):
        assert model.scores(np.array([np.zeros(5), np.eye(5)[rule]]))[0].argmax() == label


def test_the_graded_vote_splits_midway_between_the_classes_whatever_their_sizes():
    values, labels = np.arctanh([[0.8]] * 2 + [[0.2]] * 18), np.repeat([0, 1], [2, 18])
    model = calibrated(one_gene_rules([0], [1.0], "graded"), values, labels)
    scores = model.scores(np.arctanh([[0.8], [0.5], [0.2], [np.nan]]))[:, 0]
    assert scores == pytest.approx(1 / (1 + np.exp([-1, 0, 1, 0.5 / 0.3])))
