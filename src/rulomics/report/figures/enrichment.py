"""Figures of enriched terms and of biomarkers."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.report.figures.panels import new_panels
from rulomics.report.style import BLUE, GREY, new_figure, shortened

_TERMS = 12
_MARKERS = 10
_ARROWS = {"+": "↑", "-": "↓", "~": "↔"}


def terms_figure(terms: pd.DataFrame) -> Figure:
    """The first rows of terms.tsv for each list in `terms`, with how many of each term's genes are listed."""
    lists = list(terms.groupby("list", sort=False).head(_TERMS).groupby("list", sort=False))
    heights = [len(rows) + 1.0 for _, rows in lists]
    size = 0.6 + 0.2 * sum(heights) + 0.3 * len(lists)
    figure, panels = new_figure(8, size, nrows=len(lists), height_ratios=heights, squeeze=False, sharex=True)
    for axes, (name, rows) in zip(panels[:, 0], lists, strict=True):
        lengths = -np.log10(rows["p_value"].clip(lower=1e-300))
        bars = axes.barh(range(len(rows)), lengths, color=np.where(rows["significant"], BLUE, GREY))
        counts = [f"{hits}/{size}" for hits, size in zip(rows["hits"], rows["size"], strict=True)]
        axes.bar_label(bars, counts, padding=2, fontsize=7)
        words = zip(rows["name"], rows["library"], strict=True)
        labels = [f"{shortened(str(term), 52)} ({shortened(str(library), 12)})" for term, library in words]
        axes.set_yticks(range(len(rows)), labels, fontsize=8)
        axes.set(title=shortened(str(name), 50), ylim=(len(rows), -1), xmargin=0.12)
    panels[-1, 0].set_xlabel("−log10 p (blue: significant after correction)")
    return figure


def biomarkers_figure(markers: pd.DataFrame) -> Figure:
    """One method's rows of biomarkers.tsv: each class's first genes, with their frequency and recurrence."""
    classes = list(markers[markers["rank"] <= _MARKERS].groupby("class"))
    figure, panels = new_panels(len(classes), 3, 2.5)
    for axes, (name, rows) in zip(panels, classes, strict=True):
        names, places = rows["symbol"].where(rows["symbol"] != "", rows["gene"]), range(len(rows))
        bars = axes.barh(places, rows["frequency"], color=GREY)
        dots = axes.scatter(rows["recurrence"], places, 20, BLUE, zorder=3, clip_on=False)
        signed = zip(names, rows["sign"], strict=True)
        axes.set_yticks(
            places, [f"{shortened(gene, 16)} {_ARROWS[sign]}" for gene, sign in signed], fontsize=8
        )
        axes.set(title=shortened(str(name)), xlim=(0, 1), ylim=(_MARKERS - 0.4, -0.6))
    words = ["share of the class's rules", "share of the CV folds"]
    figure.legend([bars[0], dots], words, loc="outside lower center", ncols=2)
    return figure
