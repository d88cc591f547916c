"""How far apart the classes lie in each gene."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Floats, Ints, Singles, Words
from rulomics.kernels import inlined, kernel, unsigned
from rulomics.stats.blocks import centred, column_dots, ratio

_HAUSDORFF_QUANTILE = 0.75
_CHUNK_CELLS = 1 << 17
_ROWS_AT_ONCE = 8


def class_distances(profiles: Floats, labels: Ints, samples: Ints | slice = slice(None)) -> Floats:
    """Three rows, from the chosen `samples` of genes × samples: the largest difference of two classes' means,
    the largest K-th Hausdorff distance of two classes, and the pooled standard deviation.

    Missing values are skipped, and both distances shrink by as much as that widens the standard error.
    """
    rows, labels = np.arange(len(labels))[samples], labels[samples]
    members = [rows[labels == label] for label in range(labels.max() + 1)]
    return np.hstack([_between(profiles[chunk], members) for chunk in chunks(profiles)])


def chunks(profiles: Floats) -> Iterator[slice]:
    """Runs of genes that stay in the processor's cache."""
    size = max(_CHUNK_CELLS // profiles.shape[1], 256)
    return (slice(start, start + size) for start in range(0, len(profiles), size))


def _between(profiles: Floats, members: list[Ints]) -> Floats:
    parts: list[np.ndarray] = [
        np.take(profiles, rows, axis=1).astype(np.float32, copy=False) for rows in members
    ]
    counts, means, squares = np.empty((3, len(parts), len(profiles)))
    for label, part in enumerate(parts):
        part.sort(axis=1)
        counts[label], means[label], deviations = centred(part.T)
        squares[label] = column_dots(deviations, deviations)
    distances = np.zeros((2, len(profiles)))
    for a, b in combinations(range(len(parts)), 2):
        from_a, from_b = nearest_distances(parts[a], parts[b])
        hausdorff = np.maximum(_kth(from_a, counts[a]), _kth(from_b, counts[b]))
        complete = 1 / len(members[a]) + 1 / len(members[b])
        shrinkage = np.sqrt(ratio(complete * counts[a] * counts[b], counts[a] + counts[b]))
        distances = np.fmax(distances, shrinkage * [np.abs(means[a] - means[b]), hausdorff])
    degrees = np.maximum(counts - 1, 0).sum(axis=0)
    return np.vstack([distances, np.sqrt(squares.sum(axis=0) / np.maximum(degrees, 1))], dtype=np.float32)


def _kth(distances: np.ndarray, counts: Floats) -> Floats:
    distances.sort(axis=1)
    return distances[np.arange(len(counts)), np.ceil(_HAUSDORFF_QUANTILE * counts).astype(np.intp) - 1]


def nearest_distances(first: Singles, second: Singles) -> tuple[Singles, Singles]:
    """Row by row, the distance from each value of `first` to the nearest in `second`, and the reverse.

    Rows ascend and end in their NaNs, if any. A NaN gives NaN, as does a row whose other has no value.
    """
    distances = np.empty(first.shape, np.float32), np.empty(second.shape, np.float32)
    places = np.empty((2, _ROWS_AT_ONCE, max(first.shape[1], second.shape[1]) + 1), np.uint32)
    _merge(first, second, np.empty(_ROWS_AT_ONCE, np.uint64), places, *distances)
    return distances


@kernel
def _merge(
    first: Singles,
    second: Singles,
    taken: Words,
    places: NDArray[np.uint32],
    from_first: Singles,
    from_second: Singles,
) -> None:
    """A step of a merge must wait for the one before, so several rows take turns, without a branch.

    `taken` is how many of a row's steps took from `first`.
    """
    firsts, seconds, one = unsigned(first.shape[1]), unsigned(second.shape[1]), unsigned(1)
    for top in range(0, len(first), _ROWS_AT_ONCE):
        rows = unsigned(min(_ROWS_AT_ONCE, len(first) - top))
        for row in range(rows):
            taken[row] = 0
        for step in range(firsts + seconds):
            for row in range(rows):
                i, j, gene = taken[row], step - taken[row], unsigned(top) + row
                places[0, row, i], places[1, row, j] = j, i
                left, right = first[gene, min(i, firsts - one)], second[gene, min(j, seconds - one)]
                second_is_next = (j < seconds) & ((right <= left) | np.isnan(left) | (i == firsts))
                taken[row] = i + unsigned(not second_is_next)
        for row in range(rows):
            gene = unsigned(top) + row
            _to_neighbours(first[gene], places[0, row], second[gene], from_first[gene])
            _to_neighbours(second[gene], places[1, row], first[gene], from_second[gene])


@inlined
def _to_neighbours(values: Singles, places: NDArray[np.uint32], others: Singles, distances: Singles) -> None:
    """`places` says how many of `others` come before each value."""
    for at in range(len(values)):
        left = abs(values[at] - others[np.uint32(max(int(places[at]) - 1, 0))])
        right = abs(values[at] - others[np.uint32(min(places[at], len(others) - 1))])
        distances[at] = right if right < left else left
