"""Turning samples into independent units, so that no patient counts twice."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.samples import Values
from rulomics.stats.blocks import centred, gene_blocks, ratio
from rulomics.stats.moments import Moments, class_moments
from rulomics.stats.permutations import patient_cells

_LEAST_UNITS = 3


class Effects(NamedTuple):
    """Per gene. The difference's standard error is `spreads * sqrt(variances)`."""

    differences: Floats
    variances: Floats
    degrees: Floats  #: 0 where the gene has too few values for a test
    spreads: Floats


@dataclass(frozen=True, eq=False)
class Design:
    """Cells (a patient's samples of one class) that one kind of test can compare.

    Unpaired, each cell is a unit. Paired, a unit is one patient's case cell minus its other cell.
    """

    rows: Ints  #: the samples, cell by cell
    starts: Ints  #: where each cell begins in `rows`
    is_case: Bools  #: per cell
    paired: bool

    def units(self, block: Floats) -> Floats:
        """Units × genes, from samples × genes."""
        cells = cell_means(block[self.rows], self.starts)
        return cells[self.is_case] - cells[~self.is_case] if self.paired else cells

    def deviations(self, block: Floats) -> Floats:
        """How far the units lie from what they would be without an effect; 0 where missing."""
        return np.nan_to_num(self.units(block)) if self.paired else centred(self.units(block))[2]

    def moments(self, values: Values) -> Moments:
        """Of the differences if paired, else of the rest (row 0) and the cases (row 1)."""
        labels = np.zeros(len(self.contrast), np.intp) if self.paired else self.is_case.astype(np.intp)
        if not self.paired and len(self.starts) == len(values):
            return class_moments(values, labels[np.argsort(self.rows)])
        blocks = gene_blocks(values.shape[1], len(values))
        return Moments(
            *np.concatenate([class_moments(self.units(values[:, at]), labels) for at in blocks], 2)
        )

    def effects(self, moments: Moments) -> Effects:
        differences = moments.means[0] if self.paired else moments.means[1] - moments.means[0]
        spreads = np.sqrt(ratio(np.ones(1), moments.counts).sum(axis=0))
        degrees = np.where(np.isnan(differences), 0, moments.degrees)
        return Effects(differences, moments.pooled_variances, degrees, spreads)

    @cached_property
    def contrast(self) -> Floats:
        """The unit vector over the units along which an effect lies."""
        weights = np.ones(self.is_case.sum()) if self.paired else self.is_case - self.is_case.mean()
        return weights / np.linalg.norm(weights)

    def shuffled_contrasts(self, count: int, rng: np.random.Generator) -> Floats:
        """`count` × units: the contrast after swapping labels within pairs, or else among units."""
        contrasts = np.tile(self.contrast, (count, 1))
        return (
            contrasts * rng.choice([-1, 1], contrasts.shape)
            if self.paired
            else rng.permuted(contrasts, axis=1)
        )


def cell_means(block: Floats, starts: Ints) -> Floats:
    """The means of the runs of rows that begin at `starts`, skipping missing values."""
    if len(starts) == len(block):
        return block
    known = ~np.isnan(block)
    sums = np.add.reduceat(np.where(known, block, 0), starts)
    return ratio(sums, np.add.reduceat(known, starts, dtype=np.float64))


def designs(is_case: Bools, groups: Ints | None) -> list[Design]:
    """The paired patients and the others, which are independent; either is left out if it allows no test."""
    cells, patients, labels = patient_cells(is_case.astype(np.intp), groups)
    case, paired = labels == 1, np.bincount(patients)[patients] == 2
    single = ~paired
    if single.any() and paired.sum() < 2 * _LEAST_UNITS:
        # One or two pairs are too few for a paired test, so each adds one cell to the smaller class.
        single |= paired & (case == (2 * case[single].sum() < single.sum()))
        paired[:] = False

    def design(chosen: Bools, paired: bool) -> Design:
        rows = np.flatnonzero(chosen[cells])
        rows = rows[np.argsort(cells[rows], kind="stable")]
        return Design(rows, np.flatnonzero(np.diff(cells[rows], prepend=-1)), case[chosen], paired)

    found = [design(paired, True)] if paired.sum() > 2 else []
    if single.sum() >= _LEAST_UNITS and 0 < case[single].sum() < single.sum():
        found.append(design(single, False))
    return found
