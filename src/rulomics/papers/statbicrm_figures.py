"""StatBicRM's Figures 5 and 6: the heat map and the volcano."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rulomics.arrays import Ints
from rulomics.data.dataset import Dataset, symbol_or_id
from rulomics.papers.figure_style import DIVERGING, DOWN, UP, class_legend, class_strip, new_figure, shortened
from rulomics.report.colours import GREY
from rulomics.report.genes_section import heat_map_order

_NAMED_ROWS = 60
_LABELS_A_SIDE = 5


def volcano(
    genes: pd.DataFrame, marked: pd.Series, p: str = "p_value", words: tuple[str, str] = ("up", "down")
) -> Figure:
    """Column `p` against the fold change, with the `marked` genes in colour, and its histogram."""
    genes = genes.dropna(subset=p)
    marked = marked[genes.index]
    figure, (left, right) = new_figure(9, 4, ncols=2, width_ratios=[3, 2])
    change, height = genes["log_fold_change"], -np.log10(genes[p].clip(lower=1e-300))
    up, down = marked & (change > 0), marked & (change < 0)
    for shown, colour, word in (
        (~marked, GREY, "other"),
        (down, DOWN, words[1]),
        (up, UP, words[0]),
    ):
        label = f"{word} ({shown.sum():,})"
        left.plot(change[shown], height[shown], ".", color=colour, markersize=3, label=label, rasterized=True)
    reach = 1.6 * np.max(abs(change.to_numpy()), initial=0.1)
    left.set(xlabel="log2 fold change", ylabel="−log10 p", xlim=(-reach, reach), ylim=(0, None))
    names = symbol_or_id(genes["symbol"], genes["gene"])
    for shown, side in ((down, -1), (up, 1)):
        _name_points(left, pd.DataFrame({"x": change, "y": height, "name": names})[shown], side)
    figure.legend(loc="outside upper left", ncols=3, markerscale=3)
    right.hist(genes[p], bins=20, range=(0, 1), color=GREY)
    right.set(xlabel="p-value", ylabel="genes")
    return figure


def _name_points(axes: Axes, points: pd.DataFrame, side: int) -> None:
    """Name the most striking points, in a column at the side so that no names overlap."""
    striking = points.loc[(points["x"].abs() * points["y"]).nlargest(_LABELS_A_SIDE).index]
    for at, (x, y, name) in enumerate(striking.sort_values("y", ascending=False).itertuples(index=False)):
        axes.annotate(
            shortened(name, 12),
            (x, y),
            (0.5 + 0.49 * side, 0.96 - 0.07 * at),
            textcoords="axes fraction",
            ha="right" if side > 0 else "left",
            fontsize=7,
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.4},
        )


def heat_map(data: Dataset, columns: Ints) -> Figure:
    """The z-scores of some genes. Genes are clustered, and samples within their class."""
    values = data.values[:, columns]
    scores = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0, ddof=1)
    samples, rows = heat_map_order(scores, data.labels)

    named = len(columns) <= _NAMED_ROWS
    figure, axes = new_figure(9, 1.4 + 0.115 * len(columns) if named else 7)
    colours = {"cmap": DIVERGING, "vmin": -2.5, "vmax": 2.5}
    image = axes.imshow(scores[np.ix_(samples, rows)].T, aspect="auto", interpolation="nearest", **colours)
    axes.set(xticks=[], yticks=[], xlabel=f"{len(samples):,} samples")
    if named:
        axes.set_yticks(range(len(rows)), map(shortened, data.gene_names[columns[rows]]), fontsize=7)
    else:
        axes.set_ylabel(f"{len(columns):,} genes")
    class_strip(axes, data.classes[samples])
    figure.colorbar(image, ax=axes, label="z-score", shrink=0.5)
    class_legend(figure, data.classes)
    return figure
