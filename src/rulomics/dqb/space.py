"""The rules that can be made for one class, laid out for counting on bitsets, and their rule model."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.discretise.bitsets import pack
from rulomics.discretise.mdl import sort_genes
from rulomics.rules.conditions import Conditions
from rulomics.rules.model import RuleModel, membership

Positions = NDArray[np.uint32]

# The columns of `Space.limits`.
MIN, MAX, MEAN, WIDTH, HIGH_MIN, HIGH_MAX, SCALE = range(7)
_BUCKETS_PER_SAMPLE = 8


class Found(NamedTuple):
    """A rule, `low ≤ gene ≤ high` for each of its genes, with its fitness: sensitivity × specificity."""

    genes: Ints
    low: Floats
    high: Floats
    fitness: float


class Space(NamedTuple):
    """One class's genes, sorted so that the samples in an interval are quick to find.

    An interval stands for the class's own values within it, `own[gene, first:last]`, since anything
    wider could only add other samples. It covers `order[gene, starts[gene, first] : stops[gene, last]]`.

    The samples between two positions are the difference of two prefixes. Beyond 128 samples only some
    prefixes are kept, so that memory grows with the samples and not with their square.
    """

    own: Floats  #: genes × (the class's samples + 1): rising values, then NaN
    guide: Positions  #: genes × buckets: how many of those lie below each equal part of their range
    starts: Positions
    stops: Positions
    order: Positions  #: genes × samples: all samples, by rising value
    prefixes: Words  #: genes × rows × words: row `r` is the set `order[gene, : r << shift]`
    limits: Floats  #: per gene: its spread in the class, the range of its upper bound, and buckets per unit
    shift: int
    members: Words
    positives: int
    negatives: int

    @classmethod
    def of(cls, values: Floats, members: Bools, open_above: bool = False) -> "Space":
        """From samples × genes. With `open_above`, every upper bound is infinite."""
        ordered, order, sizes = sort_genes(values)
        ordered[np.arange(len(values)) >= sizes[:, None]] = np.nan
        positives, is_own = int(members.sum()), members[order]
        own = np.full((len(order), positives + 1), np.nan)
        starts, stops = np.zeros((2, *own.shape), dtype=np.uint32)
        own[:, :-1], starts[:, :-1], stops[:, 1:] = (
            table[is_own].reshape(-1, positives) for table in (ordered, *_ties(ordered))
        )
        starts[:, -1] = len(values)
        if open_above:
            stops[:] = sizes[:, None]

        limits, words = _limits(own, open_above), pack(members)
        shift = max((len(words) - 1).bit_length() - 1, 0)  # which leaves at most two words a value
        prefixes = _prefixes(order, len(words), shift)
        tables = own, _guide(own, limits), starts, stops, order.astype(np.uint32), prefixes, limits
        return cls(*tables, shift, words, positives, len(values) - positives)

    def take(self, genes: Ints) -> "Space":
        per_gene = self._fields[: self._fields.index("shift")]
        return self._replace(**{name: getattr(self, name)[genes] for name in per_gene})


def _ties(ordered: Floats) -> tuple[Ints, Ints]:
    """For each position in rows of rising values, where its run of equal values starts and stops."""
    size, differs = ordered.shape[1], ordered[:, 1:] != ordered[:, :-1]
    starts, stops = np.zeros(ordered.shape, dtype=np.intp), np.full(ordered.shape, size)
    np.copyto(starts[:, 1:], np.arange(1, size), where=differs)
    np.copyto(stops[:, :-1], np.arange(1, size), where=differs)
    return np.maximum.accumulate(starts, axis=1), np.minimum.accumulate(stops[:, ::-1], axis=1)[:, ::-1]


def _limits(own: Floats, open_above: bool) -> Floats:
    known = ~np.isnan(own)
    lowest, highest = np.where(known[:, 0], [own[:, 0], np.fmax.reduce(own, axis=1)], 0.0)
    mean, width = np.nansum(own, axis=1) / np.maximum(known.sum(axis=1), 1), highest - lowest
    scale = _BUCKETS_PER_SAMPLE * (own.shape[1] - 1) / np.where(width > 1e-300, width, 1.0)
    upper = np.full((2, len(own)), np.inf) if open_above else (lowest, highest)
    return np.column_stack([lowest, highest, mean, width, *upper, scale])


def _prefixes(order: Ints, words: int, shift: int) -> Words:
    genes, samples = order.shape
    rows = 1 + (np.arange(samples) >> shift)  # the first that holds each position
    prefixes = np.zeros((genes, rows[-1] + 1, words), dtype=np.uint64)
    cells = (np.arange(genes)[:, None] * prefixes.shape[1] + rows) * words + (order >> 6)
    np.add.at(prefixes.ravel(), cells.ravel(), np.uint64(1) << (order & 63).astype(np.uint64).ravel())
    return np.bitwise_or.accumulate(prefixes, axis=1, out=prefixes)


def _guide(own: Floats, limits: Floats) -> Positions:
    """How many of each gene's values lie below bucket 0, 1, and so on, to one beyond its highest value's."""
    columns = _BUCKETS_PER_SAMPLE * (own.shape[1] - 1) + 3
    buckets = np.floor((own - limits[:, [MIN]]) * limits[:, [SCALE]])
    slots = np.fmin(buckets + 1, columns - 1).astype(np.intp)  # NaN goes to a column that is cut off
    slots += columns * np.arange(len(own))[:, None]
    counts = np.bincount(slots.ravel(), minlength=columns * len(own)).reshape(-1, columns)
    return counts[:, :-1].cumsum(axis=1, dtype=np.uint32)


def rule_model(
    rules: Sequence[Found], classes: Ints, weights: Floats, units: Floats, labels: Ints, voting: str
) -> RuleModel:
    """The rules, of the given `classes`, heaviest first. `units` is per gene, and `labels` per sample."""
    order = np.argsort(-weights, kind="stable")
    ranked = [rules[at] for at in order]
    genes = np.array([gene for rule in ranked for gene in rule.genes], dtype=np.intp)
    low, high = [low for rule in ranked for low in rule.low], [high for rule in ranked for high in rule.high]
    ends = np.cumsum([0, *(len(rule.genes) for rule in ranked)])
    members = membership([range(start, end) for start, end in pairwise(ends)], len(genes))
    conditions = Conditions.of(genes, low=low, high=high, unit=units[genes])
    return RuleModel(
        conditions, members, classes[order], weights[order], np.bincount(labels) / len(labels), voting
    )
