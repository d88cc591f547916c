"""Accurate but unreadable classifiers, to hold the rules against."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rulomics.arrays import Floats, Ints
from rulomics.samples import Values
from rulomics.stats.ranking import best_genes


class _OnBestGenes(ClassifierMixin, BaseEstimator):
    """Keeps the `genes` genes of largest moderated effect size, imputes their means and scales them."""

    genes: int
    reads_in_place = True

    def _learner(self) -> Any:
        raise NotImplementedError

    def preselect(self, values: Values, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        return best_genes(values, labels, self.genes), self

    def fit(self, X: Values, y: np.ndarray, groups: Ints | None = None) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.columns_ = best_genes(X, labels, self.genes)
        imputer = SimpleImputer(keep_empty_features=True)
        self.pipeline_ = make_pipeline(imputer, StandardScaler(), self._learner())
        self.pipeline_.fit(X[:, self.columns_], labels)
        return self


class LinearSVM(_OnBestGenes):
    """A linear SVM with C = 1, in which every class weighs the same."""

    def __init__(self, genes: int = 500, random_state: int | None = None) -> None:
        self.genes = genes
        self.random_state = random_state

    def _learner(self) -> SVC:
        return SVC(kernel="linear", class_weight="balanced", random_state=self.random_state)

    def predict_proba(self, X: Values) -> Floats:
        """Scores in the order of the SVM's margins; they are not calibrated."""
        margins = self.pipeline_.decision_function(X[:, self.columns_])
        return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1)


class Forest(_OnBestGenes):
    """A random forest in which every class weighs the same."""

    def __init__(self, genes: int = 500, trees: int = 200, random_state: int | None = None) -> None:
        self.genes = genes
        self.trees = trees
        self.random_state = random_state

    def _learner(self) -> RandomForestClassifier:
        return RandomForestClassifier(self.trees, class_weight="balanced", random_state=self.random_state)

    def predict_proba(self, X: Values) -> Floats:
        return self.pipeline_.predict_proba(X[:, self.columns_])
