"""Further runs of a classifier: on shuffled labels, and with fewer or more genes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.evaluate.classifier import Classifier
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.protocols import predictions_table
from rulomics.evaluate.summary import repeat_metrics
from rulomics.methods import METHODS

_SHUFFLED_COLUMNS = ["method", "repeat", "balanced_accuracy"]
_SIZE_COLUMNS = ["method", "setting", "genes", "balanced_accuracy"]


def shuffled_accuracy(classifier: Classifier, data: Dataset, folds: Sequence[Fold]) -> pd.DataFrame:
    """The balanced accuracy of a nested CV, gene selection included, on each shuffle of the labels."""
    if not folds:
        return pd.DataFrame(columns=_SHUFFLED_COLUMNS)
    return repeat_metrics(classifier.predictions(data, {"nested": folds}), data)[_SHUFFLED_COLUMNS]


def accuracy_by_size(
    classifier: Classifier, data: Dataset, folds: Sequence[Fold], sizes: Sequence[int]
) -> pd.DataFrame:
    """The table of `sizes.tsv`: nested balanced accuracy and the mean number of genes, at each size."""
    rows = []
    for size in sizes:
        sized = classifier.with_settings(**{METHODS[classifier.name].size: size})
        for protocol, method, found in sized.outcomes(data, {"nested": folds}):
            outcomes = list(found)
            accuracy = repeat_metrics(predictions_table(outcomes, data, method, protocol), data)
            genes = np.mean([len(outcome.estimator.genes_) for outcome in outcomes])
            rows.append((method, size, genes, accuracy["balanced_accuracy"].mean()))
    return pd.DataFrame(rows, columns=_SIZE_COLUMNS)
