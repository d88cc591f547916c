"""Every classifier's accuracy on noise, under the nested and the published protocol."""

import sys

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.summary import repeat_metrics
from rulomics.evaluate.weka_install import find_weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import METHODS

SETS = 20
GENES = 2000


def cohort(rng: np.random.Generator, patients: int, shift: float = 0, measured: int = 1) -> Dataset:
    """Two equal classes that differ by `shift` in 20 genes; each patient is `measured` times."""
    patient = np.repeat(np.arange(patients), measured)
    values = rng.normal(size=(patients, GENES))[patient] + rng.normal(0, 0.1, (len(patient), GENES))
    values[:, :20] += shift * np.outer(patient % 2, np.tile([1, -1], 10))
    genes, samples, groups, classes = (
        numbers.astype(str).astype(object)
        for numbers in (np.arange(GENES), np.arange(len(patient)), patient, patient % 2)
    )
    data = Dataset.of("noise", values, genes, samples, genes, case="1").with_labels(classes=classes)
    return data if measured == 1 else data.with_labels(groups=groups)


def on_noise(methods: list[str], measured: int, protocol: str) -> pd.Series:
    """Each method's mean balanced accuracy, in percent."""
    summaries = []
    for seed in range(SETS):
        data = cohort(np.random.default_rng(seed), 40, measured=measured)
        runs = {protocol: make_folds(data, repeats=1)}
        classifiers = [
            WekaRules.on(find_weka()) if name == "weka" else Classifier.named(name) for name in methods
        ]
        summaries.append(
            repeat_metrics(pd.concat(each.predictions(data, runs) for each in classifiers), data)
        )
    return 100 * pd.concat(summaries).groupby("method", sort=False)["balanced_accuracy"].mean()


if __name__ == "__main__":
    methods = sys.argv[1:] or [*METHODS, "weka"]
    cases = {"noise": (1, "nested"), "measured twice": (2, "nested"), "noise, published": (1, "published")}
    print(
        pd.DataFrame({name: on_noise(methods, *case) for name, case in cases.items()}).to_markdown(
            floatfmt=".1f"
        )
    )
