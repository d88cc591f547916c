"""Balanced error of every classifier: nested on every real data set, and on Golub's test set."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.accuracy.datasets import real_dataset, real_datasets
from benchmarks.accuracy.peers import PEERS
from rulomics.data.dataset import Dataset
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import Fold, make_folds
from rulomics.evaluate.summary import repeat_metrics
from rulomics.evaluate.weka_install import find_weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import METHODS


def predictions(data: Dataset, methods: list[str], folds: Sequence[Fold], seed: int) -> pd.DataFrame:
    def of(name: str) -> pd.DataFrame:
        if name in PEERS:
            return Classifier(name, PEERS[name]).predictions(data, {"nested": folds})
        classifier = (
            WekaRules.on(find_weka(), seed=seed) if name == "weka" else Classifier.named(name, seed=seed)
        )
        return classifier.predictions(data, {"nested": folds})

    return pd.concat(map(of, methods), ignore_index=True)


def balanced_errors(table: pd.DataFrame, data: Dataset) -> pd.Series:
    """In percent, by method; `best_weka` is the best of Weka's six learners on this data set."""
    errors = 100 * (1 - repeat_metrics(table, data).groupby("method", sort=False)["balanced_accuracy"].mean())
    if len(weka := errors.filter(like="weka_")):
        errors["best_weka"] = weka.min()
    return errors


def nested(methods: list[str], repeats: int, seed: int) -> pd.DataFrame:
    """Data sets × methods, on the same folds."""
    errors = {
        data.name: balanced_errors(predictions(data, methods, make_folds(data, 4, repeats, seed), seed), data)
        for data in real_datasets()
    }
    table = pd.DataFrame(errors).T
    table.loc["mean"] = table.mean()
    return table


def golub_test_set(methods: list[str], seed: int) -> pd.DataFrame:
    """Trained on the 38 and tested on the 34: as they are, and each 1/8 to 8 times as bright."""
    data = real_dataset("leukaemia1")
    is_test = np.array(data.fields["split"]) == "test"
    folds = [Fold(1, 1, np.flatnonzero(~is_test), np.flatnonzero(is_test), data.labels)]
    shifts = is_test * np.random.default_rng(seed).uniform(-3, 3, len(is_test))
    plain = predictions(data, methods, folds, seed)
    rescaled = predictions(replace(data, values=data.values + shifts[:, None]), methods, folds, seed)
    changed = (plain["predicted"] != rescaled["predicted"]).groupby(plain["method"], sort=False).sum()
    rows = {"as measured": balanced_errors(plain, data), "rescaled": balanced_errors(rescaled, data)}
    return pd.DataFrame([*rows.values(), changed], index=[*rows, "predictions changed"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=[*METHODS, *PEERS, "weka"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("Nested balanced error (%)\n")
    print(nested(options.methods, options.repeats, options.seed).to_markdown(floatfmt=".1f"))
    print("\nBalanced error (%) on Golub's test set\n")
    print(golub_test_set(options.methods, options.seed).to_markdown(floatfmt=".1f"))
