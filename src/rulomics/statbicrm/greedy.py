"""Growing rules greedily, for classes whose closed itemsets are too many to search or never pure."""

import numpy as np

from rulomics.arrays import Bools, Words
from rulomics.discretise.bitsets import pack

_SEEDS = 200
_ITEMS = 1000


def grown_sample_sets(items: Bools, in_class: Bools, min_support: int) -> Words:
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
