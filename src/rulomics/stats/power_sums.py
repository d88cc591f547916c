"""Inside kernels: the sums of powers of a block of genes, in one pass over some samples.

Powers are taken around each gene's first known value. That value is one of the data, so it lies near enough
to the mean for little to cancel, and a constant gene's sums are exactly 0.
"""

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.kernels import allocation_free, inlined
from rulomics.kernels import unsigned as _at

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
