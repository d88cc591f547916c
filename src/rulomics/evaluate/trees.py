"""The trees of a random forest, grown on binned values: ten times as fast as sorting each node's samples."""

from typing import NamedTuple, Self

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.kernels import kernel

_BINS = 32
_GENES_DRAWN = 10_007  # a prime, so that nodes don't meet the same sets of genes again


class Trees(NamedTuple):
    """Trees × nodes. A sample goes to the node `child` or, if its `gene` is above the `cut`, to the next."""

    gene: Ints
    cut: Floats
    child: Ints  #: 0 at a leaf
    label: Ints

    @classmethod
    def grow(cls, values: Floats, labels: Ints, draws: Ints, rng: np.random.Generator) -> Self:
        """Grow a tree to pure leaves for each row of `draws`, which says how often it drew each sample.

        Each node takes the split of least Gini impurity among √genes random genes.
        """
        samples, genes = values.shape
        ordered, ends = np.sort(values, axis=0), np.unique(np.arange(1, _BINS) * samples // _BINS).clip(1)
        cuts = (ordered[ends - 1] + ordered[ends]) / 2
        bins = np.zeros((genes, samples), np.uint8)
        for row in cuts:
            bins += (values > row).T
        drawn = rng.permutation(np.arange(max(_GENES_DRAWN, genes)) % genes)
        nodes = np.zeros((6, 2 * samples), np.intp)
        counts = np.zeros((_BINS + 2, labels.max() + 1))
        trees, at = [], 0
        for weights in draws.astype(np.float64):
            rows = np.flatnonzero(weights)
            size, at = _grow(bins, labels, weights, rows, drawn, at, int(genes**0.5), nodes, counts)
            trees.append(nodes[:4, :size].copy())
        padded = np.zeros((4, len(trees), max(tree.shape[1] for tree in trees)), np.intp)
        for number, tree in enumerate(trees):
            padded[:, number, : tree.shape[1]] = tree
        gene, cut, child, label = padded
        return cls(gene, cuts[cut, gene], child, label)

    def votes(self, values: Floats) -> Ints:
        """Trees × samples: the class of the leaf that each sample reaches."""
        trees, samples = np.arange(len(self.gene))[:, None], np.arange(len(values))
        nodes = np.zeros((len(trees), len(values)), np.intp)
        while (children := self.child[trees, nodes]).any():
            is_above = values[samples, self.gene[trees, nodes]] > self.cut[trees, nodes]
            nodes = np.where(children > 0, children + is_above, nodes)
        return self.label[trees, nodes]


_GENE, _CUT, _CHILD, _LABEL, _START, _END = range(6)  # the rows of `nodes`
_ALL, _BELOW = _BINS, _BINS + 1  # the last rows of `counts`, which is bins × classes


@kernel
def _grow(
    bins: np.ndarray,
    labels: Ints,
    weights: Floats,
    rows: Ints,
    drawn: Ints,
    at: int,
    tries: int,
    nodes: Ints,
    counts: Floats,
) -> tuple[int, int]:
    """Fill `nodes` with a tree of the genes `drawn` from `at` on. Returns its size and the next `at`."""
    classes, node, size = counts.shape[1], 0, 1
    nodes[_START, 0], nodes[_END, 0] = 0, len(rows)
    while node < size:
        start, end, total, most = nodes[_START, node], nodes[_END, node], 0.0, 0.0
        for label in range(classes):
            counts[_ALL, label] = 0
        for place in range(start, end):
            label = labels[rows[place]]
            counts[_ALL, label] += weights[rows[place]]
            total += weights[rows[place]]
            if counts[_ALL, label] > most:
                most, nodes[_LABEL, node] = counts[_ALL, label], label
        nodes[_CHILD, node], best, tried = 0, 0.0, 0
        while most < total and (tried < tries or (best == 0 and tried < len(bins))):
            gene, at, tried = drawn[at % len(drawn)], at + 1, tried + 1
            for place in range(start, end):
                counts[bins[gene, rows[place]], labels[rows[place]]] += weights[rows[place]]
            for label in range(classes):
                counts[_BELOW, label] = 0
            below, last = 0.0, 0
            for level in range(_BINS):
                here = left = right = 0.0
                for label in range(classes):
                    here += counts[level, label]
                if here == 0:
                    continue
                for label in range(classes):
                    left += counts[_BELOW, label] ** 2
                    right += (counts[_ALL, label] - counts[_BELOW, label]) ** 2
                    counts[_BELOW, label] += counts[level, label]
                    counts[level, label] = 0
                if below > 0 and left / below + right / (total - below) > best:
                    best = left / below + right / (total - below)
                    # Halfway across the empty bins; ties go up and down in turn.
                    nodes[_GENE, node], nodes[_CUT, node] = gene, (last + level - 1 + at % 2) // 2
                below, last = below + here, level
        if best > 0:
            middle = start
            for place in range(start, end):
                if bins[nodes[_GENE, node], rows[place]] <= nodes[_CUT, node]:
                    rows[middle], rows[place] = rows[place], rows[middle]
                    middle += 1
            nodes[_START, size], nodes[_END, size] = start, middle
            nodes[_START, size + 1], nodes[_END, size + 1] = middle, end
            nodes[_CHILD, node], size = size, size + 2
        node += 1
    return size, at
