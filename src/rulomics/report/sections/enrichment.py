"""The functions that the rules' and the modules' genes share."""

from collections.abc import Iterator

from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.enrichment import terms_figure
from rulomics.report.results import Results

_LISTS_DRAWN = 4
_COLUMNS = ["list", "library", "name", "hits", "size", "fold", "q_value", "genes"]


def blocks(results: Results) -> Iterator[Block]:
    if "enrichment_terms" not in results:
        return
    yield from map(paragraph, results.notes("enrichment_notes"))
    terms = results["enrichment_terms"]
    if terms.empty or not terms["significant"].any():
        return
    terms = terms[terms["significant"]]
    richest = terms["list"].value_counts().index[:_LISTS_DRAWN]
    yield results.figure(
        "terms",
        terms_figure(terms[terms["list"].isin(richest)]),
        "The surest terms of the gene lists that have most. The background is the genes that were measured. "
        "Genes that vary together are chosen together, so a term can describe a list whose rules predict "
        "no better than chance.",
    )
    yield results.table(
        "enrichment_terms",
        terms.sort_values("q_value", kind="stable")[_COLUMNS],
        "Significant terms. Hits: the listed genes in the term. Fold: how many times more than expected.",
    )
    if len(rules := results["enrichment_rules"]):
        yield results.table(
            "enrichment_rules",
            rules,
            "Rules by the number of significant terms that hold all their genes.",
            shown=50,
        )
