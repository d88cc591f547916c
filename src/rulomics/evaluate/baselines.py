"""What was known before the study, on the study's folds: clinical variables and published signatures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.evaluate.comparators import inner_folds
from rulomics.evaluate.cross_validation import Classifier, Outcome, Runs
from rulomics.evaluate.folds import Fold
from rulomics.identity import find_genes
from rulomics.stats.blocks import centred
from rulomics.words import listed

_SUREST = 1e-3  # a panel's score is kept this far from 0, so that no one sample sets its weight


@dataclass(frozen=True)
class Clinical(Classifier):
    """Ridge logistic regression on the covariates and, if `estimator` is not None, on its scores too.

    The scores that the regression learns from are of samples that an inner cross-validation held out.
    A panel's scores on its own training samples would crowd out every covariate.
    """

    seed: int = 0

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        yield "nested", self.name, self._fitted(data, runs["nested"])

    def _fitted(self, data: Dataset, folds: Sequence[Fold]) -> Iterator[Outcome]:
        covariates = data.covariates.replace("", None)
        numbers = covariates.select_dtypes("number").to_numpy(float, na_value=np.nan)
        others = covariates.select_dtypes(exclude="number")
        levels = [pd.get_dummies(others[name]).to_numpy(float) for name in others]
        for fold in folds:
            panel = [] if self.estimator is None else [self._held_out_log_odds(data, fold)]
            features = np.hstack([_standardised(numbers, fold.train), *levels, *panel])
            fit = LogisticRegression(class_weight="balanced", max_iter=1000)
            scores = np.zeros((len(fold.test), len(data.class_names)))
            fit.fit(features[fold.train], fold.labels[fold.train])
            scores[:, fit.classes_] = fit.predict_proba(features[fold.test])
            yield Outcome(fold, scores)

    def _held_out_log_odds(self, data: Dataset, fold: Fold) -> Floats:
        inner = [
            Fold(fold.repeat, fold.fold, fold.train[train], fold.train[test], fold.labels)
            for train, test in inner_folds(
                fold.labels[fold.train], fold.of_training(data.patients), self.seed
            )
        ]
        logs = np.zeros((len(data.samples), len(data.class_names)))
        for outcome in self.over(data, [*inner, fold]):
            logs[outcome.fold.test] = np.log(np.maximum(outcome.scores, _SUREST))
        return logs - logs.mean(axis=1, keepdims=True)


@dataclass(frozen=True, kw_only=True)
class Signature(Classifier):
    """The mean of the `up` genes less that of the `down` genes; a sample gets the class of nearest mean."""

    genes: Mapping[str, Sequence[str]]

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        yield "nested", self.name, self._fitted(data, runs["nested"])

    def _fitted(self, data: Dataset, folds: Sequence[Fold]) -> Iterator[Outcome]:
        weights, values = self._read(data)
        for fold in folds:
            means = np.nan_to_num(centred(values[fold.train])[1])
            totals = pd.Series(np.where(np.isnan(values), means, values) @ weights)
            training = totals[fold.train].groupby(fold.labels[fold.train])
            centres = training.mean().reindex(range(len(data.class_names)), fill_value=np.inf).to_numpy()
            # The spread of all classes together keeps the scores from rounding to 0 and 1, which would tie.
            distances = (totals[fold.test].to_numpy()[:, None] - centres) ** 2 / (
                totals[fold.train].var() or 1
            )
            yield Outcome(fold, softmax(-distances / 2, axis=1))

    def _read(self, data: Dataset) -> tuple[Floats, Floats]:
        """Each measured gene's weight, and samples × those genes. Of several probes the highest counts."""
        weights, values = [], []
        for side, names in self.genes.items():
            found = list(filter(None, find_genes(names, data.genes, data.symbols)))
            weights += [(1 if side == "up" else -1) / len(found) for _ in found]
            values += [np.fmax.reduce(data.values[:, columns], axis=1) for columns in found]
        if not values:
            raise InputError(
                f"{data.name} has none of the genes of {self.name.replace('_', ' ', 1)}: "
                f"{listed(name for names in self.genes.values() for name in names)}. Correct `signatures`."
            )
        return np.array(weights), np.column_stack(values)


def _standardised(numbers: Floats, train: Ints) -> Floats:
    """By the training samples, whose mean stands in for a missing value."""
    _, means, deviations = centred(numbers[train])
    spreads = deviations.std(axis=0)
    return np.nan_to_num((numbers - means) / np.where(spreads > 0, spreads, np.inf))
