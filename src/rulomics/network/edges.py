"""Wang and Gotoh's edges: a source predicts a target if each of its intervals does so with confidence α."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Ints
from rulomics.discretise.mdl import discretise, sort_genes
from rulomics.network.pairs import Scorer, Scores
from rulomics.network.screen import Screen
from rulomics.progress import progress
from rulomics.stats.blocks import gene_blocks

ALPHAS = (1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7)
TREATMENTS = ("corrected", "published")
#: In a larger study, MDL finds a third interval wherever the states mix, and no rule there reaches α.
SMALL_STUDY = 100


def cuts_once(samples: int, treatment: str) -> bool:
    """Whether targets and sources keep only their first cut, and so are just low or high."""
    return treatment == "corrected" and samples > SMALL_STUDY


@dataclass(frozen=True, eq=False)
class Targets:
    """The genes to be predicted, each cut against the classes."""

    columns: Ints
    states: Ints  #: targets × samples: 0 is the lowest interval, and −1 a missing value
    once: bool = False  #: whether they keep only their first cut; if so, their sources do too

    @classmethod
    def of(cls, values: Floats, labels: Ints, columns: Ints | None = None, once: bool = False) -> "Targets":
        """Those of `columns`, or of all genes, that MDL cuts."""
        if columns is not None and not len(columns):
            return cls(columns, np.empty((0, len(labels)), dtype=np.intp), once)
        cut, states = discretise(values if columns is None else values[:, columns], labels)
        columns = cut if columns is None else columns[cut]
        for block in gene_blocks(len(columns), len(labels)) if once else ():
            states[block] = _low_or_high(values[:, columns[block]], labels)
        return cls(columns, states.astype(np.intp), once)

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, positions: Ints) -> "Targets":
        return Targets(self.columns[positions], self.states[positions], self.once)

    def majority_shares(self) -> Floats:
        """The share of each target's samples that its commonest state has."""
        counts = [(self.states == state).sum(axis=1) for state in range(self.states.max(initial=0) + 1)]
        return np.max(counts, axis=0) / np.sum(counts, axis=0)


def find_edges(values: Floats, targets: Targets, alpha: float, treatment: str = "corrected") -> pd.DataFrame:
    """The edges at `alpha`: `source` and `target` as columns of `values`, and the fields of `Scores`.

    Those at any higher α are the rows whose `confidence` reaches it.
    """
    blocks = list(edge_blocks(values, np.arange(values.shape[1]), targets, alpha, treatment))
    fields = [np.concatenate(field) for field in zip(*blocks, strict=True)]
    order = np.argsort(fields[1], kind="stable")
    fields[1] = targets.columns[fields[1]]
    names = ["source", "target", *Scores._fields]
    return pd.DataFrame({name: field[order] for name, field in zip(names, fields, strict=True)}, copy=False)


def edge_blocks(
    values: Floats, sources: Ints, targets: Targets, alpha: float, treatment: str
) -> Iterator[tuple[np.ndarray, ...]]:
    """For each block of `sources`, its edges: the source's column, the target's position, and the scores."""
    exempt = (targets.majority_shares() >= alpha) & (treatment == "published")
    screen = Screen.of(targets.states, exempt, alpha if targets.once else 0)
    scorer = Scorer(targets.states, targets.once)
    for part in progress(list(gene_blocks(len(sources), len(values) + len(targets))), "Network"):
        block = sources[part]
        genes = sort_genes(values[:, block])
        source, target = np.divmod(np.flatnonzero(screen.passing(*genes[1:])), len(targets))
        scores = scorer.score(genes, source, target)
        held = holds(scores, alpha, treatment, targets.once)
        kept = np.flatnonzero(held & (block[source] != targets.columns[target]))
        yield block[source[kept]], target[kept], *(field[kept] for field in scores)


def holds(scores: Scores, alpha: Floats | float, treatment: str, once: bool) -> Bools:
    """Whether pairs are edges. As published, a source without a cut "predicts" any lopsided target.

    In a large study so does any faintly related gene, so there the rules must name different states.
    """
    informs = scores.decides if once else scores.cuts > 0
    return (scores.confidence >= alpha) & (informs | (treatment == "published"))


def _low_or_high(values: Floats, labels: Ints) -> Ints:
    """Genes × samples: the side of each gene's first cut against the classes."""
    genes = np.arange(values.shape[1])
    cut = Scorer(np.array([labels], np.intp), once=True).score(sort_genes(values), genes, 0 * genes).cut
    return np.where(np.isnan(values), -1, values > cut).T
