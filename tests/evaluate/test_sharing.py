"""What folds and classifiers share changes no result."""

from dataclasses import replace

import numpy as np
import pytest
from support import made_up, needs_weka

from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.weka_install import find_weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import METHODS, make_estimator
from rulomics.samples import Samples
from rulomics.stats.selection import Selection, selected_columns


@pytest.fixture(scope="module")
def data():
    data = made_up((12, 10, 10), genes=1200, shift=1.5)
    data.values[np.random.default_rng(0).random(data.values.shape) < 0.03] = np.nan
    return data.with_labels(groups=(np.arange(32) // 2).astype(str).astype(object))


@pytest.mark.parametrize(
    ("name", "settings"), [*((name, {}) for name in METHODS), ("dqb", {"form": "published"})]
)
def test_a_fold_that_is_read_in_place_gives_what_its_copy_gives(data, name, settings):
    estimator, fold = make_estimator(name, settings, 0), make_folds(data, 4, 1)[1]
    (outcome,) = Classifier(name, estimator).over(data, [fold])
    estimator.fit(data.values[fold.train], data.labels[fold.train], fold.of_training(data.patients))
    np.testing.assert_allclose(outcome.scores, estimator.predict_proba(data.values[fold.test]), atol=1e-12)


@pytest.mark.parametrize("columns", [[-1, 0], [True, False, True], [], slice(1, None)])
def test_samples_are_indexed_as_their_copy_is(columns):
    matrix = np.arange(15.0).reshape(5, 3)
    samples = Samples.of(matrix).take(np.array([4, 1, 2])).take(np.array([1, 2]))
    assert np.array_equal(samples[:, columns], matrix[[1, 2]][:, columns])
    with pytest.raises(IndexError):
        samples[:, [3]]


@pytest.mark.parametrize("select", [[50, 51, 52], np.isin(np.arange(1200), [50, 51, 52])])
def test_given_columns_are_the_only_ones_mined(data, select):
    columns, _ = make_estimator("statbicrm", {"select": select}, 0).preselect(data.values, data.labels, None)
    assert sorted(columns) == [50, 51, 52]


@pytest.mark.parametrize("name", ["statbicrm", pytest.param("weka", marks=needs_weka)])
def test_prepared_selections_stand_in_for_the_tests(data, name):
    folds, settings = make_folds(data, 2, 1), {"p_value": 0.02, "max_genes": 15}
    plain = WekaRules.on(find_weka(), settings, 3) if name == "weka" else Classifier.named(name, settings, 3)

    def selected(fold):
        training = Samples.of(data.values).take(fold.train), data.labels[fold.train]
        return selected_columns(*training, Selection(p_value=0.02), fold.of_training(data.patients), 3)

    def predictions(protocol, select):
        prepared = {fold.name: {"select": select(fold)} for fold in folds if select}
        return replace(plain, prepared=prepared).predictions(data, {protocol: folds})

    alone = predictions("nested", None)
    assert predictions("nested", selected).equals(alone)
    assert not predictions("nested", lambda fold: np.arange(100, 130)).equals(alone)
    assert predictions("published", selected).equals(predictions("published", None))
