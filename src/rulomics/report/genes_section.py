"""The genes that pass StatBicRM's tests."""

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
from rulomics.stats.selection import TESTS
from rulomics.words import counted, directions

_IN_HEAT_MAP = 50
_COLUMNS = ["gene", "symbol", "class", "direction", "log_fold_change", "p_value", "q_t"]


def blocks(results: ResultFiles) -> Iterator[Block]:
    data, genes = results.data, results["genes.tsv"]
    level = results.settings["selection"]["p_value"]
    selected = genes[genes["selected"]].sort_values(["p_value", "p_t"], kind="stable")
    yield paragraph(_counts(genes, level, len(data.class_names)))
    yield figure("volcano", volcano(genes, words=directions(data.kind)), _volcano_caption(data))
    if len(selected):
        best = selected.iloc[selected.groupby("class").cumcount().argsort(kind="stable")[:_IN_HEAT_MAP]]
        yield figure(
            "heat_map",
            heat_map(data, best.index.to_numpy()),
            f"The {len(best)} surest genes: red is above a gene's mean, blue below. They were chosen to "
            "differ, so the classes would look distinct here even on noise.",
        )
        yield file_table("genes.tsv", selected[_COLUMNS], "The selected genes, surest first.")
    yield figure(
        "tests",
        overlap_of_tests(genes, level),
        f"The genes that pass both of two tests at p < {level:g}; on the diagonal, each test alone. Normal "
        "genes are selected by the first four tests, the others by the last four.",
    )


def _counts(genes: pd.DataFrame, level: float, classes: int) -> str:
    tested, passed, kept = (
        int(flags.sum()) for flags in (genes["p_value"].notna(), genes["selected"], genes["q_t"] <= 0.05)
    )
    by_chance = tested * min(1, level * (classes if classes > 2 else 1))
    return (
        f"Of {counted(tested, 'tested gene')}, {passed:,} passed all four of their tests at p < {level:g}; "
        f"chance alone would pass up to {by_chance:,.0f}. At a false discovery rate of 5% (q t), "
        f"{counted(kept, 'gene')} would pass the t-test."
    )


def _volcano_caption(data: Dataset) -> str:
    several = len(data.class_names) > 2
    compared = "the class in which it stands out most" if several else data.case
    tilt = " Taking each gene's best class tilts even noise towards 0." if several else ""
    return (
        f"Left: each dot is a gene, for {compared} against the rest. Dots to the right are higher there, "
        "and higher dots are surer (p is the largest of the gene's four). Right: a peak near 0 means real "
        f"differences; a flat histogram, none.{tilt}"
    )


_NAMED_ROWS = 60
_LABELS_A_SIDE = 5


def volcano(genes: pd.DataFrame, p: str = "p_value", words: tuple[str, str] = ("up", "down")) -> Figure:
    """Column `p` of `genes.tsv` against the fold change, and the histogram of the t-test's p-values."""
    genes = genes.dropna(subset=p)
    figure, (left, right) = new_figure(9, 4, ncols=2, width_ratios=[3, 2])
    change, height = genes["log_fold_change"], -np.log10(genes[p].clip(lower=1e-300))
    up, down = genes["selected"] & (change > 0), genes["selected"] & (change < 0)
    for shown, colour, word in (
        (~genes["selected"], GREY, "not selected"),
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
    right.hist(genes["p_t"].dropna(), bins=20, range=(0, 1), color=GREY)
    right.set(xlabel="p-value of the t-test", ylabel="genes")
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


def overlap_of_tests(genes: pd.DataFrame, level: float) -> Figure:
    """For each two tests, the number of genes that pass both at `level`."""
    passed = (genes[[f"p_{test}" for test in TESTS]].to_numpy() < level).astype(np.float64)
    both = passed.T @ passed
    figure, axes = new_figure(5.6, 3.4)
    axes.imshow(both, cmap="Blues", vmin=0, vmax=2 * max(both.max(), 1), aspect="auto")
    for (row, column), count in np.ndenumerate(both):
        weight = "bold" if row == column else "normal"
        axes.text(column, row, f"{count:,.0f}", ha="center", va="center", fontsize=7, fontweight=weight)
    axes.set_xticks(range(len(TESTS)), TESTS, rotation=30, ha="right")
    axes.set_yticks(range(len(TESTS)), TESTS)
    return figure
