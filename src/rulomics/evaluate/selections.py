"""StatBicRM's genes in each fold. Its CV, its runs at other sizes and Weka's learners all start from them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.protocols import training_patients
from rulomics.progress import progress
from rulomics.samples import Samples
from rulomics.stats.selection import Selection, selected_columns


def save_selections(
    data: Dataset, folds: Sequence[Fold], selection: Selection, seed: int, path: str | Path
) -> None:
    samples, selected = Samples.of(data.values), {}
    for fold in progress(folds, f"{data.name}, selecting genes"):
        labels, patients = fold.labels[fold.train], training_patients(data, fold)
        selected[fold.name] = selected_columns(samples.take(fold.train), labels, selection, patients, seed)
    np.savez(path, allow_pickle=False, **selected)
