"""Figures of expression beside methylation."""

import pandas as pd
from matplotlib.figure import Figure

from rulomics.report.style import DOWN, GREY, UP, class_colours, new_figure, shortened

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
