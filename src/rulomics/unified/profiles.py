"""The matrix that the framework works on."""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.stats.designs import cell_means
from rulomics.stats.moments import centred, gene_blocks, gene_shapes
from rulomics.stats.permutations import exchange_blocks, patient_cells


class Profiles(NamedTuple):
    """A column of `values` is the mean of one patient's samples of one class."""

    values: Floats  #: genes × cells, in single precision; centred within each block, and 0 where missing
    genes: Ints  #: the columns of the input that vary
    labels: Ints
    blocks: Ints  #: cells of one block could have had each other's labels


def make_profiles(values: Floats, labels: Ints, groups: Ints | None) -> Profiles:
    """Centring a paired patient on itself removes what its samples share. Cells that have no cell of
    another class to trade labels with say nothing about the classes, and are left out."""
    cells, patients, cell_labels = patient_cells(labels, groups)
    blocks = exchange_blocks(patients)
    kept = (blocks > 0) | (len(np.unique(cell_labels[blocks == 0])) > 1)
    blocks, cell_labels = blocks[kept], np.unique(cell_labels[kept], return_inverse=True)[1]
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    rows = np.argsort(cells, kind="stable")
    starts = np.flatnonzero(np.diff(cells[rows], prepend=-1))

    varying = np.flatnonzero(gene_shapes(values).variances)
    profiles: np.ndarray = np.empty((len(varying), len(blocks)), np.float32)
    for part in gene_blocks(len(varying), len(values) // len(members)):
        means = cell_means(values[np.ix_(rows, varying[part])], starts)[kept]
        for block in members:
            profiles[part, block] = centred(means[block])[2].T
    useful = profiles.any(axis=1)
    return Profiles(profiles if useful.all() else profiles[useful], varying[useful], cell_labels, blocks)
