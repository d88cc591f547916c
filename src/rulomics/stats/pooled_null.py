"""Permutation tests whose null is pooled over genes: SAM and the permutation t-test.

Scale a gene's deviations to length 1, and its dot product with the contrast is a cosine r, with
t = r sqrt(df / (1 - r²)). All permutations of a block of genes are therefore one matrix product.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rulomics.arrays import Floats, Ints, Singles
from rulomics.progress import progress
from rulomics.samples import Values
from rulomics.stats.blocks import column_dots, gene_blocks, one_thread
from rulomics.stats.designs import Design

_TIED = 1 - 1e-5  # a null value this near to an observed one equals it, in single precision
_SORTED_AT_ONCE = 1 << 20
_MOST_KEPT = 1 << 24  # values


def fudge_factor(differences: Floats, errors: Floats) -> float:
    """SAM's s0, as samr chooses it: the quantile of the errors that makes d's spread most even."""
    positive = errors[errors > 0]
    if not len(positive):
        return 0.0
    edges = np.unique(np.quantile(errors, np.linspace(0, 1, 101)))
    if len(errors) < 500 or len(edges) < 3:
        return float(np.quantile(positive, 0.05))
    shares = np.linspace(0, 1, 21)
    candidates = np.quantile(errors, shares)[:, None] * (shares[:, None] > 0)
    order = np.argsort(errors)[len(errors) - len(positive) :]
    spreads = []
    for genes in filter(len, np.split(order, np.searchsorted(errors[order], edges[1:-1], side="right"))):
        scores = differences[genes] / (errors[genes] + candidates)
        spreads.append(np.median(np.abs(scores - np.median(scores, axis=1, keepdims=True)), axis=1))
    unevenness = np.std(spreads, axis=0) / np.maximum(np.mean(spreads, axis=0), 1e-300)
    return float(np.quantile(positive, shares[unevenness.argmin()]))


@dataclass(frozen=True, eq=False)
class Directions:
    """The deviations of some `columns` in a design, scaled to length 1.

    A small matrix is worked out once and left in `kept`, for the other tests and the other classes.
    """

    values: Values
    columns: Ints
    design: Design
    kept: dict[Hashable, tuple[Singles, Floats]] = field(default_factory=dict)

    def of(self, genes: Ints) -> tuple[Singles, Floats]:
        """Units × genes, and the lengths before scaling, for positions in `columns`."""
        if len(self.values) * len(self.columns) > _MOST_KEPT:
            return self._scaled(genes)
        directions, lengths = self._all
        return directions.take(genes, axis=1), lengths[genes]

    @cached_property
    def _all(self) -> tuple[Singles, Floats]:
        design, genes = self.design, np.arange(len(self.columns))
        sides = design.is_case & design.paired  # only a pair's deviation depends on which is the case
        key = tuple(part.tobytes() for part in (self.columns, design.rows, design.starts, sides))
        if key not in self.kept:
            while len(self.kept) > 1:  # one for each branch of the tests
                del self.kept[next(iter(self.kept))]
            blocks = [self._scaled(genes[block]) for block in gene_blocks(len(genes), len(self.values))]
            self.kept[key] = np.hstack([each[0] for each in blocks]), np.hstack([each[1] for each in blocks])
        return self.kept[key]

    def _scaled(self, genes: Ints) -> tuple[Singles, Floats]:
        deviations = self.design.deviations(self.values[:, self.columns[genes]])
        lengths = np.maximum(np.sqrt(column_dots(deviations, deviations)), 1e-300)
        return (deviations / lengths).astype(np.float32), lengths


def pooled_p(directions: Directions, wanted: Ints, shuffles: Floats, fudges: Floats | None = None) -> Floats:
    """p-values of the `wanted` among the columns, against all of them under the contrasts in `shuffles`.

    The statistic is |t|, or SAM's |d| given each column's s0 on the scale of the values. A missing value
    counts as no deviation, under the true labels as under the shuffled ones.
    """
    design, columns = directions.design, directions.columns

    def statistics(contrasts: Floats, genes: Ints) -> Iterator[Floats]:
        single: np.ndarray = contrasts.astype(np.float32)
        height = max(len(directions.values), len(contrasts) // 4)
        for block in progress(list(gene_blocks(len(genes), height)), "Permutation test"):
            own = None if fudges is None else fudges[genes[block]]
            yield _statistics(single, *directions.of(genes[block]), design, own)

    observed = np.concatenate([*statistics(design.contrast[None], wanted)], axis=1)[0] * np.float32(_TIED)
    beyond = count_beyond(observed, statistics(shuffles, np.arange(len(columns))))
    return (1 + beyond) / (1 + len(shuffles) * len(columns))


def count_beyond(observed: Floats, null: Iterator[Floats]) -> Ints:
    """For each observed value, how many values in the arrays of `null` are at least as large."""
    order = np.argsort(observed)
    ordered = observed[order]
    counts = np.zeros(len(observed), np.intp)
    for batch in _batches(null, ordered[0], max(_SORTED_AT_ONCE, 8 * len(observed))):
        batch.sort()
        counts[order] += len(batch) - np.searchsorted(batch, ordered)
    return counts


def _batches(arrays: Iterator[Floats], least: float, size: int) -> Iterator[Floats]:
    """The values from `least` up, gathered into arrays of about `size`."""
    held, count = [], 0
    for array in arrays:
        held.append(np.compress(array.ravel() >= least, array))
        count += len(held[-1])
        if count >= size:
            yield np.concatenate(held)
            held, count = [], 0
    if held:
        yield np.concatenate(held)


def _statistics(
    contrasts: Singles, directions: Singles, lengths: Floats, design: Design, fudges: Floats | None
) -> Floats:
    with one_thread():
        cosines: np.ndarray = contrasts @ directions
    np.abs(cosines, out=cosines)
    if fudges is not None:
        degrees = len(directions) - (1 if design.paired else 2)
        spread = np.abs(design.contrast).max() if design.paired else np.ptp(design.contrast)
        damping = (fudges * degrees**0.5 / (spread * lengths)).clip(1e-10, 1e10)
        cosines /= np.sqrt(np.maximum(1 - cosines * cosines, 1e-6)) + damping.astype(np.float32)
    return cosines
