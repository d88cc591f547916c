"""Nothing learnt from a test sample reaches its model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import made_up, needs_weka

from rulomics.evaluate.cross_validation import Classifier, Evaluation
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.summary import permutation_table, repeat_metrics
from rulomics.evaluate.weka_install import find_weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import METHODS

CLASSIFIERS = [*METHODS, pytest.param("weka", marks=needs_weka)]


def classifier(name):
    if name == "weka":
        return WekaRules.on(find_weka())
    return Classifier.named(name, {"trees": 30} if name == "forest" else {})


def noise(seed, twice=False):
    data = made_up((24, 24), genes=600, shift=0, seed=seed)
    if not twice:
        return data
    patients = np.arange(48) // 2
    values = data.values[patients] + np.random.default_rng(seed).normal(0, 0.1, data.values.shape)
    return replace(data, values=values).with_labels(groups=patients.astype(str).astype(object))


def mean_metrics(name, datasets, protocol="nested"):
    found = (
        repeat_metrics(classifier(name).predictions(data, {protocol: make_folds(data, 4, 1)}), data)
        for data in datasets
    )
    return pd.concat(found)[["balanced_accuracy", "accuracy", "auc"]].mean()


@pytest.mark.parametrize("twice", [False, True])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_noise_is_at_chance(name, twice):
    sets = 3 if name == "weka" else 8
    assert mean_metrics(name, [noise(seed, twice) for seed in range(sets)]).between(0.37, 0.63).all()


def test_ignoring_the_patients_would_not_be_at_chance():
    assert mean_metrics("svm", [noise(0, twice=True).with_labels(groups=None)])["accuracy"] > 0.8


def test_the_published_protocol_finds_a_signal_in_noise():
    assert mean_metrics("statbicrm", [noise(seed) for seed in range(3)], "published")["accuracy"] > 0.75


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_prediction_ignores_the_other_test_samples_and_all_test_labels(name):
    data = made_up((12, 10, 10), shift=1.5)
    fold = make_folds(data, 4, 1)[0]
    values, labels = data.values.copy(), fold.labels.copy()
    values[fold.test[1:]] = 40
    labels[fold.test] = 2 - labels[fold.test]
    before = classifier(name).predictions(data, {"nested": [fold]})
    after = classifier(name).predictions(
        replace(data, values=values), {"nested": [replace(fold, labels=labels)]}
    )
    first = before["sample"] == data.samples[fold.test[0]]
    pd.testing.assert_frame_equal(before[first].drop(columns="truth"), after[first].drop(columns="truth"))


@pytest.mark.parametrize(("shift", "significant"), [(2, True), (0, False)])
def test_the_permutation_test_tells_signal_from_noise(shift, significant):
    data, svm = made_up(shift=shift), Classifier.named("svm")
    repeats = repeat_metrics(svm.predictions(data, {"nested": make_folds(data, 4, 1)}), data)
    evaluation = Evaluation(data)
    shuffled = evaluation.shuffled_accuracy(svm, evaluation.shuffled_splits(19))
    (result,) = permutation_table(repeats, shuffled, data).itertuples()
    assert result.shuffles == 19
    assert result.shuffled_mean == pytest.approx(0.5, abs=0.08)
    assert (result.p_value == 1 / 20) == significant


def test_a_shuffle_that_ties_counts_against_the_method():
    repeats = pd.DataFrame(
        {"protocol": "nested", "method": "svm", "repeat": [1, 2], "balanced_accuracy": [0.8, 1]}
    )
    shuffled = pd.DataFrame({"method": "svm", "balanced_accuracy": [0.5, 0.8, 0.9]})
    assert permutation_table(repeats, shuffled, made_up())["p_value"].item() == 3 / 4


def test_more_genes_help_where_each_is_weak():
    data = made_up((40, 40), shifted=20, shift=1)
    table = Evaluation(data, repeats=1).accuracy_by_size(Classifier.named("panel"), [2, 20])
    assert (table["genes"] <= table["setting"]).all()
    assert table["balanced_accuracy"].diff().iloc[1] > 0.05
