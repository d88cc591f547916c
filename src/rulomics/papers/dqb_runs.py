"""All the computing for DQB's paper on one data set. The six are independent, so each is a job."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.dqb import DQB
from rulomics.evaluate.dqb_loocv import PROTOCOLS, WEKA_LEARNERS, cfs_splits, loocv_runs, loocv_table, run_dqb
from rulomics.evaluate.weka import weka_scores
from rulomics.evaluate.weka_install import Weka
from rulomics.papers.catalogue import DQB_MOST_ITEMS
from rulomics.rules.text import named_rules
from rulomics.tables import read_table, write_table


class DQBRuns(NamedTuple):
    """What the tables need of one data set."""

    classes: pd.DataFrame  #: class, samples, genes
    accuracy: pd.DataFrame  #: as in `loocv.tsv`
    rules: pd.DataFrame  #: items, class, rule, accuracy
    times: pd.DataFrame  #: method, selection, classification

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, table in self._asdict().items():
            write_table(table, Path(folder, f"{name}.tsv"))

    @classmethod
    def load(cls, folder: str | Path) -> "DQBRuns":
        return cls(*(read_table(Path(folder, f"{name}.tsv")) for name in cls._fields))


def parameters(reduced: bool) -> dict[str, int]:
    """Those of Table 2, or far less effort."""
    return {"bees": 200, "cycles": 50 if reduced else 2500, "runs": 2 if reduced else 30, "limit": 10}


def run_dataset(data: Dataset, *, reduced: bool = False, seed: int = 0, weka: Weka | None = None) -> DQBRuns:
    """Run one of the paper's data sets. If `reduced`, samples are held out of colon alone."""
    settings = parameters(reduced)
    runs, items = settings.pop("runs"), range(1, DQB_MOST_ITEMS[data.name] + 1)
    estimators = [DQB(size, form="published").set_params(**settings) for size in items]
    protocols = PROTOCOLS[:1] if reduced and data.name != "colon" else PROTOCOLS
    found = loocv_runs(
        data, DQB(), weka, items=items, runs=runs, protocols=protocols, effort=settings, seed=seed
    )
    classes = pd.DataFrame(
        {"class": data.class_names, "samples": np.bincount(data.labels), "genes": len(data.genes)}
    )
    rules = pd.concat(_best_rules(estimator, data, runs, seed) for estimator in estimators)
    timed = _times(estimators, data, weka, seed) if "loocv" in protocols else []
    return DQBRuns(
        classes,
        loocv_table(data, found),
        rules,
        pd.DataFrame(timed, columns=["method", "selection", "classification"]),
    )


def _best_rules(estimator: DQB, data: Dataset, runs: int, seed: int) -> pd.DataFrame:
    """Each class's most accurate rule over the runs on all samples. Genes carry their column, from 1."""
    genes = cfs_genes(data.values, data.labels)[0]
    values, names = data.values[:, genes], [f"{data.genes[gene]} [{gene + 1}]" for gene in genes]
    rows = []
    for model in islice(estimator.runs(values, data.labels, np.random.default_rng([seed, 0])), runs):
        accuracies = (model.fired(values) == (data.labels[:, None] == model.labels)).mean(axis=0)
        rules = named_rules(model, names, data.class_names)
        rows += [
            (estimator.items, rule.label, str(rule), right)
            for rule, right in zip(rules, accuracies, strict=True)
        ]
    table = pd.DataFrame(rows, columns=["items", "class", "rule", "accuracy"])
    return table.loc[table.groupby("class")["accuracy"].idxmax()]


def _times(
    estimators: list[DQB], data: Dataset, weka: Weka | None, seed: int
) -> list[tuple[str, float, float]]:
    """Seconds for CFS and for one leave-one-out on its genes; DQB's are the mean over rule lengths."""
    selection = _seconds(cfs_genes, data.values, data.labels)
    splits = cfs_splits(data, ["loocv"])["loocv"]
    times: dict[str, Any] = {
        "dqb_published": np.mean([_seconds(run_dqb, each, data, splits, 1, seed) for each in estimators])
    }
    problems = [split.problem(data) for split in splits]
    for learner in WEKA_LEARNERS if weka else ():
        times[f"cfs_{learner}"] = _seconds(weka_scores, weka, [learner], problems, len(data.class_names))
    return [(method, selection, float(seconds)) for method, seconds in times.items()]


def _seconds(function: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    function(*arguments)
    return perf_counter() - start
