from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from rulomics.network.mcode import find_modules


def modules(edges, legacy=False):
    return find_modules(*np.array(edges, dtype=np.intp).reshape(-1, 2).T, legacy)


def reference(graph):
    """The published algorithm, with networkx's cores."""
    weights = {}
    for node in graph:
        around = graph.subgraph([node, *graph[node]])
        k = max(nx.core_number(around).values())
        weights[node] = k * nx.density(nx.k_core(around)) if len(graph[node]) > 1 else 0
    unseen, found = set(graph), []
    for seed in sorted(graph, key=lambda node: (-round(weights[node], 9), node)):
        if seed in unseen:
            heavy = [node for node in unseen if weights[node] >= weights[seed] - 0.2 * weights[seed]]
            cluster = nx.node_connected_component(graph.subgraph(heavy), seed)
            unseen -= cluster
            if core := nx.k_core(graph.subgraph(cluster), 2):
                found.append((sorted(core), pytest.approx(nx.density(core) * len(core))))
    return sorted(found, key=lambda module: module[0])


@pytest.mark.parametrize("seed", range(8))
def test_modules_agree_with_networkx(seed):
    graph = nx.planted_partition_graph(5, 9, 0.45, 0.02, seed=seed, directed=True)
    found = modules(list(graph.edges))
    assert found
    assert sorted((one.nodes.tolist(), one.score) for one in found) == reference(graph.to_undirected())
    assert [one.edges for one in found] == [len(graph.subgraph(one.nodes.tolist()).edges) for one in found]
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)


def test_a_complete_graph_is_one_module():
    (module,) = modules(list(combinations(range(16), 2)))
    assert (len(module.nodes), module.score, module.density) == (16, 16, 0.5)


def test_only_legacy_counting_makes_a_core_of_reciprocal_pairs():
    path = [(0, 1), (1, 0), (1, 2), (2, 1), (2, 3), (3, 2)]
    assert not modules(path)
    assert [(one.nodes.tolist(), one.score) for one in modules(path, legacy=True)] == [([1, 2], 1.0)]


def test_no_edges_give_no_modules():
    assert modules([]) == []
