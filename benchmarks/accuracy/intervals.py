"""How often the 95% interval of the panel's balanced accuracy holds that of the saved model."""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from benchmarks.accuracy.honesty import cohort
from benchmarks.harness import MIRROR
from rulomics import Dataset, RulePanel, read_dataset
from rulomics.evaluate.cross_validation import Evaluation

SIZES = ((5, 5), (5, 25), (10, 10), (20, 20))
REAL = ("breast_er/expo", "prostate_tumour/lapointe", "single/hnscc_blood")
SHIFTS = (0, 1, 1.5)


def populations() -> Iterator[tuple[str, Dataset]]:
    """Data sets so large that what a study leaves of them shows the true accuracy."""
    for name in REAL:
        folder = MIRROR / "cohorts" / name
        yield (
            name,
            read_dataset(matrix=folder / "matrix.tsv.gz", samples=folder / "samples.tsv", class_from="class"),
        )
    for shift in SHIFTS:
        yield f"simulated, shift {shift}", cohort(np.random.default_rng(0), 600, shift)


def holds(population: Dataset, sizes: tuple[int, int], repeats: int, rng: np.random.Generator) -> bool:
    rows = np.concatenate(
        [
            rng.choice(np.flatnonzero(population.labels == label), size, replace=False)
            for label, size in enumerate(sizes)
        ]
    )
    study, others = population.take(rows), np.delete(np.arange(len(population.labels)), rows)
    found = Evaluation(study, repeats=repeats).summary(RulePanel())
    predicted = RulePanel().fit(study.X, study.y).predict(population.X)
    truth = balanced_accuracy_score(population.classes[others], predicted[others])
    return found["balanced_accuracy_low"] <= truth <= found["balanced_accuracy_high"] + 1e-4


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=25, help="of each size, from each population")
    parser.add_argument("--repeats", type=int, default=10)
    options, rng = parser.parse_args(), np.random.default_rng(1)
    held = {
        name: {
            sizes: np.mean([holds(data, sizes, options.repeats, rng) for _ in range(options.studies)])
            for sizes in SIZES
        }
        for name, data in populations()
    }
    table = 100 * pd.DataFrame(held).T.set_axis([f"{one} against {other}" for one, other in SIZES], axis=1)
    table.loc["all"] = table.mean()
    print(table.to_markdown(floatfmt=".0f"))
