"""Whether the panel's scores mean what they say, on real data and on noise."""

import numpy as np
import pandas as pd

from benchmarks.accuracy.datasets import real_datasets
from rulomics.evaluate.protocols import run_folds
from rulomics.evaluate.splits import make_folds
from rulomics.panel.estimator import RulePanel

BANDS = [0, 0.6, 0.8, 0.9, 0.97, 1]


def held_out_scores() -> pd.DataFrame:
    """Every nested prediction's top score and outcome. Data sets, and their classes, weigh the same."""
    parts = []
    for data in real_datasets():
        weights = 1 / np.bincount(data.labels) / len(data.class_names)
        for outcome in run_folds(RulePanel(), data, make_folds(data, repeats=5, seed=1)):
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


def scores_on_noise(sizes: tuple[int, int], runs: int = 100) -> pd.Series:
    """Over `runs` data sets of 5,000 noise genes: the mean top score that new samples get."""
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], sizes)
    panels = (RulePanel().fit(rng.normal(size=(len(labels), 5000)), labels) for _ in range(runs))
    tops = [panel.predict_proba(rng.normal(size=(50, 5000))).max(axis=1).mean() for panel in panels]
    return pd.Series(tops).describe(percentiles=[0.95])[["mean", "95%", "max"]]


if __name__ == "__main__":
    print(reliability(held_out_scores()).to_markdown(floatfmt=".3f"), end="\n\n")
    noise = {f"noise, {sizes}": scores_on_noise(sizes) for sizes in [(5, 5), (20, 20), (45, 5)]}
    print(pd.DataFrame(noise).T.to_markdown(floatfmt=".2f"))
