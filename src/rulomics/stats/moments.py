"""Per-gene moments that skip missing values, computed in blocks that fit the processor's cache."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints

_BLOCK_CELLS = 1 << 16
_LEAST_GENES = 128  # narrower blocks spend their time starting rows
_ROUNDING = 1e-26  # a sum of squared deviations below this share of the raw one is rounding error


def gene_blocks(genes: int, height: int) -> Iterator[slice]:
    """Slices of the genes, each small enough for temporaries of `height` rows."""
    width = max(_BLOCK_CELLS // max(height, 1), _LEAST_GENES)
    return (slice(start, start + width) for start in range(0, genes, width))


def centred(block: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's count and mean, and the deviations from that mean, which are 0 where missing."""
    counts = np.full(block.shape[1], len(block), np.result_type(block, 1.0))
    sums = block.sum(axis=0)
    missing = np.isnan(block) if np.isnan(sums).any() else None
    if missing is not None:
        counts -= missing.sum(axis=0)
        sums = np.where(missing, 0, block).sum(axis=0)
    means = ratio(sums, counts)
    deviations = block - means
    if missing is not None:
        deviations[missing] = 0
    return counts, means, deviations


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """`top / bottom`, quietly NaN for 0/0 and infinite for x/0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom


def column_dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)


class Moments(NamedTuple):
    """Classes × genes. A mean is NaN where the class has no value."""

    counts: Floats
    means: Floats
    squares: Floats  #: sums of squared deviations from `means`

    @property
    def variances(self) -> Floats:
        """Unbiased; NaN with fewer than two values."""
        return ratio(self.squares, np.maximum(self.counts - 1, 0))

    @property
    def degrees(self) -> Floats:
        """Each gene's residual degrees of freedom."""
        return np.maximum(self.counts - 1, 0).sum(axis=0)

    @property
    def pooled_variances(self) -> Floats:
        return ratio(self.squares.sum(axis=0), self.degrees)


def class_moments(values: Floats, labels: Ints) -> Moments:
    """The moments of samples × genes within each class. Labels count from 0."""
    members = [np.flatnonzero(labels == label) for label in range(int(labels.max()) + 1)]
    counts, means, squares = np.empty((3, len(members), values.shape[1]))
    for block in gene_blocks(values.shape[1], len(values)):
        for label, rows in enumerate(members):
            counts[label, block], means[label, block], deviations = centred(values[rows, block])
            squares[label, block] = column_dots(deviations, deviations)
    squares[squares <= _ROUNDING * counts * means**2] = 0
    return Moments(counts, means, squares)


class Shapes(NamedTuple):
    """Each gene's distribution over all samples."""

    means: Floats
    variances: Floats  #: unbiased; 0 for a constant gene and for one with under two values
    normality: Floats  #: Jarque and Bera's p-value; NaN where the variance is 0


def gene_shapes(values: Floats) -> Shapes:
    counts, means, second, third, fourth = np.empty((5, values.shape[1]))
    for block in gene_blocks(values.shape[1], len(values)):
        counts[block], means[block], deviations = centred(values[:, block])
        squared = deviations * deviations
        second[block] = squared.sum(axis=0)
        third[block] = column_dots(squared, deviations)
        fourth[block] = column_dots(squared, squared)
    varies = second > _ROUNDING * counts * means**2
    second[~varies] = np.nan
    skew_squared = counts * (third / second) ** 2 / second
    excess = counts * fourth / second**2 - 3
    jarque_bera = counts / 6 * (skew_squared + excess**2 / 4)
    return Shapes(means, np.where(varies, second / (counts - 1), 0), np.exp(-jarque_bera / 2))
