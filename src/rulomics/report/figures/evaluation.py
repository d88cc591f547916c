"""Figures of the cross-validation."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from rulomics.evaluate.metrics import Predictions, roc_curve
from rulomics.methods import METHODS, RULE_METHODS, title
from rulomics.report.style import BLUE, GREY, PALETTE, VERMILION, new_figure, shortened

_COLOURS = dict(zip(METHODS, PALETTE, strict=False))
_CHANCE = {"color": GREY, "linestyle": ":", "linewidth": 1}


def accuracies(summary: pd.DataFrame, classes: int) -> Figure:
    """Each method's balanced accuracy and its interval, under each protocol."""
    methods = summary["method"].unique().tolist()
    protocols = summary["protocol"].nunique()
    figure, axes = new_figure(7, 1.1 + len(methods) * (0.14 + 0.1 * protocols))
    looks = {"nested": (BLUE, "o", "nested"), "published": (VERMILION, "D", "published (optimistic)")}
    for at, (protocol, rows) in enumerate(summary.groupby("protocol")):
        colour, marker, label = looks[str(protocol)]
        places = rows["method"].map(methods.index) + 0.3 * (at - (protocols - 1) / 2)
        middle, low, high = (100 * rows[f"balanced_accuracy{end}"] for end in ("", "_low", "_high"))
        axes.hlines(places, low, high, color=colour, linewidth=1.2)
        axes.plot(middle, places, marker, color=colour, markersize=5, label=label, clip_on=False)
    axes.axvline(100 / classes, label="chance", **_CHANCE)
    axes.set_yticks(range(len(methods)), map(title, methods))
    axes.set(xlabel="balanced accuracy (%)", ylim=(len(methods) - 0.4, -0.6), xlim=(None, 100))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def curves(predictions: dict[str, Predictions], sizes: pd.DataFrame) -> Figure:
    """Each method's ROC curve for the case, and its accuracy against its number of genes."""
    figure, (left, right) = new_figure(9, 4, ncols=2)
    for method, found in predictions.items():
        look = {"color": _COLOURS.get(method, GREY), "linestyle": "-" if method in RULE_METHODS else "--"}
        left.plot(*roc_curve(found), label=title(method), linewidth=1.5, **look)
    left.plot([0, 1], [0, 1], **_CHANCE)
    left.set(xlabel="1 − specificity", ylabel="sensitivity", title="ROC curves")
    left.legend(loc="lower right")

    for name, rows in sizes[sizes["genes"] > 0].groupby("method", sort=False):
        points = rows["genes"], 100 * rows["balanced_accuracy"]
        right.plot(*points, "o-", color=_COLOURS.get(str(name), GREY), markersize=4, label=title(str(name)))
    if not right.lines:
        right.set_axis_off()
        return figure
    right.set(
        xscale="log",
        xlabel="genes in the model",
        ylabel="balanced accuracy (%)",
        title="Accuracy against size",
    )
    right.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
    right.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    right.legend()
    return figure


def confusion_matrices(confusion: pd.DataFrame, classes: list[str]) -> Figure:
    """A matrix per method, shaded by the share of the true class."""
    methods = confusion["method"].unique()
    side = min(2.2 + 0.2 * len(classes), 10 / len(methods))
    figure, grid = new_figure(side * len(methods) + 0.6, side + 0.3, ncols=len(methods), squeeze=False)
    names = [shortened(name, 12) for name in classes]
    for axes, method in zip(grid.flat, methods, strict=True):
        rows = confusion[confusion["method"] == method]
        counts = rows.pivot_table("samples", "truth", "predicted").loc[classes, classes].to_numpy()
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, f"{round(count, 1):g}", ha="center", va="center", color=colour, fontsize=8)
        axes.set_xticks(range(len(names)), names, rotation=45 * (len(names) > 3))
        axes.set_yticks(range(len(names)), names)
        axes.set(title=title(method), xlabel="predicted", ylabel="true class")
    return figure
