"""Figures 1 to 6, with the treatments side by side."""

import pandas as pd
from matplotlib.figure import Figure

from rulomics.network.degrees import PATTERNS, patterns
from rulomics.papers.networks.networks import ALPHA, Pair
from rulomics.report.network_section import add_legend, draw_network
from rulomics.report.style import DOWN, UP, new_figure

_ROLES = {"down": ("S", DOWN), "up": ("A", UP)}


def networks_figure(pair: Pair, alpha: float) -> Figure:
    figure, panels = new_figure(12, 6.9, ncols=2)
    for axes, (treatment, network) in zip(panels, pair.items(), strict=True):
        genes, edges = network.genes.loc[network.targets], network.at(alpha)
        nodes = pd.DataFrame({"gene": genes.index, "symbol": genes["name"], "status": genes["status"]})
        draw_network(axes, edges, nodes.assign(role="target"))
        axes.set_title(f"{treatment}: {len(edges):,} edges at α = {alpha}")
    add_legend(figure, others=not edges["source"].isin(genes.index).all(), case="tumours")
    return figure


def patterns_figure(pair: Pair) -> Figure:
    """The eight patterns, each with its number of edges in the Type 1 network."""
    totals = {
        treatment: patterns(one.at(ALPHA), one.status).iloc[:, 2:].sum() for treatment, one in pair.items()
    }
    figure, panels = new_figure(9, 4.6, nrows=2, ncols=4)
    for axes, (number, (own, end, other)) in zip(panels.flat, PATTERNS.items(), strict=True):
        for x, y, status in [(0, 1, own), (-1, 0, other), (0, 0, other), (1, 0, other)]:
            letter, colour = _ROLES[status]
            circle = {"boxstyle": "circle", "color": colour}
            axes.text(x, y, letter, ha="center", va="center", color="white", bbox=circle)
        arrow = {"arrowstyle": "->" if end == "source" else "<-", "shrinkA": 12, "shrinkB": 12}
        for x in (-1, 0, 1):
            axes.annotate("", (x, 0), (0, 1), arrowprops=arrow)
        counts = ", ".join(f"{treatment} {total[f'pattern_{number}']}" for treatment, total in totals.items())
        axes.set(title=f"Pattern {number}\n{counts}", xlim=(-1.5, 1.5), ylim=(-0.4, 1.2))
        axes.set_axis_off()
    figure.supxlabel(f"S: down in tumours. A: up in tumours. Edges of Type 1 at α = {ALPHA}.", fontsize=9)
    return figure
