"""Nested balanced error of every classifier on every real data set, on the same folds."""

import argparse

import pandas as pd

from benchmarks.accuracy.datasets import real_datasets
from rulomics.data.dataset import Dataset
from rulomics.evaluate.classifier import Classifier
from rulomics.evaluate.splits import make_folds
from rulomics.evaluate.summary import repeat_metrics
from rulomics.evaluate.weka_install import find_weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import METHODS


def balanced_errors(data: Dataset, methods: list[str], repeats: int, seed: int) -> pd.Series:
    """In percent, by method; `best_weka` is the best of Weka's six learners on this data set."""
    runs = {"nested": make_folds(data, repeats=repeats, seed=seed)}
    classifiers = [
        WekaRules(name, seed=seed, weka=find_weka()) if name == "weka" else Classifier(name, seed=seed)
        for name in methods
    ]
    predictions = pd.concat(classifier.predictions(data, runs) for classifier in classifiers)
    errors = 100 * (
        1 - repeat_metrics(predictions, data).groupby("method", sort=False)["balanced_accuracy"].mean()
    )
    if "weka" in methods:
        errors["best_weka"] = errors.filter(like="weka_").min()
    return errors


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=[*METHODS, "weka"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    table = pd.DataFrame(
        {
            data.name: balanced_errors(data, options.methods, options.repeats, options.seed)
            for data in real_datasets()
        }
    ).T
    table.loc["mean"] = table.mean()
    print(table.to_markdown(floatfmt=".1f"))
