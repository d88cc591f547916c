"""Each method's rules on all samples, and how steadily the folds chose them."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rulomics.arrays import Floats, Texts
from rulomics.methods import RULE_METHODS, title
from rulomics.report.page import Block, figure, file_table, heading, paragraph
from rulomics.report.style import class_legend, dot_size, new_figure, sample_colours, shortened
from rulomics.result_files import ResultFiles
from rulomics.rules.model import RuleModel
from rulomics.rules.text import Condition, Rule, named_rules

_PLOTTED = 6
_STEADIEST = 50
_MARKERS = 10
_COLUMNS = ["rank", "rule", "samples", "confidence", "weight"]


def blocks(results: ResultFiles) -> Iterator[Block]:
    for method in RULE_METHODS:
        if f"{method}/rules.tsv" in results:
            yield heading(title(method))
            yield from map(paragraph, results[f"{method}/notes.txt"])
            yield from _rules(results, method)
            yield from _stability(results, method)
    if "biomarkers.tsv" in results:
        yield from _biomarkers(results)


def _biomarkers(results: ResultFiles) -> Iterator[Block]:
    if len(markers := results["biomarkers.tsv"]):
        yield heading("Biomarkers")
        yield file_table(
            "biomarkers.tsv",
            markers[markers["rank"] <= _MARKERS],
            "Each class's most used genes, raised (+) or lowered (−). Frequency: the share of the class's "
            "rules that hold the gene. Recurrence: the share of CV folds in which it came back.",
        )


def _rules(results: ResultFiles, method: str) -> Iterator[Block]:
    data, rules = results.data, results[f"{method}/rules.tsv"]
    if rules.empty:
        yield paragraph(f"{title(method)} found no rule.")
        return
    turns = rules.groupby("class").cumcount().argsort(kind="stable")
    yield file_table(
        f"{method}/rules.tsv",
        rules.iloc[turns][_COLUMNS],
        "The best rules of each class, learnt on all samples. Samples: how many of its class a rule "
        "covers. Confidence: the share of covered samples that are of its class. Both flatter a rule, "
        "which was fitted to them.",
    )
    frozen = results[f"{method}/model.json"]
    best = frozen.model.best(max(1, _PLOTTED // rules["class"].nunique()))
    values = data.values[:, pd.Index(data.genes).get_indexer(frozen.genes)]
    yield figure(
        f"rules_{method}",
        rule_plots(best, named_rules(best, frozen.gene_names, frozen.class_names), values, data.classes),
        "The top rules over the samples. A rule holds in the shaded area; a good one has its own class "
        "inside and the others outside.",
    )


def _stability(results: ResultFiles, method: str) -> Iterator[Block]:
    genes, rules = (
        rows[rows["method"] == method]
        for rows in (results["cv/gene_stability.tsv"], results["cv/rule_stability.tsv"])
    )
    if genes.empty:
        return
    symbols = pd.Series(results.data.symbols, index=results.data.genes)
    yield file_table(
        "cv/gene_stability.tsv",
        genes.assign(symbol=genes["gene"].map(symbols))[["gene", "symbol", "share"]],
        "The share of CV folds whose rules used each gene. Low shares mean that other genes would do as "
        "well.",
        shown=_STEADIEST,
    )
    yield file_table(
        "cv/rule_stability.tsv",
        rules[["class", "rule", "share"]],
        "The share of CV folds that chose each rule, whatever its cuts.",
        shown=_STEADIEST,
    )


_PLOTS_ACROSS = 3
_SHADE: dict[str, Any] = {"color": "#E4E4E4", "linewidth": 0, "zorder": 0}


def rule_plots(model: RuleModel, rules: Sequence[Rule], values: Floats, classes: Texts) -> Figure:
    """A panel per rule of `model`, shaded where the rule holds. `values` are those of the model's genes."""
    rows = -(-len(rules) // _PLOTS_ACROSS)
    figure, grid = new_figure(9, 2.6 * rows + 0.3, nrows=rows, ncols=_PLOTS_ACROSS, squeeze=False)
    members = model.readable
    for at, (axes, rule) in enumerate(zip(grid.flat, rules, strict=False)):
        conditions = model.conditions.take(members.indices[members.indptr[at] : members.indptr[at + 1]])
        if len(conditions) == 2:
            _plane(axes, rule.conditions, conditions.quantities(values), classes)
        elif len(conditions) == 1:
            _strips(axes, rule.conditions[0], conditions.quantities(values)[:, 0], classes)
        else:
            nearest = Condition("margin of the tightest condition", None, 0, np.inf, strict=False)
            _strips(axes, nearest, conditions.margins(values).min(axis=1), classes)
        axes.set_title(textwrap.fill(str(rule), 36, max_lines=3, placeholder=" …"), fontsize=8)
    for axes in grid.flat[len(rules) :]:
        axes.set_axis_off()
    class_legend(figure, classes)
    return figure


def _strips(axes: Axes, condition: Condition, quantity: Floats, classes: Texts) -> None:
    names, places = np.unique(classes, return_inverse=True)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(places))
    axes.scatter(
        places + jitter, quantity, c=sample_colours(classes), s=dot_size(len(places)) / 2, linewidths=0
    )
    limits = axes.get_ylim()
    axes.axhspan(*np.clip([condition.low, condition.high], *limits), **_SHADE)
    axes.set_xticks(
        range(len(names)), [shortened(name, 12) for name in names], rotation=30 * (len(names) > 3)
    )
    axes.set(ylabel=shortened(condition.quantity, 34), ylim=limits, xlim=(-0.6, len(names) - 0.4))


def _plane(axes: Axes, conditions: Sequence[Condition], quantities: Floats, classes: Texts) -> None:
    across, up = conditions
    axes.scatter(
        quantities[:, 0],
        quantities[:, 1],
        c=sample_colours(classes),
        s=dot_size(len(classes)) / 2,
        linewidths=0,
    )
    width, height = axes.get_xlim(), axes.get_ylim()
    axes.fill_between(
        np.clip([across.low, across.high], *width), *np.clip([up.low, up.high], *height), **_SHADE
    )
    axes.set(
        xlabel=shortened(across.quantity, 34), ylabel=shortened(up.quantity, 34), xlim=width, ylim=height
    )
