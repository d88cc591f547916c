"""Per-gene moments that skip missing values, each from one pass over the matrix.

Powers are taken around each gene's first known value. That value is one of the data, so it lies near enough
to the mean for little to cancel, and a constant gene's sums are exactly 0.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.kernels import allocation_free, inlined, unsigned
from rulomics.kernels import unsigned as _at
from rulomics.samples import Samples, Values
from rulomics.stats.blocks import ratio

WIDTH = 1024  #: genes in a block: long runs of memory, with sums that stay in the processor's first cache
#: Where each field starts in the flat array of sums. The spare places keep them apart in the cache.
ORIGIN, COUNT, FIRST, SECOND, THIRD, FOURTH, SIZE = range(0, 7 * (WIDTH + 24), WIDTH + 24)


@inlined
def sum_powers(matrix: Floats, rows: Ints, levels: Floats, start: int, higher: bool, sums: Floats) -> int:
    """Fill `sums` for the block from `start`, after taking `levels` off `rows`. Returns the block's width.

    The third and fourth powers are summed only if `higher`.
    """
    width = min(WIDTH, matrix.shape[1] - start)
    for at in range(SIZE if higher else THIRD):
        sums[_at(at)] = np.nan if at < COUNT else 0.0
    for top in range(0, len(rows), 4):  # four rows at once keep the memory busy
        four = (
            _row(rows, levels, top),
            _row(rows, levels, top + 1),
            _row(rows, levels, top + 2),
            _row(rows, levels, top + 3),
        )
        for gene in range(width):
            origin, count, first, second, third, fourth = sums[_at(ORIGIN + gene)], 0.0, 0.0, 0.0, 0.0, 0.0
            for row, level in four:
                value = matrix[_at(row), _at(start + gene)] - level
                origin = value if np.isnan(origin) else origin
                step = 0.0 if np.isnan(value) else value - origin
                count += 0.0 if np.isnan(value) else 1.0
                first, second = first + step, second + step**2
                third, fourth = third + step**2 * step, fourth + step**2 * step**2
            sums[_at(ORIGIN + gene)] = origin
            sums[_at(COUNT + gene)] += count
            sums[_at(FIRST + gene)] += first
            sums[_at(SECOND + gene)] += second
            if higher:
                sums[_at(THIRD + gene)] += third
                sums[_at(FOURTH + gene)] += fourth
    return width


@inlined
def mean_and_squares(sums: Floats, gene: int) -> tuple[float, float]:
    """A gene's mean, which is NaN without a value, and its sum of squared deviations.

    Dividing last keeps both the same in any order of whole numbers, so that equal counts stay tied.
    """
    count, first = max(sums[_at(COUNT + gene)], 1.0), sums[_at(FIRST + gene)]
    squares = (count * sums[_at(SECOND + gene)] - first * first) / count
    return (count * sums[_at(ORIGIN + gene)] + first) / count, squares


@allocation_free
def _row(rows: Ints, levels: Floats, place: int) -> tuple[int, float]:
    """A row and its level. Past the last one, a level of NaN makes every value missing."""
    return (rows[place], levels[place]) if place < len(rows) else (rows[0], np.nan)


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


def class_moments(values: Values, labels: Ints) -> Moments:
    """The moments of samples × genes within each class. Labels count from 0."""
    samples, sums = Samples.of(values), np.empty(SIZE)
    counts, means, squares = np.empty((3, int(labels.max()) + 1, samples.shape[1]))
    for label in range(len(counts)):
        rows = samples.rows[labels == label]
        _moments(samples.matrix, rows, np.zeros(len(rows)), sums, counts[label], means[label], squares[label])
    return Moments(counts, means, squares)


class Shapes(NamedTuple):
    """Each gene's distribution over all samples."""

    means: Floats
    variances: Floats  #: unbiased; 0 for a constant gene and for one with under two values
    normality: Floats  #: Jarque and Bera's p-value; NaN where the variance is 0


def gene_shapes(values: Values) -> Shapes:
    samples = Samples.of(values)
    means, variances, jarque_bera = np.empty((3, samples.shape[1]))
    _shapes(
        samples.matrix, samples.rows, np.zeros(len(samples)), np.empty(SIZE), means, variances, jarque_bera
    )
    return Shapes(means, variances, np.exp(-jarque_bera / 2))


@inlined
def _moments_of(sums: Floats, gene: int) -> tuple[float, float, float]:
    """A gene's count, mean and sum of squared deviations; the last is 0 if it is only rounding error."""
    count = sums[unsigned(COUNT + gene)]
    mean, squares = mean_and_squares(sums, gene)
    return count, mean, squares if squares > _ROUNDING * count * mean * mean else 0.0


@allocation_free
def _moments(
    matrix: Floats, rows: Ints, levels: Floats, sums: Floats, counts: Floats, means: Floats, squares: Floats
) -> None:
    for start in range(0, matrix.shape[1], WIDTH):
        for gene in range(sum_powers(matrix, rows, levels, start, False, sums)):
            at = unsigned(start + gene)
            counts[at], means[at], squares[at] = _moments_of(sums, gene)


@allocation_free
def _shapes(
    matrix: Floats, rows: Ints, levels: Floats, sums: Floats, means: Floats, variances: Floats, scores: Floats
) -> None:
    for start in range(0, matrix.shape[1], WIDTH):
        for gene in range(sum_powers(matrix, rows, levels, start, True, sums)):
            count, mean, second = _moments_of(sums, gene)
            first, raw = sums[FIRST + gene], sums[SECOND + gene]
            shift = first / count
            third = sums[THIRD + gene] - shift * (3 * raw - 2 * shift * first)
            fourth = sums[FOURTH + gene] - shift * (
                4 * sums[THIRD + gene] - shift * (6 * raw - 3 * shift * first)
            )
            skew_squared, excess = count * (third / second) ** 2 / second, count * fourth / second**2 - 3
            means[start + gene] = mean
            variances[start + gene] = second / (count - 1) if second else 0.0
            scores[start + gene] = count / 6 * (skew_squared + excess**2 / 4) if second else np.nan
