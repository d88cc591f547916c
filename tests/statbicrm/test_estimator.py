from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator
from support import MIRROR, changed, made_up, needs_mirror

from rulomics import InputError, StatBicRM, differential_genes, read_dataset
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds
from rulomics.statbicrm import mining


def graded(sizes, seed=0):
    data = made_up(sizes, genes=1000, shifted=0, seed=seed)
    return replace(data, values=data.values + np.outer(data.labels, np.r_[[1.5, -1.5] * 20, [0] * 960]))


def accuracy(data, protocol="nested", **options):
    table = Classifier("statbicrm", StatBicRM(**options)).predictions(
        data, {protocol: make_folds(data, 4, 1)}
    )
    return (table["truth"] == table["predicted"]).mean()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learn():
    check_estimator(StatBicRM())


@pytest.mark.parametrize("sizes", [(20, 20), (70, 8), (12, 12, 12, 12), (130, 70)])
def test_classifies_new_samples(sizes):
    train, test = made_up(sizes), made_up(sizes, seed=1)
    right = StatBicRM().fit(train.X, train.y).predict(test.X) == test.classes
    assert min(right[test.classes == name].mean() for name in test.class_names) > 0.85


def test_a_class_between_two_others_is_recognised():
    train, test = graded((20, 20, 20)), graded((100, 100, 100), seed=1)
    predicted = StatBicRM().fit(train.X, train.y).predict(test.X)
    assert (predicted == test.classes)[test.classes == "B"].mean() > 0.7


def test_noise_is_at_chance_unless_genes_are_selected_first():
    sets = [made_up(genes=2000, shifted=0, seed=seed) for seed in range(5)]
    assert np.mean([accuracy(data) for data in sets]) == pytest.approx(0.5, abs=0.1)
    assert accuracy(sets[0], "published") > 0.85


@needs_mirror
def test_tells_lung_cancers_apart():
    assert accuracy(read_dataset("gse10245", MIRROR), p_value=1e-4) > 0.9


def test_noise_measured_twice_is_at_chance():
    sets = [made_up(genes=1000, shifted=0, seed=seed) for seed in range(5)]
    twice = [
        changed(
            data,
            values=data.values[np.arange(40) // 2 * 2] + 0.1 * data.values,
            groups=data.samples[np.arange(40) // 2],
        )
        for data in sets
    ]
    assert np.mean([accuracy(data) for data in twice]) == pytest.approx(0.5, abs=0.15)


def test_rules_are_pure_and_their_short_forms_match_the_same_samples():
    data = made_up((40, 30, 9), shift=1.2)
    values = np.where(np.random.default_rng(0).random(data.values.shape) < 0.05, np.nan, data.values)
    fitted = StatBicRM(max_rules=50, vote="paper").fit(values, data.y)
    model, details, read = fitted.model_, fitted.rule_details(), values[:, fitted.columns_]
    fired = model.fired(read)
    assert np.bincount(model.labels).tolist() == [50, 50, 50]
    assert not (fired & (data.labels[:, None] != model.labels)).any()
    assert fired.sum(axis=0).tolist() == details["samples"].tolist()
    assert np.array_equal((model.short @ ~model.conditions.hold(read).T).T == 0, fired)
    assert details["closed_length"].tolist() == model.members.sum(axis=1).tolist()
    assert details["mean_rank"].is_monotonic_increasing
    assert (np.diff(model.weights) <= 0).all()
    assert f"at least {fired[:, model.labels == 2].sum(axis=0).min()} of its 9 samples" in fitted.notes_[3]


def test_a_prediction_ignores_the_other_samples():
    train, test = made_up(shift=0.7), made_up(shift=0.7, seed=1)
    fitted = StatBicRM().fit(train.values, train.y)
    together = fitted.predict_proba(test.values)
    assert np.allclose(together, np.vstack([fitted.predict_proba(row[None]) for row in test.values]))
    assert len(np.unique(together[:, 0])) == len(together)


def test_selects_the_genes_of_the_table_of_differential_genes():
    data = made_up(genes=3000)
    selected = differential_genes(data.X, data.y, random_state=5)["selected"]
    columns = StatBicRM(random_state=5).preselect(data.values, data.labels, None)[0]
    assert sorted(columns) == np.flatnonzero(selected).tolist()


def test_max_genes_keeps_the_best():
    data = made_up(shifted=3, shift=3)
    assert sorted(StatBicRM(max_genes=6).preselect(data.values, data.labels, None)[0]) == list(range(6))
    assert set(StatBicRM(max_genes=6).fit(data.values, data.y).genes_) <= set(range(6))


def test_without_genes_the_largest_class_wins():
    data = made_up((5, 9), shifted=0)
    fitted = StatBicRM(p_value=1e-12).fit(data.X, data.y)
    assert fitted.rules_ == []
    assert fitted.rule_details().shape == (0, 27)
    assert set(fitted.predict(data.X)) == {"B"}
    assert "largest class" in fitted.notes_[-1]


def test_a_class_without_rules_is_still_predicted():
    train, test = made_up((30, 6), shift=3), made_up((30, 6), shift=3, seed=1)
    fitted = StatBicRM(min_support=10).fit(train.X, train.y)
    assert set(fitted.model_.labels) == {0}
    assert "Class B has no rule" in fitted.notes_[2]
    assert fitted.score(test.X, test.y) > 0.95


def test_a_class_without_pure_patterns_gets_its_purest():
    train, test = (made_up((300, 100), shifted=1, seed=seed) for seed in (0, 1))
    fitted = StatBicRM(max_genes=2).fit(train.values, train.y)
    fired = fitted.model_.fired(train.values[:, fitted.columns_])
    right = fired & (train.labels[:, None] == fitted.model_.labels)
    assert np.allclose(fitted.rule_details()["confidence"], right.sum(axis=0) / fired.sum(axis=0))
    assert "other samples too" in fitted.notes_[2]
    assert fitted.score(test.values, test.y) > 0.85
    assert 1 not in StatBicRM(max_genes=2, vote="paper").fit(train.values, train.y).model_.labels


def test_a_search_cut_short_is_reported_and_still_classifies(monkeypatch):
    monkeypatch.setattr(mining, "BUDGET", 10_000)
    train, test = (made_up((200, 200), shift=0.8, seed=seed) for seed in (0, 1))
    fitted = StatBicRM().fit(train.X, train.y)
    assert "grown greedily" in fitted.notes_[1]
    assert fitted.score(test.X, test.y) > 0.88


@pytest.mark.parametrize(
    "option", [{"vote": "x"}, {"max_rules": 0}, {"min_support": 0.5}, {"max_genes": 0}, {"p_value": 2}]
)
def test_bad_options_are_named(option):
    data = made_up()
    with pytest.raises(InputError, match=next(iter(option))):
        StatBicRM(**option).fit(data.X, data.y)
