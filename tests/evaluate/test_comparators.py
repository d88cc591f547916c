"""The rivals are fair ones: they match their references, and find a small class."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from support import made_up

from rulomics.evaluate.comparators import Forest, Lasso, LinearSVM, TopScoringPairs, inner_folds, top_pairs
from rulomics.evaluate.trees import Trees

RIVALS = [LinearSVM, Forest, Lasso, TopScoringPairs]


@pytest.mark.parametrize("rival", RIVALS)
@pytest.mark.parametrize("sizes", [(5, 45), (6, 30, 30)])
def test_a_small_class_is_not_given_up(rival, sizes):
    new, found = made_up((100,) * len(sizes), genes=1000, shifted=20, shift=1.3, seed=9), []
    for seed in range(3):
        data = made_up(sizes, genes=1000, shifted=20, shift=1.3, seed=seed)
        found.append(rival(random_state=0).fit(data.values, data.classes).predict(new.values))
    assert np.mean([predicted[:100] == "A" for predicted in found]) > 0.6
    assert np.mean([balanced_accuracy_score(new.classes, predicted) for predicted in found]) > 0.7


@pytest.mark.parametrize("rival", RIVALS)
def test_missing_values_constant_genes_and_a_class_of_one_are_borne(rival):
    data = made_up((1, 6), genes=3, shifted=1, shift=9)
    values = np.column_stack([data.values, np.ones(7), np.full(7, np.nan)])
    values[3, 2] = np.nan
    for table in (values, values[:, :1], values[:, 3:]):
        assert np.isfinite(rival(random_state=0).fit(table, data.labels).predict_proba(table)).all()


def test_the_svm_ranks_as_scikit_learns():
    data = made_up((10, 30), genes=50, shift=0.5)
    ours = LinearSVM().fit(data.values, data.labels).predict_proba(data.values)
    theirs = SVC(kernel="linear", class_weight="balanced").fit(scale(data.values), data.labels)
    margins = np.log(ours[:, 1] / ours[:, 0]) / 2 - theirs.decision_function(scale(data.values))
    assert np.ptp(margins) < 0.02


def test_the_forest_votes_as_scikit_learns():
    data, new = (made_up((40, 40, 40), genes=40, shifted=3, shift=1.5, seed=seed) for seed in (0, 1))
    rng = np.random.default_rng(0)
    draws = rng.multinomial(120, np.full(120, 1 / 120), 300)
    trees = Trees.grow(data.values, data.labels, draws, rng)
    assert (trees.votes(data.values) == data.labels)[draws > 0].all()
    ours = (trees.votes(new.values)[:, :, None] == np.arange(3)).mean(axis=0)
    theirs = (
        RandomForestClassifier(300, random_state=0).fit(data.values, data.labels).predict_proba(new.values)
    )
    assert abs(ours - theirs).mean() < 0.035  # two of scikit-learn's differ by 0.028


def test_the_top_pairs_are_those_of_a_full_search():
    data = made_up((11, 13), genes=12, shifted=3, shift=1)
    side = data.labels == 1

    def score(pair):
        above = data.values[:, pair[0]] > data.values[:, pair[1]]
        return above[side].mean() - above[~side].mean()

    left = set(range(12))
    for pair in top_pairs(data.values, side, np.ones(24), 5):
        assert score(pair) == pytest.approx(max(map(score, permutations(left, 2))))
        left -= set(pair)
    assert len(left) == 2


def test_inner_folds_hold_out_each_patient_once_and_whole():
    patients = np.arange(30) // 3
    folds = inner_folds(patients % 2, patients, 0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(30))
    assert all(set(patients[train]).isdisjoint(patients[test]) for train, test in folds)


@pytest.mark.parametrize("rival", RIVALS)
def test_cohorts_are_not_pooled_naively(rival):
    """Each cohort has its own offsets and its own mix of classes, so in a pool any gene tells the class."""
    rng = np.random.default_rng(0)
    cohorts, labels = np.repeat(range(4), 30), np.repeat([0, 1] * 4, [26, 4, 4, 26, 25, 5, 15, 15])
    values = rng.normal(size=(120, 400)) + rng.normal(size=400) + rng.normal(0, 0.7, (4, 400))[cohorts]
    values[:, :20] += 1.5 * np.outer(labels, np.tile([1, -1], 10))
    values += np.array([0, 4, 0, 9])[cohorts, None]
    fitted = rival(genes=40, random_state=0).fit(values[:90], labels[:90], cohorts=cohorts[:90])
    assert np.isin(range(20), fitted.columns_).all()
    assert (fitted.predict(values[90:]) == labels[90:]).mean() > 0.75
