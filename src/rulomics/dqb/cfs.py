"""Hall's correlation-based feature selection, as Weka's `CfsSubsetEval` with `BestFirst` does it.

A subset's merit is Σ r(gene, class) / √(genes + 2 Σ r(gene, gene)), where r is the symmetrical
uncertainty of the discretised values. Only the rows of r that the search visits are computed.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from rulomics.arrays import Bools, Floats, Ints
from rulomics.discretise.mdl import discretise
from rulomics.dqb.uncertainty import Uncertainty
from rulomics.kernels import kernel
from rulomics.rules.estimator import plain_array
from rulomics.samples import Values

_PATIENCE = 5  # both the length of the open list and the expansions allowed without a new best
_IMPROVEMENT = 1e-5


class CFS(SelectorMixin, BaseEstimator):
    """Select genes that predict the class and not each other: the same ones as Weka 3.6 selects.

    After `fit`, `get_support()` marks the genes, and `merit_` is that of the search's best subset.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select among the columns of samples × genes, which may hold NaN."""
        validate_data(self, X, y, skip_check_array=True)
        values, classes = check_X_y(
            plain_array(X), y, estimator=self, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        check_classification_targets(classes)
        columns, self.merit_ = cfs_genes(values, np.unique(classes, return_inverse=True)[1])
        self.support_ = np.isin(np.arange(values.shape[1]), columns)
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


def cfs_genes(values: Values, labels: Ints) -> tuple[Ints, float]:
    """The selected columns, rising, and the merit of the search's best subset.

    A merit of 0 means that no gene has a cut; Weka then selects the first column, and so does this.
    """
    cut, states = discretise(values, labels, by_candidates=True)
    # Uncut genes are all alike. They can only hold places on the open list, so a few stand for all.
    uncut = np.setdiff1d(np.arange(min(values.shape[1], len(cut) + 2 * _PATIENCE)), cut)[: 2 * _PATIENCE]
    columns = np.union1d(cut, uncut)
    variables = np.zeros((len(columns) + 1, len(labels)), dtype=np.int16)
    variables[np.searchsorted(columns, cut)] = states
    variables[-1] = labels
    uncertainty = Uncertainty(variables)
    relevance = uncertainty.between(len(columns), np.arange(len(columns)), zero=0.0).astype(np.float64)
    genes, merit = _best_first(uncertainty, relevance)
    return columns[_with_locally_predictive(genes, uncertainty, relevance)], merit


class _Subset(NamedTuple):
    merit: float
    genes: tuple[int, ...]
    numerator: float
    denominator: float  #: before the square root
    redundancy: Floats  #: per gene, the sum of its r with all of `genes` but the last


def _best_first(uncertainty: Uncertainty, relevance: Floats) -> tuple[tuple[int, ...], float]:
    """Grow the best waiting subset by each gene in turn, until that stops giving a new best."""
    everything = np.arange(len(relevance))
    waiting = [_Subset(0.0, (), 0.0, 0.0, np.zeros(len(relevance)))]
    best, best_merit, stale = waiting[0].genes, 0.0, 0
    leaders = np.zeros(_PATIENCE + 1, dtype=np.intp)
    while waiting and stale < _PATIENCE:
        _, genes, numerator, denominator, redundancy = waiting.pop(0)
        if genes:
            redundancy = redundancy + uncertainty.between(genes[-1], everything, zero=1.0)
            redundancy[genes[-1]] = np.nan  # so that this subset's heirs skip the gene too
        numerators, denominators = numerator + relevance, denominator + 1 + 2 * redundancy
        merits = numerators / np.sqrt(denominators)
        count, record = _rank(merits, best_merit, leaders)
        stale += 1
        if record >= 0:
            best, best_merit, stale = (*genes, record), float(merits[record]), 0
        waiting += [
            _Subset(merits[gene], (*genes, gene), numerators[gene], denominators[gene], redundancy)
            for gene in leaders[:count].tolist()
        ]
        waiting = sorted(waiting, key=lambda subset: -subset.merit)[:_PATIENCE]
    return best, best_merit


@kernel
def _rank(merits: Floats, best: float, leaders: Ints) -> tuple[int, int]:
    """Go through the extensions in column order, skipping NaN. The highest go to `leaders`, each behind
    its equals. Returns their number, and the last that set a new best on the way, or −1."""
    count, record = 0, -1
    for gene in range(len(merits)):
        if np.isnan(merits[gene]):
            continue
        if merits[gene] - best > _IMPROVEMENT:
            best, record = merits[gene], gene
        at = count
        while at and merits[gene] > merits[leaders[at - 1]]:
            leaders[at] = leaders[at - 1]
            at -= 1
        leaders[at] = gene
        count = min(count + 1, _PATIENCE)
    return count, record


def _with_locally_predictive(genes: tuple[int, ...], uncertainty: Uncertainty, relevance: Floats) -> Ints:
    """Add, most relevant first, each gene that is at least as close to the class as to any member."""
    members = list(genes)
    candidates = np.argsort(-relevance, kind="stable")
    candidates = candidates[~np.isin(candidates, members)]
    for at in range(len(relevance)):
        if not len(candidates):
            break
        if at == len(members):
            members.append(candidates[0])
            candidates = candidates[1:]
        candidates = candidates[
            uncertainty.between(members[at], candidates, zero=1.0) <= relevance[candidates]
        ]
    return np.sort(members)
