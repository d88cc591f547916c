"""How far apart the classes lie in each gene."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Floats, Ints, Singles
from rulomics.kernels import inlined, kernel
from rulomics.stats.blocks import centred, column_dots, ratio

_HAUSDORFF_QUANTILE = 0.75
_CHUNK_CELLS = 1 << 17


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


@kernel
def nearest_distances(first: Singles, second: Singles) -> tuple[Singles, Singles]:
    """Row by row, the distance from each value of `first` to the nearest in `second`, and the reverse.

    Rows ascend and end in their NaNs, if any. A NaN gives NaN, as does a row whose other has no value.
    """
    from_first, from_second = np.empty(first.shape, np.float32), np.empty(second.shape, np.float32)
    first_places, second_places = np.empty(first.shape[1], np.uint32), np.empty(second.shape[1], np.uint32)
    for row in range(len(first)):
        # Merging the rows without a branch saves up to a quarter of the whole analysis.
        i = j = np.uint32(0)
        while i < first.shape[1] and j < second.shape[1]:
            first_places[i], second_places[j] = j, i
            second_is_next = (second[row, j] <= first[row, i]) | np.isnan(first[row, i])
            i, j = np.uint32(i + (not second_is_next)), np.uint32(j + second_is_next)
        first_places[i:], second_places[j:] = j, i
        _to_neighbours(first[row], first_places, second[row], from_first[row])
        _to_neighbours(second[row], second_places, first[row], from_second[row])
    return from_first, from_second


@inlined
def _to_neighbours(values: Singles, places: NDArray[np.uint32], others: Singles, distances: Singles) -> None:
    """`places` says how many of `others` come before each value."""
    for at in range(len(values)):
        left = abs(values[at] - others[np.uint32(max(int(places[at]) - 1, 0))])
        right = abs(values[at] - others[np.uint32(min(places[at], len(others) - 1))])
        distances[at] = right if right < left else left
