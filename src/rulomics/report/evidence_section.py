"""Whether the rules hold: on other cohorts, against their rivals, and beside batches and covariates."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.evaluate.metrics import Predictions, roc_curve
from rulomics.methods import SIZE_REPEATS, title
from rulomics.report import plots
from rulomics.report.colours import BLACK, MUTED
from rulomics.report.page import Block
from rulomics.report.page_blocks import (
    figure,
    folded,
    heading,
    of_method,
    paragraph,
    share,
    table,
    titled,
    with_intervals,
)
from rulomics.result_files import ResultFiles
from rulomics.words import counted, joined

METRICS = ("balanced_accuracy", "sensitivity", "specificity", "auc")
_FALSE_RATES = np.linspace(0, 1, 401)


def blocks(results: ResultFiles) -> Iterator[Block]:
    if "cv/summary.tsv" not in results:
        return
    summary = results["cv/summary.tsv"].query("protocol == 'nested'")
    method = (results.settings["learners"] or summary["method"].tolist())[0]
    if "cv/cohorts.tsv" in results:
        yield from _cohorts(results, of_method(summary, method))
    if "validation/summary.tsv" in results:
        yield from _validation(results, method)
    yield from _calls(results, summary, method)
    yield from _rivals(results.data, summary, method)
    yield from _batches_and_covariates(results)
    if results.settings["learners"]:
        yield heading("What a score is worth")
        yield from _scores(results, method)
        yield from folded("Would fewer or more genes do?", _sizes(results))
        yield from folded("The test against shuffled labels", _shuffles(results))


def _chance(data: Dataset) -> float:
    return 1 / len(data.class_names)


def _cohorts(results: ResultFiles, mean: pd.DataFrame) -> Iterator[Block]:
    cohorts, method = results["cv/cohorts.tsv"].astype({"cohort": str}), mean["method"].iloc[0]
    own = of_method(cohorts, method)
    drawn = own.dropna(subset="balanced_accuracy")
    labels = [*(f"{row.cohort} ({row.samples:,})" for row in drawn.itertuples()), "Mean over cohorts"]
    is_mean = np.arange(len(labels)) == len(drawn)
    said = [
        f"{title(method)} on each cohort (with its number of samples), after learning from the others. Bars "
        "are 95% intervals; the mean's allows for the differences between cohorts."
    ]
    if len(alone := own["cohort"][own["balanced_accuracy"].isna()]):
        said.append(f"With one class only, and so only in the table: {joined(alone)}.")
    if len(needed := own["cohort"][~own["left_out"]]):
        said.append(f"Split into folds and not left out, as training could not do without: {joined(needed)}.")
    yield heading("On cohorts left out of training")
    plot = plots.forest(pd.concat([drawn, mean]), labels, _chance(results.data), is_mean)
    yield figure("cohorts", plot, " ".join(said))
    yield _by_cohort("cohorts", cohorts, method, ["cohort", "method", "samples"])


def _by_cohort(name: str, rows: pd.DataFrame, method: str, labels: list[str]) -> Block:
    rows = rows.sort_values("method", key=lambda methods: methods != method, kind="stable")
    caption = "Every method on every cohort, with 95% intervals."
    return table(name, with_intervals(titled(rows), labels, METRICS), caption)


def _validation(results: ResultFiles, method: str) -> Iterator[Block]:
    rows = results["validation/summary.tsv"].astype({"cohort": str})
    yield heading("On validation cohorts")
    if len(own := of_method(rows, method).dropna(subset="balanced_accuracy")):
        labels = [f"{row.cohort} ({row.samples:,})" for row in own.itertuples()]
        yield figure(
            "validation",
            plots.forest(own, labels, _chance(results.data), np.ones(len(own), bool)),
            f"{title(method)}, applied as it is to each cohort (with its number of called samples). Bars are "
            "95% intervals.",
        )
    if rows.empty:
        yield paragraph("No model could be applied to them; the warnings say why.")
    else:
        yield _by_cohort("validation", rows, method, ["cohort", "method", "samples", "no_call"])


def _calls(results: ResultFiles, summary: pd.DataFrame, method: str) -> Iterator[Block]:
    data = results.data
    found = f"Finding {data.case}" if len(data.class_names) == 2 else "Finding each class in turn"
    over = "repeats" if data.cohorts is None else "cohorts"
    yield heading("On samples held out of training")
    yield figure(
        "roc",
        _roc_plot(results["cv/predictions.tsv"].query("protocol == 'nested'"), summary, data, method),
        f"ROC curves. {found} as the threshold moves, averaged over the {over}. Nearer the top left is "
        "better, and the diagonal is guessing. The AUC is the area under a curve.",
        "half",
    )
    pooled = "averaged over the repeats" if data.cohorts is None else "with the cohorts pooled"
    yield figure(
        "confusion",
        confusion_plot(results, method),
        f"{title(method)}: the samples by true and called class, {pooled}. Right calls are on the diagonal.",
        "half",
    )


def mean_roc(predictions: pd.DataFrame, data: Dataset) -> tuple[Floats, Floats]:
    """One method's curves, averaged as its AUC is: over repeats or cohorts, and over several classes."""
    rows = data.sheet.index.get_indexer(predictions["sample"])
    parts = predictions["repeat"] if data.cohorts is None else data.cohorts[rows]
    cases = data.class_names if len(data.class_names) > 2 else [data.case]

    def curves(tables: list[pd.DataFrame]) -> list[Floats]:
        return [
            np.interp(_FALSE_RATES, *roc_curve(Predictions.of(part, data.class_names, case)))
            for part in tables
            for case in cases
            if 0 < (part["truth"] == case).sum() < len(part)
        ]

    found = curves([part for _, part in predictions.groupby(parts)]) or curves([predictions])
    return np.r_[0, _FALSE_RATES], np.r_[0, np.mean(found, axis=0)]


def _roc_plot(predictions: pd.DataFrame, summary: pd.DataFrame, data: Dataset, first: str) -> plots.Plot:
    """Weka's learners are left to the table: most give a class and no score to move a threshold over."""
    traces, colours = [plots.line([0, 1], [0, 1], **plots.DOTTED)], cycle(MUTED)
    for method, auc in zip(summary["method"], summary["auc"], strict=True):
        if method == first or not method.startswith("weka_"):
            look = (
                {"color": BLACK, "width": 2.5} if method == first else {"color": next(colours), "width": 1.3}
            )
            name = f"{title(method)}, AUC {share(auc, 'auc')}"
            curve = plots.line(*mean_roc(of_method(predictions, method), data), name, **look)
            traces.append(curve | {"zorder": int(method == first)})
    ends = {"range": [-0.01, 1.01], **plots.PERCENT}
    corner = {"orientation": "v", "x": 1, "y": 0.02, "xanchor": "right", "yanchor": "bottom"}
    across, up = plots.axis("1 − specificity", **ends), plots.axis("sensitivity", **ends)
    return plots.plot(traces, across, up, 380, legend=corner | {"itemsizing": "trace"}, showlegend=True)


def confusion_plot(results: ResultFiles, method: str) -> plots.Plot:
    """Shaded by the share of the true class."""
    classes = results.data.class_names
    rows = of_method(results["cv/confusion.tsv"].query("protocol == 'nested'"), method)
    counts = rows.pivot_table("samples", "truth", "predicted").loc[classes, classes].to_numpy()
    names = [plots.wrapped(name, 14) for name in classes]
    cells = {
        "z": counts / counts.sum(axis=1, keepdims=True),
        "text": counts.round(1),
        "texttemplate": "%{text}",
    }
    look = {"colorscale": [[0, "#FFFFFF"], [1, "#44505C"]], "zmin": 0, "zmax": 1, "showscale": False}
    heat = {"type": "heatmap", "x": names, "y": names, "hoverinfo": "skip", "xgap": 2, "ygap": 2}
    return plots.plot(
        [heat | cells | look | {"textfont": {"size": 13}}],
        plots.named_axis(names, "called", showgrid=False),
        plots.named_axis(names, "true class", autorange="reversed", showgrid=False),
        380,
    )


def _rivals(data: Dataset, summary: pd.DataFrame, method: str) -> Iterator[Block]:
    if len(summary) > 1:
        yield heading("Against other methods")
        yield figure(
            "accuracy",
            plots.forest(
                summary, list(map(title, summary["method"])), _chance(data), summary["method"] == method
            ),
            "Every method learnt from the same samples and was tested on the same. Bars are 95% intervals. "
            "The best of many methods is partly lucky.",
        )
    sizes = data.y.value_counts()
    yield table(
        "accuracy",
        with_intervals(titled(summary), ["method"], METRICS).assign(
            accuracy=summary["accuracy"].map(share), mcc=summary["mcc"].round(2)
        ),
        "With 95% intervals. Plain accuracy favours the largest class: always answering "
        f"{sizes.idxmax()} gets {sizes.max() / sizes.sum():.0%} of all samples right.",
        whole=True,
    )


def _batches_and_covariates(results: ResultFiles) -> Iterator[Block]:
    data = results.data
    if len(gains := results["cv/gain.tsv"]):
        yield heading("Beside the covariates")
        names = {"balanced_accuracy_gain": "gain in balanced accuracy", "auc_gain": "gain in AUC"}
        cells = {
            name: [
                "{:+{form}} ({:+{form}} to {:+{form}})".format(*row, form=".2f" if "auc" in column else ".1%")
                for row in gains[[column, f"{column}_low", f"{column}_high"]].to_numpy()
            ]
            for column, name in names.items()
        }
        yield table(
            "gain",
            titled(gains)[["method", "against"]].assign(**cells),
            f"What the genes add to {joined(data.roles.covariates)}, on the same folds, with 95% intervals. "
            "A gain whose interval includes 0 may be none.",
        )
    if len(within := results["cv/batches.tsv"]) and (data.cohorts is None or data.roles.batch_from):
        yield heading("Within batches")
        yield table(
            "within_batches",
            with_intervals(titled(within), ["method", "samples"], ["balanced_accuracy"]),
            "Here the classes weigh the same among samples that were measured alike, so recognising a batch "
            f"gains nothing. Guessing gets {within['chance'].iloc[0]:.0%}.",
        )


def _scores(results: ResultFiles, method: str) -> Iterator[Block]:
    data = results.data
    bands, zones = (of_method(results[f"cv/{name}.tsv"], method) for name in ("calibration", "no_call"))
    which = data.case if len(data.class_names) == 2 else "the class"
    hover = [f"scores {row.low:g} to {row.high:g}\n{row.samples:.3g} samples" for row in bands.itertuples()]
    sizes = 5 + 20 * np.sqrt(bands["samples"] / bands["samples"].max())
    ends = {"range": [-0.06, 1.06]}
    dots = plots.points(bands["score"], bands["observed"], hover, color=BLACK, size=sizes, opacity=0.7)
    yield figure(
        "calibration",
        plots.plot(
            [plots.line([0, 1], [0, 1], **plots.DOTTED), dots],
            plots.axis(f"score for {which}", **ends),
            plots.axis(f"share that were of {which}", 30, **ends, **plots.PERCENT),
        ),
        "Calibration of the held-out scores, with the classes weighing equally. On the diagonal a score is "
        "a true probability. Larger dots hold more samples.",
        "half",
    )
    rows = with_intervals(zones, ["no_call_below"], ["called", *METRICS, "ppv", "npv"])
    caption = "What giving no call on the least sure samples buys. The figures are of those that are called."
    caption += " Unlike the headline's, they pool the cohorts." * (data.cohorts is not None)
    yield table("no_call", rows, caption) | {"width": "half"}


def _sizes(results: ResultFiles) -> Iterator[Block]:
    sizes, traces = results["cv/sizes.tsv"].query("genes > 0"), []
    for (method, rows), colour in zip(sizes.groupby("method", sort=False), [BLACK, *MUTED], strict=False):
        name, curve = title(str(method)), (rows["genes"].round(1), rows["balanced_accuracy"])
        traces.append(plots.line(*curve, name, "lines+markers", color=colour))
    if traces:
        repeats = results["cv/predictions.tsv"]["repeat"].max()
        fewer = (
            f" To save time these use only the first {SIZE_REPEATS} of the {counted(repeats, 'repeat')}, so "
            "they can differ from the headline even at the same size."
        )
        across = plots.axis("genes in the model", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200, 500])
        yield figure(
            "sizes",
            plots.plot(traces, across, plots.axis("balanced accuracy", tickformat=".1%"), showlegend=True),
            "Held-out accuracy when a method may use fewer or more "
            f"genes.{fewer * bool(repeats > SIZE_REPEATS)} If you pick a size by this plot, its figure is "
            "slightly optimistic.",
        )


def _shuffles(results: ResultFiles) -> Iterator[Block]:
    if len(rows := titled(results["cv/permutation.tsv"])):
        cells = {
            "true labels": rows["balanced_accuracy"].map(share),
            "shuffled, on average": rows["shuffled_mean"].map(share),
        }
        one_round = (
            " A shuffle gets one round of folds, so it is held against the balanced accuracy of the first "
            "round, and not the headline's mean of all."
        )
        yield table(
            "shuffles",
            rows[["method"]].assign(**cells, shuffles=rows["shuffles"], p_value=rows["p_value"]),
            "The whole procedure, gene selection included, was run again on shuffled labels."
            f"{one_round * bool(results['cv/predictions.tsv']['repeat'].max() > 1)} With n shuffles, p "
            "cannot fall below 1 / (n + 1).",
        )
