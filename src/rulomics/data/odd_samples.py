"""Samples whose measurement may have failed."""

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.data.likeness import FEWEST_GENES, outliers
from rulomics.words import listed

_SHALLOW = 0.1  # of the median library size


def drop_empty_libraries(data: Dataset) -> Dataset:
    """A sample that is 0 in every gene holds nothing, and would shift every fold change."""
    is_empty = np.array([not (abs(row) > 0).any() for row in data.values])
    if len(data.genes) < FEWEST_GENES or is_empty.all() or not is_empty.any():
        return data
    said = (
        f"Samples left out because every value is 0 ({is_empty.sum()}): {listed(data.samples[is_empty], 20)}."
    )
    return data.warned(said).take(~is_empty, overwrite=True)


def odd_samples(data: Dataset) -> list[str]:
    """Sentences that name the libraries with very few reads, and the samples that are unlike all others."""
    said, is_shallow = [], np.zeros(len(data.samples), dtype=bool)
    cohorts = np.zeros_like(data.labels) if data.cohorts is None else data.cohorts
    is_outlier = is_shallow.copy()
    for cohort in np.unique(cohorts):
        rows = cohorts == cohort
        is_outlier[rows] = outliers(data.values if rows.all() else data.values[rows], data.labels[rows])
        if data.library_sizes is not None:
            is_shallow[rows] = data.library_sizes[rows] < _SHALLOW * np.median(data.library_sizes[rows])
    if is_shallow.any():
        said.append(
            f"Libraries with under a tenth of the usual reads, which may have failed: "
            f"{listed(data.samples[is_shallow])}. `exclude` leaves them out."
        )
    if (is_outlier := is_outlier & ~is_shallow).any():
        said.append(
            f"Outliers, unlike the other samples of any class: {listed(data.samples[is_outlier])}. "
            "If they failed or are another tissue, leave them out with `exclude`."
        )
    return said
