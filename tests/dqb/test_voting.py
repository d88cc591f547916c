from dataclasses import replace

import numpy as np
import pytest

from rulomics.dqb.space import Found, rule_model


def two_rules(voting):
    """0 ≤ x0 ≤ 2 and 0 ≤ x1 ≤ 2 → 0, weighing 0.5; 1 ≤ x0 ≤ 4 → 1, weighing 0.9. x1 counts in tens."""
    rules = [Found([0, 1], [0, 0], [2, 2], 1.0), Found([0], [1], [4], 1.0)]
    return rule_model(rules, np.arange(2), np.array([0.5, 0.9]), np.array([1.0, 10.0]), np.arange(2), voting)


@pytest.mark.parametrize(
    ("sample", "winner"),
    [
        ([0.5, 1], 0),  # covered by the lighter rule alone
        ([1.5, 1], 1),  # covered by both
        ([0.5, 6], 0),  # uncovered: 0.4 from the first rule, 0.5 from the second
        ([0.5, 8], 1),  # 0.6 against 0.5
        ([-0.5, 8], 0),  # 0.5 + 0.6 against 1.5
        ([-0.5, 14], 1),  # 0.5 + 1.2 against 1.5
        ([0.1, np.nan], 1),  # 1 against 0.9
    ],
)
def test_the_heaviest_covering_rule_wins_and_else_the_nearest(sample, winner):
    scores = two_rules("strongest").scores(np.array([sample], dtype=float))
    assert scores.argmax() == winner
    assert scores.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("sample", "margins"), [([0.5, 1], [0.1, -0.5]), ([1.5, np.nan], [0, 0.5]), ([3.5, np.nan], [-1.5, 0.5])]
)
def test_a_graded_vote_follows_the_weakest_condition(sample, margins):
    scores = two_rules("graded").scores(np.array([sample], dtype=float))
    odds = np.exp(np.tanh(margins) * [0.5, 0.9])
    assert scores[0] == pytest.approx(odds / odds.sum())


@pytest.mark.parametrize(("voting", "sample"), [("graded", [np.nan, np.nan]), ("strongest", [1.5, 1])])
@pytest.mark.parametrize("priors", [[0.4, 0.6], [0.6, 0.4]])
def test_a_tie_goes_to_the_larger_class(voting, sample, priors):
    model = replace(two_rules(voting), weights=np.ones(2), priors=np.array(priors))
    assert model.scores(np.array([sample])).argmax() == np.argmax(priors)
