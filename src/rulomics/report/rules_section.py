"""A method's rules on all samples: what they say, how they vote, and how steadily the folds chose them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.identity import count_genes
from rulomics.methods import title
from rulomics.report import plots
from rulomics.report.page import Block
from rulomics.report.page_blocks import figure, folded, of_method, paragraph, share, table, warnings
from rulomics.report.units import gives_folds, is_log2
from rulomics.result_files import ResultFiles
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.text import Condition, named_rules
from rulomics.words import counted

_PLOTTED = 6
_SHADE = {"type": "rect", "fillcolor": "#E8E8E8", "line": {"width": 0}, "layer": "below"}


def blocks(results: ResultFiles) -> Iterator[Block]:
    """Of the first rule learner, which the verdict is about."""
    if "verdict.json" in results:
        if results["verdict.json"]["level"] == "chance":
            yield warnings([["These rules do not beat chance. Some rules can be fitted to any labels."]])
        if "cv/usable_genes.txt" in results:
            yield from map(paragraph, results["cv/usable_genes.txt"])
        yield from method_blocks(results, results.settings["learners"][0])


def method_blocks(results: ResultFiles, method: str) -> Iterator[Block]:
    data, frozen = results.data, results[f"{method}/model.json"]
    if not len(frozen.model):
        yield paragraph(" ".join([f"{title(method)} found no rule.", *results[f"{method}/notes.txt"]]))
        return
    size = f"{counted(len(frozen.model), 'rule')} on {counted(count_genes(frozen.symbols), 'gene')}"
    size = f"{title(method)}: {size}, learnt on all samples."
    if frozen.model.voting == "soft":
        yield paragraph(f"{size} {_meaning_of_differences(data)}")
        yield _panel_table(frozen, data)
    else:
        yield paragraph(size)
        yield _mined_table(results[f"{method}/rules.tsv"], method)
    yield paragraph(frozen.voting)
    yield from map(paragraph, results[f"{method}/notes.txt"])
    yield from _rule_figures(frozen, data)
    tools = " `rulomics recalibrate` moves them to another lab, and `rulomics export` writes a spreadsheet."
    yield paragraph(
        f"`rulomics predict` applies these rules, in {method}/model.json, to new samples."
        + tools * (frozen.model.voting == "soft")
    )
    yield from folded("Would other samples give the same rules?", _stability(results, method))


def _meaning_of_differences(data: Dataset) -> str:
    said = "A − B compares two genes in one sample, so a rule needs no other sample."
    if data.kind == "methylation":
        return f"{said} On M values, a difference of 1 means that A has twice B's odds of being methylated."
    if not gives_folds(data):
        return f"{said} These values came standardised, so a difference cannot be turned into a fold change."
    scale = "The values are log2, so" if is_log2(data) else "If the values are log2, as is usual,"
    return f"{said} {scale} a difference of 1 means that A's signal is twice B's, and one of −1 half of it."


def _panel_table(frozen: FrozenModel, data: Dataset) -> Block:
    rules = frozen.rules
    columns = {
        "rule": list(map(str, rules)),
        "in fold changes" + ", if log2" * (not is_log2(data)): [
            _in_folds(rule.conditions[0]) if gives_folds(data) else "" for rule in rules
        ],
        "weight": [rule.weight for rule in rules],
        "full_vote_at": [rule.full_vote_at for rule in rules],
    }
    caption = "Each rule votes for the class after its arrow if it holds, and against it if not."
    return table("panel_rules", pd.DataFrame(columns), caption, digits=5, whole=True, keep_headings=True)


def _in_folds(condition: Condition) -> str:
    if condition.minus is None or abs(condition.low) > 30:
        return ""
    times = np.format_float_positional(2 ** abs(condition.low), precision=3, fractional=False, trim="-")
    if condition.low == 0:
        return f"{condition.gene} is higher than {condition.minus}"
    if condition.low > 0:
        return f"{condition.gene} is over {times} times {condition.minus}"
    return f"{condition.minus} is under {times} times {condition.gene}"


def _mined_table(rules: pd.DataFrame, method: str) -> Block:
    turns = rules.groupby("class").cumcount().argsort(kind="stable")
    return table(
        f"{method}_rules",
        rules.iloc[turns][["rank", "rule", "samples", "confidence", "weight"]],
        "The best rules of each class first. Samples: how many of its class a rule covers. Confidence: the "
        "share of covered samples that are of its class. Both flatter a rule, which was fitted to them.",
    )


def _stability(results: ResultFiles, method: str) -> Iterator[Block]:
    genes, rules = (of_method(results[f"cv/{kind}_stability.tsv"], method) for kind in ("gene", "rule"))
    if genes.empty:
        return
    symbols = genes["gene"].map(results.data.gene_table["symbol"])
    yield table(
        f"{method}_gene_stability",
        genes[["gene"]].assign(
            symbol=symbols.mask(symbols == genes["gene"]), folds=genes["share"].map(share)
        ),
        "The share of training folds whose rules used each gene. Low shares mean that other genes would do "
        "as well.",
    )
    yield table(
        f"{method}_rule_stability",
        rules[["class", "rule"]].assign(folds=rules["share"].map(share)),
        "The share of training folds that chose each rule, whatever its cuts.",
    )


def _rule_figures(frozen: FrozenModel, data: Dataset) -> Iterator[Block]:
    best = frozen.model.best(max(1, _PLOTTED // len(set(frozen.model.labels))))
    rules, members = named_rules(best, frozen.gene_names, frozen.class_names), best.readable
    values = data.values[:, data.gene_table.index.get_indexer(frozen.genes)]
    yield paragraph(
        f"Below, {'the' if len(best) == len(frozen.model) else 'the best'} rules over the samples that they "
        "were fitted to. A rule holds in the shaded area."
    )
    for at, rule in enumerate(rules):
        conditions = best.conditions.take(members.indices[members.indptr[at] : members.indptr[at + 1]])
        if len(conditions) == 2:
            plot = _plane(data, rule.conditions, conditions.quantities(values))
        elif len(conditions) == 1:
            plot = _strips(data, rule.conditions[0], conditions.quantities(values)[:, 0])
        else:
            nearest = Condition("margin of the tightest condition", None, 0, np.inf, strict=False)
            plot = _strips(data, nearest, conditions.margins(values).min(axis=1))
        width = "third" if len(data.class_names) <= 3 else "half"
        yield figure(f"{frozen.method}_rule_{at + 1}", plot, str(rule), width)


def _span(condition: Condition, quantity: Floats) -> tuple[list[float], list[float]]:
    """The range of an axis that shows `quantity`, and the part of it in which `condition` holds."""
    known = quantity[np.isfinite(quantity)]
    low, high = known.min(initial=np.inf), known.max(initial=-np.inf)
    reach = (
        np.array([low, high]) + np.array([-1, 1]) * (0.07 * (high - low) or 1)
        if len(known)
        else np.arange(2.0)
    )
    return reach.round(5).tolist(), np.clip([condition.low, condition.high], *reach).round(5).tolist()


def _strips(data: Dataset, condition: Condition, quantity: Floats) -> plots.Plot:
    places = data.labels + np.random.default_rng(0).uniform(-0.25, 0.25, len(quantity))
    reach, (low, high) = _span(condition, quantity)
    count = len(data.class_names)
    names = [plots.wrapped(name, 14) for name in data.class_names]
    return plots.plot(
        plots.sample_points(data, places, quantity),
        plots.axis(tickvals=list(range(count)), ticktext=names, range=[-0.6, count - 0.4], showgrid=False),
        plots.axis(condition.quantity, 26, range=reach, showgrid=False),
        250,
        shapes=[_SHADE | {"x0": -0.6, "x1": count - 0.4, "y0": low, "y1": high}],
        showlegend=False,
    )


def _plane(data: Dataset, conditions: Sequence[Condition], quantities: Floats) -> plots.Plot:
    (width, (x0, x1)), (height, (y0, y1)) = map(_span, conditions, quantities.T)
    return plots.plot(
        plots.sample_points(data, quantities[:, 0], quantities[:, 1]),
        plots.axis(conditions[0].quantity, 26, range=width, showgrid=False),
        plots.axis(conditions[1].quantity, 26, range=height, showgrid=False),
        300,
        shapes=[_SHADE | {"x0": x0, "x1": x1, "y0": y0, "y1": y1}],
    )
