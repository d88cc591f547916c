"""How far apart the classes lie in each gene."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.unified.nearest import nearest_in_class

_HAUSDORFF_QUANTILE = 0.75
_CHUNK_CELLS = 1 << 17


class Distances:
    """Genes × samples, sorted once so that each labelling of the samples takes linear time."""

    def __init__(self, profiles: Floats) -> None:
        self._centred = np.ascontiguousarray(profiles - profiles.mean(axis=1, keepdims=True), np.float32)
        self._places = np.argsort(self._centred, axis=1).astype(np.uint32)
        self._ascending = np.sort(self._centred, axis=1)
        self._squares = np.einsum("ij,ij->i", self._centred, self._centred)

    def between(self, labels: Ints) -> Floats:
        """Three rows: the largest difference of two classes' means, the largest K-th Hausdorff distance of
        two classes, and the pooled standard deviation."""
        sizes = np.bincount(labels)
        averaging = (labels == np.arange(len(sizes))[:, None]) / sizes[:, None]
        means = averaging.astype(np.float32) @ self._centred.T
        within = np.maximum(self._squares - sizes.astype(np.float32) @ means**2, 0)
        deviations = np.sqrt(within / max(len(labels) - len(sizes), 1))
        return np.array([np.ptp(means, axis=0), self._hausdorff(labels, sizes), deviations])

    def _hausdorff(self, labels: Ints, sizes: Ints) -> Floats:
        slots = np.argsort(np.argsort(labels, kind="stable")).astype(np.uint32)
        spans = list(zip(np.cumsum(sizes) - sizes, np.cumsum(sizes), strict=True))
        nearest = np.empty_like(self._ascending)
        largest = np.zeros_like(self._squares)
        for target in spans:
            nearest_in_class(self._ascending, self._places, slots, target[0], target[1] - 1, nearest)
            for start, stop in (span for span in spans if span != target):
                kth = ceil(_HAUSDORFF_QUANTILE * (stop - start)) - 1
                largest = np.maximum(largest, np.sort(nearest[:, start:stop], axis=1)[:, kth])
        return largest


def chunks(profiles: Floats) -> Iterator[slice]:
    """Runs of genes whose `Distances` stay in the processor's cache."""
    size = max(_CHUNK_CELLS // profiles.shape[1], 256)
    return (slice(start, start + size) for start in range(0, len(profiles), size))


def class_distances(profiles: Floats, labels: Ints, samples: Ints | slice = slice(None)) -> Floats:
    """`Distances.between` for one labelling of the chosen samples."""
    return np.hstack(
        [Distances(profiles[chunk, samples]).between(labels[samples]) for chunk in chunks(profiles)]
    )
