"""The scikit-learn face of every rule learner, and its table of rules."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset, origin_of
from rulomics.data.validate import as_dataset
from rulomics.errors import InputError
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.model import RuleModel
from rulomics.rules.reference import Excerpt, Profile
from rulomics.rules.text import Rule, display_names, named_rules, rules_text, voting_text
from rulomics.samples import Samples, Values, plain_array

_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """A subclass supplies `_learn`; fitting, prediction, text and saving follow from the rule model.

    Attributes after `fit`: `classes_`; `genes_`, the column labels that `predict` reads, and
    `columns_`, their positions; `rules_`, best first; `model_`, the `RuleModel`.
    """

    #: Whether `_learn` takes `Samples` in place of an array, which spares a copy of each fold.
    reads_in_place = False
    respects_cohorts = False
    _frozen: FrozenModel | None

    def _learn(self, values: Any, labels: Ints, groups: Ints | None, cohorts: Ints | None) -> RuleModel:
        """Rules over the columns of `values`, which may be read-only. The other arguments count from 0."""
        raise NotImplementedError

    def preselect(self, values: Floats, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        """For the `published` protocol: the columns that gene selection keeps, and an unfitted
        estimator that takes those columns as they come."""
        raise NotImplementedError

    def rule_details(self) -> pd.DataFrame:
        """The method's own columns of `rules.tsv`, one row per rule."""
        return pd.DataFrame(index=range(len(self.model_)))

    def fit(
        self,
        X: ArrayLike | Samples,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        cohorts: ArrayLike | None = None,
    ) -> Self:
        """Learn rules.

        Parameters
        ----------
        X : DataFrame or array
            Samples × genes, on a log scale; NaN is a missing value. `Dataset.X` brings symbols along.
        y : array-like
            Each sample's class.
        groups : array-like, optional
            Each sample's patient.
        cohorts : array-like, optional
            Each sample's study or platform. Only `RulePanel` takes several.
        """
        if isinstance(X, Samples):  # a fold of a data set, which was checked when it was read
            self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
            return self._fit(X, labels, _numbered(groups), _numbered(cohorts), None)

        columns = X.columns if isinstance(X, pd.DataFrame) else None
        table = check_array(X, estimator=self, ensure_all_finite=False) if columns is None else X
        classes, case = (
            y if isinstance(y, pd.Series) else column_or_1d(y, warn=True),
            getattr(self, "case", None),
        )
        data = as_dataset(table, classes, groups, cohorts, case=case)
        check_classification_targets(data.classes)
        self.classes_ = np.unique(np.asarray(y))
        genes = np.char.add("x", data.genes.astype(str)).astype(object) if columns is None else data.genes
        data = replace(data, genes=genes, case=getattr(origin_of(X), "case", None) if case is None else case)

        values = Samples.of(data.values, data) if self.reads_in_place else data.values
        self._fit(values, data.labels, data.patients, data.cohorts, columns)
        method = type(self).__name__.lower().removeprefix("rule")
        self._frozen, self._excerpt = FrozenModel.of(self, data, method, with_profile=False), Excerpt.of(data)
        return self

    def _fit(
        self,
        values: Values,
        labels: Ints,
        patients: Ints | None,
        cohorts: Ints | None,
        columns: pd.Index | None,
    ) -> Self:
        if cohorts is not None and cohorts.any() and not self.respects_cohorts:
            raise InputError(
                f"{type(self).__name__} would pool the cohorts as one. Use RulePanel, or one cohort."
            )
        self.n_features_in_, self._columns_in, self._frozen = values.shape[1], columns, None
        self.model_, self.columns_ = self._learn(values, labels, patients, cohorts).compacted()
        self.genes_ = (self.columns_ if columns is None else columns[self.columns_]).tolist()
        return self

    def save(self, path: str | Path) -> None:
        """Write `model.json`, which `load_model` and `rulomics predict` read."""
        check_is_fitted(self)
        assert self._frozen is not None, "a fold's model is not saved"
        replace(self._frozen, profile=Profile.of(self._excerpt)).save(path)

    @property
    def feature_names_in_(self) -> np.ndarray:
        if self._columns_in is None or self._columns_in.inferred_type != "string":
            raise AttributeError("The estimator was fitted without column names.")
        return self._columns_in.to_numpy(dtype=object)

    @property
    def rules_(self) -> list[Rule]:
        names = self.genes_ if self._columns_in is not None else [f"x{column}" for column in self.columns_]
        return named_rules(self.model_, names, self.classes_.tolist())

    def predict_proba(self, X: ArrayLike | Samples) -> Floats:
        """Samples × `classes_`: each class's score."""
        values = self._read_genes(X)
        return self.model_.scores(values)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each sample's class: the one with the highest score, unless a target has set a threshold."""
        scores = self.predict_proba(X)
        return self.classes_[self.model_.calls(scores)]

    def _read_genes(self, X: ArrayLike | Samples) -> Floats:
        """The columns of `genes_`: by label if both tables have labels, else by position."""
        check_is_fitted(self)
        if isinstance(X, Samples):
            return X[:, self.columns_]
        named = self._columns_in is not None and isinstance(X, pd.DataFrame)
        if named and not X.columns.equals(self._columns_in):  # type: ignore[union-attr]
            return check_array(plain_array(_by_label(X, self.genes_)), ensure_min_features=0, **_CHECKS)
        values = check_array(plain_array(X), estimator=self, **_CHECKS)
        if values.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {values.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return values[:, self.columns_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __str__(self) -> str:
        if not hasattr(self, "model_"):
            return repr(self)
        rules = self._frozen.rules if self._frozen else self.rules_
        return rules_text(repr(self), rules, voting_text(self.model_, self.classes_.tolist()))


def _numbered(names: ArrayLike | None) -> Ints | None:
    return None if names is None else np.unique(np.asarray(names), return_inverse=True)[1]


def _by_label(table: pd.DataFrame, genes: list[Any]) -> pd.DataFrame:
    if absent := [gene for gene in genes if gene not in table.columns]:
        raise InputError(f"X lacks {len(absent)} of the model's genes: {', '.join(map(str, absent[:10]))}.")
    chosen = table[genes]
    if chosen.shape[1] != len(genes):
        repeated = chosen.columns[chosen.columns.duplicated()].unique()
        raise InputError(f"X has several columns named {', '.join(map(str, repeated[:10]))}.")
    return chosen


def rules_table(estimator: RuleClassifier, data: Dataset) -> pd.DataFrame:
    """The rules of an estimator fitted on `data`, best first, with how they do on those samples."""
    model, columns = estimator.model_, estimator.columns_
    rules = named_rules(model, display_names(data.genes[columns], data.symbols[columns]), data.class_names)
    fired = model.fired(data.values[:, columns])
    hits = (fired & (data.labels[:, None] == model.labels)).sum(axis=0)
    table = pd.DataFrame(
        {
            "rank": np.arange(1, len(rules) + 1),
            "class": [rule.label for rule in rules],
            "rule": [str(rule) for rule in rules],
            "support": hits / len(data.samples),
            "confidence": hits / np.maximum(fired.sum(axis=0), 1),
            "samples": hits,
            "weight": model.weights,
        }
    )
    details = estimator.rule_details()
    return table.join(details.drop(columns=table.columns, errors="ignore"))
