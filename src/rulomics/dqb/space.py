"""The rules that can be made for one class, laid out so that a rule is counted on bitsets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.discretise.bitsets import pack

# The columns of `Space.limits`.
LOWEST, HIGHEST, MEAN, WIDTH, LEAST_HIGH, MOST_HIGH, SCALE = range(7)
_BUCKETS_PER_SAMPLE = 8


class Found(NamedTuple):
    """A rule, `low ≤ gene ≤ high` for each of its genes, with its fitness: sensitivity × specificity."""

    genes: Ints
    low: Floats
    high: Floats
    fitness: float


class Space(NamedTuple):
    """An interval stands for the class's own values within it, `own[gene, start:stop]`, since
    anything wider could only add other samples. It covers `above[gene, start] & below[gene, stop]`."""

    own: Floats  #: genes × (the class's samples + 1): rising values, then NaN
    guide: NDArray[np.uint32]  #: genes × buckets: how many of those lie below each equal part of their range
    above: Words
    below: Words
    limits: Floats  #: per gene: its spread in the class, the range of its upper bound, and buckets per unit
    members: Words
    positives: int
    negatives: int

    @classmethod
    def of(cls, values: Floats, members: Bools, open_above: bool = False) -> "Space":
        """From samples × genes. With `open_above`, every upper bound is infinite."""
        positives = int(members.sum())
        own = np.full((values.shape[1], positives + 1), np.nan)
        own[:, :-1] = np.sort(values[members].T)
        lowest, highest = np.nan_to_num(own[:, 0]), np.nan_to_num(np.fmax.reduce(own, axis=1))
        mean = np.nansum(own, axis=1) / np.maximum(np.sum(~np.isnan(own), axis=1), 1)
        buckets, width = _BUCKETS_PER_SAMPLE * positives, highest - lowest
        scale = buckets / np.where(width > 1e-300, width, 1.0)
        upper = np.full((2, len(own)), np.inf) if open_above else (lowest, highest)
        limits = np.column_stack([lowest, highest, mean, width, *upper, scale])
        guide = _guide((own - lowest[:, None]) * scale[:, None], buckets)
        return cls(
            own,
            guide,
            *_sides(values.T, own, open_above),
            limits,
            pack(members),
            positives,
            len(values) - positives,
        )

    def take(self, genes: Ints) -> "Space":
        return self._replace(**{name: getattr(self, name)[genes] for name in self._fields[:5]})


def _sides(genes: Floats, own: Floats, open_above: bool) -> tuple[Words, Words]:
    """Genes × positions × words: the samples from each own value up, and up to the one before it."""
    order, rows = np.argsort(genes), np.arange(len(genes))[:, None]
    prefixes = np.zeros((len(genes), genes.shape[1] + 1, -(-genes.shape[1] // 64)), dtype=np.uint64)
    prefixes[rows, np.arange(1, genes.shape[1] + 1), order // 64] = np.uint64(1) << (order % 64).astype(
        np.uint64
    )
    np.bitwise_or.accumulate(prefixes, axis=1, out=prefixes)
    tops = np.full(own.shape, np.inf) if open_above else np.insert(own[:, :-1], 0, -np.inf, axis=1)
    starts, stops = np.zeros((2, *own.shape), dtype=np.intp)
    for at, ordered in enumerate(genes[rows, order]):
        starts[at], stops[at] = ordered.searchsorted(own[at]), ordered.searchsorted(tops[at], "right")
    return ~prefixes[rows, starts], prefixes[rows, stops]


def _guide(places: Floats, buckets: int) -> NDArray[np.uint32]:
    """How many of each row's places, which run from 0 to `buckets`, lie below 0, 1, ..., `buckets` + 1."""
    columns = buckets + 3
    slots = np.fmin(np.floor(places) + 1, columns - 1).astype(np.intp)  # NaN goes to a column that is cut off
    slots += columns * np.arange(len(places))[:, None]
    counts = np.bincount(slots.ravel(), minlength=columns * len(places)).reshape(-1, columns)
    return counts[:, :-1].cumsum(axis=1, dtype=np.uint32)
