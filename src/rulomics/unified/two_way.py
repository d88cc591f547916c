"""Progressive two-way clustering: genes are halved again and again, and each cluster sorts the samples."""

from dataclasses import dataclass, field

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.unified.clustering import asi, davies_bouldin, placed_correctly
from rulomics.unified.distances import chunks

_LEAST_GENES = 5
_MOST_CELLS = 1 << 22  # of the genes that shape the tree


@dataclass
class _Node:
    genes: Ints
    centroid: Floats
    scatter: float
    partition: Ints  #: the samples' clusters
    children: list[int] = field(default_factory=list)


class GeneTree:
    """The clusters of genes × samples at each level. No label is used, only the number of classes.

    `paths` is leaves × levels and holds cluster numbers; `leaves` is each gene's row in it.
    A missing value counts as 0. Of a large matrix, evenly spaced genes are clustered, and the rest are
    sent down their tree.
    """

    def __init__(self, profiles: Floats, classes: int, levels: int, stop_at_rise: bool = False) -> None:
        step = -(-profiles.size // _MOST_CELLS)
        self._profiles, self._classes = _filled(profiles[::step]), classes
        self._nodes: list[_Node] = []
        self.davies_bouldin: list[float] = []
        paths = [[self._add(np.arange(len(self._profiles)))]]
        for _ in range(levels):
            deeper = [[*path, child] for path in paths for child in self._split(path[-1])]
            ends = [self._nodes[path[-1]] for path in deeper]
            index = davies_bouldin(np.array([end.centroid for end in ends]), [end.scatter for end in ends])
            if stop_at_rise and self.davies_bouldin and index > self.davies_bouldin[-1]:
                break
            paths = deeper
            self.davies_bouldin.append(index)
        self.paths = np.array(paths)[:, 1:]
        self.router = self._router()
        self.leaves = np.concatenate([self.router.leaves_of(profiles[chunk]) for chunk in chunks(profiles)])
        for leaf, node in enumerate(self.paths[:, -1]):
            self.leaves[step * self._nodes[node].genes] = leaf
        self.leaf_sizes = np.bincount(self.leaves)
        self._partitions = np.array([node.partition for node in self._nodes])

    def cluster_scores(self, labels: Ints) -> Ints:
        """Leaves × levels: how many samples each cluster on the way to a leaf places correctly."""
        return placed_correctly(self._partitions, labels)[self.paths]

    def scores(self, labels: Ints) -> Floats:
        """Each gene's mean over the levels of its clusters' scores; higher is better."""
        return self.cluster_scores(labels).mean(axis=1)[self.leaves]

    def _router(self) -> "Router":
        forks = [
            at for at in np.unique([0, *self.paths[:, :-1].ravel()]) if len(self._nodes[at].children) == 2
        ]
        steps = np.tile(np.arange(len(self._nodes))[:, None], 2)
        centroids = np.zeros((2, len(forks) + 1, self._profiles.shape[1]), self._profiles.dtype)
        planes = np.full(len(self._nodes), len(forks))
        for plane, at in enumerate(forks):
            steps[at], planes[at] = self._nodes[at].children, plane
            centroids[:, plane] = [self._nodes[child].centroid for child in steps[at]]
        leaves = np.zeros(len(self._nodes), np.intp)
        leaves[self.paths[:, -1]] = np.arange(len(self.paths))
        offsets = np.diff((centroids**2).sum(axis=2), axis=0)[0] / 2
        return Router(centroids[1] - centroids[0], offsets, planes, steps, leaves, self.paths.shape[1])

    def _add(self, genes: Ints) -> int:
        profiles = self._profiles[genes]
        centroid = profiles.mean(axis=0)
        mean_square = np.einsum("ij,ij->i", profiles, profiles).mean() - centroid @ centroid
        partition = asi(profiles.T, self._classes).members
        self._nodes.append(_Node(genes, centroid, float(np.sqrt(max(mean_square, 0))), partition))
        return len(self._nodes) - 1

    def _split(self, at: int) -> list[int]:
        """A cluster's two halves, or itself if a half would be too small."""
        node = self._nodes[at]
        if not node.children:
            node.children = [at]
            if len(node.genes) >= 2 * _LEAST_GENES:
                halves = asi(self._profiles[node.genes], 2).members
                if np.bincount(halves).min() >= _LEAST_GENES:
                    node.children = [self._add(node.genes[halves == half]) for half in (0, 1)]
        return node.children


@dataclass(frozen=True)
class Router:
    """Sends a profile down a tree, to the nearer centroid at each fork."""

    normals: Floats  #: of the plane between each fork's halves; the last is zero, for unsplit clusters
    offsets: Floats
    planes: Ints  #: each cluster's plane
    steps: Ints  #: clusters × 2: where each side of its plane leads
    leaves: Ints  #: each final cluster's leaf
    levels: int

    def leaves_of(self, profiles: Floats) -> Ints:
        sides = (_filled(profiles) @ self.normals.T > self.offsets).view(np.int8)
        rows, at = np.arange(len(profiles)), np.zeros(len(profiles), np.intp)
        for _ in range(self.levels):
            at = self.steps[at, sides[rows, self.planes[at]]]
        return self.leaves[at]


def _filled(profiles: Floats) -> Floats:
    return np.where(np.isnan(profiles), 0, profiles)
