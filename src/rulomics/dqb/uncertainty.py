"""Symmetrical uncertainty between discretised genes, from bitsets of their samples."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Floats, Ints, Words
from rulomics.discretise.bitsets import pack, popcount
from rulomics.discretise.mdl import Workspace
from rulomics.kernels import inlined, kernel

_ZERO = 1e-6  # Weka's tolerance


class Uncertainty:
    """Variables × samples of states, −1 where missing, ready to be compared pair by pair."""

    def __init__(self, states: NDArray[np.int16]) -> None:
        self._samples = states.shape[1]
        self._levels = states.max(axis=1).astype(np.intp) + 1
        # Set 0 holds a variable's missing samples, and set `s + 1` those in state `s`.
        self._sets = np.stack([pack(states == state) for state in range(-1, self._levels.max())], axis=1)
        self._counts = np.bitwise_count(self._sets).sum(axis=2, dtype=np.intp)
        self._n_log_n = Workspace.of(self._samples, 0).n_log_n
        self._margins = self._n_log_n[self._counts].sum(axis=1)
        self._table = np.zeros((self._sets.shape[1] + 1,) * 2)

    def between(self, one: int, others: Ints, zero: float) -> NDArray[np.float32]:
        """One variable against each of `others`, in Weka's single precision; `zero` replaces 0."""
        row = np.empty(len(others), dtype=np.float32)
        _row(
            int(one), others, zero, self._sets, self._levels, self._counts, self._margins, self._n_log_n,
            self._table, row,
        )  # fmt: skip
        return row


@kernel
def _row(
    first: int,
    others: Ints,
    zero: float,
    sets: Words,
    levels: Ints,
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
        if complete and levels[one] == 2 and levels[other] == 2:  # as most are: one cell settles all four
            high = _overlap(sets, one, 1, other, 2)
            rest = counts[other, 2] - high
            cells = n_log_n[np.uint64(high)] + n_log_n[np.uint64(counts[one, 1] - high)]
            cells = cells + n_log_n[np.uint64(rest)] + n_log_n[np.uint64(counts[one, 2] - rest)]
        elif complete:
            for i in range(1, levels[one] + 1):
                rest = counts[one, i]
                for j in range(2, levels[other] + 1):
                    both = _overlap(sets, one, i, other, j)
                    cells += n_log_n[np.uint64(both)]
                    rest -= both
                cells += n_log_n[np.uint64(rest)]
        else:
            cells, sides = _with_missing(sets, levels, counts, one, other, samples, table)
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
    sets: Words, levels: Ints, counts: Ints, one: int, other: int, samples: int, table: Floats
) -> tuple[float, float]:
    """The two sums, after sharing the missing samples among the cells in proportion to their counts."""
    rows, columns = levels[one] + 1, levels[other] + 1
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
