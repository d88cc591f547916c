"""The rules that can be made for one class, laid out so that a rule is counted on bitsets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.discretise.bitsets import pack

# The columns of `Space.limits`.
LOWEST, HIGHEST, MEAN, WIDTH, LEAST_HIGH, MOST_HIGH, SCALE = range(7)
_BUCKETS_PER_SAMPLE = 4


class Space(NamedTuple):
    """The samples with `low ≤ gene ≤ high` are the difference of two of the gene's `prefixes`."""

    ordered: Floats  #: genes × (samples + 1): rising values, then NaN
    guide: NDArray[np.uint32]  #: genes × buckets: the values below each equal part of the class's range
    prefixes: Words  #: genes × the same × words: the samples before each position
    members: Words  #: the class's samples
    limits: Floats  #: per gene: its spread in the class, the range of its upper bound, buckets per unit
    positives: int
    negatives: int

    @classmethod
    def of(cls, values: Floats, members: Bools, open_above: bool = False) -> "Space":
        """From samples × genes. With `open_above`, every upper bound is infinite."""
        samples, genes = values.shape
        order = np.argsort(values.T)
        ordered = np.full((genes, samples + 1), np.nan)
        ordered[:, :samples] = np.take_along_axis(values.T, order, axis=1)
        prefixes = np.zeros((genes, samples + 1, -(-samples // 64)), dtype=np.uint64)
        bits = np.uint64(1) << (order % 64).astype(np.uint64)
        prefixes[np.arange(genes)[:, None], np.arange(1, samples + 1), order // 64] = bits
        np.bitwise_or.accumulate(prefixes, axis=1, out=prefixes)

        own = values[members]
        lowest, highest = np.nan_to_num(np.fmin.reduce(own)), np.nan_to_num(np.fmax.reduce(own))
        mean = np.nansum(own, axis=0) / np.maximum(np.sum(~np.isnan(own), axis=0), 1)
        upper = np.full((2, genes), np.inf) if open_above else (lowest, highest)
        buckets, width = _BUCKETS_PER_SAMPLE * samples, highest - lowest
        scale = buckets / np.where(width > 1e-300, width, 1.0)
        limits = np.column_stack([lowest, highest, mean, width, *upper, scale])
        guide = _guide((ordered - lowest[:, None]) * scale[:, None], buckets)
        return cls(ordered, guide, prefixes, pack(members), limits, len(own), samples - len(own))

    def take(self, genes: Ints) -> "Space":
        tables = ("ordered", "guide", "prefixes", "limits")
        return self._replace(**{name: getattr(self, name)[genes] for name in tables})


def _guide(places: Floats, buckets: int) -> NDArray[np.uint32]:
    """How many of each row's places lie below 0, 1, ..., `buckets` + 1; and last, how many are known."""
    columns = buckets + 4
    slots = np.nan_to_num(np.clip(np.floor(places) + 1, 0, buckets + 2), nan=buckets + 3).astype(np.intp)
    slots += columns * np.arange(len(places))[:, None]
    counts = np.bincount(slots.ravel(), minlength=columns * len(places)).reshape(-1, columns)
    return counts[:, :-1].cumsum(axis=1, dtype=np.uint32)


class Found(NamedTuple):
    """A rule, `low ≤ gene ≤ high` for each of its genes, with its fitness: sensitivity × specificity."""

    genes: Ints
    low: Floats
    high: Floats
    fitness: float
