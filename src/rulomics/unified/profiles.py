"""What a ranking takes and gives: its options, its matrix of profiles, and its result."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.errors import check_options
from rulomics.stats.blocks import centred, gene_blocks
from rulomics.stats.designs import cell_means
from rulomics.stats.permutations import exchange_blocks, patient_cells
from rulomics.unified.two_way import GeneTree


@dataclass(frozen=True)
class Options:
    p_values: str = "calibrated"  #: or "published": the paper's R-test and fusion, which are heuristic
    fdr: float = 0.05  #: calibrated: genes up to this q-value are selected
    permutations: int = 200  #: calibrated: the draws of each null distribution
    levels: int = 6  #: how often the gene clusters are halved
    stop_at_rise: bool = False  #: stop halving at the first rise of the Davies-Bouldin index
    free_theta1: bool = False  #: fit θ1 too, as the paper does; it can rank genes by low variance alone

    def __post_init__(self) -> None:
        check_options(
            self,
            p_values=(self.p_values in ("calibrated", "published"), "'calibrated' or 'published'"),
            fdr=(0 < self.fdr < 1, "between 0 and 1"),
            permutations=(self.permutations >= 20, "at least 20"),
            levels=(1 <= self.levels <= 10, "from 1 to 10"),
        )


class Profiles(NamedTuple):
    """A column of `values` is a cell: the mean of one patient's samples of one class."""

    values: Floats  #: genes × cells, in single precision; centred within each block, and NaN where missing
    genes: Ints  #: the columns of the input that allow a test
    labels: Ints
    blocks: Ints  #: whose cells could have had each other's labels: above 0 a patient, else a batch or cohort


class Ranking(NamedTuple):
    p: Floats
    fused: Floats  #: Fisher's statistic; higher is better
    parts: dict[str, Floats]  #: further columns of the gene table
    tree: GeneTree


def make_profiles(data: Dataset, samples: Ints | slice = slice(None)) -> Profiles:
    """The profiles of the chosen `samples`.

    Centring a paired patient, or a batch or cohort, on itself removes what its samples share. Cells that
    have no cell of another class to trade labels with say nothing about the classes, and are left out.
    """
    groups = None if data.patients is None else data.patients[samples]
    cells, patients, labels = patient_cells(data.labels[samples], groups)
    blocks, stratum = exchange_blocks(patients), np.empty_like(patients)
    stratum[cells] = declared_strata(data)[samples]
    blocks = np.where(blocks > 0, blocks, -stratum)
    kept = pd.Series(labels).groupby(blocks).transform("nunique").to_numpy() > 1
    if not kept.any():
        return Profiles(np.empty((0, 0)), np.empty(0, np.intp), labels[kept], blocks[kept])
    blocks, labels = blocks[kept], np.unique(labels[kept], return_inverse=True)[1]
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    rows = np.arange(len(data.labels))[samples][np.argsort(cells, kind="stable")]
    starts = np.flatnonzero(np.diff(np.sort(cells), prepend=-1))

    profiles: np.ndarray = np.empty((data.values.shape[1], len(blocks)), np.float32)
    genes: list[int] = []
    # The loop over patients is repeated for each slice of genes, so many patients get wider slices.
    for part in gene_blocks(len(profiles), len(rows) // min(len(members), 16)):
        values = data.values[rows, part]
        values -= np.fmax.reduce(values)  # so that rounding cannot make a constant gene vary
        means = cell_means(values, starts)[kept]
        for block in members:
            counts, centres, _ = centred(means[block])
            means[block] -= np.where(counts > 1, centres, np.nan)
        useful = np.flatnonzero(_allow_test(means, labels))
        profiles[len(genes) : len(genes) + len(useful)] = means.T[useful]
        genes.extend((part.start + useful).tolist())
    return Profiles(profiles[: len(genes)], np.array(genes, np.intp), labels, blocks)


def _allow_test(deviations: Floats, labels: Ints) -> Bools:
    """Which genes of cells × genes vary, and have values in two classes and a repeat in one."""
    counts = np.array([(~np.isnan(deviations[labels == label])).sum(axis=0) for label in np.unique(labels)])
    return (np.abs(deviations) > 0).any(axis=0) & ((counts > 0).sum(axis=0) > 1) & (counts > 1).any(axis=0)
