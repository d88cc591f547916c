"""The `network` analysis of a data set: its targets, its two networks, and their tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.confounding import declared_strata
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.identity import find_genes
from rulomics.network.degrees import degrees, direction_tests, in_degree_test, patterns
from rulomics.network.edges import ALPHAS, Targets
from rulomics.network.infer import checked_alphas, edge_table, is_up, tested_edges, uncut_note
from rulomics.network.mcode import Module, find_modules
from rulomics.network.within_class import WithinClass
from rulomics.stats.batch_effects import without_batch_effects
from rulomics.stats.gene_test import FDR
from rulomics.stats.ranking import best_genes

_CANDIDATES_PER_TARGET = 20
_MODULE_COLUMNS = ["module", "nodes", "edges", "density", "score", "genes"]
_TESTS = {1: direction_tests, 2: in_degree_test}


@dataclass(frozen=True)
class Networks:
    tables: dict[str, pd.DataFrame]  #: edges, nodes, modules, degrees, patterns, tests and summary
    notes: list[str]


def analyse_networks(
    data: Dataset,
    q_values: Floats,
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

    `q_values` are the gene test's; a gene without one is undetected, and no source. `targets` is a number of
    the differential genes, or ids and symbols. Type 1 has the edges among the targets, and Type 2 those from
    all genes.
    """
    grid, corrected = checked_alphas([alpha, *alphas]), treatment == "corrected"
    within = WithinClass.of(data, permutations, seed, undetected=np.isnan(q_values))
    data = replace(data, values=without_batch_effects(data))
    cut, notes = _choose_targets(data, np.flatnonzero(q_values <= FDR), targets, corrected)
    status = np.where(is_up(data), "up", "down")
    own = pd.Series(status[cut.columns], cut.columns)
    edges, false = tested_edges(data, cut, grid.min(), within)

    parts: dict[str, list[pd.DataFrame]] = {}
    for kind, test in _TESTS.items():
        found = edges[edges["type"] <= kind]
        drawn = found[found["confidence"] >= alpha]
        modules = find_modules(drawn["source"], drawn["target"], legacy=not corrected)
        counts = degrees(found, own, grid)
        tests = [test(counts[counts["alpha"] == level]).assign(alpha=level) for level in grid]
        for name, table in {
            "nodes": _nodes(drawn, cut.columns, status, modules).assign(alpha=alpha),
            "modules": _modules(modules, data.gene_names),
            "degrees": counts,
            "tests": pd.concat(tests),
            "summary": _summary(found, false[false["type"] <= kind], grid, permutations),
        }.items():
            parts.setdefault(name, []).append(table.assign(type=kind))

    tables = {name: pd.concat(pair, ignore_index=True) for name, pair in parts.items()}
    tables["patterns"] = patterns(edges[(edges["type"] == 1) & (edges["confidence"] >= alpha)], own)
    tables = {name: _named(table, data) for name, table in tables.items()}
    tables["edges"] = edge_table(data, edges, grid, corrected, bootstraps, seed)
    return Networks(tables, notes + (_notes(data, tables, alpha, corrected) if len(cut) else []))


def best_targets(data: Dataset, among: Ints, count: int, corrected: bool = True) -> Targets:
    """Of the columns `among`, those that best separate the classes and have a cut; one probe a symbol."""
    if len(among):
        among = among[
            best_genes(data.take(columns=among).values, data.labels, _CANDIDATES_PER_TARGET * count)
        ]
    cut = Targets.of(data.values, data.labels, among, corrected)
    return cut.take(np.flatnonzero(~pd.Index(data.gene_names[cut.columns]).duplicated())[:count])


def named_columns(data: Dataset, names: Sequence[str]) -> Ints:
    """The columns of gene ids or symbols, old ones too. A symbol stands for all its probes."""
    found = find_genes(names, data.genes, data.symbols, shared=True)
    if absent := [name for name, columns in zip(names, found, strict=True) if not columns]:
        raise InputError(
            f"{data.name}: network.targets: no gene has the id or symbol {', '.join(absent)}. "
            "Spell them as the columns gene and symbol of genes.tsv do."
        )
    return pd.unique(np.concatenate(found))


def _choose_targets(
    data: Dataset, differential: Ints, wanted: int | Sequence[str], corrected: bool
) -> tuple[Targets, list[str]]:
    if not isinstance(wanted, int):
        columns = named_columns(data, wanted)
        cut = Targets.of(data.values, data.labels, columns, corrected)
        uncut = data.gene_names[np.setdiff1d(columns, cut.columns)].tolist()
        return cut, [uncut_note(uncut)] if uncut else []
    cut = best_targets(data, differential, wanted, corrected)
    if not len(cut):
        why = "has a cut that separates the classes" if len(differential) else "was found"
        return cut, [f"There is no network: its targets are differential genes, and none {why}."]
    few = f"The targets are all the differential genes with a cut that separates the classes: {len(cut)}."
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


def _summary(edges: pd.DataFrame, false: pd.DataFrame, alphas: Floats, shuffles: int) -> pd.DataFrame:
    counts, chance = (
        (rows["confidence"].to_numpy() >= alphas[:, None]).sum(axis=1) for rows in (edges, false)
    )
    chance = chance / (shuffles or np.nan)
    share = np.minimum(chance / np.where(counts, counts, np.nan), 1)
    return pd.DataFrame({"alpha": alphas, "edges": counts, "false_edges": chance, "false_share": share})


def _named(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """With ids and symbols in place of the columns in `gene`, and the columns that key a row first."""
    if "gene" in table:
        genes = data.gene_table.iloc[table["gene"]]
        table = table.assign(gene=genes.index, symbol=genes["symbol"].array)
    keys = [key for key in ("type", "alpha", "gene", "symbol") if key in table]
    return table[[*keys, *table.columns.drop(keys)]]


def _notes(data: Dataset, tables: dict[str, pd.DataFrame], alpha: float, corrected: bool) -> list[str]:
    summary = tables["summary"].set_index(["type", "alpha"]).loc[2, alpha]
    tested = corrected and not np.isnan(summary["false_edges"])
    notes = []
    if not summary["edges"]:
        beyond = ", beyond what the classes explain" if tested else ""
        notes.append(f"No gene predicts a target with a confidence of {alpha:g}{beyond}.")
    elif tables["modules"].empty:
        notes.append(f"At α = {alpha:g} no part of the network is dense enough to be a module.")
    if not tested:
        notes.append("The edges were not tested, so many may only say that both genes follow the class.")
    if not corrected and summary["false_share"] > FDR:
        notes.append(
            f"At α = {alpha:g}, targets that are shuffled within their classes get "
            f"{summary['false_edges']:,.0f} edges, against the {summary['edges']:,.0f} found."
        )
    if not corrected:
        notes.append(
            "Under the published treatment every gene without a cut has an edge to any target whose "
            "commonest state has a share of α, so hubs may be artefacts."
        )
    if declared_strata(data).any():
        notes.append(
            "Edges were tested within each batch and cohort. Cuts are on the scale of an average one."
        )
    if "stability" in tables["edges"] and tables["edges"]["stability"].hasnans:
        notes.append("The edges are so many that only the most confident were given a stability.")
    return notes
