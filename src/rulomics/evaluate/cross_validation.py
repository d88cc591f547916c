"""The one evaluation: any scikit-learn classifier, on the folds and shuffles that a data set allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.evaluate.folds import Fold, make_folds, shuffled_folds
from rulomics.evaluate.summary import permutation_table, repeat_metrics, summarise
from rulomics.methods import METHODS, SIZE_REPEATS, make_estimator
from rulomics.progress import progress
from rulomics.samples import Samples

Runs = Mapping[str, Sequence[Fold]]  #: protocol → folds


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a method made of one fold's test samples."""

    fold: Fold
    scores: Floats  #: test samples × the data set's classes
    estimator: Any = None  #: as fitted on the fold
    calls: Ints | None = None  #: the predicted classes, where they need not be those of highest score

    @property
    def predicted(self) -> Ints:
        return self.scores.argmax(axis=1) if self.calls is None else self.calls


@dataclass(frozen=True)
class Classifier:
    """An unfitted estimator under the name that it has in the tables."""

    name: str
    estimator: Any
    #: By a fold's name: parameters that were worked out beforehand on its training samples.
    prepared: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str, settings: Mapping[str, Any] | None = None, seed: int = 0) -> Self:
        """One of `METHODS`; `settings` is its section of the config."""
        return cls(name, make_estimator(name, settings or {}, seed))

    @classmethod
    def of(cls, estimator: Any, name: str = "", seed: int = 0) -> Self:
        """Any scikit-learn classifier. Every `random_state` that is unset in it gets `seed`."""
        if isinstance(estimator, type) or not hasattr(estimator, "fit") or not is_classifier(estimator):
            raise InputError(f"{estimator!r} is no scikit-learn classifier, such as LogisticRegression().")
        unset = [
            key
            for key, value in estimator.get_params().items()
            if key.endswith("random_state") and value is None
        ]
        return cls(
            name or type(estimator).__name__, clone(estimator).set_params(**dict.fromkeys(unset, seed))
        )

    def unfitted(self, fold: Fold) -> Any:
        return clone(self.estimator).set_params(**self.prepared.get(fold.name, {}))

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        """For each protocol and method: their names, and the outcome of each fold.

        Under `nested` the estimator sees nothing of a test sample. Under `published` it first selects
        its genes on all samples, as the papers did, which makes even noise look predictable.
        """
        for protocol, folds in runs.items():
            if protocol == "nested":
                yield protocol, self.name, self.over(data, folds)
            elif hasattr(self.estimator, "preselect"):
                cohorts = {} if data.cohorts is None else {"cohorts": data.cohorts}
                columns, estimator = self.estimator.preselect(
                    Samples.of(data.values, data), data.labels, data.patients, **cohorts
                )
                selected = data.take(columns=columns if len(columns) else np.array([0]))
                if not len(columns):  # a constant gene leaves the estimator nothing to learn
                    selected = replace(selected, values=np.zeros(selected.values.shape))
                yield protocol, self.name, Classifier(self.name, estimator).over(selected, folds)

    def predictions(self, data: Dataset, runs: Runs) -> pd.DataFrame:
        """The classifier's rows of `predictions.tsv`."""
        results = self.outcomes(data, runs)
        return pd.concat(predictions_table(found, data, name, protocol) for protocol, name, found in results)

    def over(self, data: Dataset, folds: Sequence[Fold]) -> Iterator[Outcome]:
        """Each fold's outcome.

        The package's estimators read a fold in place. Others get tables and class names, as from a user.
        """
        in_place = getattr(self.estimator, "reads_in_place", False)
        take = Samples.of(data.values, data).take if in_place else data.X.take
        classes = (
            pd.RangeIndex(len(data.class_names)) if in_place else pd.Index(data.class_names, dtype=object)
        )
        for fold in progress(folds, f"{data.name}, {self.name}"):
            fitted, test = self.unfitted(fold), take(fold.test)
            roles = taken_roles(
                fitted, groups=fold.of_training(data.patients), cohorts=fold.of_training(data.cohorts)
            )
            fitted.fit(take(fold.train), classes.to_numpy()[fold.labels[fold.train]], **roles)
            scores = np.zeros((len(fold.test), len(classes)))
            own, positions = _scores(fitted, test), classes.get_indexer(fitted.classes_)
            scores[:, positions] = own
            if in_place:
                calls = positions[fitted.model_.calls(own)] if hasattr(fitted, "model_") else None
            else:
                calls = classes.get_indexer(fitted.predict(test))
            yield Outcome(fold, scores, fitted, calls)


def taken_roles(estimator: Any, **roles: Any) -> dict[str, Any]:
    """Those of `roles` that the estimator's `fit`, or that of a pipeline's last step, asks for by name."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return {f"{step}__{name}": value for name, value in taken_roles(last, **roles).items()}
    return {
        name: value
        for name, value in roles.items()
        if value is not None and has_fit_parameter(estimator, name)
    }


def _scores(fitted: Any, X: Any) -> Floats:
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(X)
    if not hasattr(fitted, "decision_function"):
        return fitted.predict(X)[:, None] == fitted.classes_
    margins = fitted.decision_function(X)
    return softmax(np.column_stack([-margins, margins]) / 2 if margins.ndim == 1 else margins, axis=1)


def predictions_table(outcomes: Iterable[Outcome], data: Dataset, method: str, protocol: str) -> pd.DataFrame:
    """The table of `predictions.tsv`. `score` is the case's; with more classes each has a column too."""
    folds, fold_scores, predicted = zip(
        *((one.fold, one.scores, one.predicted) for one in outcomes), strict=True
    )
    scores = np.concatenate(fold_scores)
    sizes = [len(fold.test) for fold in folds]
    names = np.array(data.class_names, dtype=object)
    columns = {
        "protocol": protocol,
        "method": method,
        "repeat": np.repeat([fold.repeat for fold in folds], sizes),
        "fold": np.repeat([fold.fold for fold in folds], sizes),
        "sample": data.samples[np.concatenate([fold.test for fold in folds])],
        "truth": names[np.concatenate([fold.labels[fold.test] for fold in folds])],
        "predicted": names[np.concatenate(predicted)],
        "score": scores[:, data.class_names.index(data.case)],
    }
    if len(names) > 2:
        columns |= {f"score_{name}": scores[:, at] for at, name in enumerate(names)}
    return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Nested cross-validation of any scikit-learn classifier or `Pipeline`, on the workflow's folds.

    Parameters
    ----------
    data : Dataset
        Its roles decide the folds and the shuffles: a patient's samples stay together.
    folds, repeats : int
        Of the stratified cross-validation.
    seed : int
        Decides the folds, the shuffles, and any `random_state` that a classifier leaves unset.

    Examples
    --------
    >>> Evaluation(data).summary(make_pipeline(StandardScaler(), LogisticRegression()), shuffles=100)
    """

    data: Dataset
    folds: int = 4
    repeats: int = 10
    seed: int = 0

    @cached_property
    def splits(self) -> list[Fold]:
        return make_folds(self.data, self.folds, self.repeats, self.seed)

    def shuffled_splits(self, shuffles: int) -> list[Fold]:
        return shuffled_folds(self.data, self.folds, shuffles, self.seed)

    def predictions(self, estimator: Any) -> pd.DataFrame:
        """Every held-out prediction, as in `cv/predictions.tsv`."""
        return Classifier.of(estimator, seed=self.seed).predictions(self.data, {"nested": self.splits})

    def summary(self, estimator: Any, shuffles: int = 0) -> pd.Series:
        """The metrics and their intervals, as in `cv/summary.tsv`; with `shuffles`, also `p_value`."""
        predictions = self.predictions(estimator)
        row = summarise(predictions, self.data, self.seed).iloc[0]
        if shuffles:
            null = self.shuffled_accuracy(
                Classifier.of(estimator, seed=self.seed), self.shuffled_splits(shuffles)
            )
            row["p_value"] = permutation_table(repeat_metrics(predictions, self.data), null, self.data)[
                "p_value"
            ][0]
        return row

    def shuffled_accuracy(self, classifier: Classifier, folds: Sequence[Fold]) -> pd.DataFrame:
        """The balanced accuracy of a nested CV, gene selection included, on each shuffle of the labels."""
        classifier = replace(classifier, prepared={})
        if (
            isinstance(classifier.estimator, BaseEstimator)
            and "calibrate" in classifier.estimator.get_params()
        ):
            classifier = replace(
                classifier, estimator=clone(classifier.estimator).set_params(calibrate=False)
            )
        predictions = classifier.predictions(self.data, {"nested": folds})
        return repeat_metrics(predictions, self.data)[["method", "repeat", "balanced_accuracy"]]

    def accuracy_by_size(self, classifier: Classifier, sizes: Sequence[int]) -> pd.DataFrame:
        """The table of `sizes.tsv`: a rule learner's accuracy and mean number of genes at each size."""
        rows, name = [], classifier.name
        included = len(getattr(classifier.estimator, "include", None) or ())
        for size in (size for size in sizes if size >= included):
            sized = clone(classifier.estimator).set_params(**{METHODS[name].size: size})
            folds = [fold for fold in self.splits if fold.repeat <= SIZE_REPEATS]
            outcomes = list(replace(classifier, estimator=sized).over(self.data, folds))
            accuracy = repeat_metrics(predictions_table(outcomes, self.data, name, "nested"), self.data)
            genes = np.mean([len(outcome.estimator.genes_) for outcome in outcomes])
            rows.append((name, size, genes, accuracy["balanced_accuracy"].mean()))
        return pd.DataFrame(rows, columns=["method", "setting", "genes", "balanced_accuracy"])
