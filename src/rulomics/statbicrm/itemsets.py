"""Closed itemsets: the biclusters that BiMax finds in a boolean matrix."""

from collections.abc import Sequence
from functools import cached_property
from math import comb
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import pack, unpack
from rulomics.errors import InputError
from rulomics.statbicrm import bimax
from rulomics.statbicrm.incidence import everything, shared, sizes, transposed


class Itemset(NamedTuple):
    """The positions of some items and of all samples that have them. They share no further item."""

    items: tuple[int, ...]
    samples: tuple[int, ...]

    @property
    def support(self) -> int:
        return len(self.samples)


def closed_itemsets(matrix: ArrayLike, min_support: int = 1, min_items: int = 1) -> "ClosedItemsets":
    """Every closed itemset of a boolean samples × items matrix with enough samples and items."""
    cells = np.asarray(matrix)
    if cells.ndim != 2 or (cells.dtype != np.bool_ and not np.isin(cells, (0, 1)).all()):
        raise InputError("The matrix must be samples × items and hold only True and False, or 1 and 0.")
    for name, count in (("min_support", min_support), ("min_items", min_items)):
        if not (isinstance(count, Real) and float(count) >= 1 and float(count).is_integer()):
            raise InputError(f"{name} is a count, so it must be a whole number from 1 up, not {count!r}.")
    columns = transposed(pack(cells.astype(np.bool_, copy=False)), cells.shape[1])
    return ClosedItemsets(columns, len(cells), int(min_support), int(min_items))


class ClosedItemsets(Sequence[Itemset]):
    """A sequence of `Itemset`, held as a tree of 16 bytes a set and spelt out on demand.

    `columns` holds each item's samples. With a `budget`, `complete` tells whether the search ended.
    """

    def __init__(
        self, columns: Words, samples: int, min_support: int, min_items: int, budget: float = np.inf
    ) -> None:
        supports = sizes(columns)
        order = np.argsort(supports, kind="stable")
        self._items = order[supports[order] >= min_support]
        self._samples, self._columns = samples, columns[self._items]
        self._rows = transposed(self._columns, samples)
        self._by_sample = _enumerate_samples(supports[self._items], samples, min_support)
        if self._by_sample:
            self._tree, self.effort = bimax.search(self._columns, self._rows, min_items, min_support, budget)
        else:
            self._tree, self.effort = bimax.search(self._rows, self._columns, min_support, min_items, budget)
        self.complete = self.effort < budget
        self._wide_enough = self._tree[:, bimax.WIDTH] >= (min_support if self._by_sample else min_items)
        self._length = int(np.count_nonzero(self._wide_enough))

    @property
    def supports(self) -> Ints:
        """Each itemset's number of samples."""
        return (
            sizes(self.sample_sets())
            if self._by_sample
            else self._tree[self._nodes, bimax.HEIGHT].astype(np.intp)
        )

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
        return np.flatnonzero(self._wide_enough)

    def _searched(self) -> tuple[Words, int]:
        """The sets that the search intersected, and the size of their universe."""
        return (self._rows, len(self._items)) if self._by_sample else (self._columns, self._samples)


def _enumerate_samples(supports: Ints, samples: int, min_support: int) -> bool:
    """Whether to add samples rather than items, which wastes time on sets that are still too small.

    That pays if most sets of `min_support` samples are closed: they share items that any other lacks.
    """
    if len(supports) <= 2 * samples or min_support > 0.65 * samples or comb(samples, min_support - 1) > 10**8:
        return False
    shares = supports / samples
    return bool((shares**min_support * (1 - shares)).sum() >= min(2, min_support / 4))
