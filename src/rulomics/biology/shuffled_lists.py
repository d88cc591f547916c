"""How enriched terms get in lists of genes that are chosen on shuffled labels.

The hypergeometric test takes genes to be chosen one by one. But a term's genes often vary together, so any
split of the samples that picks one picks dozens, and p-values of 1e-13 come of nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from rulomics.arrays import Bools, Floats, Ints
from rulomics.biology.overrepresentation import UNKNOWN, Background
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.stats.batch_effects import residuals, without_batch_effects
from rulomics.stats.blocks import column_dots
from rulomics.stats.permutations import exchange_blocks, patient_cells, shuffled_orders

LEAST_HITS = 2
_SHUFFLES = 400
_PRIOR_DEGREES = 4  # the weight of the typical gene's variance in each gene's own
_WEAKEST = 0.1  # a list's bar is what all but this share of its genes reach


class Separation(NamedTuple):
    """How far each gene sets a class apart from the rest, on a scale that rises with a moderated t."""

    real: Floats  #: by gene; of the true class, and the direction, in which it is largest
    shuffled: Floats  #: shuffles × genes; upward, and of each class in turn

    @classmethod
    def of(cls, data: Dataset, seed: int) -> Self:
        """Labels move within a patient who has several, and otherwise within a batch and cohort.

        The shuffles see the values without the true differences between the classes. Otherwise those that
        resemble the true labels would find the true terms, and these would seem to be chance.
        """
        cells, patients, labels = patient_cells(data.labels, data.patients)
        paired, first = exchange_blocks(patients), np.unique(cells, return_index=True)[1]
        strata = declared_strata(data)[first]
        blocks = np.unique(np.where(paired > 0, -paired, strata), return_inverse=True)[1]
        averaging = csr_array((1 / np.bincount(cells)[cells], (cells, np.arange(len(cells)))))
        values = averaging @ without_batch_effects(data)
        classes = np.arange(len(data.class_names))[:, None]
        orders = shuffled_orders(blocks, _SHUFFLES, np.random.default_rng(seed))
        real = _correlations(labels == classes, values, 0 * labels, blocks)
        shuffled = _correlations(labels[orders] == np.resize(classes, (_SHUFFLES, 1)), values, labels, blocks)
        return cls(np.abs(real).max(axis=0, initial=0), shuffled)


def _correlations(splits: Bools, values: Floats, labels: Ints, blocks: Ints) -> Floats:
    """Splits × genes, given `labels` and `blocks`. A split that those explain is left out.

    Each gene's variance is shrunk toward the typical one, so that the quietest genes do not come first.
    """
    contrasts, values = (residuals(part, labels, blocks) for part in (splits.T.astype(np.float64), values))
    lengths, squares = np.linalg.norm(contrasts, axis=0), column_dots(values, values)
    degrees = max(len(blocks) - blocks.max() - labels.max() - 1, 1)
    prior = np.median(squares[squares > 1e-10]) if (squares > 1e-10).any() else 1
    scores = (contrasts[:, lengths > 1e-3] / lengths[lengths > 1e-3]).T @ values
    scores /= np.sqrt(squares + prior * _PRIOR_DEGREES / degrees)
    return scores.round(8)  # equal sums stay equal, in whatever order


@dataclass(frozen=True, eq=False)
class ShuffledLists:
    """One library's measured genes, each scored by its best probe, as a gene enters a real list."""

    background: Background
    genes: Ints  #: positions in the library's symbols, rising
    separation: Separation  #: of `genes`
    falling: Floats  #: all the shuffles' scores
    terms_of: csr_array  #: `genes` × the background's terms

    @classmethod
    def of(cls, background: Background, separation: Separation) -> Self:
        gene_of = background.gene_of
        order = np.argsort(gene_of, kind="stable")[np.count_nonzero(gene_of == UNKNOWN) :]
        genes, starts = np.unique(gene_of[order], return_index=True)
        best = Separation(*(np.maximum.reduceat(part[..., order], starts, axis=-1) for part in separation))
        members = background.library.members[:, genes][background.rows]
        falling = np.sort(best.shuffled, axis=None)[::-1]
        return cls(background, genes, best, falling, members.T.astype(np.int32).tocsr())

    def p_values(self, listed: Ints) -> Floats:
        """Both tests × every term with enough hits in some shuffle's counterpart of the genes `listed`.

        A shuffle lists the genes that set its class apart as well as the listed ones do a true class, and
        its hits get the p-values that they would get in the real list. Some real lists hold genes that
        separate nothing alone, so the bar is raised until the average shuffle lists at most twice as many.
        """
        real, shuffled = self.separation
        if len(listed) < LEAST_HITS or not len(shuffled):
            return np.empty((2, 0))
        lowest = self.falling[: 2 * len(listed) * len(shuffled)][-1]
        bar = max(np.quantile(real[self.genes.searchsorted(listed)], _WEAKEST), lowest)
        hits = csr_array(shuffled >= bar) @ self.terms_of
        terms, counts = (part[hits.data >= LEAST_HITS] for part in (hits.indices, hits.data))
        counts = np.minimum(counts, len(listed))
        return np.array([self.background.tails(terms, counts - less, len(listed) - less) for less in (0, 1)])
