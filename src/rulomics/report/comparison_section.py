"""All classifiers on the same folds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from rulomics.evaluate.metrics import Predictions, roc_curve
from rulomics.methods import METHODS, RULE_METHODS, title
from rulomics.report.page import Block, figure, file_table, paragraph
from rulomics.report.style import BLUE, GREY, PALETTE, VERMILION, new_figure, shortened
from rulomics.result_files import ResultFiles

_METRICS = [
    "balanced_accuracy",
    "balanced_accuracy_low",
    "balanced_accuracy_high",
    "accuracy",
    "sensitivity",
    "specificity",
    "mcc",
    "auc",
]
_SHORT = {"balanced_accuracy_low": "from", "balanced_accuracy_high": "to", "mcc": "MCC", "auc": "AUC"}


def blocks(results: ResultFiles) -> Iterator[Block]:
    if "cv/summary.tsv" in results:
        yield from _accuracy(results)
    if "cv/permutation.tsv" in results and (
        len(results["cv/permutation.tsv"]) or len(results["cv/sizes.tsv"])
    ):
        yield from _evidence(results)
    if "dqb/loocv.tsv" in results:
        yield file_table(
            "dqb/loocv.tsv",
            results["dqb/loocv.tsv"],
            "The DQB paper's leave-one-out study. Only the nested rows estimate the accuracy on new samples.",
        )


def _accuracy(results: ResultFiles) -> Iterator[Block]:
    data, summary = results.data, results["cv/summary.tsv"]
    sizes = data.y.value_counts()
    yield paragraph(
        "Every method was trained and tested on the same folds. Balanced accuracy is the mean of the "
        f"classes' hit rates. Always answering {sizes.idxmax()} would get {sizes.max() / sizes.sum():.0%} "
        f"accuracy and {1 / len(sizes):.0%} balanced accuracy. The best of many methods is partly lucky."
    )
    if (summary["protocol"] == "published").any():
        yield paragraph(
            "The published protocol selects genes on all samples before it tests, as the papers did. It is "
            "optimistic, even on pure noise: quote the nested figures."
        )
    yield figure(
        "accuracy",
        accuracies(summary, len(sizes)),
        "Balanced accuracy on held-out samples, with its 95% interval from resampling patients.",
    )
    shown = _for_readers(summary[["protocol", "method", *_METRICS]]).rename(columns=_SHORT)
    yield file_table("cv/summary.tsv", shown, "Means over the repeats, as fractions of 1.")


def _evidence(results: ResultFiles) -> Iterator[Block]:
    data = results.data
    nested = results["cv/predictions.tsv"].query("protocol == 'nested'")
    scored = {
        str(method): Predictions.of(rows, data.class_names, data.case)
        for method, rows in nested.groupby("method", sort=False)
        if method in METHODS
    }
    yield figure(
        "curves",
        curves(scored, results["cv/sizes.tsv"]),
        f"Left: finding {data.case} among held-out samples, over all repeats; nearer the top left is "
        "better, and the diagonal is chance. Right: nested accuracy when a method may use fewer or more "
        "genes.",
    )
    confusion = results["cv/confusion.tsv"].query("protocol == 'nested'")
    if len(confusion := confusion[confusion["method"].isin(RULE_METHODS)]):
        yield figure(
            "confusion",
            confusion_matrices(confusion, data.class_names),
            "Held-out samples by true and predicted class, averaged over the repeats. Hits are on the "
            "diagonal.",
        )
    if len(permutation := results["cv/permutation.tsv"]):
        yield file_table(
            "cv/permutation.tsv",
            _for_readers(permutation),
            "The first repeat against the whole procedure, gene selection included, on shuffled labels. "
            "With n shuffles, p cannot fall below 1 / (n + 1).",
        )
    if len(tests := results["cv/anova.tsv"]):
        yield file_table(
            "cv/anova.tsv",
            _for_readers(tests.drop(columns=["anova_f", "corrected_t"])),
            "Is one method better than another? Corrected p tests their accuracy, and balanced p their "
            "balanced accuracy. The ANOVA of the StatBicRM paper ignores that repeats share samples, so "
            "its p is too small.",
        )


def _for_readers(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(**{name: rows[name].map(title) for name in ("method", "against") if name in rows})
    return rows.replace({"protocol": {"published": "published (optimistic)"}})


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
