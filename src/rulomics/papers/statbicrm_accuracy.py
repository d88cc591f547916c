"""StatBicRM's Tables 6 to 10 and Figures 8 and 9: its accuracy against Weka's rule learners.

Rows of the `published` protocol follow the paper: genes are selected on all samples, and only closed rules
that match in full vote. Rows of the `nested` protocol are the product's defaults. A further row gives the
default vote the paper's genes, which tells the effect of the vote from that of the protocol.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rulomics.data.dataset import Dataset
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.summary import compare_methods, repeat_metrics
from rulomics.evaluate.weka_install import Weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import title
from rulomics.papers.catalogue import Study
from rulomics.papers.figure_style import new_figure
from rulomics.papers.paper_results import PaperResults
from rulomics.reading.simulate import simulate
from rulomics.report.colours import BLUE, GREY, VERMILION

_SCALES = {"sensitivity": 100, "specificity": 100, "accuracy": 100, "mcc": 1}
_PROTOCOLS = {"published": (VERMILION, "genes from all samples"), "nested": (BLUE, "nested")}
_GRADED = "published, graded vote"


def predictions(
    study: Study, data: Dataset, folds: list[Fold], weka: Weka | str, most_genes: int | None, seed: int
) -> pd.DataFrame:
    """All methods under both protocols. Weka's published runs get the `most_genes` best genes, or all."""
    runs = [
        ("published", Classifier.named("statbicrm", {**study.literal, "vote": "paper"}, seed)),
        ("nested", Classifier.named("statbicrm", study.settings, seed)),
    ]
    if isinstance(weka, Weka):
        nested_genes = most_genes or "auto"
        runs.append(("published", WekaRules.on(weka, study.literal, seed, most_genes, balanced=False)))
        runs.append(("nested", WekaRules.on(weka, study.settings, seed, nested_genes, balanced=False)))
    tables = [one.predictions(data, {protocol: folds}) for protocol, one in runs]
    graded = Classifier.named("statbicrm", study.literal, seed).predictions(data, {"published": folds})
    return pd.concat([*tables, graded.assign(protocol=_GRADED)], ignore_index=True)


def noise_table(study: Study, data: Dataset, folds: list[Fold], seed: int) -> pd.DataFrame:
    """What each protocol makes of DS4 without a shift, where the true accuracy is 50%."""
    noise = simulate(Path(data.name), len(data.genes), np.bincount(data.labels).tolist(), shift=0, seed=seed)
    blank = replace(data, values=noise.values)
    predicted = Classifier.named("statbicrm", study.settings, seed).predictions(
        blank, dict.fromkeys(_PROTOCOLS, folds)
    )
    return (
        repeat_metrics(predicted, blank).groupby("protocol")[list(_SCALES)].mean() * _SCALES
    ).reset_index()


def add_accuracy(results: PaperResults, study: Study, data: Dataset, predicted: pd.DataFrame) -> pd.DataFrame:
    """Add the study's table, with percentages as in the paper. Returns each repeat's figures."""
    repeats = repeat_metrics(predicted, data).set_index(["protocol", "method"])[list(_SCALES)] * _SCALES
    runs = repeats.groupby(["protocol", "method"], sort=False)
    means = runs.mean()
    table = means.join(runs.std().add_suffix("_sd")).reset_index()
    results.tables[study.accuracy_table] = table.sort_values("protocol", ascending=False, kind="stable")
    for method in table["method"].unique():
        for metric in _SCALES:
            figures = (means.loc[(protocol, method), metric] for protocol in _PROTOCOLS)
            results.record(study.accuracy_table, f"{title(method)}, {metric}", *figures)
    return repeats.reset_index()


def anova_rows(
    results: PaperResults, study: Study, predicted: pd.DataFrame, repeats: pd.DataFrame
) -> pd.DataFrame:
    """The study's rows of Table 10. Corrected is the resampled t-test on the nested folds.

    StatBicRM leads in all the paper's tests, so a p-value for its falling behind is not compared with them.
    """
    table, means = compare_methods(predicted), repeats.groupby(["protocol", "method"])["accuracy"].mean()
    for other, rows in table.set_index("protocol").groupby("against", sort=False):
        figures = (
            rows.loc[protocol, test] if means[protocol, "statbicrm"] >= means[protocol, other] else np.nan
            for protocol, test in (("published", "anova_p"), ("nested", "corrected_p"))
        )
        results.record("table_10", f"{study.label}, {title(str(other))}", *figures)
    return table


def bar_charts(repeats: pd.DataFrame) -> Figure:
    """Each data set's mean accuracy and MCC, by method and protocol."""
    repeats = _by_vote(repeats)
    figure, grid = _panels(repeats)
    for column, (_, rows) in zip(grid.T, repeats.groupby("dataset"), strict=True):
        for axes, metric, name in zip(column, ("accuracy", "mcc"), ("accuracy (%)", "MCC"), strict=True):
            for side, (protocol, (colour, words)) in zip((-0.2, 0.2), _PROTOCOLS.items(), strict=True):
                means = rows[rows["protocol"] == protocol].groupby("place")[metric].mean()
                axes.bar(means.index + side, means, 0.4, color=colour, label=words)
            axes.set_ylabel(name if axes in grid[:, 0] else "")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper left", ncols=2)
    return figure


def box_plots(repeats: pd.DataFrame) -> Figure:
    """The accuracies of the repeats, which Table 10 compares."""
    repeats = _by_vote(repeats)
    figure, grid = _panels(repeats)
    for column, (_, rows) in zip(grid.T, repeats.groupby("dataset"), strict=True):
        for axes, (protocol, (colour, words)) in zip(column, _PROTOCOLS.items(), strict=True):
            boxes = rows[rows["protocol"] == protocol].groupby("place")["accuracy"].agg(list)
            looks = {"medianprops": {"color": colour, "linewidth": 2}, "boxprops": {"color": GREY}}
            axes.boxplot(boxes.tolist(), positions=boxes.index, widths=0.5, manage_ticks=False, **looks)
            axes.set_ylabel(f"accuracy (%), {words}" if axes in grid[:, 0] else "")
            axes.set_ylim(repeats["accuracy"].min() - 2, 102)
    return figure


def _by_vote(repeats: pd.DataFrame) -> pd.DataFrame:
    """With StatBicRM's two votes as two methods, so that a method's protocols share a vote and a `place`."""
    votes = np.where(repeats["protocol"] == "published", ", the paper's vote", ", graded vote")
    names = repeats["method"].map(title) + np.where(repeats["method"] == "statbicrm", votes, "")
    protocols = repeats["protocol"].replace(_GRADED, "published")
    return repeats.assign(method=names, protocol=protocols, place=pd.factorize(names)[0])


def _panels(repeats: pd.DataFrame) -> tuple[Figure, np.ndarray]:
    """Two axes for each data set, with the methods along the bottom."""
    labels, names = sorted(set(repeats["dataset"])), repeats["method"].unique()
    shape = {"nrows": 2, "ncols": len(labels), "squeeze": False, "sharex": True, "sharey": "row"}
    figure, grid = new_figure(2 + 3.2 * len(labels), 7.2, **shape)
    for column, label in zip(grid.T, labels, strict=True):
        column[0].set_title(label)
        column[-1].set_xticks(range(len(names)), names, rotation=40, ha="right")
    return figure, grid
