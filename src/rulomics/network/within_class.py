"""How genes vary together within the classes, and shuffles that undo just that.

Two genes that both follow the class predict each other, though neither has anything to do with the other.
The shuffles keep each gene's values in each class, batch and cohort. So every shuffle has the same
differential genes, targets and cuts as the data, and only the link between source and target is lost.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.stats import rankdata

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.stats.blocks import gene_blocks, ratio
from rulomics.stats.measurements import sample_floor, tmm_log_cpm
from rulomics.stats.permutations import patient_cells, shuffled_orders

_Z = 2.576  # two-sided, at 1%


@dataclass(frozen=True, eq=False)
class WithinClass:
    """A cell is one patient's samples of one class, batch and cohort. A patient is shuffled as a whole, and
    trades places with one whose cells lie in the same classes, batches and cohorts."""

    ranks: NDArray[np.float32]  #: cells × genes; centred among the cells that trade places; 0 if missing
    cells: Ints  #: each sample's
    patients: Ints  #: each cell's, rising
    kinds: Ints  #: each patient's; the same for those who can trade places
    least: float  #: a weaker correlation would not be significant even if no other pair were tried
    shuffles: int
    seed: int

    @classmethod
    def of(cls, data: Dataset, shuffles: int, seed: int, undetected: Bools | None = None) -> Self:
        """`undetected` genes are taken to be correlated with no other."""
        cells, patients, strata = _cells(data)
        kinds = _kinds(patients, strata)
        peers = np.unique([kinds[patients], strata], axis=1, return_inverse=True)[1].ravel()
        # Without TMM, a transcript whose share of the reads varies would correlate all other genes.
        ranks = _ranks(tmm_log_cpm(data), cells, peers)
        if undetected is not None:
            ranks[:, undetected] = 0
        degrees = max(len(peers) - peers.max() - 1, 1)
        return cls(ranks, cells, patients, kinds, _Z / degrees**0.5, shuffles, seed)

    def shuffled(self, columns: Ints, states: Ints) -> tuple[Ints, Floats]:
        """Targets as they are and then in each shuffle: rows of their states, and of their `unit_ranks`.

        Each has shuffles of its own, since the same for all would give their false edges in bursts.
        """
        targets = np.tile(np.arange(len(columns)), 1 + self.shuffles)[:, None]
        trades = shuffled_orders(self.kinds, len(targets), np.random.default_rng(self.seed))
        trades[: len(columns)] = np.arange(len(self.kinds))
        cells = _members(self.patients, trades)
        return states[targets, _members(self.cells, cells)], self.unit_ranks(columns)[cells, targets]

    def unit_ranks(self, genes: Ints | slice) -> Floats:
        """Cells × genes, of length 1 unless all 0, so that their products are rank correlations."""
        ranks = self.ranks[:, genes].astype(np.float64)
        return ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-12)


def bootstrap_rows(data: Dataset, draws: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Samples drawn with replacement: whole patients, each in place of one with whom it could trade."""
    cells, patients, strata = _cells(data)
    kinds = _kinds(patients, strata)
    alike = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
    for _ in range(draws):
        drawn = np.concatenate([rng.choice(each, len(each)) for each in alike])
        yield np.repeat(np.arange(len(cells)), np.bincount(drawn, minlength=len(kinds))[patients[cells]])


def _members(groups: Ints, trades: Ints) -> Ints:
    """Who takes each member's place when whole groups trade places. A smaller group repeats its members."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts, other = sizes.cumsum() - sizes, trades[:, groups]
    return order[starts[other] + (np.argsort(order) - starts[groups]) % sizes[other]]


def _cells(data: Dataset) -> tuple[Ints, Ints, Ints]:
    """Each sample's cell, and each cell's patient and stratum: its class, batch and cohort."""
    return patient_cells(declared_strata(data) * len(data.class_names) + data.labels, data.patients)


def _kinds(patients: Ints, strata: Ints) -> Ints:
    """A number for each patient, which is the same for those whose cells lie in the same strata."""
    seen = np.zeros((patients.max() + 1, strata.max() + 1), dtype=bool)
    seen[patients, strata] = True
    return np.unique(seen, axis=0, return_inverse=True)[1].ravel()


def _ranks(values: Floats, cells: Ints, peers: Ints) -> NDArray[np.float32]:
    """Cells × genes: the rank of each cell's mean among its `peers`, between −½ and ½.

    Values at their sample's floor tie. The floors differ, as the log CPM of no reads does with the depth, and
    would correlate any two genes perfectly in a class in which both are silent.
    """
    members = csr_array((np.ones(len(cells)), (cells, np.arange(len(cells)))))
    floors, bottom = np.array([[sample_floor(sample)] for sample in values]), np.nanmin(values)
    ranks = np.zeros((len(peers), values.shape[1]), np.float32)
    for group in np.flatnonzero(np.bincount(peers) > 1):
        rows = np.flatnonzero(peers == group)
        samples = np.flatnonzero(peers[cells] == group)
        own = members[rows][:, samples]
        for genes in gene_blocks(values.shape[1], len(samples)):
            block = values[samples, genes]
            block[block <= floors[samples]] = bottom
            known = ~np.isnan(block)
            means = ratio(own @ np.where(known, block, 0), own @ known)
            known = ~np.isnan(means)
            places = rankdata(np.where(known, means, np.inf), axis=0)
            ranks[rows, genes] = known * (places / (known.sum(axis=0) + 1) - 0.5)
    return ranks
