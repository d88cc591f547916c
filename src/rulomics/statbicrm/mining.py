"""The pure closed itemsets of highest support: those whose samples all belong to one class."""

from dataclasses import dataclass

import numpy as np

from rulomics.arrays import Bools, Ints, Words
from rulomics.discretise.bitsets import pack
from rulomics.statbicrm.greedy import grown_sample_sets
from rulomics.statbicrm.incidence import shared, sizes, transposed
from rulomics.statbicrm.itemsets import ClosedItemsets

MIN_ITEMS = 2
BUDGET = 100_000_000  #: the effort of `bimax.search` that one class may take


@dataclass(frozen=True, eq=False)
class Mined:
    """One class's itemsets, by falling support."""

    itemsets: Words
    supports: Ints
    searched: int  #: every pure closed itemset of at least this support was seen
    exact: bool  #: whether none was left out that has more support than one that was kept
    capped: bool  #: whether there were as many as were asked for


def top_pure_itemsets(items: Bools, in_class: Bools, count: int, min_support: int) -> Mined:
    """The `count` closed itemsets of highest support that no sample outside the class has.

    The class's own closed itemsets are mined at falling supports until enough are pure. If that takes more
    than `BUDGET`, rules grown greedily fill up the list. Ties go to longer itemsets.
    """
    pool = _Pool(items, in_class)
    searched, budget, step, galloping = pool.size + 1, BUDGET, 1, True
    seen = 0
    while searched > min_support and len(pool.supports) < count and step and budget > 0:
        support = max(min_support, searched - step)
        closed = ClosedItemsets(pool.columns, pool.size, support, MIN_ITEMS, budget / (1 if step == 1 else 3))
        budget -= closed.effort
        if closed.complete or step == 1:
            pool.add(closed.sample_sets()[closed.supports < searched])
        if closed.complete:
            # In a large class, one sample less may add few itemsets; longer steps then save searches.
            step = 2 * step if galloping and len(closed) < 1.5 * seen + 1 else max(1, step // 2)
            searched, seen = support, len(closed)
        else:
            step, galloping = step // 2, False

    exact = searched <= min_support or len(pool.supports) >= count
    if not exact:
        pool.add(grown_sample_sets(items, in_class, min_support))
    itemsets, supports = pool.best(count)
    return Mined(itemsets, supports, searched, exact, len(supports) == count)


class _Pool:
    """The pure itemsets found so far."""

    def __init__(self, items: Bools, in_class: Bools) -> None:
        rows, self._width = pack(items), items.shape[1]
        self._rows, self._others = rows[in_class], transposed(rows[~in_class], self._width)
        self.size, self._other_size = len(self._rows), len(rows) - len(self._rows)
        self.columns = transposed(self._rows, self._width)
        self._itemsets, self.supports = rows[:0], np.empty(0, np.intp)

    def add(self, sample_sets: Words) -> None:
        """Keep the itemsets of those closed sets of the class's samples that are pure and long enough."""
        itemsets = shared(sample_sets, self._rows, self._width)
        kept = ~shared(itemsets, self._others, self._other_size).any(axis=1) & (sizes(itemsets) >= MIN_ITEMS)
        self._itemsets = np.concatenate([self._itemsets, itemsets[kept]])
        self.supports = np.concatenate([self.supports, sizes(sample_sets[kept])])

    def best(self, count: int) -> tuple[Words, Ints]:
        """The first `count` distinct itemsets and their supports, whatever the order of the samples."""
        merits = self.supports * (self._width + 1) + sizes(self._itemsets)
        as_bytes = self._itemsets.view(f"V{8 * self._itemsets.shape[1]}").ravel()
        distinct = np.unique(as_bytes, return_index=True)[1]
        order = distinct[np.argsort(-merits[distinct], kind="stable")][:count]
        return self._itemsets[order], self.supports[order]
