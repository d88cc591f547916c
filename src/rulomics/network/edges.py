"""Wang and Gotoh's edges: a source predicts a target if each of its intervals does so with confidence α."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Ints
from rulomics.discretise.mdl import discretise, sort_genes
from rulomics.network.pairs import Scorer, Scores
from rulomics.network.within_class import WithinClass
from rulomics.progress import progress
from rulomics.stats.blocks import gene_blocks

ALPHAS = (1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7)


@dataclass(frozen=True, eq=False)
class Targets:
    """The genes to be predicted, each cut against the classes.

    As published, targets and sources keep all their cuts. Corrected, they keep the first, and so are low or
    high: as a study grows, MDL adds an interval wherever two states mix, and no rule there reaches α.
    """

    columns: Ints
    states: Ints  #: targets × samples: 0 is the lowest interval, and −1 a missing value
    corrected: bool

    @classmethod
    def of(cls, values: Floats, labels: Ints, columns: Ints, corrected: bool) -> "Targets":
        """Those of `columns` that MDL cuts."""
        if not len(columns):
            return cls(columns, np.empty((0, len(labels)), dtype=np.intp), corrected)
        cut, states = (_low_or_high if corrected else discretise)(values[:, columns], labels)
        return cls(columns[cut], states.astype(np.intp), corrected)

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, positions: Ints) -> "Targets":
        return Targets(self.columns[positions], self.states[positions], self.corrected)


def find_edges(values: Floats, targets: Targets, alpha: float, within: WithinClass) -> pd.DataFrame:
    """The pairs whose rules hold at `alpha`, in the data and in each of `within`'s shuffles of the targets.

    The columns are `shuffle`, which is 0 for the data; `source` and `target`, as columns of `values`; the
    fields of `Scores`; and the `correlation` within the classes. Where corrected targets are shuffled, only
    those pairs are listed that could beat the shuffles: their correlation is clear, and has the rules' sign.
    """
    states, ranks = within.shuffled(targets.columns, targets.states)
    columns, scorer = np.tile(targets.columns, 1 + within.shuffles), Scorer(states, targets.corrected)
    tested = targets.corrected and within.shuffles > 0
    blocks = []
    for genes in progress(list(gene_blocks(values.shape[1], len(values) + len(states))), "Network"):
        correlations = within.unit_ranks(genes).T @ ranks.T
        pairs = np.flatnonzero(np.abs(correlations) >= within.least * tested)
        source, row = np.divmod(pairs, max(len(states), 1))
        correlation = correlations.ravel()[pairs].round(8)  # equal sums stay equal, in whatever order
        scores = scorer.score(sort_genes(values[:, genes]), source, row)
        source += genes.start
        kept = holds(scores, alpha, targets.corrected) & (source != columns[row])
        if tested:
            kept &= scores.sign * correlation > 0
        blocks.append([field[kept] for field in (row, source, *scores, correlation)])
    rows, *fields = (np.concatenate(field) for field in zip(*blocks, strict=True))
    table = {"shuffle": rows // max(len(targets), 1), "target": columns[rows]}
    table |= dict(zip(["source", *Scores._fields, "correlation"], fields, strict=True))
    return pd.DataFrame(table, copy=False).take(np.argsort(rows, kind="stable"))


def holds(scores: Scores, alpha: Floats | float, corrected: bool) -> Bools:
    """Whether the rules of pairs reach `alpha`. Corrected, they must also name different states.

    As published, any gene "predicts" a target that is nearly always in one state.
    """
    return (scores.confidence >= alpha) & (scores.decides | (not corrected))


def _low_or_high(values: Floats, labels: Ints) -> tuple[Ints, Ints]:
    """The columns that have a cut, and those genes × samples: the side of the gene's first cut."""
    scorer, cuts = Scorer(np.array([labels], np.intp), once=True), []
    for block in gene_blocks(values.shape[1], len(values)):
        genes = np.arange(values[:, block].shape[1])
        cuts.append(scorer.score(sort_genes(values[:, block]), genes, 0 * genes).cut)
    cut = np.concatenate(cuts)
    columns = np.flatnonzero(~np.isnan(cut))
    return columns, np.where(np.isnan(values[:, columns]), -1, values[:, columns] > cut[columns]).T
