"""All classifiers on the same folds."""

from collections.abc import Iterator

import pandas as pd

from rulomics.evaluate.metrics import Predictions
from rulomics.methods import METHODS, RULE_METHODS, title
from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.evaluation import accuracies, confusion_matrices, curves
from rulomics.report.results import Results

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


def blocks(results: Results) -> Iterator[Block]:
    if "summary" in results:
        yield from _accuracy(results)
    if "permutation" in results:
        yield from _evidence(results)
    if "loocv" in results:
        yield results.table(
            "loocv",
            results["loocv"],
            "The DQB paper's leave-one-out study. Only the nested rows estimate the accuracy on new samples.",
        )


def _accuracy(results: Results) -> Iterator[Block]:
    data, summary = results.data, results["summary"]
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
    yield results.figure(
        "accuracy",
        accuracies(summary, len(sizes)),
        "Balanced accuracy on held-out samples, with its 95% interval from resampling patients.",
    )
    shown = _for_readers(summary[["protocol", "method", *_METRICS]]).rename(columns=_SHORT)
    yield results.table("summary", shown, "Means over the repeats, as fractions of 1.")


def _evidence(results: Results) -> Iterator[Block]:
    data = results.data
    nested = results["predictions"].query("protocol == 'nested'")
    scored = {
        str(method): Predictions.of(rows, data.class_names, data.case)
        for method, rows in nested.groupby("method", sort=False)
        if method in METHODS
    }
    yield results.figure(
        "curves",
        curves(scored, results["sizes"]),
        f"Left: finding {data.case} among held-out samples, over all repeats; nearer the top left is "
        "better, and the diagonal is chance. Right: nested accuracy when a method may use fewer or more "
        "genes.",
    )
    confusion = results["confusion"].query("protocol == 'nested'")
    if len(confusion := confusion[confusion["method"].isin(RULE_METHODS)]):
        yield results.figure(
            "confusion",
            confusion_matrices(confusion, data.class_names),
            "Held-out samples by true and predicted class, averaged over the repeats. Hits are on the "
            "diagonal.",
        )
    if len(permutation := results["permutation"]):
        yield results.table(
            "permutation",
            _for_readers(permutation),
            "The first repeat against the whole procedure, gene selection included, on shuffled labels. "
            "With n shuffles, p cannot fall below 1 / (n + 1).",
        )
    if len(tests := results["anova"]):
        yield results.table(
            "anova",
            _for_readers(tests.drop(columns=["anova_f", "corrected_t"])),
            "Is one method better than another? Corrected p tests their accuracy, and balanced p their "
            "balanced accuracy. The ANOVA of the StatBicRM paper ignores that repeats share samples, so "
            "its p is too small.",
        )


def _for_readers(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(**{name: rows[name].map(title) for name in ("method", "against") if name in rows})
    return rows.replace({"protocol": {"published": "published (optimistic)"}})
