import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from support import made_up

from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.stability import Choices, fold_shares
from rulomics.evaluate.summary import compare_methods, confusion_table, summarise
from rulomics.stats.between_methods import corrected_t_test

DATA = made_up((28, 12), shift=0.7)
RUNS = {"nested": make_folds(DATA, 4, 3)}


@pytest.fixture(scope="module")
def predictions():
    return pd.concat(
        [Classifier.named(name).predictions(DATA, RUNS) for name in ("panel", "svm")], ignore_index=True
    )


def scored(predictions, method, score, by):
    parts = predictions[predictions["method"] == method].groupby(by)
    return np.array([score(rows["truth"], rows["predicted"]) for _, rows in parts])


def test_the_summary_pools_each_repeat(predictions):
    row = summarise(predictions, DATA).set_index("method").loc["panel"]
    expected = scored(predictions, "panel", metrics.balanced_accuracy_score, "repeat")
    assert (row["balanced_accuracy"], row["balanced_accuracy_sd"]) == pytest.approx(
        (expected.mean(), expected.std(ddof=1))
    )
    repeats = predictions.query("method == 'panel'").groupby("repeat")
    areas = [metrics.roc_auc_score(rows["truth"] == "A", rows["score"]) for _, rows in repeats]
    assert row["auc"] == pytest.approx(np.mean(areas))
    assert row["balanced_accuracy_low"] < expected.min() < expected.max() < row["balanced_accuracy_high"]


def test_methods_are_compared_by_repeat_and_by_fold(predictions):
    (row,) = compare_methods(predictions).itertuples()
    by_repeat = [scored(predictions, name, metrics.accuracy_score, "repeat") for name in ("panel", "svm")]
    assert row.anova_p == pytest.approx(stats.f_oneway(*by_repeat).pvalue)
    for p, score in (
        (row.corrected_p, metrics.accuracy_score),
        (row.balanced_p, metrics.balanced_accuracy_score),
    ):
        ours, theirs = (scored(predictions, name, score, ["repeat", "fold"]) for name in ("panel", "svm"))
        assert p == pytest.approx(corrected_t_test(ours - theirs, 4)[1])


def test_the_confusion_matrix_is_a_mean_over_repeats(predictions):
    rows = predictions.query("method == 'svm'")
    expected = metrics.confusion_matrix(rows["truth"], rows["predicted"]) / 3
    assert confusion_table(rows, DATA)["samples"].tolist() == pytest.approx(expected.ravel())


def test_an_outstanding_pair_is_chosen_in_every_fold():
    data = made_up(shifted=1, shift=8)
    choices = Choices(data)
    ((_, _, outcomes),) = Classifier.named("panel", {"max_genes": 2}).outcomes(
        data, {"nested": make_folds(data, 4, 2)}
    )
    assert len(list(choices.watch(outcomes, "panel"))) == 8
    assert fold_shares(choices.genes(), ["gene"], 8)[["gene", "share"]].values.tolist() == [
        ["g0", 1],
        ["g1", 1],
    ]
    assert fold_shares(choices.rules(), ["class", "rule"], 8).values.tolist() == [
        ["panel", "A", "SYM0 − SYM1 high", 1]
    ]
