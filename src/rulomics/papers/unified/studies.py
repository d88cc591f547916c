"""The paper's three real data sets, prepared and split."""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import make_folds


class Split(NamedTuple):
    values: Floats
    train: Ints
    test: Ints


def leukaemia(data: Dataset, seed: int) -> Split:
    """Golub's own floor, ceiling, filter and split."""
    values = data.values.clip(100, 16000)
    low, high = values.min(axis=0), values.max(axis=0)
    tested = np.array(data.fields["split"]) == "test"
    train, test = np.flatnonzero(~tested), np.flatnonzero(tested)
    return Split(_standardised_logs(values[:, (high / low > 5) & (high - low > 500)]), train, test)


def gastric(data: Dataset, seed: int) -> Split:
    """As the user's config reads it, in random halves."""
    fold = make_folds(data, folds=2, repeats=1, seed=seed)[0]
    return Split(data.values, fold.train, fold.test)


def colon(data: Dataset, seed: int) -> Split:
    """Split like the gastric data."""
    return gastric(data, seed)._replace(values=_standardised_logs(data.values))


def _standardised_logs(values: Floats) -> Floats:
    logs = np.log10(values)
    return (logs - logs.mean(axis=1, keepdims=True)) / logs.std(axis=1, ddof=1, keepdims=True)
