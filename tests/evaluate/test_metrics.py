import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from rulomics.evaluate.metrics import Predictions, measure, measure_weighted, metric_intervals, roc_curve


def random_predictions(rng, classes, samples=60):
    truth = rng.permutation(np.arange(samples) % classes)
    scores = np.round(rng.random((samples, classes)) + 0.4 * np.eye(classes)[truth], 1)  # with ties
    return Predictions(truth, scores.argmax(axis=1), scores, case=classes - 1)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_metrics_equal_scikit_learns(classes):
    rng = np.random.default_rng(classes)
    found = random_predictions(rng, classes)
    weights = rng.exponential(size=(3, 60))
    ours = measure_weighted(found, weights)
    positive = [found.case] if classes == 2 else range(classes)
    for at, row in enumerate(weights):
        pair, weigh = (found.truth, found.predicted), {"sample_weight": row}
        against_rest = [(found.truth == c, found.predicted == c, found.scores[:, c]) for c in positive]
        expected = {
            "balanced_accuracy": metrics.balanced_accuracy_score(*pair, **weigh),
            "accuracy": metrics.accuracy_score(*pair, **weigh),
            "mcc": metrics.matthews_corrcoef(*pair, **weigh),
            "sensitivity": np.mean([metrics.recall_score(t, p, **weigh) for t, p, _ in against_rest]),
            "specificity": np.mean([metrics.recall_score(~t, ~p, **weigh) for t, p, _ in against_rest]),
            "auc": np.mean([metrics.roc_auc_score(t, s, **weigh) for t, _, s in against_rest]),
        }
        assert {name: values[at] for name, values in ours.items()} == pytest.approx(expected)


def test_always_answering_the_larger_class_is_chance():
    truth = np.repeat([0, 1], [45, 5])
    found = measure(Predictions(truth, np.zeros(50, int), np.tile([0.9, 0.1], (50, 1)), case=1))
    assert found == {
        "balanced_accuracy": 0.5,
        "accuracy": 0.9,
        "mcc": 0,
        "sensitivity": 0,
        "specificity": 1,
        "auc": 0.5,
    }


def test_roc_curve_equals_scikit_learns():
    found = random_predictions(np.random.default_rng(0), 2)
    expected = metrics.roc_curve(found.truth == 1, found.scores[:, 1], drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc_curve(found), expected)


@pytest.mark.parametrize(("hits", "cases"), [(3, 3), (15, 20), (90, 100)])
def test_the_interval_of_sensitivity_is_jeffreys_with_no_made_up_miss_at_the_top(hits, cases):
    truth = np.repeat([1, 0], cases)
    predicted = np.where(np.arange(2 * cases) < hits, 1, 0)
    found = metric_intervals([Predictions(truth, predicted, np.eye(2)[predicted], case=1)], None)
    misses = cases - hits
    expected = stats.beta(hits + 0.5, [misses + 0.5, misses + 1e-9]).ppf([0.025, 0.975])
    assert found["sensitivity"] == pytest.approx(expected, abs=0.04)


def test_measuring_patients_again_does_not_narrow_the_interval():
    once = random_predictions(np.random.default_rng(1), 2, samples=30)
    again = np.repeat(np.arange(30), 4)
    repeated = Predictions(once.truth[again], once.predicted[again], once.scores[again], once.case)
    expected = metric_intervals([once], None)["balanced_accuracy"]
    assert metric_intervals([repeated], again)["balanced_accuracy"] == pytest.approx(expected)
