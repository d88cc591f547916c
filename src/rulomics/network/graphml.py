"""One network of the tables, and its GraphML file for Cytoscape."""

import re
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from rulomics.data.dataset import symbol_or_id

_NOT_XML = re.compile(
    "[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
)  # and a carriage return, which XML drops


def one_network(edges: pd.DataFrame, nodes: pd.DataFrame, kind: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of edges.tsv and nodes.tsv that make up the network of Type `kind`."""
    nodes = nodes[nodes["type"] == kind]
    return edges[(edges["type"] <= kind) & edges["alpha"].isin(nodes["alpha"])], nodes


def write_graphml(edges: pd.DataFrame, nodes: pd.DataFrame, path: str | Path | BinaryIO) -> None:
    """Nodes are keyed by gene id. Cytoscape shows their `name`: the symbol, or else the id."""
    import networkx as nx

    nodes = nodes.assign(name=symbol_or_id(nodes["symbol"], nodes["gene"]))
    graph = nx.DiGraph()
    graph.add_nodes_from((row["gene"], row) for row in _records(nodes.drop(columns=["type", "alpha"])))
    links = _records(edges.drop(columns=["source_symbol", "target_symbol"]))
    graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in links)
    nx.write_graphml_xml(graph, path)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """GraphML has no missing value, so such attributes are left out."""
    rows = table.to_dict("records")
    return [{key: _as_xml(value) for key, value in row.items() if pd.notna(value)} for row in rows]


def _as_xml(value: Any) -> Any:
    """XML cannot hold most control characters even as entities, so they are spelt out, as in `\\x01`."""
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], value) if isinstance(value, str) else value
