"""The differential genes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage

from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset, symbol_or_id
from rulomics.report.page import Block, figure, file_table, paragraph
from rulomics.report.style import DIVERGING, DOWN, GREY, UP, class_legend, class_strip, new_figure, shortened
from rulomics.result_files import ResultFiles
from rulomics.stats.gene_test import FDR
from rulomics.stats.measurements import centred_by_cohort, comparable
from rulomics.words import counted, directions

_IN_HEAT_MAP = 50
_COLUMNS = ["gene", "symbol", "class", "direction", "log_fold_change", "p_value", "q_value"]
_OF_COHORTS = ["cohorts", "effect", "i_squared"]


def blocks(results: ResultFiles) -> Iterator[Block]:
    data, genes = results.data, results["genes.tsv"]
    differs, tested = genes["q_value"] <= FDR, int(genes["p_value"].notna().sum())
    found = genes[differs].sort_values("p_value", kind="stable")
    yield paragraph(
        f"Of {counted(tested, 'tested gene')}, {len(found):,} differ at a false discovery rate of {FDR:.0%}."
    )
    yield paragraph(" ".join(results["genes_notes.txt"]))
    if tested:
        yield figure("volcano", volcano(genes, differs, words=directions(data.kind)), _volcano_caption(data))
    if len(found):
        best = found.iloc[found.groupby("class").cumcount().argsort(kind="stable")[:_IN_HEAT_MAP]]
        yield figure(
            "heat_map",
            heat_map(centred_by_cohort(comparable(data).take(columns=best.index)), np.arange(len(best))),
            f"The {len(best)} surest genes: red is above a gene's mean, blue below. They were chosen to "
            "differ, so the classes would look distinct here even on noise.",
        )
        direction = np.where(found["log_fold_change"] > 0, "up", "down")
        shown = found.assign(direction=direction).filter([*_COLUMNS, *_OF_COHORTS])
        yield file_table("genes.tsv", shown, "The differential genes, surest first.")


def _volcano_caption(data: Dataset) -> str:
    compared = "the class in which it stands out most" if len(data.class_names) > 2 else data.case
    return (
        f"Left: each dot is a gene, for {compared} against the rest. Dots to the right are higher there, "
        "and higher dots are surer. Right: a peak near 0 means real differences; without one, few or none."
    )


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
    filled = np.nan_to_num(scores)
    rows = _clustered(filled.T)
    members = (np.flatnonzero(data.labels == label) for label in range(len(data.class_names)))
    samples = np.concatenate([member[_clustered(filled[member])] for member in members])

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


def _clustered(rows: Floats) -> Ints:
    return leaves_list(linkage(rows, "average")) if len(rows) > 1 else np.arange(len(rows))
