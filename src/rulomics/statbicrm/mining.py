"""The pure closed itemsets of highest support: those whose samples all belong to one class."""

from dataclasses import dataclass

import numpy as np

from rulomics.arrays import Bools, Ints, Words
from rulomics.discretise.bitsets import distinct, pack, shared, sizes, transposed
from rulomics.statbicrm.itemsets import ClosedItemsets

MIN_ITEMS = 2
BUDGET = 200_000_000  #: the effort of `bimax.search` that one class may take
_BLOCK_WORDS = 1 << 18
_SEEDS, _ITEMS = 200, 1000  # the rules that are grown greedily, and the items that they may use


@dataclass(frozen=True, eq=False)
class Mined:
    """One class's itemsets, by falling support."""

    itemsets: Words
    supports: Ints
    misses: Ints  #: the samples of other classes that have the itemset
    unsearched: int = 0  #: the support below which pure itemsets that belong here may have been missed


class ClassMiner:
    """Mines a class of a boolean samples × items matrix, whose best items come first."""

    def __init__(self, items: Bools, in_class: Bools, min_support: int) -> None:
        self._items, self._in_class, self._min_support = items, in_class, min_support
        rows, self._width = pack(items), items.shape[1]
        self._rows, self._others = rows[in_class], transposed(rows[~in_class], self._width)

    def top_pure(self, count: int) -> Mined:
        """The `count` pure closed itemsets of highest support; among equals, the longest.

        If the search runs out of `BUDGET`, rules grown greedily fill up the list.
        """
        sample_sets, searched = self._search(count)
        if searched <= self._min_support or len(sample_sets) >= count:
            return self._best(sample_sets, count)
        grown = self._pure(_grown_sample_sets(self._items, self._in_class, self._min_support))
        sample_sets = np.concatenate([sample_sets, grown])
        return self._best(sample_sets[distinct(sample_sets)], count, unsearched=searched)

    def purest(self, count: int) -> Mined:
        """Itemsets grown greedily towards purity, for a class that has no pure one."""
        grown = _grown_sample_sets(self._items, self._in_class, self._min_support)
        return self._best(grown[distinct(grown)], count)

    def _search(self, count: int) -> tuple[Words, int]:
        """The samples of pure itemsets, mined at falling supports; and the lowest support mined in full."""
        size, columns = len(self._rows), transposed(self._rows, self._width)
        pure, searched, seen = columns[:0], size + 1, 0
        budget, step, may_double = BUDGET, 1, True
        while searched > self._min_support and len(pure) < count and step and budget > 0:
            support = max(self._min_support, searched - step)
            closed = ClosedItemsets(columns, size, support, MIN_ITEMS, budget if step == 1 else budget / 4)
            budget -= closed.effort
            if closed.complete or step == 1:
                sample_sets = closed.sample_sets()
                pure = np.concatenate([pure, self._pure(sample_sets[sizes(sample_sets) < searched])])
            if closed.complete:
                # In a large class, one sample less may add few itemsets; longer steps then save searches.
                step = 2 * step if may_double and len(closed) <= 1.5 * seen else max(1, step // 2)
                searched, seen = support, len(closed)
            else:
                step, may_double = step // 2, False
        return pure, searched

    def _pure(self, sample_sets: Words) -> Words:
        kept = [
            ~self._other_samples(itemsets).any(axis=1) & (sizes(itemsets) >= MIN_ITEMS)
            for itemsets in map(self._itemsets, self._blocks(sample_sets))
        ]
        return sample_sets[np.concatenate(kept)]

    def _best(self, sample_sets: Words, count: int, unsearched: int = 0) -> Mined:
        """Remaining ties are settled by the items, so the order of the samples does not matter."""
        sample_sets = sample_sets[_leading(sizes(sample_sets), count)]
        lengths = np.concatenate([sizes(self._itemsets(block)) for block in self._blocks(sample_sets)])
        supports = sizes(sample_sets)
        merits = supports * (self._width + 1) + lengths
        leading = _leading(merits, count)
        itemsets = self._itemsets(sample_sets[leading])
        order = distinct(itemsets)
        order = order[np.argsort(-merits[leading[order]], kind="stable")][:count]
        itemsets = itemsets[order]
        return Mined(itemsets, supports[leading[order]], sizes(self._other_samples(itemsets)), unsearched)

    def _itemsets(self, sample_sets: Words) -> Words:
        return shared(sample_sets, self._rows, self._width)

    def _other_samples(self, itemsets: Words) -> Words:
        """Each itemset's samples outside the class."""
        return shared(itemsets, self._others, len(self._items) - len(self._rows))

    def _blocks(self, sample_sets: Words) -> list[Words]:
        """Parts whose itemsets take little memory."""
        return np.array_split(sample_sets, 1 + len(sample_sets) * self._rows.shape[1] // _BLOCK_WORDS)


def _grown_sample_sets(items: Bools, in_class: Bools, min_support: int) -> Words:
    """The class's samples that match each of some rules. Only the first `_ITEMS` items are tried.

    A rule starts empty, at one sample of the class. It takes that sample's item of highest FOIL gain
    until it is pure or no item makes it purer.
    """
    own, others = (items[rows, :_ITEMS].astype(np.float32) for rows in (in_class, ~in_class))
    seeds = own[np.arange(_SEEDS) * len(own) // _SEEDS] > 0
    # So that rules differ, each may use only a share of the items: from all down to a twentieth.
    rng = np.random.default_rng(0)
    seeds &= rng.random(seeds.shape) < rng.permutation(np.geomspace(1, 0.05, _SEEDS))[:, None]
    hits, misses = (np.ones((len(seeds), len(part)), np.float32) for part in (own, others))
    growing = np.flatnonzero(seeds.any(axis=1))
    while len(growing):
        right, wrong = hits[growing].sum(axis=1, keepdims=True), misses[growing].sum(axis=1, keepdims=True)
        kept, left = hits[growing] @ own, misses[growing] @ others
        useful = seeds[growing] & (left * right < wrong * kept) & (kept >= min_support)
        gains = kept * (np.log1p(wrong / right) - np.log1p(left / np.maximum(kept, 1)))
        can_grow = useful.any(axis=1)
        growing, chosen = growing[can_grow], np.where(useful, gains, -np.inf).argmax(axis=1)[can_grow]
        hits[growing] *= own.T[chosen]
        misses[growing] *= others.T[chosen]
    return pack(hits[misses.sum(axis=1) < len(others)] > 0)


def _leading(merits: Ints, count: int) -> Ints:
    """The positions of the `count` highest merits, and of any that tie with the last."""
    return np.flatnonzero(merits >= (np.sort(merits)[-count] if count < len(merits) else 0))
