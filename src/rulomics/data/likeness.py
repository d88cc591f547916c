"""What the values say of the samples: which are near-duplicates, and which are unlike all others."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints, Singles

FEWEST_GENES = 10  #: with fewer, samples can be alike by chance
_GENES_FOR_COPIES = 20
_GENES_READ = 10_000
_GENES_COMPARED = 2000
_LARGEST_SET = 12  # more samples that are alike are a subtype or a batch
_ROWS_AT_ONCE = 256
# A set's distance is from each member to the farthest, as a share of that to the nearest other sample.
_COPIES = 0.3
_NEAR = 0.5
_NEAR_FOR_FEW = 0.7  # for two or three among many: a subtype can be this close, but is larger
_NEAR_IF_USUAL = 0.85  # unrelated patients can be this close, but only a few in any study
_MOST_WELLS = 4
_FEWEST_IN_A_BATCH = 6
_TINY = 1e-12


class NearDuplicates(NamedTuple):
    """Sets of rows that are far more alike than any is to another sample."""

    copies: list[Ints]  #: with identical values
    replicates: list[Ints]


def near_duplicates(
    values: Floats, conditions: Sequence[Ints], batches: Sequence[Ints] = ()
) -> NearDuplicates:
    """Find the samples that were measured more than once, from their values alone.

    `conditions` are sets of rows that were treated alike, such as a class. The wells of one condition
    may be near-duplicates too, yet each was treated on its own, so they are no replicates. Each of
    `batches` numbers the samples by a technical field, whose effect may hide a replicate in another batch.
    """
    found = NearDuplicates(_copies(values) if values.shape[1] >= _GENES_FOR_COPIES else [], [])
    if values.shape[1] < FEWEST_GENES or len(values) < 4:
        return found
    taken = np.zeros(len(values), dtype=bool)
    profiles = _profiles(values)
    views = [
        profiles,
        *(_without(profiles, one) for one in batches if np.bincount(one).min() >= _FEWEST_IN_A_BATCH),
    ]
    for rows, distance in (one for view in views for one in _tight_sets(view, values.shape[1])):
        around = [len(condition) for condition in conditions if np.isin(rows, condition).all()]
        # Two of a condition's few wells are often the closer by chance.
        are_wells = len(rows) in around or (
            distance >= _COPIES and min(around, default=np.inf) <= _MOST_WELLS
        )
        if not taken[rows].all() and not are_wells:
            found.replicates.append(rows)
            taken[rows] = True
    found.replicates.sort(key=min)
    return found


def _copies(values: Floats) -> list[Ints]:
    alike = defaultdict(list)
    for at, row in enumerate(values):
        alike[hashlib.sha256(np.ascontiguousarray(row).data).digest()].append(at)
    return [np.array(rows) for rows in alike.values() if len(rows) > 1]


def _without(profiles: Singles, batches: Ints) -> Singles:
    means = np.array([profiles[batches == batch].mean(axis=0) for batch in range(batches.max() + 1)])
    return profiles - means[batches]


def _tight_sets(profiles: Singles, genes: int) -> list[tuple[Ints, float]]:
    """Sets of samples that are each other's nearest by a wide margin, with their distances; largest first."""
    samples = len(profiles)
    largest = min(_LARGEST_SET, samples - 2)
    neighbours, distances = _nearest(profiles, largest + 1)
    # In d dimensions one neighbour is r times as far as the next with the chance r^d. Genes are
    # correlated, so they are taken to span a third as many dimensions.
    by_chance = (0.05 / samples) ** (3 / genes)
    sets = []
    for size in range(largest, 1, -1):
        candidates, counts = np.unique(np.sort(neighbours[:, :size]), axis=0, return_counts=True)
        for rows in candidates[counts == size]:
            distance = float(distances[rows, size - 1].mean() / (distances[rows, size].mean() + _TINY))
            if distance < min(_NEAR_IF_USUAL, by_chance ** (1 / (size - 1))):
                sets.append((rows, distance))

    def are_usual(some: list[Ints], fewest: int, share: float) -> bool:
        return len(some) >= fewest and len(np.unique(np.concatenate(some))) >= share * samples

    bounds = np.full(largest + 1, _NEAR)  # by size
    small = samples // 6
    bounds[: min(small, 3) + 1] = _NEAR_FOR_FEW
    if are_usual([rows for rows, distance in sets if distance < _NEAR_FOR_FEW], 3, 1):
        bounds[:] = _NEAR_FOR_FEW
    if are_usual([rows for rows, _ in sets if len(rows) <= small], 5, 0.5):
        bounds[: small + 1] = _NEAR_IF_USUAL
    return [(rows, distance) for rows, distance in sets if distance < bounds[len(rows)]]


def _profiles(values: Floats) -> Singles:
    """Samples × the more variable genes, each standardised, so that no few genes set the distances."""
    profiles = _comparable(values)
    spreads = _standardise(profiles.T)
    count = min(max(len(spreads) // 2, 200), _GENES_COMPARED)
    return np.nan_to_num(profiles[:, np.argsort(-spreads, kind="stable")[:count]], copy=False)


def _comparable(values: Floats) -> Singles:
    """Evenly spaced genes, with each sample's mean made 0 and its standard deviation 1."""
    some = values[:, :: -(-values.shape[1] // _GENES_READ)].astype(np.float32)
    _standardise(some)
    return some


def _standardise(rows: Singles) -> Floats:
    """Give each row the mean 0 and the standard deviation 1, in place. Returns the former deviations."""
    known = ~np.isnan(rows)
    counts = np.maximum(known.sum(axis=1), 1)
    rows -= (rows.sum(axis=1, where=known, dtype=np.float64) / counts)[:, None]
    spreads = np.sqrt(np.square(rows).sum(axis=1, where=known, dtype=np.float64) / counts)
    rows /= spreads[:, None] + _TINY
    return spreads


def _nearest(profiles: Singles, count: int) -> tuple[Ints, Floats]:
    """Each sample and its nearest neighbours, `count` in all, with their distances."""
    lengths = np.square(profiles).sum(axis=1)
    neighbours, distances = [], []
    for start in range(0, len(profiles), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        squares = np.maximum(lengths[rows, None] + lengths - 2 * profiles[rows] @ profiles.T, 0)
        np.fill_diagonal(squares[:, start:], -1)
        near = np.argpartition(squares, count - 1, axis=1)[:, :count]
        order = np.lexsort((near, np.take_along_axis(squares, near, axis=1)))
        neighbours.append(np.take_along_axis(near, order, axis=1))
        distances.append(np.take_along_axis(squares, neighbours[-1], axis=1))
    return np.concatenate(neighbours), np.sqrt(np.maximum(np.concatenate(distances), 0), dtype=np.float64)


_FEWEST_FOR_OUTLIERS = 8
_OUTLIER_DEVIATIONS, _OUTLIER_FOLD = 4.0, 2.5


def outliers(values: Floats, labels: Ints) -> Bools:
    """The samples that correlate far less with every class's average than the others do with the best."""
    if values.shape[1] < FEWEST_GENES or len(values) < _FEWEST_FOR_OUTLIERS:
        return np.zeros(len(values), dtype=bool)
    profiles = np.nan_to_num(_comparable(values), copy=False)
    members = labels == np.unique(labels)[:, None]
    sums = members @ profiles
    # A sample is left out of its own class's average, which it would otherwise draw towards itself.
    own, products = np.square(profiles).sum(axis=1), sums @ profiles.T
    lengths = np.square(sums).sum(axis=1)[:, None] - members * (2 * products - own)
    correlations = (products - members * own) / np.sqrt(np.maximum(lengths * own, 1))
    unlike = np.log(np.maximum(1 - correlations.max(axis=0), 1e-5))
    # A class may be more varied than the others, so a sample must stand out from its own too.
    usual = np.maximum(np.median(unlike), np.array([np.median(unlike[rows]) for rows in members]) @ members)
    spread = 1.4826 * np.median(abs(unlike - np.median(unlike)))
    return unlike - usual > max(_OUTLIER_DEVIATIONS * spread, np.log(_OUTLIER_FOLD))
