"""What a saved model remembers of its training values, to recognise the scale of new ones."""

import warnings
from dataclasses import dataclass

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.data.scale import detect_transform
from rulomics.errors import InputError


@dataclass(frozen=True, eq=False)
class GeneStatistics:
    """Of each of the model's genes, over the training samples."""

    mean: Floats
    deviation: Floats
    minimum: Floats
    maximum: Floats

    @classmethod
    def of(cls, data: Dataset, columns: Ints) -> "GeneStatistics":
        values = data.values[:, columns]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
            return cls(
                *(measure(values, axis=0) for measure in (np.nanmean, np.nanstd, np.nanmin, np.nanmax))
            )


@dataclass(frozen=True)
class SampleStatistics:
    """Of the training samples, each over all its genes. A list holds the least, median and greatest."""

    genes: int
    logged: bool  #: False if the model was made to learn from intensities or beta values as they were
    mean: list[float]
    deviation: list[float]
    minimum: list[float]
    maximum: list[float]

    @classmethod
    def of(cls, data: Dataset) -> "SampleStatistics":
        known = (sample[~np.isnan(sample)] for sample in data.values)
        measured = [
            (sample.mean(), sample.std(), sample.min(), sample.max()) for sample in known if len(sample)
        ]
        return cls(len(data.genes), _is_logged(data), *np.quantile(measured, [0, 0.5, 1], axis=0).T.tolist())

    def __post_init__(self) -> None:
        if np.array([self.mean, self.deviation, self.minimum, self.maximum], dtype=np.float64).shape != (
            4,
            3,
        ):
            raise ValueError("each statistic of its training samples needs three numbers")

    def is_whole(self, count: int) -> bool:
        """Whether a new sample with `count` values is measured widely enough to compare with these."""
        return count >= min(1000, 0.9 * self.genes)


def _is_logged(data: Dataset) -> bool:
    try:
        return data.transform != "none" or detect_transform(data.values, data.kind, array=True) == "none"
    except InputError:  # methylation that is on no known scale
        return False
