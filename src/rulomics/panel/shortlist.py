"""The genes from which pairs are made: those that rise most in a class, and those that fall most.

Samples that every contrast weighs alike form a *cell*, such as one class within one inner fold. Each cell is
summed once, and the contrasts are put together from those sums.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from rulomics.arrays import Floats, Ints, Singles
from rulomics.kernels import kernel
from rulomics.kernels import unsigned as _at
from rulomics.panel.contrasts import sample_size
from rulomics.samples import Samples
from rulomics.stats.moments import COUNT, SIZE, WIDTH, mean_and_squares, sum_powers

_DAMPING = 0.3  # this share of the typical spread is added to each gene's, so that tiny changes lose
_MOST_SHRUNK = 0.2  # the share of a gap that is left at the least
_PRIOR_SAMPLES = 10  # the weight of the typical variance in a gene's own, in the moderated t-test


class Shortlist(NamedTuple):
    """As many rising genes as falling ones, for one contrast."""

    columns: Ints  #: the rising genes, then the falling ones
    noise: float  #: the typical gene's standard deviation within a side
    shrinkage: Floats  #: for each of `columns`, the factor that shrinks its gap toward 0


def shortlists(samples: Samples, contrasts: Floats, length: int) -> list[Shortlist]:
    """For each contrast, up to `length` genes from either end of the ranking by damped effect size."""
    length = min(length, samples.shape[1] // 2)
    gaps, spreads = gaps_and_spreads(samples, contrasts)
    return [_ends(*row, length) for row in zip(gaps, spreads, contrasts, strict=True)]


def _ends(gaps: Floats, spreads: Floats, contrast: Floats, length: int) -> Shortlist:
    varying = np.sort(spreads[spreads > 0])
    noise = float(varying[len(varying) // 2]) if len(varying) else float(np.abs(gaps).max()) or 1.0
    effects = gaps / (spreads + _DAMPING * noise)
    ranked = np.sort(effects)
    ends = np.flatnonzero((effects <= ranked[length - 1]) | (effects >= ranked[-length]))
    order = ends[np.argsort(-effects[ends], kind="stable")]  # ties go by column, on any processor
    columns = np.concatenate([order[:length], order[len(order) - length :]])
    shrinkage = _shrinkage(gaps[columns] / noise, spreads[columns] / noise, contrast, len(varying))
    return Shortlist(columns, noise, shrinkage)


def _shrinkage(gaps: Floats, spreads: Floats, contrast: Floats, genes: int) -> Floats:
    """1 less the number of `genes` expected to reach such a gap by chance, by a moderated t-test.

    `gaps` and `spreads` are in units of the typical spread.
    Where genes truly move only one way, the other end of the shortlist is the most extreme noise.
    """
    samples = sample_size(contrast)
    freedom = samples - 2 + _PRIOR_SAMPLES
    errors = np.linalg.norm(contrast) * np.sqrt((samples * spreads**2 + _PRIOR_SAMPLES) / freedom)
    return np.maximum(1 - genes * stdtr(freedom, -np.abs(gaps) / errors), _MOST_SHRUNK)


def gaps_and_spreads(samples: Samples, contrasts: Floats) -> tuple[Singles, Singles]:
    """Contrasts × genes, with each sample's mean taken off. A missing value counts as the gene's mean."""
    weights = contrasts.reshape(-1, len(samples))
    order = np.lexsort(weights)
    starts = np.flatnonzero(np.diff(weights[:, order], prepend=-1, append=-1).any(axis=0))
    by_cell = np.ascontiguousarray(contrasts[:, :, order[starts[:-1]]])
    # Single precision is enough to rank genes by, and faster to sort.
    gaps, spreads = np.empty((2, len(contrasts), samples.shape[1]), np.float32)
    _pass(samples.matrix, samples.rows[order], samples.means[order], starts, by_cell, gaps, spreads)
    return gaps, spreads


@kernel
def _pass(
    matrix: Floats,
    rows: Ints,
    sample_means: Floats,
    starts: Ints,
    contrasts: Floats,
    gaps: Singles,
    spreads: Singles,
) -> None:
    sums, cells, totals = np.empty(SIZE), np.empty((len(starts) - 1, 3, WIDTH)), np.empty((5, WIDTH))
    counts, centres, inside, outside, both = totals[0], totals[1], totals[2], totals[3], totals[4]
    for start in range(0, matrix.shape[1], WIDTH):
        width = min(WIDTH, matrix.shape[1] - start)
        for gene in range(width):
            counts[gene] = centres[gene] = 0.0
        for cell in range(len(cells)):
            own = slice(starts[cell], starts[cell + 1])
            for gene in range(sum_powers(matrix, rows[own], sample_means[own], start, False, sums)):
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
