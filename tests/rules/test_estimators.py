"""What every rule learner in the table of methods must do."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import made_up

from rulomics import InputError
from rulomics.methods import RULE_METHODS, make_estimator
from rulomics.rules.estimator import rules_table
from rulomics.rules.frozen import FrozenModel, load_model

DATA = made_up((15, 12, 10))


@pytest.fixture(params=RULE_METHODS)
def fitted(request):
    return make_estimator(request.param, {}, seed=0).fit(DATA.X, DATA.y)


def test_new_samples_are_classified(fitted):
    new = made_up((15, 12, 10), seed=1)
    assert fitted.score(new.X, new.y) > 0.8


def test_predict_reads_only_its_genes_and_finds_them_by_label(fitted):
    expected = fitted.predict_proba(DATA.X)
    np.testing.assert_array_equal(fitted.predict_proba(DATA.X[fitted.genes_[::-1]]), expected)
    np.testing.assert_array_equal(fitted.predict_proba(DATA.values), expected)


def test_a_missing_gene_is_named(fitted):
    with pytest.raises(InputError, match=f"lacks 1 of the model's genes: {fitted.genes_[0]}"):
        fitted.predict(DATA.X.drop(columns=fitted.genes_[0]))


@pytest.mark.parametrize("row", [[np.inf], [np.nan, -np.inf], [np.inf, -np.inf]])
def test_infinite_values_are_refused(fitted, row):
    values = DATA.values.copy()
    values[4, : len(row)] = row
    with pytest.raises(ValueError, match="infinite values"):
        fitted.fit(values, DATA.y)


def test_it_works_in_a_pipeline_and_prints_its_rules(fitted):
    expected = fitted.predict(DATA.X)
    pipeline = make_pipeline(FunctionTransformer(np.log2), fitted).fit(2**DATA.X, DATA.y)
    assert (pipeline.predict(2**DATA.X) == expected).mean() > 0.95
    assert str(fitted.rules_[0]).replace("g", "SYM") in str(fitted)


def test_the_table_counts_what_the_printed_rule_covers(fitted):
    table = rules_table(fitted, DATA)
    for rule, row in list(zip(fitted.rules_, table.itertuples(), strict=True))[:50]:
        covered = np.ones(len(DATA.y), bool)
        for condition in rule.conditions:
            value = DATA.X[condition.gene] - (DATA.X[condition.minus] if condition.minus else 0)
            covered &= value.between(condition.low, condition.high, "right" if condition.strict else "both")
        hits = (DATA.y[covered] == rule.label).sum()
        assert (row.samples, row.support, row.confidence) == (hits, hits / 37, hits / covered.sum())


def test_labels_in_another_order_are_refused(fitted):
    with pytest.raises(InputError, match="different orders"):
        fitted.fit(DATA.X, DATA.y.sort_values(ascending=False))


@pytest.mark.parametrize("named", [True, False])
def test_a_saved_estimator_predicts_a_frame_as_it_did(fitted, named, tmp_path):
    fitted.fit(DATA.X if named else DATA.values, DATA.y).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    table = model.predict(
        DATA.X if named else DATA.X.set_axis(range(len(DATA.genes)), axis=1).add_prefix("x")
    )
    assert make_estimator(model.method, {}, 0).__class__ is type(fitted)
    assert table["sample"].tolist() == DATA.samples.tolist()
    assert table["predicted"].tolist() == fitted.predict(DATA.X).tolist()
    assert str(model).splitlines()[1:] == str(fitted).splitlines()[1:]
    assert FrozenModel.from_json(model.to_json()).to_json() == (tmp_path / "model.json").read_text()
