"""Genes whose expression and methylation move in opposite directions."""

from collections.abc import Iterator

from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.methylation import changes_figure, opposed_figure
from rulomics.report.results import Results

_RULES = 5  # of each kind and class


def blocks(results: Results) -> Iterator[Block]:
    if "methylation_genes" not in results:
        return
    yield from map(paragraph, results.notes("methylation_notes"))
    if len(genes := results["methylation_genes"]):
        yield results.figure(
            "changes",
            changes_figure(genes),
            "Each gene's change in expression against its change in methylation. The coloured genes differ "
            "in both, in opposite directions, as expected where methylation silences a gene.",
        )
    if len(opposed := results["methylation_opposed"]):
        yield results.figure(
            "opposed",
            opposed_figure(results["methylation_values"]),
            "The genes with the most negative correlation; each dot is a sample.",
        )
        yield results.table(
            "methylation_opposed",
            opposed,
            "Genes that are up and hypomethylated, or down and hypermethylated.",
        )
    if len(rules := results["methylation_rules"]):
        yield results.table(
            "methylation_rules",
            rules.groupby(["kind", "class"]).head(_RULES)[["kind", "class", "rule", "samples", "confidence"]],
            "StatBicRM's best rules in each kind of data, on the shared samples and genes. Methylation is in "
            "M values: above a cut is hypermethylated, and below it hypomethylated.",
        )
