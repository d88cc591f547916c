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
from rulomics.stats.moments import gene_blocks

ALPHAS = (1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7)
TREATMENTS = ("corrected", "published")


@dataclass(frozen=True, eq=False)
class Targets:
    """The genes to be predicted, each cut against the classes."""

    columns: Ints
    states: Ints  #: targets × samples: 0 is the lowest interval, and −1 a missing value

    @classmethod
    def of(cls, values: Floats, labels: Ints, columns: Ints | None = None) -> "Targets":
        """Those of `columns`, or of all genes, that MDL cuts."""
        if columns is not None and not len(columns):
            return cls(columns, np.empty((0, len(labels)), dtype=np.intp))
        cut, states = discretise(values if columns is None else values[:, columns], labels)
        return cls(cut if columns is None else columns[cut], states.astype(np.intp))

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, positions: Ints) -> "Targets":
        return Targets(self.columns[positions], self.states[positions])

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
    screen = Screen.of(targets.states, exempt=holds(targets.majority_shares(), 0, alpha, treatment))
    scorer = Scorer(targets.states)
    for part in progress(list(gene_blocks(len(sources), len(values) + len(targets))), "Network"):
        block = sources[part]
        genes = sort_genes(values[:, block])
        source, target = np.divmod(np.flatnonzero(screen.passing(*genes[1:])), len(targets))
        scores = scorer.score(genes, source, target)
        held = holds(scores.confidence, scores.cuts, alpha, treatment)
        kept = np.flatnonzero(held & (block[source] != targets.columns[target]))
        yield block[source[kept]], target[kept], *(field[kept] for field in scores)


def holds(confidence: Floats, cuts: Ints | int, alpha: Floats | float, treatment: str) -> Bools:
    """Whether pairs are edges. As published, a source without a cut "predicts" any lopsided target."""
    return (confidence >= alpha) & ((cuts > 0) | (treatment == "published"))
