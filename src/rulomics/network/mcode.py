"""MCODE (Bader and Hogue 2003): dense modules of a graph, with the plugin's default settings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rulomics.arrays import Bools, Floats, Ints

_SCORE_CUTOFF = 0.2
_DEPTH = 100


@dataclass(frozen=True, eq=False)
class Module:
    nodes: Ints
    edges: int  #: directed, so that a reciprocal pair is two
    score: float  #: density × nodes

    @property
    def density(self) -> float:
        """The share of the possible directed edges; the paper's "clustering coefficient"."""
        return self.edges / (len(self.nodes) * (len(self.nodes) - 1))


def find_modules(sources: Ints, targets: Ints, legacy: bool = False) -> list[Module]:
    """The modules of a directed graph without loops, best first.

    Direction is ignored. `legacy` counts as the plugin did in 2011: a reciprocal pair is two edges,
    and density is edges / nodes².
    """
    nodes, ends = np.unique(np.r_[sources, targets], return_inverse=True)
    directed = ends.reshape(2, -1)
    graph = _Graph(directed if legacy else _without_reciprocals(directed), len(nodes), legacy)
    weights = graph.weights()
    seen = np.zeros(len(nodes), dtype=bool)
    modules = []
    for seed in np.argsort(-weights, kind="stable").tolist():
        if seen[seed]:
            continue
        cluster = graph.grow(seed, weights, seen)
        core = _core(graph.edges_among(cluster), 2) if len(cluster) > 1 else directed[:, :0]
        if core.size:
            members = cluster[np.unique(core)]
            edges = np.count_nonzero(np.isin(directed, members).all(axis=0))
            modules.append(Module(nodes[members], int(edges), _density(core, legacy) * len(members)))
    return sorted(modules, key=lambda module: -module.score)


class _Graph:
    """A graph from 2 × edges of nodes. Few nodes have edges coming in, so nodes × those is a dense table."""

    def __init__(self, edges: Ints, size: int, legacy: bool) -> None:
        self.legacy = legacy
        heads, head = np.unique(edges[1], return_inverse=True)
        self.head_of = np.full(size, -1)
        self.head_of[heads] = np.arange(len(heads))
        self.points_at = np.zeros((size, len(heads)), dtype=bool)
        self.points_at[edges[0], head] = True
        both_ways = (np.r_[edges[0], edges[1]], np.r_[edges[1], edges[0]])
        adjacent = csr_array((np.ones(edges.size, dtype=bool), both_ways), shape=(size, size))
        self.neighbours = np.split(adjacent.indices, adjacent.indptr[1:-1])[:size]

    def edges_among(self, nodes: Ints) -> Ints:
        """The edges between `nodes`, as positions in it."""
        heads = np.flatnonzero(self.head_of[nodes] >= 0)
        tails, head = np.nonzero(self.points_at[nodes[:, None], self.head_of[nodes[heads]]])
        return np.array([tails, heads[head]])

    def weights(self) -> Floats:
        """Per node: k × the density of the highest k-core among it and its neighbours."""
        weights = np.zeros(len(self.neighbours))
        for node, others in enumerate(self.neighbours):
            if len(others) > 1:
                k, core = _highest_core(self.edges_among(np.append(others, node)))
                weights[node] = k * _density(core, self.legacy)
        return weights

    def grow(self, seed: int, weights: Floats, seen: Bools) -> Ints:
        """The seed's cluster: unseen nodes of nearly its weight, reached through such nodes. Marks them."""
        least = weights[seed] - _SCORE_CUTOFF * weights[seed]
        rings = [np.array([seed])]
        seen[seed] = True
        while len(rings[-1]) and len(rings) <= _DEPTH:
            reached = np.concatenate([self.neighbours[node] for node in rings[-1]])
            rings.append(np.unique(reached[~seen[reached] & (weights[reached] >= least)]))
            seen[rings[-1]] = True
        return np.sort(np.concatenate(rings))


def _without_reciprocals(edges: Ints) -> Ints:
    pairs = edges.min(axis=0) * (edges.max(initial=0) + 1) + edges.max(axis=0)
    return edges[:, np.unique(pairs, return_index=True)[1]]


def _core(edges: Ints, k: int) -> Ints:
    """The edges that remain when nodes of degree under `k` are removed again and again."""
    while not (kept := np.bincount(edges.ravel())[edges].min(axis=0) >= k).all():
        edges = edges[:, kept]
    return edges


def _highest_core(edges: Ints) -> tuple[int, Ints]:
    while True:
        k = int(np.bincount(edges.ravel())[edges].min())
        inner = _core(edges, k + 1)
        if not inner.size:
            return k, edges
        edges = inner


def _density(edges: Ints, legacy: bool) -> float:
    nodes = int(np.count_nonzero(np.bincount(edges.ravel())))
    return edges.shape[1] / (nodes**2 if legacy else nodes * (nodes - 1) / 2)
