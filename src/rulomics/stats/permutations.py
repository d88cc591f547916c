"""Permuting class labels, within the limits that repeated samples of a patient set."""

from math import exp, lgamma

import numpy as np

from rulomics.arrays import Ints


def patient_cells(labels: Ints, groups: Ints | None) -> tuple[Ints, Ints, Ints]:
    """A cell is one patient's samples of one class. Gives each sample's cell, and each cell's patient
    and label. Cells are in order of patient; without `groups`, every sample is a patient."""
    patients = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    classes = int(labels.max()) + 1
    codes, cells = np.unique(patients * classes + labels, return_inverse=True)
    return cells, codes // classes, codes % classes


def exchange_blocks(patients: Ints) -> Ints:
    """Each cell's exchangeability block: its patient if that has several cells, else one block for all."""
    return np.where(np.bincount(patients)[patients] > 1, patients + 1, 0)


def shuffled_orders(blocks: Ints, count: int, rng: np.random.Generator) -> Ints:
    """`count` random permutations of the positions in `blocks`, each moving only within its block."""
    orders = np.argsort(blocks + rng.random((count, len(blocks))), axis=1)
    return orders[:, np.argsort(np.argsort(blocks, kind="stable"))]


def shuffled_labels(
    labels: Ints, groups: Ints | None, count: int, rng: np.random.Generator, strata: Ints | None = None
) -> Ints:
    """`count` × samples. A patient's samples of one class keep one label between them.

    Patients seen in one class trade labels with each other; a patient seen in several trades within itself.
    With `strata`, such as batches, labels move only within a stratum.
    """
    cells, blocks, cell_labels = _blocks(labels, groups, strata)
    return cell_labels[shuffled_orders(blocks, count, rng)[:, cells]]


def _blocks(labels: Ints, groups: Ints | None, strata: Ints | None) -> tuple[Ints, Ints, Ints]:
    """Each sample's cell, and each cell's block, counted from 0, and label."""
    cells, patients, cell_labels = patient_cells(labels, groups)
    # A cell that spans several strata trades with those that span the same.
    spans: list[set[int]] = [set() for _ in patients]
    for cell, stratum in zip(cells, np.zeros_like(cells) if strata is None else strata, strict=True):
        spans[cell].add(int(stratum))
    kinds = np.unique([str(sorted(span)) for span in spans], return_inverse=True)[1]
    return (
        cells,
        np.unique(exchange_blocks(patients) * len(spans) + kinds, return_inverse=True)[1],
        cell_labels,
    )


def share_unchanged(labels: Ints, groups: Ints | None, strata: Ints | None = None) -> float:
    """The chance that a shuffle splits the samples as the classes do, whatever it calls the classes.

    No p-value from shuffling can be expected to fall below it.
    """
    _, blocks, cell_labels = _blocks(labels, groups, strata)
    classes = np.unique(cell_labels, return_inverse=True)[1]
    sizes = np.zeros((classes.max() + 1, blocks.max() + 1), np.intp)
    np.add.at(sizes, (classes, blocks), 1)
    # Classes can trade names if they are equally large in every block.
    alike = np.unique(sizes, axis=0, return_counts=True)[1]
    return exp(_log_orders(alike) + _log_orders(sizes) - _log_orders(sizes.sum(axis=0)))


def _log_orders(sizes: Ints) -> float:
    """The logarithm of the number of ways to reorder sets of these sizes, each within itself."""
    return sum(lgamma(size + 1) for size in sizes.ravel())
