"""The `network` analysis of a data set: its targets, its two networks, their tables and GraphML."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.dataset import Dataset, symbol_or_id
from rulomics.errors import InputError
from rulomics.network.degrees import degrees, direction_tests, in_degree_test, patterns
from rulomics.network.edges import ALPHAS, SMALL_STUDY, Targets, cuts_once
from rulomics.network.infer import chance_edges, checked_alphas, edge_table, is_up, signed_edges, uncut_note
from rulomics.network.mcode import Module, find_modules
from rulomics.stats.ranking import best_genes

_CANDIDATES_PER_TARGET = 20
_MODULE_COLUMNS = ["module", "nodes", "edges", "density", "score", "genes"]
_TESTS = {1: direction_tests, 2: in_degree_test}
_MANY_FALSE = 0.1


@dataclass(frozen=True)
class Networks:
    tables: dict[str, pd.DataFrame]  #: edges, nodes, modules, degrees, patterns, tests and summary
    notes: list[str]


def analyse_networks(
    data: Dataset,
    *,
    targets: int | Sequence[str] = 20,
    alpha: float = 0.8,
    alphas: Sequence[float] = ALPHAS,
    treatment: str = "corrected",
    bootstraps: int = 100,
    permutations: int = 20,
    seed: int = 0,
) -> Networks:
    """Edges, degrees and tests over the grid `alphas`; nodes, modules and patterns at `alpha`.

    `targets` is a number of the best genes, or their ids or symbols. Type 1 has the edges among the
    targets, and Type 2 those from all genes.
    """
    grid = checked_alphas([alpha, *alphas])
    cut, notes = _choose_targets(data, targets, cuts_once(len(data.samples), treatment))
    status = np.where(is_up(data), "up", "down")
    own = pd.Series(status[cut.columns], cut.columns)
    edges = signed_edges(data, cut, grid.min(), treatment)

    parts: dict[str, list[pd.DataFrame]] = {}
    for kind, sources in {1: cut.columns, 2: np.arange(len(data.genes))}.items():
        found = edges[edges["type"] <= kind]
        drawn = found[found["confidence"] >= alpha]
        modules = find_modules(drawn["source"], drawn["target"], legacy=treatment == "published")
        counts = degrees(found, own, grid)
        tests = [_TESTS[kind](counts[counts["alpha"] == level]).assign(alpha=level) for level in grid]
        chance = chance_edges(data, cut, sources, grid, treatment, permutations, seed)
        for name, table in {
            "nodes": _nodes(drawn, cut.columns, status, modules).assign(alpha=alpha),
            "modules": _modules(modules, data.gene_names),
            "degrees": counts,
            "tests": pd.concat(tests),
            "summary": _summary(found, grid, chance),
        }.items():
            parts.setdefault(name, []).append(table.assign(type=kind))

    tables = {name: pd.concat(pair, ignore_index=True) for name, pair in parts.items()}
    tables["patterns"] = patterns(edges[(edges["type"] == 1) & (edges["confidence"] >= alpha)], own)
    tables = {name: _named(table, data) for name, table in tables.items()}
    tables["edges"] = edge_table(data, edges, grid, treatment, bootstraps, seed)
    return Networks(tables, notes + (_notes(tables, cut, alpha, treatment) if len(cut) else []))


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


def best_targets(data: Dataset, count: int, once: bool = False) -> Targets:
    """The genes that best separate the classes and have a cut, with one probe for each symbol."""
    candidates = best_genes(data.values, data.labels, _CANDIDATES_PER_TARGET * count)
    cut = Targets.of(data.values, data.labels, candidates, once)
    return cut.take(np.flatnonzero(~pd.Index(data.gene_names[cut.columns]).duplicated())[:count])


def named_columns(data: Dataset, names: Sequence[str]) -> Ints:
    """The columns of gene ids or symbols. A symbol stands for all its probes."""
    symbols = pd.Series(data.symbols).str.split(" /// ").explode()
    known = pd.concat([pd.Series(data.genes), symbols[symbols != ""]])
    known = known[known.isin(names)]
    if absent := [name for name in names if name not in set(known)]:
        raise InputError(
            f"{data.name}: network.targets: no gene has the id or symbol {', '.join(absent)}. "
            "Spell them as the columns gene and symbol of genes.tsv do."
        )
    return pd.unique(np.concatenate([known.index[known == name] for name in names]))


def _choose_targets(data: Dataset, wanted: int | Sequence[str], once: bool) -> tuple[Targets, list[str]]:
    if not isinstance(wanted, int):
        columns = named_columns(data, wanted)
        cut = Targets.of(data.values, data.labels, columns, once)
        uncut = data.gene_names[np.setdiff1d(columns, cut.columns)].tolist()
        return cut, [uncut_note(uncut)] if uncut else []
    cut = best_targets(data, wanted, once)
    if not len(cut):
        return cut, ["There is no network: none of the best genes has a cut that separates the classes."]
    few = f"Only {len(cut)} of the best genes have a cut that separates the classes; they are the targets."
    return cut, [few] if len(cut) < wanted else []


def _nodes(edges: pd.DataFrame, targets: Ints, status: np.ndarray, modules: list[Module]) -> pd.DataFrame:
    genes = np.r_[targets, np.setdiff1d(edges["source"], targets)]
    module = {node: number for number, found in enumerate(modules, 1) for node in found.nodes.tolist()}
    table = degrees(edges, pd.Series(status[genes], genes), [0])
    table.insert(2, "role", np.where(table.index < len(targets), "target", "source"))
    return table.assign(module=table["gene"].map(module).astype("Int64"))


def _modules(modules: list[Module], names: Texts) -> pd.DataFrame:
    rows = [
        (number, len(found.nodes), found.edges, found.density, found.score, ", ".join(names[found.nodes]))
        for number, found in enumerate(modules, 1)
    ]
    return pd.DataFrame(rows, columns=_MODULE_COLUMNS)


def _summary(edges: pd.DataFrame, alphas: Floats, chance: Floats) -> pd.DataFrame:
    counts = (edges["confidence"].to_numpy() >= alphas[:, None]).sum(axis=1)
    share = np.minimum(chance / np.where(counts, counts, np.nan), 1)
    return pd.DataFrame({"alpha": alphas, "edges": counts, "false_edges": chance, "false_share": share})


def _named(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """With ids and symbols in place of the columns in `gene`, and the columns that key a row first."""
    if "gene" in table:
        genes = data.gene_table.iloc[table["gene"]]
        table = table.assign(gene=genes.index, symbol=genes["symbol"].array)
    keys = [key for key in ("type", "alpha", "gene", "symbol") if key in table]
    return table[[*keys, *table.columns.drop(keys)]]


def _notes(tables: dict[str, pd.DataFrame], targets: Targets, alpha: float, treatment: str) -> list[str]:
    summary = tables["summary"].set_index(["type", "alpha"]).loc[2, alpha]
    notes = []
    if not summary["edges"]:
        notes.append(f"No gene predicts a target with a confidence of {alpha:g}.")
    elif tables["modules"].empty:
        notes.append(f"At α = {alpha:g} no part of the network is dense enough to be a module.")
    if targets.once:
        notes.append(f"With over {SMALL_STUDY} samples, each gene is cut only once, into low and high.")
    elif (graded := np.count_nonzero(targets.states.max(axis=1) > 1)) > len(targets) / 2:
        notes.append(
            f"{graded} of the {len(targets)} targets have three states or more, which are hard to predict."
        )
    if summary["false_share"] > _MANY_FALSE:
        notes.append(
            f"At α = {alpha:g} shuffled targets get {summary['false_edges']:,.0f} edges, against the "
            f"{summary['edges']:,.0f} found: about {summary['false_share']:.0%} of those may be chance."
        )
    edges = tables["edges"]
    if idle := np.count_nonzero(~edges["decides"] & (edges["alpha"] == alpha)):
        notes.append(
            f"In {idle:,} edges every rule names the target's usual state, so the source changes no "
            "prediction. In edges.tsv, `decides` is false for them."
        )
    if "stability" in edges and edges["stability"].hasnans:
        notes.append("The edges are so many that only the most confident were given a stability.")
    if treatment == "published":
        notes.append(
            "Under the published treatment every gene without a cut has an edge to any target whose "
            "commonest state has a share of α, so hubs may be artefacts."
        )
    return notes
