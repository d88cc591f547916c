"""Ruling out, for many targets at once, the pairs that MDL is sure to leave uncut.

Against a target of two states, a split's gain depends only on its position and on the number of
high states before it. So each target has, at each position, a band of counts that gain too little,
and a gene whose running count never leaves the band has no cut. Most genes are of that kind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints
from rulomics.kernels import kernel

Counts = NDArray[np.int16]


class Screen(NamedTuple):
    """Three arrays of samples × targets, laid out so that the processor takes many targets a step."""

    high: Counts  #: 1 where the target is in its high state
    fewest: Counts
    most: Counts

    @classmethod
    def of(cls, states: Ints, exempt: Bools) -> "Screen":
        """For targets × samples of states. All pairs pass for `exempt` targets, and where no band applies."""
        samples = states.shape[1]
        high = np.ascontiguousarray(states.T == 1).astype(np.int16)
        highs, target = np.unique(high.sum(axis=0), return_inverse=True)
        before = np.arange(1, samples + 1)[:, None]
        most_low, most_high = (
            _most_unremarkable(before, total, samples) for total in (samples - highs, highs)
        )
        fewest, most = (
            np.take(band.astype(np.int16), target, axis=1) for band in (before - most_low, most_high)
        )
        unbanded = (states.min(axis=1) < 0) | (states.max(axis=1) > 1) | (samples > np.iinfo(np.int16).max)
        most[:, exempt | unbanded] = -1
        return cls(high, fewest, most)

    def passing(self, order: Ints, sizes: Ints) -> Bools:
        """Genes × targets, from what `sort_genes` gave: false only where the gene has no cut."""
        passing = np.zeros((len(order), self.high.shape[1]), dtype=np.bool_)
        _mark_leavers(order, *self, np.empty(self.high.shape[1], np.int16), passing)
        passing[sizes < order.shape[1]] = True
        return passing


def _most_unremarkable(before: Ints, total: Ints, samples: int) -> Ints:
    """The most of a state's `total` samples that can be among the first `before` while that split fails.

    MDL's price is at least log(7(n − 1)) − 2H, and the gain rises with the count above its expectation.
    """
    counts = np.arange(samples + 1)
    n_log_n = counts * np.log(np.maximum(counts, 1))

    def information(count: Ints, size: Ints | int) -> Floats:
        return n_log_n[size] - n_log_n[count] - n_log_n[size - count]

    whole = information(total, samples)
    price = np.log(7 * (samples - 1)) - 2 * whole / samples - 1e-6
    low, high = total * before // samples, np.minimum(before, total)
    while (low < high).any():
        count = (low + high + 1) // 2
        fails = whole - information(count, before) - information(total - count, samples - before) < price
        low, high = np.where(fails, count, low), np.where(fails, high, count - 1)
    return low


@kernel
def _mark_leavers(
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
