"""Genes whose expression and methylation move in opposite directions."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from rulomics.report.page import Block, figure, file_table, paragraph
from rulomics.report.style import DOWN, GREY, UP, class_colours, new_figure, shortened
from rulomics.result_files import ResultFiles

_RULES = 5  # of each kind and class


def blocks(results: ResultFiles) -> Iterator[Block]:
    if "methylation/genes.tsv" not in results:
        return
    yield from map(paragraph, results["methylation/notes.txt"])
    if len(genes := results["methylation/genes.tsv"]):
        yield figure(
            "changes",
            changes_figure(genes),
            "Each gene's change in expression against its change in methylation. The coloured genes differ "
            "in both, in opposite directions, as expected where methylation silences a gene.",
        )
    if len(opposed := results["methylation/opposed.tsv"]):
        yield figure(
            "opposed",
            opposed_figure(results["methylation/values.tsv"]),
            "The genes with the most negative correlation; each dot is a sample.",
        )
        yield file_table(
            "methylation/opposed.tsv",
            opposed,
            "Genes that are up and hypomethylated, or down and hypermethylated.",
        )
    if len(rules := results["methylation/rules.tsv"]):
        yield file_table(
            "methylation/rules.tsv",
            rules.groupby(["kind", "class"]).head(_RULES)[["kind", "class", "rule", "samples", "confidence"]],
            "StatBicRM's best rules in each kind of data, on the shared samples and genes. Methylation is in "
            "M values: above a cut is hypermethylated, and below it hypomethylated.",
        )


_COLOURS = {"": GREY, "up and hypo": UP, "down and hyper": DOWN}


def changes_figure(genes: pd.DataFrame) -> Figure:
    """From methylation/genes.tsv: each gene's change in expression against its change in methylation."""
    figure, axes = new_figure(6.4, 4.8)
    for pattern, colour in _COLOURS.items():
        rows = genes[genes["pattern"].fillna("") == pattern]
        style = {"color": colour, "markersize": 5 if pattern else 2, "rasterized": True}
        label = f"{pattern or 'other'} ({len(rows):,})"
        axes.plot(rows["beta_difference"], rows["log_fold_change"], ".", label=label, **style)
    axes.axhline(0, color="black", linewidth=0.5)
    axes.axvline(0, color="black", linewidth=0.5)
    axes.set(xlabel="difference in methylation (beta)", ylabel="log2 fold change in expression")
    figure.legend(loc="outside upper center", ncols=3, markerscale=2)
    return figure


def opposed_figure(values: pd.DataFrame) -> Figure:
    """From methylation/values.tsv: a panel per gene, with each sample's expression against its beta value."""
    genes, colours = list(values.groupby("gene", sort=False)), class_colours(values["class"])
    across, down = min(len(genes), 3), -(-len(genes) // 3)
    figure, grid = new_figure(1.2 + 2.4 * across, 0.6 + 2.2 * down, nrows=down, ncols=across, squeeze=False)
    panels = grid.flat[: len(genes)]
    for spare in grid.flat[len(genes) :]:
        spare.remove()
    for axes, (gene, rows) in zip(panels, genes, strict=True):
        for name, samples in rows.groupby("class"):
            axes.plot(samples["beta"], samples["expression"], "o", color=colours[str(name)], markersize=3.5)
        axes.set(title=shortened(str(gene)), xlim=(0, 1))
    figure.supxlabel("methylation (beta)", fontsize=9)
    figure.supylabel("expression (log2)", fontsize=9)
    names = [shortened(name) for name in colours]
    figure.legend(panels[0].lines, names, loc="outside upper center", ncols=min(len(names), 4))
    return figure
