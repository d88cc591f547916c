"""Every gene's class means, variances and cohort offsets, for several designs from one pass over the matrix.

Samples that every design weighs alike form a *cell*, such as one class of one cohort in one inner fold.
Each cell is summed once, and a design's figures are weighted sums of the cells'.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import Design
from rulomics.panel.probes import Probes
from rulomics.samples import Samples
from rulomics.stats.moments import Moments, class_moments


class GeneSummary(NamedTuple):
    means: Floats  #: classes × genes, with the cohorts' offsets taken off
    variances: Floats  #: classes × genes, within cohorts
    offsets: Floats  #: cohorts × genes


@dataclass(frozen=True, eq=False)
class Cells:
    """Some columns of the samples, each sample centred on its mean and each cohort on a common scale."""

    samples: Samples
    columns: Ints
    included: Ints  #: the positions among `columns` of the genes that a panel must read
    has_background: bool
    cohorts: Ints  #: each sample's
    scales: Floats  #: each cohort's factor, which undoes a platform's compression
    members: Floats  #: samples × cells, 1 where the sample is in the cell
    blocks: Floats  #: the classes of each cohort × cells, 1 where the cell is in it
    means: Floats  #: cells × columns
    squares: Floats  #: cells × columns: the mean square

    @classmethod
    def of(cls, samples: Samples, probes: Probes, labels: Ints, cohorts: Ints, parts: Ints) -> Self:
        """Samples share a cell if they share a class, a cohort and a part."""
        blocks = cohorts * (labels.max() + 1) + labels
        _, first, cells = np.unique(
            blocks * (parts.max() + 1) + parts, return_index=True, return_inverse=True
        )
        moments = class_moments(samples, cells, samples.means)
        columns = probes.highest(_overall_means(moments))
        if len(columns) < samples.shape[1]:
            moments = Moments(*(part.take(columns, axis=1) for part in moments))
        sizes = np.bincount(cells)
        means, squares = _filled(moments, sizes, cohorts[first])
        scales = _scales(squares.mean(axis=1), sizes, cohorts[first])
        if len(scales) > 1:
            means *= scales[cohorts[first], None]
            squares *= scales[cohorts[first], None] ** 2
        in_block = np.unique(blocks)[:, None] == blocks[first]
        members = np.eye(len(first))[cells]
        genes = columns, probes.included(columns), probes.has_background
        return cls(samples, *genes, cohorts, scales, members, in_block * 1.0, means, squares)

    def summary(self, design: Design) -> GeneSummary:
        weights = design.weights @ self.members
        offsets = design.offsets @ self.members
        cohorts = self.members.T @ np.eye(len(offsets))[self.cohorts] > 0
        means = (weights - weights @ cohorts @ offsets) @ self.means

        block_weights = weights @ self.blocks.T
        within = self.blocks * weights.sum(axis=0) / np.maximum(block_weights.sum(axis=0), 1e-300)[:, None]
        block_means = within @ self.means
        variances = weights @ self.squares - block_weights @ np.square(block_means, out=block_means)
        return GeneSummary(means, np.maximum(variances, 0, out=variances), offsets @ self.means)

    def values(self, positions: Ints, offsets: Floats) -> Floats:
        """Samples × `positions` among the columns, with the cohorts' `offsets` of a summary taken off."""
        centred = self.samples[:, self.columns[positions]] - self.samples.means[:, None]
        return centred * self.scales[self.cohorts, None] - offsets[:, positions][self.cohorts]


def _overall_means(moments: Moments) -> Floats:
    sums = np.einsum("cg,cg->g", moments.counts, moments.means)
    gappy = np.isnan(sums)
    sums[gappy] = np.nansum(moments.counts[:, gappy] * moments.means[:, gappy], axis=0)
    counts = moments.counts.sum(axis=0)
    return np.divide(sums, counts, out=np.full(len(sums), -np.inf), where=counts > 0)


def _filled(moments: Moments, sizes: Ints, cohorts: Ints) -> tuple[Floats, Floats]:
    """The cells' means and mean squares. A missing value counts as the gene's mean in its cohort."""
    counts, means, squares = moments
    if len(gappy := np.flatnonzero(counts.sum(axis=0) < sizes.sum())):
        known, own = counts[:, gappy], np.nan_to_num(means[:, gappy])
        # All cohorts stand in for one that lacks the gene altogether.
        mix = (cohorts[:, None] == cohorts) + 1e-9
        usual = mix @ (known * own) / np.maximum(mix @ known, 1e-300)
        missing = 1 - known / sizes[:, None]
        means[:, gappy] = own + missing * (usual - own)
        squares[:, gappy] += known * missing * (usual - own) ** 2
    squares /= sizes[:, None]
    squares += np.square(means)
    return means, squares


def _scales(squares: Floats, sizes: Ints, cohorts: Ints) -> Floats:
    """The factors that give each cohort's samples the same standard deviation over their genes."""
    deviations = np.sqrt(np.bincount(cohorts, sizes * squares) / np.bincount(cohorts, sizes))
    return np.divide(deviations.mean(), deviations, out=np.ones(len(deviations)), where=deviations > 0)
