"""Closed itemsets: the biclusters that BiMax finds in a boolean matrix."""

from collections.abc import Sequence
from functools import cached_property
from math import lgamma, log
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import everything, pack, shared, sizes, transposed, unpack
from rulomics.errors import InputError
from rulomics.statbicrm import bimax

_MOST = 1 << 40  # no matrix has as many samples or items, and a kernel takes no larger integer than 64 bits


class Itemset(NamedTuple):
    """The positions of some items and of all samples that have them. They share no further item."""

    items: tuple[int, ...]
    samples: tuple[int, ...]

    @property
    def support(self) -> int:
        return len(self.samples)


def closed_itemsets(matrix: ArrayLike, min_support: int = 1, min_items: int = 1) -> "ClosedItemsets":
    """Every closed itemset of a boolean matrix: each is all the items that some samples share.

    Parameters
    ----------
    matrix : array-like of shape (samples, items)
        True and False, or 1 and 0.
    min_support, min_items : int
        The fewest samples and items that a set may have.

    Returns
    -------
    ClosedItemsets
        A sequence of `Itemset`, each with its `items`, `samples` and `support`.
    """
    cells = np.asarray(matrix)
    if cells.ndim != 2 or (cells.dtype.kind != "b" and not np.isin(cells, (0, 1)).all()):
        raise InputError("The matrix must be samples × items and hold only True and False, or 1 and 0.")
    columns = transposed(pack(np.ascontiguousarray(cells, np.bool_)), cells.shape[1])
    return ClosedItemsets(
        columns, len(cells), _count("min_support", min_support), _count("min_items", min_items)
    )


def _count(name: str, count: Any) -> int:
    number: Any = count if isinstance(count, Real) else 0
    if number < 1 or not float(number).is_integer():
        raise InputError(f"{name} is a count, so it must be a whole number from 1 up, not {count!r}.")
    return int(number) if number < _MOST else _MOST


class ClosedItemsets(Sequence[Itemset]):
    """A sequence of `Itemset`, held as a tree of 16 bytes a set and spelt out on demand.

    `columns` holds each item's samples. With a `budget`, `complete` tells whether the search ended.
    """

    def __init__(
        self, columns: Words, samples: int, min_support: int, min_items: int, budget: float = np.inf
    ) -> None:
        self._samples, supports = samples, sizes(columns)
        self._items = np.argsort(supports, kind="stable")[np.sum(supports < min_support) :]  # rarest first
        self._columns = columns[self._items]
        self._rows = transposed(self._columns, samples)
        self._by_sample = _enumerate_samples(supports, samples, min_support)
        if self._by_sample:
            found = bimax.search(self._columns, self._rows, min_items, min_support, budget)
        else:
            found = bimax.search(self._rows, self._columns, min_support, min_items, budget)
        self._tree, self._length, self.effort = found
        self._min_width, self.complete = min_support if self._by_sample else min_items, self.effort < budget

    @property
    def supports(self) -> Ints:
        """Each itemset's number of samples."""
        if self._by_sample:
            return sizes(self.sample_sets())
        return self._tree[self._nodes, bimax.HEIGHT].astype(np.intp)

    def sample_sets(self) -> Words:
        """Each itemset's samples, packed."""
        added, height = self._searched()
        sets = np.tile(everything(height), (len(self._tree), 1))
        bimax.spread(self._tree, added, sets)
        sets = sets[self._nodes]
        return shared(sets, self._columns, self._samples) if self._by_sample else sets

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self[at] for at in range(len(self))[position]]
        added, height = self._searched()
        members, node = everything(height)[None], self._nodes[position]
        while node:
            members &= added[self._tree[node, bimax.ADDED]]
            node = self._tree[node, bimax.PARENT]
        samples = shared(members, self._columns, self._samples) if self._by_sample else members
        items = unpack(shared(samples, self._rows, len(self._items))[0], len(self._items))
        return Itemset(
            tuple(np.sort(self._items[items]).tolist()),
            tuple(np.flatnonzero(unpack(samples[0], self._samples)).tolist()),
        )

    def __repr__(self) -> str:
        return f"<{len(self):,} closed itemsets>"

    @cached_property
    def _nodes(self) -> Ints:
        return np.flatnonzero(self._tree[:, bimax.WIDTH] >= self._min_width)

    def _searched(self) -> tuple[Words, int]:
        """The sets that the search intersected, and the size of their universe."""
        return (self._rows, len(self._items)) if self._by_sample else (self._columns, self._samples)


def _enumerate_samples(supports: Ints, samples: int, min_support: int) -> bool:
    """Whether to add samples rather than items, which wastes time on sets that are still too small.

    That pays if most sets of `min_support` samples are closed: they share items that any other lacks.
    """
    if len(supports) <= 2 * samples or min_support > 0.65 * samples:
        return False
    shares = supports[supports >= min_support] / samples
    telling = (shares**min_support * (1 - shares)).sum()
    log_smaller_sets = lgamma(samples + 1) - lgamma(min_support) - lgamma(samples - min_support + 2)
    return len(shares) > 2 * samples and log_smaller_sets <= log(1e8) and telling >= min(2, min_support / 4)
