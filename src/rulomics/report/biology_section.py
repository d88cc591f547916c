"""What the genes mean: the functions that they share, the rules' markers, and their methylation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.methods import title
from rulomics.report import plots
from rulomics.report.colours import MUTED, class_colours
from rulomics.report.page import Block
from rulomics.report.page_blocks import figure, folded, heading, paragraph, table, titled
from rulomics.report.units import change_unit, value_unit
from rulomics.result_files import ResultFiles
from rulomics.verdict import beats_chance
from rulomics.words import counted, joined

_LISTS_DRAWN = 4
_TERMS_DRAWN = 8
_OTHERS_DRAWN = 4000
_TERM_COLUMNS = ["list", "library", "name", "hits", "size", "fold", "q_value", "genes"]


def blocks(results: ResultFiles) -> Iterator[Block]:
    if "enrichment/terms.tsv" in results:
        yield heading("Enrichment")
        yield from _enrichment(results)
    if "biomarkers.tsv" in results:
        yield heading("Biomarkers")
        yield from _biomarkers(results)
    if "methylation/genes.tsv" in results:
        yield heading("Expression with methylation")
        yield from _methylation(results)


def _enrichment(results: ResultFiles) -> Iterator[Block]:
    yield from map(paragraph, results["enrichment/notes.txt"])
    terms = results["enrichment/terms.tsv"]
    if terms.empty or not terms["significant"].any():
        return
    terms = terms[terms["significant"]]
    if terms["list"].str.contains("_module_").any():
        yield paragraph("A module is a group of linked genes in the gene network, at the end of this page.")
    for name, rows in list(terms.groupby("list", sort=False))[:_LISTS_DRAWN]:
        some = f"the {_TERMS_DRAWN} surest of " * (len(rows) > _TERMS_DRAWN)
        caption = (
            f"Enriched in “{name}”: {some}{counted(len(rows), 'term')}. A bar says how many of the term's "
            "genes are in that list."
        )
        yield figure(f"terms_{name}", _terms_plot(rows.head(_TERMS_DRAWN)), caption, "half")
    yield table(
        "terms",
        terms[_TERM_COLUMNS],
        "The significant terms of each list of genes, against the genes that were tested. Hits: the list's "
        "genes in the term. Fold: how many times more than expected.",
    )
    if len(rules := results["enrichment/rules.tsv"]):
        caption = "Rules by the number of significant terms that hold all their genes."
        yield from folded("Rules whose genes share a term", [table("rules_by_terms", titled(rules), caption)])


def _terms_plot(terms: pd.DataFrame) -> plots.Plot:
    labels = terms["name"].astype(str).tolist()
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": -np.log10(terms["p_value"].clip(lower=1e-300)),
        "y": np.arange(len(terms)),
        "text": [f"{row.hits}/{row.size}" for row in terms.itertuples()],
        "hovertext": [f"{row.library}: {row.term}\nq = {row.q_value:.2g}" for row in terms.itertuples()],
        "hoverinfo": "text",
        "marker": {"color": "#66727E"},
    }
    return plots.plot(
        [bars], plots.axis("−log10 p"), plots.rows_axis(labels, 34), plots.rows_height(labels, 34)
    )


def _biomarkers(results: ResultFiles) -> Iterator[Block]:
    if len(markers := results["biomarkers.tsv"]):
        yield table(
            "biomarkers",
            titled(markers.iloc[np.lexsort((markers["rank"], pd.factorize(markers["method"])[0]))]),
            "The genes that each class's rules use most, raised (+) or lowered (−). Frequency: the share of "
            "those rules that hold the gene. Recurrence: the share of training folds in which it came back.",
        )
    beats = beats_chance(results)
    if withheld := [title(method) for method in results.settings["learners"] if not beats[method]]:
        yield paragraph(f"None are given for {joined(withheld)}, whose rules are not shown to beat chance.")


def _methylation(results: ResultFiles) -> Iterator[Block]:
    yield from map(paragraph, results["methylation/notes.txt"])
    if len(genes := results["methylation/genes.tsv"]):
        yield _changes(genes, results.data)
    if len(opposed := results["methylation/opposed.tsv"]):
        caption = "Genes that are up and hypomethylated, or down and hypermethylated; most opposed first."
        shown = opposed.drop(columns=["p_expression", "p_methylation"])
        yield table("opposed", shown.rename(columns={"log_fold_change": change_unit(results.data)}), caption)
        for gene, rows in results["methylation/values.tsv"].groupby("gene", sort=False):
            yield figure(
                f"opposed_{gene}", _opposed_plot(rows, results.data), f"{gene} in each sample.", "third"
            )
    if len(rules := results["methylation/rules.tsv"]):
        caption = (
            "StatBicRM's rules in each kind of data, on the shared samples and genes. Methylation is in M "
            "values: above a cut is hypermethylated, and below it hypomethylated."
        )
        shown = rules[["kind", "class", "rule", "samples", "confidence"]]
        yield from folded("Rules in each kind of data", [table("methylation_rules", shown, caption)])


def _changes(genes: pd.DataFrame, data: Dataset) -> Block:
    traces, patterns = [], genes["pattern"].fillna("")
    for pattern, colour in {"": "#BDBDBD", "up and hypo": MUTED[0], "down and hyper": MUTED[1]}.items():
        own = genes[patterns == pattern]
        name = f"{pattern or 'other'} ({len(own):,})"
        own = own if pattern else own[:: len(own) // _OTHERS_DRAWN + 1]
        look = {"color": colour, "size": 6 if pattern else 3}
        traces.append(plots.points(own["beta_difference"], own["log_fold_change"], own["gene"], name, **look))
    some = " Of the others, an even sample is drawn." * bool((patterns == "").sum() >= _OTHERS_DRAWN)
    return figure(
        "methylation_changes",
        plots.plot(
            traces, plots.axis("difference in methylation (beta)"), plots.axis(change_unit(data)), 420
        ),
        "Each gene's change in expression against its change in methylation. The coloured genes differ in "
        f"both, in opposite directions, as expected where methylation silences a gene.{some}",
    )


def _opposed_plot(values: pd.DataFrame, data: Dataset) -> plots.Plot:
    colours = class_colours(data.class_names)
    traces = [
        plots.points(
            rows["beta"], rows["expression"], rows["sample"], str(name), color=colours[str(name)], size=6
        )
        for name, rows in values.groupby("class")
    ]
    return plots.plot(
        traces, plots.axis("methylation (beta)", range=[0, 1]), plots.axis(value_unit(data)), 280
    )
