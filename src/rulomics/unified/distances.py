"""How far apart the classes lie in each gene."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.stats.blocks import centred, column_dots, ratio
from rulomics.unified.nearest import nearest_distances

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
