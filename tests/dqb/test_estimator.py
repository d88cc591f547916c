import tracemalloc

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator
from support import made_up

from rulomics.dqb.committee import _refined_bounds
from rulomics.dqb.dqb import DQB
from rulomics.errors import InputError
from rulomics.rules.estimator import rules_table
from rulomics.rules.frozen import FrozenModel

FORMS = [{"form": "committee"}, {"form": "published", "cycles": 30}]


def held_out_accuracy(estimator, values, labels, training):
    estimator.fit(values[:training], labels[:training])
    return np.mean(estimator.predict(values[training:]) == labels[training:])


def noise(classes, samples=340, genes=500):
    return np.random.default_rng(0).normal(size=(samples, genes)), np.arange(samples) % classes


@pytest.mark.parametrize("form", FORMS)
def test_scikit_learn_accepts_it(form):
    check_estimator(DQB(**form), on_skip=None)


def test_the_committee_generalises_better_than_the_published_form():
    values, labels = noise(2)
    values[:, :20] += 1.8 * labels[:, None]
    committee, published = (
        held_out_accuracy(DQB(**form, random_state=0), values, labels, 40) for form in FORMS
    )
    assert committee > 0.96
    assert committee > published + 0.05


def test_one_strong_gene_is_not_outvoted_by_noise():
    values, labels = noise(2)
    values[:, 7] += 5 * labels
    model = DQB(random_state=0)
    assert held_out_accuracy(model, values, labels, 40) > 0.97
    assert model.genes_ == [7]
    assert model.model_.conditions.margins(np.array([[2.5]])) == pytest.approx(0, abs=0.5)


def test_a_class_between_two_others_gets_an_interval():
    values, labels = noise(3)
    values[:, 7] += 6 * labels
    model = DQB(random_state=0)
    assert held_out_accuracy(model, values, labels, 60) > 0.97
    (condition,) = next(rule for rule in model.rules_ if rule.label == 1).conditions
    assert (condition.low, condition.high) == pytest.approx((3, 9), abs=1)


def test_a_class_on_both_sides_of_another_is_told_from_it():
    values, labels = noise(2, genes=2000)
    sides = np.where(np.arange(len(labels)) % 4 == 1, 6, -6)
    values[:, :5] += (labels * sides)[:, None]
    assert held_out_accuracy(DQB(random_state=0), values, labels, 80) > 0.95


@pytest.mark.parametrize("form", FORMS)
def test_memory_grows_with_the_samples_and_not_with_their_square(form):
    peaks = []
    for samples in (40, 400, 4000):
        data = made_up(sizes=(samples // 2,) * 2, genes=30, shift=1)
        tracemalloc.start()
        DQB(**form, select=False, random_state=0).fit(data.values, data.labels)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 10.5 * peaks[1]


@pytest.mark.parametrize("form", FORMS)
def test_tiny_tied_and_gappy_data_give_rules_that_can_hold(form):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        data = made_up(rng.choice([1, 2, 3, 12], 2 + seed % 3), rng.choice([2, 5, 40]), seed % 2, seed=seed)
        values = np.round(data.values, seed % 2)
        values[rng.random(values.shape) < rng.choice([0, 0.3])] = np.nan
        model = DQB(1 + seed % 3, **form, random_state=0).fit(values, data.labels)
        assert np.all(model.model_.conditions.low <= model.model_.conditions.high)
        assert model.predict_proba(values).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(("items", "rules"), [(1, 1), (2, 5), (3, 2)])
def test_the_committee_keeps_to_its_size_and_spreads_over_genes(items, rules):
    data = made_up(shifted=30, shift=1.5)
    model = DQB(items, rules=rules, random_state=0).fit(data.X, data.y)
    assert max(len(rule.conditions) for rule in model.rules_) == items
    assert np.bincount(model.model_.labels).tolist() == [rules, rules]
    for label in "AB":
        genes = [part.gene for rule in model.rules_ if rule.label == label for part in rule.conditions]
        assert len(genes) == len(set(genes))
    assert len(np.unique(model.predict_proba(data.X)[:, 0])) == len(data.y)


def test_published_rules_lie_within_their_class_and_weigh_as_the_paper_says():
    data = made_up(sizes=(20, 20, 20), shift=1.5)
    model = DQB(2, form="published", mix=0.3, random_state=0).fit(data.X, data.y)
    assert sorted(rule.label for rule in model.rules_) == ["A", "B", "C"]
    for rule, details in zip(model.rules_, model.rule_details().itertuples(), strict=True):
        own = data.y == rule.label
        covered = np.all([data.X[part.gene].between(part.low, part.high) for part in rule.conditions], axis=0)
        fitness = covered[own].mean() * (1 - covered[~own].mean())
        assert rule.weight == pytest.approx(0.3 * fitness + 0.7 * covered[own].mean())
        assert (details.fitness, details.accuracy) == pytest.approx((fitness, np.mean(covered == own)))
        for part in rule.conditions:
            assert data.X[part.gene][own].min() <= part.low <= part.high <= data.X[part.gene][own].max()


@pytest.mark.parametrize(("search", "bounds"), [("dynamic", (30, 1000)), ("original", (0, 9))])
def test_only_the_original_search_can_leave_the_class_mean(search, bounds):
    values = np.array([*range(10), 30, 1000, *range(11, 23)], dtype=float)[:, None]
    model = DQB(1, form="published", search=search, random_state=0).fit(values, np.arange(24) // 12)
    (condition,) = next(rule for rule in model.rules_ if rule.label == 0).conditions
    assert (condition.low, condition.high) == bounds


def test_a_margin_counts_in_the_narrow_class_only_if_it_is_surely_narrow():
    def unit(size):
        labels = np.repeat([0, 1], size)
        values = 20 * labels + np.tile([-1, 1], size) * (1 + 2 * labels)
        model = DQB(random_state=0).fit(values[:, None], labels).model_
        return (model.conditions.unit[0] ** 2 - 0.1 * values.var(ddof=1)) * (size - 1) / size

    assert unit(4) == pytest.approx((1 + 9) / 2)
    assert unit(200) == pytest.approx(np.exp(3 * np.sqrt(2 / 199)))


def test_a_gene_with_gaps_gets_its_bound_between_the_classes():
    values, labels = noise(2, samples=200, genes=1)
    values += 6 * labels[:, None]
    values[:60, 0] = np.nan
    model = DQB(1, random_state=0).fit(values, labels).model_
    assert model.conditions.margins(np.array([[3.0]])) == pytest.approx(0, abs=0.3)


def test_a_missing_value_half_holds_when_a_bound_is_settled():
    values = np.array([[-20.0], [-20], [20], [np.nan]])
    assert _refined_bounds(values, np.arange(4) >= 2, np.zeros(1))[1] == pytest.approx(0.75)


def test_items_are_lowered_to_the_number_of_genes_with_a_note():
    data = made_up(genes=2, shifted=1, shift=4)
    model = DQB(5, form="published", random_state=0).fit(data.X, data.y)
    assert [len(rule.conditions) for rule in model.rules_] == [2, 2]
    assert "from 5 to 2" in model.notes_[0]


@pytest.mark.parametrize("form", FORMS)
def test_constant_data_predict_the_largest_class_with_a_note(form):
    values, labels = np.ones((9, 3)), [0, 0, 0, 1, 1, 1, 1, 1, 1]
    model = DQB(**form, random_state=0).fit(values, labels)
    assert model.predict(values).tolist() == [1] * 9
    assert model.notes_


@pytest.mark.parametrize("form", FORMS)
def test_missing_values_survive_fitting_and_saving(form, tmp_path):
    data = made_up(shift=3)
    data.values[np.random.default_rng(0).random(data.values.shape) < 0.1] = np.nan
    data.values[data.labels == 0, 0] = data.values[:, 1] = np.nan
    model = DQB(**form, random_state=0).fit(data.X, data.y)
    assert model.score(data.X, data.y) > 0.9
    FrozenModel.of(model, data, "dqb").save(tmp_path / "model.json")
    scores = FrozenModel.load(tmp_path / "model.json").model.scores(data.values[:, model.columns_])
    assert scores == pytest.approx(model.predict_proba(data.X))
    assert rules_table(model, data)["fitness"].between(0, 1).all()


@pytest.mark.parametrize("form", FORMS)
def test_preselection_then_fitting_equals_fitting(form):
    data = made_up()
    whole = DQB(**form, random_state=0).fit(data.X, data.y)
    columns, rest = whole.preselect(data.values, data.labels, None)
    assert len(columns) < 200
    assert rest.fit(data.X.iloc[:, columns], data.y).rules_ == whole.rules_


@pytest.mark.parametrize("bad", [{"items": 0}, {"bees": 2}, {"cycles": 1.5}, {"form": "x"}, {"mix": 2}])
def test_a_bad_parameter_is_named(bad):
    data = made_up()
    with pytest.raises(InputError, match=next(iter(bad))):
        DQB(**bad).fit(data.X, data.y)
