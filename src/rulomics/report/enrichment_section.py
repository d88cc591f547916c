"""The functions that the rules' and the modules' genes share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.report.page import Block, figure, file_table, paragraph
from rulomics.report.style import BLUE, new_figure, shortened
from rulomics.result_files import ResultFiles

_LISTS_DRAWN = 4
_COLUMNS = ["list", "library", "name", "hits", "size", "fold", "q_value", "genes"]


def blocks(results: ResultFiles) -> Iterator[Block]:
    if "enrichment/terms.tsv" not in results:
        return
    yield from map(paragraph, results["enrichment/notes.txt"])
    terms = results["enrichment/terms.tsv"]
    if terms.empty or not terms["significant"].any():
        return
    terms = terms[terms["significant"]]
    richest = terms["list"].value_counts().index[:_LISTS_DRAWN]
    yield figure(
        "terms",
        terms_figure(terms[terms["list"].isin(richest)]),
        "The surest terms of the gene lists that have most. The background is the genes that were measured. "
        "Genes that vary together are chosen together, so a term can describe a list whose rules predict "
        "no better than chance.",
    )
    yield file_table(
        "enrichment/terms.tsv",
        terms.sort_values("q_value", kind="stable")[_COLUMNS],
        "Significant terms. Hits: the listed genes in the term. Fold: how many times more than expected.",
    )
    if len(rules := results["enrichment/rules.tsv"]):
        yield file_table(
            "enrichment/rules.tsv",
            rules,
            "Rules by the number of significant terms that hold all their genes.",
            shown=50,
        )


_TERMS = 12


def terms_figure(terms: pd.DataFrame) -> Figure:
    """The first rows of terms.tsv for each list in `terms`, with how many of each term's genes are listed."""
    lists = list(terms.groupby("list", sort=False).head(_TERMS).groupby("list", sort=False))
    heights = [len(rows) + 1.0 for _, rows in lists]
    size = 0.6 + 0.2 * sum(heights) + 0.3 * len(lists)
    figure, panels = new_figure(8, size, nrows=len(lists), height_ratios=heights, squeeze=False, sharex=True)
    for axes, (name, rows) in zip(panels[:, 0], lists, strict=True):
        lengths = -np.log10(rows["p_value"].clip(lower=1e-300))
        bars = axes.barh(range(len(rows)), lengths, color=BLUE)
        counts = [f"{hits}/{size}" for hits, size in zip(rows["hits"], rows["size"], strict=True)]
        axes.bar_label(bars, counts, padding=2, fontsize=7)
        words = zip(rows["name"], rows["library"], strict=True)
        labels = [f"{shortened(str(term), 52)} ({shortened(str(library), 12)})" for term, library in words]
        axes.set_yticks(range(len(rows)), labels, fontsize=8)
        axes.set(title=shortened(str(name), 50), ylim=(len(rows), -1), xmargin=0.12)
    panels[-1, 0].set_xlabel("−log10 p")
    return figure
