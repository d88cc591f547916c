"""Running an estimator over folds, under the `nested` or the `published` protocol."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import Fold
from rulomics.samples import Samples


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a method made of one fold's test samples."""

    fold: Fold
    scores: Floats  #: test samples × the data set's classes; the highest is the prediction
    estimator: Any = None  #: as fitted on the fold


def run_folds(
    estimator: Any, data: Dataset, folds: Iterable[Fold], protocol: str = "nested"
) -> Iterator[Outcome]:
    """Fit on each fold's training samples and score its test samples.

    Under `nested` the estimator sees nothing of a test sample. Under `published` it first selects
    its genes on all samples, as the papers did, which makes even noise look predictable.
    """
    values = data.values
    if protocol == "published":
        columns, estimator = estimator.preselect(values, data.labels, data.patients)
        # With no gene selected, a constant one leaves the estimator nothing to learn.
        values = values[:, columns] if len(columns) else np.zeros((len(values), 1))
    take = Samples.of(values).take if getattr(estimator, "reads_in_place", False) else values.__getitem__
    for fold in folds:
        unfitted = for_fold(estimator, fold) if protocol == "nested" else clone(estimator)
        fitted = unfitted.fit(take(fold.train), fold.labels[fold.train], training_patients(data, fold))
        scores = np.zeros((len(fold.test), len(data.class_names)))
        scores[:, fitted.classes_] = fitted.predict_proba(take(fold.test))
        yield Outcome(fold, scores, fitted)


def for_fold(estimator: Any, fold: Fold) -> Any:
    """An unfitted copy, which does not select the fold's genes again."""
    return clone(estimator) if fold.selected is None else clone(estimator).set_params(select=fold.selected)


def training_patients(data: Dataset, fold: Fold) -> Ints | None:
    """The patients of a fold's training samples, counted from 0."""
    return None if data.patients is None else np.unique(data.patients[fold.train], return_inverse=True)[1]


def predictions_table(outcomes: Iterable[Outcome], data: Dataset, method: str, protocol: str) -> pd.DataFrame:
    """The table of `predictions.tsv`. `score` is the case's; with more classes each has a column too."""
    folds, fold_scores = zip(*((outcome.fold, outcome.scores) for outcome in outcomes), strict=True)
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
        "predicted": names[scores.argmax(axis=1)],
        "score": scores[:, data.class_names.index(data.case)],
    }
    if len(names) > 2:
        columns |= {f"score_{name}": scores[:, at] for at, name in enumerate(names)}
    return pd.DataFrame(columns)


def cross_validate(
    estimator: Any, data: Dataset, folds: Iterable[Fold], method: str, protocol: str = "nested"
) -> pd.DataFrame:
    """An estimator's rows of `predictions.tsv`."""
    return predictions_table(run_folds(estimator, data, folds, protocol), data, method, protocol)
