"""What a data set's values are, in words. Nothing is called log2 unless it was made so here."""

from rulomics.data.dataset import Dataset


def is_log2(data: Dataset) -> bool:
    return data.transform != "none"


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
    if not is_log2(data):
        return "difference of means"
    return "difference in M value" if data.kind == "methylation" else "log2 fold change"
