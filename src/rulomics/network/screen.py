"""Ruling out, for many targets at once, the pairs that cannot be edges.

Against a target of two states, whether MDL accepts a split depends only on its position and on the
number of high states before it. So each target has, at each position, a band of counts that fail, and
a gene whose running count never leaves the band has no cut. Most genes are of that kind, and skipping
them halves the time of the analysis.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints
from rulomics.discretise.mdl import Workspace
from rulomics.kernels import inlined, kernel

Counts = NDArray[np.int16]
_SLACK = 1e-6  # so that rounding never rules a pair out


class Screen(NamedTuple):
    """Arrays of samples × targets. `fewest` and `most` bound the counts at which a split fails."""

    high: Counts  #: 1 where the target is in its high state
    fewest: Counts
    most: Counts

    @classmethod
    def of(cls, states: Ints, exempt: Bools, alpha: float = 0.0) -> "Screen":
        """For targets × samples of states. All pairs pass for `exempt` targets, and where no band applies.

        With `alpha`, a split also fails unless its sides predict different states with that confidence.
        """
        samples = states.shape[1]
        high = np.ascontiguousarray(states.T == 1).astype(np.int16)
        highs, target = np.unique(high.sum(axis=0), return_inverse=True)
        before, n_log_n = np.arange(1, samples + 1)[:, None], Workspace.of(samples, 2).n_log_n
        most_low, most_high = np.empty((2, samples, len(highs)), np.intp)
        _most_failing(samples - highs, float(alpha), n_log_n, most_low)
        _most_failing(highs, float(alpha), n_log_n, most_high)
        fewest, most = (
            np.take(band.astype(np.int16), target, axis=1) for band in (before - most_low, most_high)
        )
        unbanded = (states.min(axis=1) < 0) | (states.max(axis=1) > 1) | (samples > np.iinfo(np.int16).max)
        most[:, exempt | unbanded] = -1
        return cls(high, fewest, most)

    def passing(self, order: Ints, sizes: Ints) -> Bools:
        """Genes × targets, from what `sort_genes` gave: false only where every split of the gene fails."""
        passing = np.zeros((len(order), self.high.shape[1]), dtype=np.bool_)
        _mark_outside_band(order, *self, np.empty(self.high.shape[1], np.int16), passing)
        passing[sizes < order.shape[1]] = True
        return passing


@kernel
def _most_failing(totals: Ints, alpha: float, n_log_n: Floats, most: Ints) -> None:
    """Fill `most`: for each split and total of a state, the highest count of it on the left that fails."""
    samples = len(most)
    for before in range(1, samples + 1):
        after = samples - before
        for column in range(len(totals)):
            total = totals[column]
            confident = max(alpha * before, total - (1 - alpha) * after)
            count = max(total * before // samples + 1, math.ceil(confident - _SLACK))
            while count <= min(before, total) and not _pays(count, before, total - count, after, n_log_n):
                count += 1
            most[before - 1, column] = count - 1


@inlined
def _pays(on_left: int, left: int, on_right: int, right: int, n_log_n: Floats) -> bool:
    """MDL's test of a split, from the size of each side and its count of one state."""
    size = left + right
    whole = _information(on_left + on_right, size, n_log_n)
    low, high = _information(on_left, left, n_log_n), _information(on_right, right, n_log_n)
    price = math.log(7 * (size - 1)) - 2 * (whole / size - low / left - high / right)
    return whole - low - high > price - _SLACK


@inlined
def _information(count: int, size: int, n_log_n: Floats) -> float:
    """Size × entropy, in nats."""
    return n_log_n[size] - n_log_n[count] - n_log_n[size - count]


@kernel
def _mark_outside_band(
    order: Ints, high: Counts, fewest: Counts, most: Counts, seen: Counts, passing: Bools
) -> None:
    for gene in range(len(order)):
        for target in range(len(seen)):
            seen[target] = 0
        for at in range(order.shape[1]):
            sample = np.uintp(order[gene, at])
            for target in range(len(seen)):
                count = np.int16(seen[target] + high[sample, target])
                seen[target] = count
                passing[gene, target] |= (count < fewest[at, target]) | (count > most[at, target])
