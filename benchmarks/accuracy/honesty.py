"""Whether the CV's figures can be believed: accuracy on noise, and how often an interval holds the truth."""

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.evaluate.cross_validation import Classifier
from rulomics.evaluate.folds import make_folds
from rulomics.evaluate.summary import summarise
from rulomics.evaluate.weka_install import find_weka
from rulomics.evaluate.weka_rules import WekaRules
from rulomics.methods import METHODS, make_estimator

SETS = 20
COVERAGE_SETS = 100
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


def on_noise(measured: int, protocol: str) -> pd.Series:
    """Each method's mean balanced accuracy, in percent."""
    summaries = []
    for seed in range(SETS):
        data = cohort(np.random.default_rng(seed), 40, measured=measured)
        runs = {protocol: make_folds(data, repeats=1)}
        classifiers = [*map(Classifier.named, METHODS), WekaRules.on(find_weka())]
        summaries.append(summarise(pd.concat(each.predictions(data, runs) for each in classifiers), data))
    return 100 * pd.concat(summaries).groupby("method", sort=False)["balanced_accuracy"].mean()


def coverage(shift: float) -> tuple[float, float]:
    """The panel's true accuracy, taken on 1,000 new patients, and the share of intervals that hold it."""
    truths, held = [], []
    for seed in range(COVERAGE_SETS):
        rng = np.random.default_rng(seed)
        data, new = cohort(rng, 40, shift), cohort(rng, 1000, shift)
        panel = make_estimator("panel", {}, seed)
        predictions = Classifier("panel", panel).predictions(data, {"nested": make_folds(data)})
        row = summarise(predictions, data).iloc[0]
        truths.append(panel.fit(data.X, data.y).score(new.X, new.y))
        held.append(row["balanced_accuracy_low"] <= truths[-1] <= row["balanced_accuracy_high"])
    return 100 * float(np.mean(truths)), 100 * float(np.mean(held))


if __name__ == "__main__":
    cases = {"noise": (1, "nested"), "measured twice": (2, "nested"), "noise, published": (1, "published")}
    print(pd.DataFrame({name: on_noise(*case) for name, case in cases.items()}).to_markdown(floatfmt=".1f"))
    rows = {shift: coverage(shift) for shift in (0, 0.8, 1.2, 1.6)}
    print(pd.DataFrame(rows, index=["true accuracy", "coverage"]).T.to_markdown(floatfmt=".1f"))
