"""Other readable classifiers: k top-scoring pairs, and imodels' FIGS."""

from typing import Any, Self

import numpy as np
from imodels import FIGSClassifier
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.multiclass import OneVsOneClassifier

from rulomics.arrays import Floats, Ints
from rulomics.evaluate.comparators import Forest
from rulomics.stats.ranking import best_genes


class _TwoClassPairs(ClassifierMixin, BaseEstimator):
    """Tan et al. 2005, Bioinformatics 21:3896, with k fixed at 5 to match the panel's ten genes."""

    def fit(self, X: Floats, y: Ints) -> Self:
        self.classes_ = np.unique(y)
        ranks = X.argsort(axis=1).argsort(axis=1)
        columns, sign = best_genes(ranks.astype(float), y, 200), np.where(y, 1, -1) / np.bincount(y)[y]
        above = X[:, columns, None] > X[:, None, columns]
        rank_gaps = sign @ ranks[:, columns]
        scores = np.tensordot(sign, above, 1).round(9)
        order = np.lexsort((-np.subtract.outer(rank_gaps, rank_gaps).ravel(), -scores.ravel()))
        self.pairs_: list[tuple[int, int]] = []
        for pair in zip(columns[order // len(columns)], columns[order % len(columns)], strict=True):
            if not set(pair) & {gene for chosen in self.pairs_ for gene in chosen}:
                self.pairs_.append(pair)
            if len(self.pairs_) == 5:
                break
        return self

    def decision_function(self, X: Floats) -> Floats:
        return np.mean([X[:, high] > X[:, low] for high, low in self.pairs_], axis=0) - 0.5

    def predict(self, X: Floats) -> Ints:
        return (self.decision_function(X) > 0).astype(int)


class TopScoringPairs(BaseEstimator):
    """k-TSP on the 200 genes whose ranks differ most; with more classes, one against one."""

    def fit(self, X: Floats, y: Ints, groups: Ints | None = None) -> Self:
        self.means_ = np.nanmean(X, axis=0)
        self.voters_ = OneVsOneClassifier(_TwoClassPairs()).fit(np.where(np.isnan(X), self.means_, X), y)
        self.classes_ = self.voters_.classes_
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return self.voters_.predict(np.where(np.isnan(X), self.means_, X))[:, None] == self.classes_


class Figs(Forest):
    """FIGS with ten splits, on the genes that the forest gets."""

    def _learner(self) -> Any:
        np.random.seed(self.random_state)  # noqa: NPY002 (FIGS ignores its own random_state)
        return FIGSClassifier(max_rules=10)


PEERS = {"ktsp": TopScoringPairs(), "figs": Figs(random_state=0)}
