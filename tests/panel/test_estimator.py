import re

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import check_estimator
from support import made_up

from rulomics import InputError, RulePanel, read_dataset
from rulomics.rules.estimator import rules_table


def fitted(data, **settings):
    return RulePanel(**settings).fit(data.X, data.y)


def with_gaps(values, share=0.15):
    return np.where(np.random.default_rng(0).random(values.shape) < share, np.nan, values)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_classifier():
    check_estimator(RulePanel())


@pytest.mark.parametrize(("sizes", "budget"), [((20, 20), 10), ((45, 5), 10), ((15, 15, 15, 6), 32)])
def test_it_finds_planted_genes_within_its_budget(sizes, budget):
    panel, new = fitted(made_up(sizes)), made_up([100] * len(sizes), seed=1)
    assert budget / 2 < len(panel.genes_) <= budget
    assert balanced_accuracy_score(new.y, panel.predict(new.X)) > 0.9
    assert {rule.label for rule in panel.rules_} == set(new.y)


@pytest.mark.parametrize("sizes", [(20, 20), (10, 10, 10)])
@pytest.mark.parametrize("max_genes", [2, 3, 7, 60])
def test_max_genes_holds(sizes, max_genes):
    assert 2 <= len(fitted(made_up(sizes), max_genes=max_genes).genes_) <= max_genes


def test_a_class_left_without_a_rule_is_named():
    assert any("No rule names C" in note for note in fitted(made_up((9, 9, 9)), max_genes=4).notes_)


@pytest.mark.parametrize("max_genes", [1, 2.5, "ten"])
def test_an_impossible_budget_is_refused(max_genes):
    with pytest.raises(InputError, match="max_genes"):
        fitted(made_up(), max_genes=max_genes)


def test_two_strong_genes_are_not_outvoted_by_noise():
    assert fitted(made_up((30, 30), genes=2000, shifted=1, shift=4)).genes_ == ["g0", "g1"]


def test_genes_that_only_rise_are_set_against_steady_genes_not_extreme_noise():
    errors = []
    for seed in range(10):
        rng, labels = np.random.default_rng(seed), np.arange(660) % 2
        values = rng.normal(size=(660, 1000))
        values[:, :5] += 1.8 * labels[:, None]
        values *= rng.lognormal(0, 0.4, 1000)
        errors.append(1 - RulePanel().fit(values[:60], labels[:60]).score(values[60:], labels[60:]))
    assert np.mean(errors) < 0.1


def test_a_class_between_two_others_is_recognised():
    rng, labels = np.random.default_rng(0), np.arange(660) % 3
    values = rng.normal(size=(660, 1000)) + np.outer(labels, np.r_[[1.5, -1.5] * 20, [0] * 960])
    predicted = RulePanel().fit(values[:60], labels[:60]).predict(values[60:])
    assert (predicted[labels[60:] == 1] == 1).mean() > 0.8


def test_pairs_complement_each_other():
    """Ten near copies of the best pair lose to a slightly weaker pair that is independent of it."""
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    signal = np.outer(2 * labels - 1, [1, -1])
    copies = np.tile(signal + rng.normal(size=(400, 2)), 10) + rng.normal(0, 0.05, (400, 20))
    values = np.c_[copies, 0.95 * signal + rng.normal(size=(400, 2))]
    assert {20, 21} < set(RulePanel(max_genes=4).fit(values, labels).genes_)


@pytest.mark.parametrize("sizes", [(20, 20), (10, 10, 10)])
def test_a_constant_added_to_a_sample_changes_nothing(sizes):
    data = made_up(sizes, shift=1)
    train, test = with_gaps(data.values), with_gaps(made_up(sizes, shift=1, seed=1).values)
    shifts = np.random.default_rng(1).normal(0, 5, (len(train), 1))
    panel, refitted = RulePanel().fit(train, data.y), RulePanel().fit(train + shifts, data.y)
    np.testing.assert_allclose(panel.predict_proba(test - shifts), panel.predict_proba(test), atol=1e-8)
    np.testing.assert_allclose(refitted.predict_proba(test), panel.predict_proba(test), atol=1e-5)


def test_the_table_of_rules_is_all_it_takes_to_vote():
    data, new = made_up((12, 12, 12), shift=1.5), made_up((12, 12, 12), seed=1)
    panel, values = fitted(data), with_gaps(new.values)
    votes = np.zeros((36, 3))
    for rule in rules_table(panel, data).itertuples():
        gene, minus, cut, name = re.fullmatch(r"SYM(\d+) − SYM(\d+) > (\S+) → (\w)", rule.rule).groups()
        margins = (values[:, int(gene)] - values[:, int(minus)] - float(cut)) / rule.full_vote_at
        votes[:, "ABC".index(name)] += rule.weight * np.nan_to_num(margins.clip(-1, 1))
    expected = np.exp(votes) / np.exp(votes).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(panel.predict_proba(values), expected, atol=1e-8)


def test_a_sample_on_the_cut_fails_the_rule_at_any_intensity():
    panel = RulePanel().fit([[2, 1], [2.2, 1], [1, 1.2], [1, 1.4]], list("AABB"))
    assert str(panel.rules_[0]) == "x0 − x1 > 0.4 → A"
    assert set(panel.predict(np.array([0.4, 0]) + np.linspace(0, 9, 50)[:, None])) == {"B"}


def test_scores_match_how_often_they_are_right():
    claimed, right = [], []
    for seed in range(25):
        panel, new = fitted(made_up(shift=0.8, seed=seed)), made_up((100, 100), shift=0.8, seed=100 + seed)
        claimed.append(panel.predict_proba(new.X).max(axis=1).mean())
        right.append(panel.score(new.X, new.y))
    assert 0.7 < np.mean(right) < 0.9
    assert -0.1 < np.mean(claimed) - np.mean(right) < 0.02


@pytest.mark.parametrize("copies", [1, 4])
def test_noise_gets_scores_near_chance_even_with_repeated_patients(copies):
    tops, notes = [], []
    for seed in range(20):
        data, rows = made_up((12, 12), genes=1000, shift=0, seed=seed), np.repeat(np.arange(24), copies)
        panel = RulePanel().fit(data.values[rows], data.labels[rows], groups=rows)
        tops.append(panel.predict_proba(data.values).max(axis=1).mean())
        notes += panel.notes_
    assert np.mean(tops) < 0.58
    assert sum("no evidence" in note for note in notes) >= 14


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [(1, 1), (1, 9), (2, 2), (3, 3), (2, 2, 2)])
def test_tiny_classes_are_learnt_without_certainty(sizes):
    data = made_up(sizes, shift=8)
    panel = fitted(data)
    assert panel.score(data.X, data.y) == 1
    assert panel.predict_proba(made_up([20] * len(sizes), shift=8, seed=1).X).max(axis=1).mean() < 0.97


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [np.ones((8, 1)), np.ones((8, 6)), np.full((8, 6), np.nan)])
def test_without_a_usable_difference_there_are_no_rules(values):
    panel = RulePanel().fit(values, [0, 1] * 4)
    assert panel.rules_ == []
    assert (panel.predict_proba(values) == 0.5).all()
    assert "no rules" in panel.notes_[0]


def test_unlogged_values_are_pointed_out():
    data = made_up()
    assert "do not look logged" in RulePanel().fit(2**data.values, data.y).notes_[-1]


def test_the_seed_changes_no_rule_and_no_prediction():
    data = read_dataset("golub")
    first, second = (fitted(data, random_state=seed) for seed in (0, 1))
    assert list(map(str, first.rules_)) == list(map(str, second.rules_))
    assert (first.predict(data.X) == second.predict(data.X)).all()
    assert first.score(data.X, data.y) == 1


def test_preselect_keeps_the_planted_genes():
    data = made_up(genes=1000)
    columns, _ = RulePanel().preselect(data.values, data.labels, None)
    assert len(columns) == 100
    assert set(range(20)) < set(columns)


def test_a_marker_that_is_sometimes_extreme_is_kept():
    rng, labels = np.random.default_rng(0), np.arange(60) % 2
    values = rng.normal(size=(60, 40))
    values[:, 0] += labels * (10 + 40 * (np.arange(60) < 6))
    values[:, 1] += labels * 3
    assert 0 in RulePanel(max_genes=2).fit(values, labels).genes_
