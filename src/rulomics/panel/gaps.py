"""Every gene's gap and spread under many contrasts, in one pass over the matrix.

Samples that every contrast weighs alike form a *cell*, such as one class within one inner fold. Each cell is
summed once, and the contrasts are put together from those sums.
"""

import numpy as np

from rulomics.arrays import Floats, Ints, Singles
from rulomics.kernels import allocation_free
from rulomics.kernels import unsigned as _at
from rulomics.samples import Samples
from rulomics.stats.power_sums import COUNT, SIZE, WIDTH, mean_and_squares, sum_powers


def gaps_and_spreads(samples: Samples, contrasts: Floats) -> tuple[Singles, Singles]:
    """Contrasts × genes, with each sample's level taken off. A missing value counts as the gene's mean."""
    weights = contrasts.reshape(-1, len(samples))
    order = np.lexsort(weights)
    starts = np.flatnonzero(np.diff(weights[:, order], prepend=-1, append=-1).any(axis=0))
    by_cell = np.ascontiguousarray(contrasts[:, :, order[starts[:-1]]])
    # Single precision is enough to rank genes by, and faster to sort.
    gaps, spreads = np.empty((2, len(contrasts), samples.shape[1]), np.float32)
    scratch = np.empty(SIZE), np.empty((len(starts) - 1, 3, WIDTH)), np.empty((5, WIDTH))
    _pass(
        samples.matrix, samples.rows[order], samples.levels[order], starts, by_cell, *scratch, gaps, spreads
    )
    return gaps, spreads


@allocation_free
def _pass(
    matrix: Floats,
    rows: Ints,
    levels: Floats,
    starts: Ints,
    contrasts: Floats,
    sums: Floats,
    cells: Floats,
    totals: Floats,
    gaps: Singles,
    spreads: Singles,
) -> None:
    counts, centres, inside, outside, both = totals[0], totals[1], totals[2], totals[3], totals[4]
    for start in range(0, matrix.shape[1], WIDTH):
        width = min(WIDTH, matrix.shape[1] - start)
        for gene in range(width):
            counts[gene] = centres[gene] = 0.0
        for cell in range(len(cells)):
            own = slice(starts[cell], starts[cell + 1])
            for gene in range(sum_powers(matrix, rows[own], levels[own], start, False, sums)):
                count = sums[_at(COUNT + gene)]
                mean, squares = mean_and_squares(sums, gene)
                mean = mean if count else 0.0
                cells[cell, 0, gene], cells[cell, 1, gene], cells[cell, 2, gene] = count, mean, squares
            for gene in range(width):
                counts[gene] += cells[cell, 0, gene]
                centres[gene] += cells[cell, 0, gene] * cells[cell, 1, gene]
        for gene in range(width):
            centres[gene] /= max(counts[gene], 1.0)
        # From here on, a cell holds the sums of its deviations from the gene's mean, and of their squares.
        for cell in range(len(cells)):
            for gene in range(width):
                count, away = cells[cell, 0, gene], cells[cell, 1, gene] - centres[gene]
                cells[cell, 1, gene] = count * away
                cells[cell, 2, gene] += count * away * away
        for contrast in range(len(contrasts)):
            for gene in range(width):
                inside[gene] = outside[gene] = both[gene] = 0.0
            for cell in range(len(cells)):
                first, second = contrasts[contrast, 0, cell], contrasts[contrast, 1, cell]
                side, weight = (inside, first) if first else (outside, second)
                for gene in range(width if weight else 0):
                    side[gene] += weight * cells[cell, 1, gene]
                    both[gene] += weight * cells[cell, 2, gene]
            for gene in range(width):
                variance = (both[gene] - inside[gene] ** 2 - outside[gene] ** 2) / 2
                gaps[contrast, _at(start + gene)] = inside[gene] - outside[gene]
                spreads[contrast, _at(start + gene)] = np.sqrt(max(variance, 0.0))
