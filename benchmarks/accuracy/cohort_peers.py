"""Peers for the cross-cohort benchmark, each given what helps it to carry over to another platform."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from rulomics.arrays import Bools, Floats, Ints
from rulomics.evaluate.comparators import Forest, Lasso, LinearSVM, TopScoringPairs
from rulomics.stats.meta_analysis import hedges_g, random_effects

_GENES = 500
_MOST_GENES = 30  # of the forward search


def sides_of(labels: Ints) -> Bools:
    """Each class against the rest; with two classes, only the second."""
    return labels == np.arange(int(labels.max() == 1), labels.max() + 1)[:, None]


def meta_scores(values: Floats, side: Bools, cohorts: Ints) -> Floats:
    """Each gene's z score in a random-effects meta-analysis of Hedges' g."""
    studies = []
    for cohort in np.unique(cohorts):
        first, second = (values[(cohorts == cohort) & part] for part in (side, ~side))
        degrees, information = len(first) + len(second) - 2, 1 / (1 / len(first) + 1 / len(second))
        variances = (len(first) * first.var(axis=0) + len(second) * second.var(axis=0)) / degrees
        t = (first.mean(axis=0) - second.mean(axis=0)) / np.sqrt((variances + 1e-6) / information)
        studies.append(hedges_g(t, np.full(len(t), degrees), np.full(len(t), information)))
    summary = random_effects(*np.swapaxes(studies, 0, 1))
    return summary.effect / summary.standard_error


class OnMetaGenes(ClassifierMixin, BaseEstimator):
    """A comparator on the 500 best genes by meta-analysis.

    Given cohorts, even a single one, it reads within-sample ranks and weighs the classes equally in each.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Floats, y: Ints, cohorts: Ints) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        scores = np.abs([meta_scores(X, side, cohorts) for side in sides_of(labels)])
        self.columns_ = np.argsort(rankdata(-scores, axis=1).min(axis=0), kind="stable")[:_GENES]
        self.fitted_ = clone(self.estimator).fit(X[:, self.columns_], labels, cohorts=cohorts)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return self.fitted_.predict_proba(X[:, self.columns_])


class MetaScore(ClassifierMixin, BaseEstimator):
    """The mean of rising genes less that of falling ones, after MetaIntegrator (Haynes et al. 2017).

    A forward search among the best genes by meta-analysis maximises the cohorts' AUCs, weighted by size.
    The score has no cut of its own, so it gets the mean of the cohorts' midpoints between the classes.
    """

    def fit(self, X: Floats, y: Ints, cohorts: Ints) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.weights_, self.cuts_ = [], []
        for side in sides_of(labels):
            weights = _forward_search(X, side, cohorts)
            means = pd.Series(X @ weights).groupby([side, cohorts]).mean()
            scale = 1 / max(means[True].mean() - means[False].mean(), 1e-9)
            self.weights_.append(scale * weights)
            self.cuts_.append(scale * means.mean())
        return self

    def predict_proba(self, X: Floats) -> Floats:
        margins = X @ np.transpose(self.weights_) - self.cuts_
        return softmax(margins, axis=1) if len(self.cuts_) > 1 else expit(np.hstack([-margins, margins]))


def _forward_search(values: Floats, side: Bools, cohorts: Ints) -> Floats:
    """Each gene's weight in the score. It starts from the best gene of either direction."""
    z = meta_scores(values, side, cohorts)
    best = np.argsort(-np.abs(z), kind="stable")[:_GENES]
    chosen, reached = [int(z.argmax()), int(z.argmin())], 0.0
    while len(chosen) < _MOST_GENES:
        others = np.setdiff1d(best, chosen)
        scores = np.zeros((len(values), len(others)))
        for sign in (1, -1):
            own, joins = [gene for gene in chosen if sign * z[gene] > 0], sign * z[others] > 0
            scores += (
                sign
                * (values[:, own].sum(axis=1)[:, None] + joins * values[:, others])
                / np.maximum(len(own) + joins, 1)
            )
        aucs = sum(
            _sized_auc(scores[cohorts == cohort], side[cohorts == cohort]) for cohort in np.unique(cohorts)
        )
        if np.max(aucs) <= reached + 1e-9:
            break
        chosen, reached = [*chosen, int(others[np.argmax(aucs)])], np.max(aucs)
    weights, signs = np.zeros(len(z)), np.sign(z[chosen])
    weights[chosen] = signs / (signs[:, None] == signs).sum(axis=1)
    return weights


def _sized_auc(scores: Floats, side: Bools) -> Floats:
    return len(side) * ((rankdata(scores, axis=0)[side].mean(axis=0) - (side.sum() + 1) / 2) / (~side).sum())


COHORT_PEERS = {
    "lasso": OnMetaGenes(Lasso(random_state=0)),
    "k-TSP": OnMetaGenes(TopScoringPairs(random_state=0)),
    "SVM": OnMetaGenes(LinearSVM(random_state=0)),
    "forest": OnMetaGenes(Forest(random_state=0)),
    "meta score": MetaScore(),
}
