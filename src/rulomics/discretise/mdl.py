"""Fayyad and Irani's supervised discretisation, with the arithmetic of Weka's `Discretize`.

A segment of a sorted gene is split where the class entropy is lowest, if the gain pays for
describing the cut, and both sides are split in turn. A value equal to a cut lies below it.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Floats, Ints
from rulomics.kernels import inlined, kernel
from rulomics.kernels import unsigned as uint64
from rulomics.samples import Values

_LN2 = math.log(2)
_BLOCK_CELLS = 1 << 16


class Workspace(NamedTuple):
    """What `cut_sorted` reads and writes, so that it allocates nothing."""

    n_log_n: Floats
    below: NDArray[np.uint64]  #: classes × (samples + 1): class counts before each sorted position
    ends: Ints  #: the position after each interval

    @classmethod
    def of(cls, samples: int, classes: int) -> "Workspace":
        """Room for genes of up to `samples` values, and for up to `classes` classes."""
        table = np.array([0.0, *(count * math.log(count) for count in range(1, samples + 1))])
        below = np.zeros((max(classes, 2), samples + 1), dtype=np.uint64)
        return cls(table, below, np.zeros(samples + 1, dtype=np.intp))


def sort_genes(values: Floats) -> tuple[Floats, Ints, Ints]:
    """From samples × genes: genes × samples of rising values, their samples, and each gene's
    number of values that are not missing. Missing values come last."""
    genes = np.array(values.T, dtype=np.float64, order="C")
    missing = np.isnan(genes)
    genes[missing] = np.inf  # numpy's vectorised sort gives way to a slow one if it meets NaN
    order = np.argsort(genes)
    genes.sort()
    return genes, order, len(values) - np.count_nonzero(missing, axis=1)


def cut_points(gene: Floats, labels: Ints, by_candidates: bool = False) -> Floats:
    """One gene's cuts, rising: midpoints between neighbouring values."""
    _, states = discretise(gene[:, None], labels, by_candidates)
    intervals = [gene[states[0] == state] for state in range(states.max(initial=-1) + 1)]
    return np.array([(below.max() + above.min()) / 2 for below, above in pairwise(intervals)])


def discretise(values: Values, labels: Ints, by_candidates: bool = False) -> tuple[Ints, NDArray[np.int16]]:
    """The columns that have a cut and, for those, genes × samples of intervals: 0 is the lowest,
    and −1 a missing value."""
    labels = np.array(labels, np.intp)
    work = Workspace.of(len(labels), int(labels.max()) + 1)
    step = max(1, _BLOCK_CELLS // len(labels))
    columns, states = [], []
    for start in range(0, values.shape[1], step):
        ordered, order, sizes = sort_genes(values[:, start : start + step])
        block = np.full(order.shape, -1, dtype=np.int16)
        cut = np.zeros(len(block), dtype=np.bool_)
        _discretise_block(ordered, order, sizes, labels, by_candidates, *work, block, cut)
        columns.append(start + np.flatnonzero(cut))
        states.append(block[cut])
    return np.concatenate(columns), np.concatenate(states)


@kernel
def _discretise_block(
    ordered: Floats,
    order: Ints,
    sizes: Ints,
    labels: Ints,
    by_candidates: bool,
    n_log_n: Floats,
    below: NDArray[np.uint64],
    ends: Ints,
    states: NDArray[np.int16],
    cut: NDArray[np.bool_],
) -> None:
    for gene in range(len(sizes)):
        count = cut_sorted(
            ordered[gene], order[gene], sizes[gene], labels, len(below), by_candidates, n_log_n, below, ends
        )
        if count > 1:
            cut[gene] = True
            interval = 0
            for at in range(sizes[gene]):
                interval += at == ends[interval]
                states[gene, order[gene, at]] = interval


@inlined
def cut_sorted(
    ordered: Floats,
    order: Ints,
    size: int,
    labels: Ints,
    classes: int,
    by_candidates: bool,
    n_log_n: Floats,
    below: NDArray[np.uint64],
    ends: Ints,
) -> int:
    """Cut one row of `sort_genes` against `labels`, and return its number of intervals.

    The last three arguments are a `Workspace`. Afterwards interval `i` ends before sorted position
    `ends[i]`, and `below[c, p]` counts class `c` before position `p`. Naming a cut costs the log of
    the number of candidates if `by_candidates` (as in CFS), or else of the segment's size less one.
    """
    for label in range(1, max(classes, 2)):
        seen = uint64(0)
        for at in range(uint64(size)):
            seen += uint64(labels[uint64(order[at])] == label)
            below[label, at + uint64(1)] = seen
            if label == 1:
                below[0, at + uint64(1)] = at + uint64(1) - seen
            else:
                below[0, at + uint64(1)] -= seen

    # Finished intervals fill `ends` from the front, and segments that wait are stacked at its back.
    start, count, top = 0, 0, len(ends) - 1
    ends[top] = size
    while top < len(ends):
        split = _best_split(ordered, uint64(start), uint64(ends[top]), classes, by_candidates, n_log_n, below)
        if split:
            top -= 1
            ends[top] = split
        else:
            start = ends[count] = ends[top]
            count += 1
            top += 1
    return count


@inlined
def _best_split(
    ordered: Floats,
    start: int,
    end: int,
    classes: int,
    by_candidates: bool,
    n_log_n: Floats,
    below: NDArray[np.uint64],
) -> int:
    """The position before which the segment is split, or 0 if no split is worth its description."""
    entropy, present = _entropy(start, end, classes, n_log_n, below)
    if present < 2:
        return 0
    size, first = end - start, start + uint64(1)
    candidates = 0
    for at in range(first, end):
        candidates += (not by_candidates) | (ordered[at - uint64(1)] < ordered[at])
    if not candidates:
        return 0
    price = math.log2(candidates * (3.0**present - 2)) - present * entropy

    # Only a split that pays `price` can pass, so most genes never take the branch below. Sums run
    # in Weka's order, since their rounding decides between splits that are equally good.
    lowest, split = entropy - price / size + 1e-9, uint64(0)
    scale = size * _LN2
    for at in range(first, end):
        total = 0.0
        if classes == 2:  # the same sum, which the compiler unrolls
            total = _add_side(_add_side(0.0, start, at, 2, n_log_n, below), at, end, 2, n_log_n, below)
        else:
            total = _add_side(0.0, start, at, classes, n_log_n, below)
            total = _add_side(total, at, end, classes, n_log_n, below)
        if (
            -total < lowest * scale + 1e-9
            and -total / scale < lowest
            and ordered[at - uint64(1)] < ordered[at]
        ):
            lowest, split = -total / scale, at
    if not split:
        return 0
    left, on_left = _entropy(start, split, classes, n_log_n, below)
    right, on_right = _entropy(split, end, classes, n_log_n, below)
    passes = entropy - lowest > max(0.0, (price + on_left * left + on_right * right) / size)
    return np.intp(split) if passes else 0  # type: ignore[return-value]


@inlined
def _add_side(
    total: float, start: int, end: int, classes: int, n_log_n: Floats, below: NDArray[np.uint64]
) -> float:
    """`total`, less the segment's size times its entropy in nats."""
    for label in range(classes):
        total += n_log_n[below[label, end] - below[label, start]]
    return total - n_log_n[end - start]


@inlined
def _entropy(
    start: int, end: int, classes: int, n_log_n: Floats, below: NDArray[np.uint64]
) -> tuple[float, int]:
    """A segment's entropy in bits, and the number of classes in it."""
    present = 0
    for label in range(classes):
        present += below[label, end] > below[label, start]
    return -_add_side(0.0, start, end, classes, n_log_n, below) / ((end - start) * _LN2), present
