"""Each method's rules on all samples, and how steadily the folds chose them."""

from collections.abc import Iterator

import pandas as pd

from rulomics.methods import RULE_METHODS, title
from rulomics.report.blocks import Block, heading, paragraph
from rulomics.report.figures.rules import rule_plots
from rulomics.report.results import Results
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.text import named_rules

_PLOTTED = 6
_STEADIEST = 50
_MARKERS = 10
_COLUMNS = ["rank", "rule", "samples", "confidence", "weight"]


def blocks(results: Results) -> Iterator[Block]:
    for method in RULE_METHODS:
        if f"{method}_rules" in results:
            yield heading(title(method))
            yield from map(paragraph, results.notes(f"{method}_notes"))
            yield from _rules(results, method)
            yield from _stability(results, method)
    if "biomarkers" in results:
        yield from _biomarkers(results)


def _biomarkers(results: Results) -> Iterator[Block]:
    if len(markers := results["biomarkers"]):
        yield heading("Biomarkers")
        yield results.table(
            "biomarkers",
            markers[markers["rank"] <= _MARKERS],
            "Each class's most used genes, raised (+) or lowered (−). Frequency: the share of the class's "
            "rules that hold the gene. Recurrence: the share of CV folds in which it came back.",
        )


def _rules(results: Results, method: str) -> Iterator[Block]:
    data, rules = results.data, results[f"{method}_rules"]
    if rules.empty:
        yield paragraph(f"{title(method)} found no rule.")
        return
    turns = rules.groupby("class").cumcount().argsort(kind="stable")
    yield results.table(
        f"{method}_rules",
        rules.iloc[turns][_COLUMNS],
        "The best rules of each class, learnt on all samples. Samples: how many of its class a rule "
        "covers. Confidence: the share of covered samples that are of its class. Both flatter a rule, "
        "which was fitted to them.",
    )
    frozen = FrozenModel.load(results.files[f"{method}_model"])
    best = frozen.model.best(max(1, _PLOTTED // rules["class"].nunique()))
    values = data.values[:, pd.Index(data.genes).get_indexer(frozen.genes)]
    yield results.figure(
        f"rules_{method}",
        rule_plots(best, named_rules(best, frozen.gene_names, frozen.class_names), values, data.classes),
        "The top rules over the samples. A rule holds in the shaded area; a good one has its own class "
        "inside and the others outside.",
    )


def _stability(results: Results, method: str) -> Iterator[Block]:
    genes, rules = (
        rows[rows["method"] == method] for rows in (results["gene_stability"], results["rule_stability"])
    )
    if genes.empty:
        return
    symbols = pd.Series(results.data.symbols, index=results.data.genes)
    yield results.table(
        "gene_stability",
        genes.assign(symbol=genes["gene"].map(symbols))[["gene", "symbol", "share"]],
        "The share of CV folds whose rules used each gene. Low shares mean that other genes would do as "
        "well.",
        shown=_STEADIEST,
    )
    yield results.table(
        "rule_stability",
        rules[["class", "rule", "share"]],
        "The share of CV folds that chose each rule, whatever its cuts.",
        shown=_STEADIEST,
    )
