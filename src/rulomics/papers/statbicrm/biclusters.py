"""Figures of closed rules as biclusters: some genes, each on one side of its mean in some samples."""

import textwrap
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from rulomics.arrays import Ints
from rulomics.data.dataset import Dataset
from rulomics.report.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    PINK,
    class_legend,
    class_strip,
    new_figure,
    shortened,
)
from rulomics.rules.model import RuleModel

_COMPARED = 4
_NAMED = 8


def bicluster_profiles(model: RuleModel, data: Dataset, columns: Ints) -> Figure:
    """The z-scores of the best rule's genes, in its samples and then in the others."""
    values, genes = data.values[:, columns], model.conditions.take(model.members[[0]].indices)
    inside, is_up = model.fired(values)[:, 0], np.isinf(genes.high)
    order = np.lexsort((data.labels, ~inside))
    scores = genes.margins(values)[order] * np.where(is_up, 1, -1)
    figure, axes = new_figure(9, 4)
    for shown, colour, word in ((is_up, PINK, "above"), (~is_up, GREEN, "below")):
        lines = axes.plot(scores[:, shown], color=colour, linewidth=0.8, alpha=max(0.1, len(genes) ** -0.2))
        if lines:
            lines[0].set_label(f"{shown.sum():,} genes {word} their mean")
    axes.axvspan(
        -0.5, inside.sum() - 0.5, color=GREY, alpha=0.15, label=f"the bicluster's {inside.sum()} samples"
    )
    axes.axhline(0, color=BLACK, linewidth=0.6)
    axes.set(xlim=(-0.5, len(order) - 0.5), xticks=[], xlabel="samples", ylabel="z-score")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=3)
    class_strip(axes, data.classes[order])
    class_legend(figure, data.classes)
    return figure


def bicluster_overlap(model: RuleModel, data: Dataset, columns: Ints) -> Figure:
    """For each class's four best rules, the number of signed genes in each combination of them."""
    labels = np.unique(model.labels)
    shape = {"nrows": 2, "ncols": len(labels), "squeeze": False, "sharex": "col", "height_ratios": [3, 1]}
    figure, grid = new_figure(4.8 * len(labels), 4.4, **shape)
    signs = np.where(np.isinf(model.conditions.high), "+", "−")
    names = data.gene_names[columns[model.conditions.gene]]
    for (bars, dots), label in zip(grid.T, labels, strict=True):
        holds = model.members[np.flatnonzero(model.labels == label)[:_COMPARED]].toarray().T > 0
        regions = np.array(sorted(product([True, False], repeat=holds.shape[1]), key=sum, reverse=True)[:-1])
        counts = [(holds == region).all(axis=1).sum() for region in regions]
        bars.bar_label(bars.bar(range(len(regions)), counts, color=BLUE), fontsize=7)
        core = sorted({f"{shortened(names[at], 12)}{signs[at]}" for at in np.flatnonzero(holds.all(axis=1))})
        listed = ", ".join(core[:_NAMED] + ["…"] * (len(core) > _NAMED)) or "none"
        heading = textwrap.fill(f"{shortened(data.class_names[label])}. In all: {listed}", 55)
        bars.set(title=heading, ylabel="signed genes")
        x, y = np.indices(regions.shape).reshape(2, -1)
        dots.scatter(x, y + 1, c=np.where(regions.ravel(), BLACK, "#E3E3E3"), s=22)
        dots.set(xticks=[], yticks=np.unique(y + 1), ylim=(y.max() + 1.6, 0.4), ylabel="bicluster")
    return figure
