"""A network as GraphML, for Cytoscape."""

from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from rulomics.data.dataset import symbol_or_id


def one_network(edges: pd.DataFrame, nodes: pd.DataFrame, kind: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of edges.tsv and nodes.tsv that make up the network of Type `kind`."""
    nodes = nodes[nodes["type"] == kind]
    return edges[(edges["type"] <= kind) & edges["alpha"].isin(nodes["alpha"])], nodes


def write_graphml(edges: pd.DataFrame, nodes: pd.DataFrame, path: str | Path) -> None:
    """Nodes are keyed by gene id. Cytoscape shows their `name`: the symbol, or else the id."""
    nodes = nodes.assign(name=symbol_or_id(nodes["symbol"], nodes["gene"]))
    graph = nx.DiGraph()
    graph.add_nodes_from((row["gene"], row) for row in _records(nodes.drop(columns=["type", "alpha"])))
    links = _records(edges.drop(columns=["source_symbol", "target_symbol"]))
    graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in links)
    nx.write_graphml(graph, path)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """GraphML has no missing value, so such attributes are left out."""
    return [{key: value for key, value in row.items() if pd.notna(value)} for row in table.to_dict("records")]
