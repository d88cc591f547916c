"""Hall's correlation-based feature selection, as Weka's `CfsSubsetEval` with `BestFirst` does it.

A subset's merit is Σ r(gene, class) / √(genes + 2 Σ r(gene, gene)), where r is the symmetrical
uncertainty of the discretised values. Only the rows of r that the search visits are computed.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.discretise.bitsets import pack, popcount
from rulomics.discretise.mdl import Workspace, discretise
from rulomics.kernels import inlined, kernel
from rulomics.samples import Values, plain_array

_ZERO = 1e-6  # Weka's tolerance
_PATIENCE = 5  # both the length of the open list and the expansions allowed without a new best
_IMPROVEMENT = 1e-5


class CFS(SelectorMixin, BaseEstimator):
    """Select genes that predict the class and not each other: the same ones as Weka 3.6 selects.

    Attributes
    ----------
    support_ : array of bool
        The selected genes, as `get_support()` gives them.
    merit_ : float
        The merit of the search's best subset; 0 if no gene splits the classes.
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


class Uncertainty:
    """Variables × samples of states, −1 where missing, ready to be compared pair by pair."""

    def __init__(self, variables: NDArray[np.int16]) -> None:
        self._samples = variables.shape[1]
        self._states = variables.max(axis=1).astype(np.intp) + 1  # how many each has
        # Set 0 holds a variable's missing samples, and set `s + 1` those in state `s`.
        self._sets = np.stack([pack(variables == state) for state in range(-1, self._states.max())], axis=1)
        self._counts = np.bitwise_count(self._sets).sum(axis=2, dtype=np.intp)
        self._n_log_n = Workspace.of(self._samples, 0).n_log_n
        self._margins = self._n_log_n[self._counts].sum(axis=1)
        self._table = np.zeros((self._sets.shape[1] + 1,) * 2)

    def between(self, one: int, others: Ints, zero: float) -> NDArray[np.float32]:
        """One variable against each of `others`, in Weka's single precision; `zero` replaces 0."""
        row = np.empty(len(others), dtype=np.float32)
        tables = self._sets, self._states, self._counts, self._margins, self._n_log_n, self._table
        _row(int(one), others, zero, *tables, row)
        return row


@kernel
def _row(
    first: int,
    others: Ints,
    zero: float,
    sets: Words,
    states: Ints,
    counts: Ints,
    margins: Floats,
    n_log_n: Floats,
    table: Floats,
    row: NDArray[np.float32],
) -> None:
    samples = len(n_log_n) - 1
    one: Any = np.uint64(first)
    for at in range(len(others)):
        other: Any = np.uint64(others[at])
        # Each of `cells` and `sides` is a sum of n log n: over the table, and over its two margins.
        cells, sides = 0.0, margins[one] + margins[other]
        complete = counts[one, 0] + counts[other, 0] == 0
        if complete and states[one] == 2 and states[other] == 2:  # as most are: one cell settles all four
            high = _overlap(sets, one, 1, other, 2)
            rest = counts[other, 2] - high
            cells = n_log_n[np.uint64(high)] + n_log_n[np.uint64(counts[one, 1] - high)]
            cells = cells + n_log_n[np.uint64(rest)] + n_log_n[np.uint64(counts[one, 2] - rest)]
        elif complete:
            for i in range(1, states[one] + 1):
                rest = counts[one, i]
                for j in range(2, states[other] + 1):
                    both = _overlap(sets, one, i, other, j)
                    cells += n_log_n[np.uint64(both)]
                    rest -= both
                cells += n_log_n[np.uint64(rest)]
        else:
            cells, sides = _with_missing(sets, states, counts, one, other, samples, table)
        entropies = 2 * n_log_n[samples] - sides
        shared = n_log_n[samples] + cells - sides
        uncertainty = 2 * shared / entropies if entropies > _ZERO else 0.0
        row[at] = uncertainty if uncertainty >= _ZERO else zero


@inlined
def _overlap(sets: Words, one: int, i: int, other: int, j: int) -> int:
    count = popcount(sets[one, i, 0] & sets[other, j, 0])
    for word in range(1, sets.shape[2]):
        count += popcount(sets[one, i, word] & sets[other, j, word])
    return count


@inlined
def _with_missing(
    sets: Words, states: Ints, counts: Ints, one: int, other: int, samples: int, table: Floats
) -> tuple[float, float]:
    """The two sums, after sharing the missing samples among the cells in proportion to their counts."""
    rows, columns = states[one] + 1, states[other] + 1
    for i in range(rows):
        for j in range(columns):
            table[i, j] = _overlap(sets, one, i, other, j)
    complete = samples - counts[one, 0] - counts[other, 0] + table[0, 0]
    growth = 1 + table[0, 0] / complete if complete else 1.0
    # With no complete sample, those that miss both values keep a cell, a row and a column of their own.
    cells = 0.0 if complete else _x_log_x(table[0, 0])
    sides = 2 * cells
    for j in range(1, columns):
        table[rows, j] = 0.0
    for i in range(1, rows):
        total = 0.0
        for j in range(1, columns):
            cell = table[i, j] * growth + table[0, j] * counts[one, i] / (samples - counts[one, 0])
            cell += table[i, 0] * counts[other, j] / (samples - counts[other, 0])
            cells += _x_log_x(cell)
            total += cell
            table[rows, j] += cell
        sides += _x_log_x(total)
    for j in range(1, columns):
        sides += _x_log_x(table[rows, j])
    return cells, sides


@inlined
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x >= _ZERO else 0.0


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
            redundancy[genes[-1]] = np.nan  # so that this subset's supersets skip the gene too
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
    """Fill `leaders` with the genes of highest merit, skipping NaN; ties go by column, as in Weka.

    Returns their number, and the last gene that improved on `best` in column order, or −1.
    """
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
