"""Values without the differences between batches and cohorts, for describing a whole study.

Every sample's adjustment depends on the other samples and on the classes, so no classifier may use them.
"""

import numpy as np
from scipy.sparse import csr_array

from rulomics.arrays import Floats, Ints
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.stats.blocks import gene_blocks

_RIDGE = 1e-7  # where the blocks hide a difference between classes, it is counted as theirs


def without_batch_effects(data: Dataset) -> Floats:
    """Samples × genes, as if all were measured in one average batch of one average cohort.

    Each cohort is scaled so that its typical gene varies as much within the classes as the others' do.
    Then each batch's and cohort's offset is taken off, as by limma's `removeBatchEffect`.
    """
    values, blocks = data.values, declared_strata(data)
    if not blocks.any():
        return values
    if data.cohorts is not None:
        members = (data.cohorts == cohort for cohort in range(data.cohorts.max() + 1))
        spreads = np.array([_spread(values[rows], data.labels[rows], blocks[rows]) for rows in members])
        if (known := spreads > 0).any():
            average = np.exp(np.log(spreads[known]).mean())
            values = values * (average / np.where(known, spreads, average))[data.cohorts, None]
    adjusted = np.empty(values.shape)
    for genes in gene_blocks(values.shape[1], len(values)):
        offsets = _fit(values[:, genes], data.labels, blocks)[1]
        known = ~np.isnan(values[:, genes])
        level = (offsets * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        adjusted[:, genes] = values[:, genes] - offsets + level
    return adjusted


def residuals(values: Floats, labels: Ints, blocks: Ints) -> Floats:
    """Samples × genes, less what classes and blocks explain together; 0 where a value is missing."""
    left = np.empty(values.shape)
    for genes in gene_blocks(values.shape[1], len(values)):
        effects, offsets = _fit(values[:, genes], labels, blocks)
        left[:, genes] = np.nan_to_num(values[:, genes] - effects - offsets)
    return left


def _spread(values: Floats, labels: Ints, blocks: Ints) -> float:
    """The median standard deviation within classes and blocks, of the genes that vary."""
    degrees = np.count_nonzero(~np.isnan(values), axis=0) - len(np.unique(labels))
    variances = (residuals(values, labels, blocks) ** 2).sum(axis=0) / np.maximum(degrees, 1)
    varying = variances[variances > 1e-10]
    return float(np.sqrt(np.median(varying))) if len(varying) else 0.0


def _fit(values: Floats, labels: Ints, blocks: Ints) -> tuple[Floats, Floats]:
    """The least squares fit of value = class effect + block offset, as two arrays of samples × genes.

    The offsets are solved for first, so hundreds of blocks leave a system as small as the classes are few.
    """
    shape = (blocks.max() + 1, labels.max() + 1, values.shape[1])
    cells = (blocks * shape[1] + labels, np.arange(len(labels)))
    members = csr_array((np.ones(len(labels)), cells), shape=(shape[0] * shape[1], len(labels)))
    known = ~np.isnan(values)
    counts, sums = ((members @ part).reshape(shape) for part in (known, np.where(known, values, 0)))
    sizes = np.maximum(counts.sum(axis=1), 1)
    shares, means = counts / sizes[:, None], sums.sum(axis=1) / sizes
    system = (counts.sum(axis=0).T + _RIDGE)[:, None] * np.eye(shape[1])
    system -= np.einsum("bkg,blg->gkl", shares, counts)
    effects = np.linalg.solve(system, (sums - counts * means[:, None]).sum(axis=0).T[:, :, None])[:, :, 0].T
    return effects[labels], (means - (shares * effects).sum(axis=1))[blocks]
