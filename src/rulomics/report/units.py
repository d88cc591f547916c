"""What a data set's values are, in words. Nothing is called log2 unless it was made so here."""

import numpy as np

from rulomics.data.dataset import Dataset


def is_log2(data: Dataset) -> bool:
    return data.transform != "none"


def gives_folds(data: Dataset) -> bool:
    """Whether a difference is a log fold change. It is not in samples scaled to a variance of 1."""
    sample = data.values[len(data.values) // 2]
    is_standardised = abs(np.nanmean(sample)) < 0.1 and abs(np.nanstd(sample) - 1) < 0.1
    return data.kind == "expression" and (is_log2(data) or not is_standardised)


def value_unit(data: Dataset) -> str:
    if data.kind == "methylation" and is_log2(data):
        return "M value"
    if data.transform == "ct":
        return "−ΔCt" if data.reference_genes else "−Ct"
    if data.library_sizes is not None and is_log2(data):
        return "log2(CPM + 1)"
    if is_log2(data):
        return "log2 value"
    return "value as given" if data.cohorts is None else "value on its cohort's scale"


def change_unit(data: Dataset) -> str:
    """Of the difference between two classes' means."""
    if gives_folds(data):
        return "log2 fold change" if is_log2(data) else "log fold change"
    return "difference in M value" if is_log2(data) else "difference of means"
