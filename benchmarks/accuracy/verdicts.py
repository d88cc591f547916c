"""How often the verdict is `supported` on studies with no class effect, and what it says of real ones."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.accuracy.datasets import OTHERS, SHIPPED, real_dataset
from benchmarks.harness import MIRROR
from rulomics import Dataset, Evaluation, RulePanel, read_dataset
from rulomics.analysis import Results
from rulomics.arrays import Floats, Ints
from rulomics.config import analysis_settings
from rulomics.stages.study import Study
from rulomics.verdict import Verdict

SOURCES = ("gse10245", "colon", "lung", "leukaemia1")
GENES = 2000
Simulated = tuple[Floats, Ints, dict[str, Any]]  #: values, labels and further fields of the sheet


@cache
def one_disease(name: str) -> Floats:
    """The largest class of a real data set, on evenly spaced genes."""
    data = real_dataset(name)
    return data.values[data.labels == np.bincount(data.labels).argmax(), :: len(data.genes) // GENES]


def moved(values: Floats, rows: Ints, deviations: float, rng: np.random.Generator) -> Floats:
    """`rows` is 1 for the samples in which each gene moves by its own amount."""
    return values + np.outer(rows, deviations * values.std(axis=0) * rng.normal(size=values.shape[1]))


def plain(values: Floats, rng: np.random.Generator) -> Simulated:
    return values[:30], np.arange(30) % 2, {}


def replicates(values: Floats, rng: np.random.Generator) -> Simulated:
    """Twelve tumours, measured three times with noise of 0.1 to 0.7 of the genes' deviations."""
    tumours = rng.permutation(np.arange(36) // 3)
    noise = rng.uniform(0.1, 0.7) * values.std(axis=0) * rng.normal(size=(36, values.shape[1]))
    return values[tumours] + noise, tumours % 2, {}


def batches(strays: int, effect: float = 0, is_listed: bool = True) -> Callable[..., Simulated]:
    """Twenty against twenty, of whom `strays` a class were measured at the other class's site."""

    def simulate(values: Floats, rng: np.random.Generator) -> Simulated:
        labels, site = (
            np.repeat([0, 1], 20),
            np.repeat([0, 1, 0, 1], [20 - strays, strays, strays, 20 - strays]),
        )
        values = moved(moved(values, labels, effect, rng), site, rng.uniform(0.5, 1.5), rng)
        if is_listed:
            return values, labels, {rng.choice(["site", "BatchID", "ScanDate"]): site}
        return values + 2 * np.median(values.std(axis=0)) * site[:, None], labels, {}

    return simulate


KINDS = {
    "plain": plain,
    "unmarked replicates": replicates,
    "a batch that is the class": batches(0),
    "a batch at 3:1": batches(5),
    "a brighter batch at 3:1, not in the sheet": batches(5, is_listed=False),
    "a batch at 3:1, and a class effect": batches(5, effect=0.7),
}


def verdict(data: Dataset, **settings: Any) -> Verdict:
    """With the default settings, but without the stages that the panel's verdict does not read."""
    chosen = analysis_settings({}, {"analyses": ["panel"], "comparators": [], **settings})
    results = Results({"data": data}, Study(chosen | {"name": data.name}))
    results.make("verdict.json")
    return Verdict(**results["verdict.json"])


def is_supported(kind: str, seed: int) -> bool:
    rng = np.random.default_rng([list(KINDS).index(kind), seed])
    values, labels, fields = KINDS[kind](rng.permutation(one_disease(SOURCES[seed % len(SOURCES)]))[:40], rng)
    sheet = pd.DataFrame({"class": labels, **fields})
    data = Dataset.from_frames(
        pd.DataFrame(values).add_prefix("g"), sheet, class_from="class", transform="none"
    )
    # Each step costs more than the last, and a study that fails one cannot be supported.
    return (
        Evaluation(data).summary(RulePanel())["balanced_accuracy_low"] > 0.5
        and "With 0 shuffles" in str(verdict(data, permutations={"panel": 0}))
        and verdict(data).level == "supported"
    )


def real_studies() -> Iterator[Dataset]:
    yield from map(real_dataset, [*SHIPPED, *OTHERS])
    for name in ("bladderbatch", "GSE5859"):
        folder = MIRROR / "cohorts" / "single" / name
        yield replace(
            read_dataset(matrix=folder / "matrix.tsv.gz", samples=folder / "samples.tsv", class_from="class"),
            name=name,
        )
    counts = next(MIRROR.glob("geo/series/GSE68nnn/GSE68086/suppl/*"))
    yield read_dataset(geo="GSE68086", matrix=counts, class_from="cancer type", mirror=MIRROR)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100, help="simulated studies of each kind")
    parser.add_argument("--real", action="store_true", help="judge the real data sets instead")
    parser.add_argument("--kind", default="", help="only the kinds whose name ends so")
    options = parser.parse_args()
    for data in real_studies() if options.real else ():
        found = verdict(data)
        print(f"{data.name}: {found.level}. {found}", flush=True)
    for kind in (kind for kind in KINDS if kind.endswith(options.kind) and not options.real):
        count = sum(is_supported(kind, seed) for seed in range(options.studies))
        print(f"{kind}: supported in {count} of {options.studies}", flush=True)
