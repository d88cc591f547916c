"""Per-gene moments that skip missing values, each from one pass over the matrix.

Powers are taken around each gene's first known value. That value is one of the data, so it lies near enough
to the mean for little to cancel, and a constant gene's sums are exactly 0.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.kernels import inlined, kernel, unsigned
from rulomics.samples import Samples, Values
from rulomics.stats.blocks import ratio

WIDTH = 1024  #: genes in a block: long runs of memory, with sums that stay in the processor's first cache
#: Where each field starts in the flat array of sums. The spare places keep them apart in the cache.
_ORIGIN, COUNT, _FIRST, _SECOND, _THIRD, _FOURTH, SIZE = range(0, 7 * (WIDTH + 24), WIDTH + 24)
_ROUNDING = 1e-26  # a sum of squared deviations below this share of the raw one is rounding error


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


def class_moments(values: Values, labels: Ints, levels: Floats | None = None) -> Moments:
    """The moments of samples × genes within each class, less each sample's level. Labels count from 0."""
    samples, sums = Samples.of(values), np.empty(SIZE)
    levels = np.zeros(len(samples)) if levels is None else levels
    counts, means, squares = np.empty((3, int(labels.max()) + 1, samples.shape[1]))
    for label in range(len(counts)):
        own = labels == label
        _moments(
            samples.matrix, samples.rows[own], levels[own], sums, counts[label], means[label], squares[label]
        )
    return Moments(counts, means, squares)


class Shapes(NamedTuple):
    """Each gene's distribution over all samples."""

    means: Floats
    variances: Floats  #: unbiased; 0 for a constant gene and for one with under two values
    normality: Floats  #: Jarque and Bera's p-value; NaN where the variance is 0


def gene_shapes(values: Values) -> Shapes:
    samples = Samples.of(values)
    means, variances, jarque_bera = np.empty((3, samples.shape[1]))
    offsets, sums = np.zeros(len(samples)), np.empty(SIZE)
    _shapes(samples.matrix, samples.rows, offsets, sums, means, variances, jarque_bera)
    return Shapes(means, variances, np.exp(-jarque_bera / 2))


@inlined
def sum_powers(matrix: Floats, rows: Ints, offsets: Floats, start: int, higher: bool, sums: Floats) -> int:
    """Fill `sums` for the block of genes from `start`, and return its width.

    Each of `rows` has its offset subtracted. The third and fourth powers are summed only if `higher`.
    """
    width = min(WIDTH, matrix.shape[1] - start)
    for at in range(SIZE if higher else _THIRD):
        sums[unsigned(at)] = np.nan if at < COUNT else 0.0
    for top in range(0, len(rows), 4):  # four rows at once keep the memory busy
        four = (
            _row(rows, offsets, top),
            _row(rows, offsets, top + 1),
            _row(rows, offsets, top + 2),
            _row(rows, offsets, top + 3),
        )
        for gene in range(width):
            origin = sums[unsigned(_ORIGIN + gene)]
            count = first = second = third = fourth = 0.0
            for row, offset in four:
                value = matrix[unsigned(row), unsigned(start + gene)] - offset
                origin = value if np.isnan(origin) else origin
                step = 0.0 if np.isnan(value) else value - origin
                count += 0.0 if np.isnan(value) else 1.0
                first, second = first + step, second + step**2
                third, fourth = third + step**2 * step, fourth + step**2 * step**2
            sums[unsigned(_ORIGIN + gene)] = origin
            sums[unsigned(COUNT + gene)] += count
            sums[unsigned(_FIRST + gene)] += first
            sums[unsigned(_SECOND + gene)] += second
            if higher:
                sums[unsigned(_THIRD + gene)] += third
                sums[unsigned(_FOURTH + gene)] += fourth
    return width


@inlined
def mean_and_squares(sums: Floats, gene: int) -> tuple[float, float]:
    """A gene's mean, which is NaN without a value, and its sum of squared deviations.

    Dividing last keeps both the same in any order of whole numbers, so that equal counts stay tied.
    """
    count, first = max(sums[unsigned(COUNT + gene)], 1.0), sums[unsigned(_FIRST + gene)]
    squares = (count * sums[unsigned(_SECOND + gene)] - first * first) / count
    return (count * sums[unsigned(_ORIGIN + gene)] + first) / count, squares


@inlined
def _row(rows: Ints, offsets: Floats, place: int) -> tuple[int, float]:
    """A row and its offset. Past the last row, an offset of NaN makes every value missing."""
    return (rows[place], offsets[place]) if place < len(rows) else (rows[0], np.nan)


@inlined
def _moments_of(sums: Floats, gene: int) -> tuple[float, float, float]:
    """A gene's count, mean and sum of squared deviations; the last is 0 if it is only rounding error."""
    count = sums[unsigned(COUNT + gene)]
    mean, squares = mean_and_squares(sums, gene)
    return count, mean, squares if squares > _ROUNDING * count * mean * mean else 0.0


@kernel
def _moments(
    matrix: Floats, rows: Ints, offsets: Floats, sums: Floats, counts: Floats, means: Floats, squares: Floats
) -> None:
    for start in range(0, matrix.shape[1], WIDTH):
        for gene in range(sum_powers(matrix, rows, offsets, start, False, sums)):
            at = unsigned(start + gene)
            counts[at], means[at], squares[at] = _moments_of(sums, gene)


@kernel
def _shapes(
    matrix: Floats, rows: Ints, offsets: Floats, sums: Floats, means: Floats, variances: Floats, jb: Floats
) -> None:
    for start in range(0, matrix.shape[1], WIDTH):
        for gene in range(sum_powers(matrix, rows, offsets, start, True, sums)):
            count, mean, second = _moments_of(sums, gene)
            first, raw, cubes = sums[_FIRST + gene], sums[_SECOND + gene], sums[_THIRD + gene]
            shift = first / count
            third = cubes - shift * (3 * raw - 2 * shift * first)
            fourth = sums[_FOURTH + gene] - shift * (4 * cubes - shift * (6 * raw - 3 * shift * first))
            skew_squared, excess = count * (third / second) ** 2 / second, count * fourth / second**2 - 3
            means[start + gene] = mean
            variances[start + gene] = second / (count - 1) if second else 0.0
            jb[start + gene] = count / 6 * (skew_squared + excess**2 / 4) if second else np.nan
