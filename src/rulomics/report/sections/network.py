"""Which genes predict each other's state."""

from collections.abc import Iterator

from rulomics.network.graphml import one_network
from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.network import false_edges_figure, network_figure, predictors_figure
from rulomics.report.results import Results
from rulomics.report.words import counted

_EDGE_COLUMNS = ["source", "source_symbol", "target", "target_symbol", "sign", "confidence", "stability"]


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
        yield paragraph("No edge was found at this α.")
        return
    if len(among_targets[0]):
        yield results.figure(
            "network",
            network_figure(*among_targets),
            f"Type 1: the {counted(len(among_targets[0]), 'edge')} among the targets. An arrow points at "
            "the gene that is predicted.",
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
    columns = [column for column in _EDGE_COLUMNS if column in edges]
    yield results.table(
        "network_edges",
        edges[columns].sort_values(columns[-1], ascending=False, kind="stable"),
        "The edges, surest first.",
    )
    if len(modules := results["network_modules"]):
        yield results.table("network_modules", modules, "Densely connected groups of genes (MCODE).")
