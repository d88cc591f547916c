"""Which genes predict each other's state."""

from collections.abc import Iterator

import pandas as pd

from rulomics.network.graphml import one_network
from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.network import (
    false_edges_figure,
    network_figure,
    predictors_figure,
    surest_first,
)
from rulomics.report.results import Results
from rulomics.words import counted

_DRAWN = 60
_EDGE_COLUMNS = ["source", "target", "sign", "confidence", "stability"]


def blocks(results: Results) -> Iterator[Block]:
    if "network_edges" not in results:
        return
    alpha = results.settings["network"]["alpha"]
    yield paragraph(
        "An edge says that one gene's level predicts whether another, a target, is high or low: each of "
        f"its intervals is right in at least α = {alpha:.0%} of the samples. Edges are predictive, not "
        "causal. Targets differ between the classes, so many edges only reflect that two genes follow the "
        "same class."
    )
    yield from map(paragraph, results.notes("network_notes"))
    among_targets, with_all = (
        one_network(results["network_edges"], results["network_nodes"], kind) for kind in (1, 2)
    )
    edges = with_all[0]
    if edges.empty:
        return
    if count := len(among_targets[0]):
        drawn = f"{_DRAWN} surest of the " if count > _DRAWN else ""
        yield results.figure(
            "network",
            network_figure(*among_targets, most=_DRAWN, case=results.data.case, kind=results.data.kind),
            f"Type 1: the {drawn}{counted(count, 'edge')} among the targets. An arrow points at the gene "
            "that is predicted.",
        )
    yield results.figure(
        "predictors",
        predictors_figure(*with_all),
        f"Type 2: all genes as predictors give {counted(len(edges), 'edge')}; these genes predict the most "
        "targets. Stability is the share of bootstrap samples in which an edge is found again.",
    )
    yield results.figure(
        "false_edges",
        false_edges_figure(results["network_summary"]),
        "The edges found at each α, and those found after shuffling the targets. Trust an α at which the "
        "two lie far apart.",
    )
    yield results.table("network_edges", _readable(edges), "The edges, surest first.")
    if len(modules := results["network_modules"]):
        yield results.table("network_modules", modules, "Densely connected groups of genes (MCODE).")


def _readable(edges: pd.DataFrame) -> pd.DataFrame:
    """With the symbols too, where they are not the ids."""
    symbols = [f"{end}_symbol" for end in ("source", "target")]
    telling = (edges[symbols[0]] != edges["source"]) & (edges[symbols[0]] != "")
    return surest_first(edges).filter([*symbols * bool(telling.any()), *_EDGE_COLUMNS])
