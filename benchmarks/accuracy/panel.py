"""Whether the panel's scores and targets mean what they say, and how it fares on awkward kinds of signal."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from benchmarks.accuracy.datasets import real_datasets
from rulomics.arrays import Floats, Ints
from rulomics.evaluate.comparators import Forest, LinearSVM
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.summary import repeat_metrics
from rulomics.panel.rule_panel import RulePanel

BANDS = [0, 0.6, 0.8, 0.9, 0.97, 1]
#: Training samples by class, and the shifts of the first genes from one class to the next, in deviations.
SIGNALS: dict[str, tuple[tuple[int, ...], Sequence[float]]] = {
    "40 genes, both ways": ((30, 30), [1.2, -1.2] * 20),
    "the same, 3% of values wild": ((30, 30), [1.2, -1.2] * 20),
    "the same, 5 against 45 samples": ((45, 5), [1.2, -1.2] * 20),
    "the same, three grades": ((20, 20, 20), [1.2, -1.2] * 20),
    "40 genes, all rising": ((30, 30), [1.2] * 40),
    "5 genes, all rising": ((30, 30), [1.8] * 5),
    "300 weak genes": ((30, 30), [0.35, -0.35] * 150),
    "three subtypes with 20 genes each": ((30, 30), [3, -3] * 30),
}


def held_out_scores() -> pd.DataFrame:
    """Every nested prediction's top score and outcome. Data sets, and their classes, weigh the same."""
    parts = []
    for data in real_datasets():
        weights = 1 / np.bincount(data.labels) / len(data.class_names)
        for outcome in Classifier.named("panel").over(data, make_folds(data, repeats=5, seed=1)):
            truth, scores = data.labels[outcome.fold.test], outcome.scores
            columns = {"score": scores.max(axis=1), "right": scores.argmax(axis=1) == truth}
            columns["log_loss"] = -np.log(scores[np.arange(len(truth)), truth])
            parts.append(pd.DataFrame(columns).assign(weight=weights[truth]))
    return pd.concat(parts, ignore_index=True)


def reliability(table: pd.DataFrame) -> pd.DataFrame:
    weighted = table.drop(columns="weight").mul(table["weight"], axis=0).assign(share=table["weight"])
    sums = weighted.groupby(pd.cut(table["score"], BANDS).astype(str)).sum()
    sums.loc["all"] = sums.sum()
    return sums.div(sums["share"], axis=0).assign(share=sums["share"] / table["weight"].sum())


def targets_met(target: float = 0.95) -> pd.DataFrame:
    """Nested sensitivity and specificity on the two-class data sets, with a target for each in turn."""
    rows = {}
    for data in (data for data in real_datasets() if len(data.class_names) == 2):
        for name in ("sensitivity", "specificity"):
            classifier = Classifier.named("panel", {name: target})
            predictions = classifier.predictions(data, {"nested": make_folds(data, repeats=5, seed=1)})
            rows[f"{name} target", data.name] = repeat_metrics(predictions, data)[
                ["sensitivity", "specificity"]
            ].mean()
    table = 100 * pd.DataFrame(rows).T
    return pd.concat([table, table.groupby(level=0).mean()])


def scores_on_noise(sizes: tuple[int, int], runs: int = 100) -> pd.Series:
    """Over `runs` data sets of 5,000 noise genes: the mean top score that new samples get."""
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], sizes)
    panels = (RulePanel().fit(rng.normal(size=(len(labels), 5000)), labels) for _ in range(runs))
    tops = [panel.predict_proba(rng.normal(size=(50, 5000))).max(axis=1).mean() for panel in panels]
    return pd.Series(tops).describe(percentiles=[0.95])[["mean", "95%", "max"]]


def simulated(signal: str, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """2,000 genes of unequal spread: the training samples, then 600 test samples."""
    sizes, shifts = SIGNALS[signal]
    labels = np.r_[np.repeat(range(len(sizes)), sizes), np.arange(600) % len(sizes)]
    values, effects = rng.normal(size=(len(labels), 2000)), np.outer(labels, shifts)
    if "subtypes" in signal:
        effects *= rng.integers(3, size=(len(labels), 1)) == np.arange(len(shifts)) // 20
    values[:, : len(shifts)] += effects
    if "wild" in signal:
        values += (rng.random(values.shape) < 0.03) * rng.normal(0, 10, values.shape)
    return 8 + values * rng.lognormal(-0.7, 0.4, 2000), labels


def simulated_errors(runs: int = 10) -> pd.DataFrame:
    """Signals × classifiers: the balanced error in percent."""
    rng, rows = np.random.default_rng(0), []
    classifiers: dict[str, Any] = {"panel": RulePanel(), "svm": LinearSVM(), "forest": Forest(random_state=0)}
    for signal in np.repeat(list(SIGNALS), runs):
        values, labels = simulated(signal, rng)
        for name, classifier in classifiers.items():
            scores = classifier.fit(values[:-600], labels[:-600]).predict_proba(values[-600:])
            rows.append(
                (signal, name, 100 - 100 * balanced_accuracy_score(labels[-600:], scores.argmax(axis=1)))
            )
    table = pd.DataFrame(rows, columns=["signal", "classifier", "error"])
    return table.pivot_table("error", "signal", "classifier", sort=False)


if __name__ == "__main__":
    print(reliability(held_out_scores()).to_markdown(floatfmt=".3f"), end="\n\n")
    print(targets_met().to_markdown(floatfmt=".1f"), end="\n\n")
    noise = {f"noise, {sizes}": scores_on_noise(sizes) for sizes in [(5, 5), (20, 20), (45, 5)]}
    print(pd.DataFrame(noise).T.to_markdown(floatfmt=".2f"), end="\n\n")
    print(simulated_errors().to_markdown(floatfmt=".1f"))
