"""The table of `loocv.tsv`, from the runs of one job or of several."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.evaluate.dqb_loocv import Runs, Trial
from rulomics.evaluate.metrics import Predictions, measure
from rulomics.stats.between_methods import kruskal_wallis

COLUMNS = ["protocol", "method", "search", "items", "measure", "class", "runs", "genes"]
COLUMNS += ["best", "worst", "mean", "balanced_accuracy", "uncovered", "search_p"]

Row = dict[str, Any]


def loocv_table(data: Dataset, found: Mapping[Trial, Runs]) -> pd.DataFrame:
    rows: list[Row] = []
    for trial, runs in found.items():
        searches = [other for key, other in found.items() if key._replace(search=trial.search) == trial]
        groups = [other.accuracies(data.labels) for other in searches]
        rows += _rows(trial, runs, data, kruskal_wallis(*groups)[1] if len(groups) > 1 else np.nan)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"items": "Int64"})


def save_runs(found: Mapping[Trial, Runs], path: str | Path) -> None:
    arrays = [array for runs in found.values() for array in runs]
    np.savez_compressed(path, *arrays, trials=json.dumps(list(found)))


def joined_runs(paths: Iterable[str | Path]) -> dict[Trial, Runs]:
    """The runs that some jobs saved, added up. The first job has every trial, and so sets their order."""
    found: dict[Trial, Runs] = {}
    for path in paths:
        with np.load(path) as saved:
            arrays = (saved[name] for name in saved if name != "trials")
            for trial in map(Trial._make, json.loads(saved["trials"].item())):
                part = [next(arrays) for _ in Runs._fields]
                found[trial] = Runs._make(map(np.add, found[trial], part) if trial in found else part)
    return found


def _rows(trial: Trial, runs: Runs, data: Dataset, search_p: float) -> Iterator[Row]:
    """One row for choosing among all classes, then one for each class against the rest."""
    head = trial._asdict() | {"runs": len(runs.scores), "genes": runs.genes[1] / runs.genes[0]}
    case = data.class_names.index(data.case)
    measured = [measure(Predictions(data.labels, run.argmax(axis=1), run, case)) for run in runs.scores]
    yield head | _spread(runs.accuracies(data.labels)) | {
        "measure": "multi-class",
        "balanced_accuracy": np.mean([run["balanced_accuracy"] for run in measured]),
        "uncovered": runs.uncovered.sum(axis=1).mean(),
        "search_p": search_p,
    }  # fmt: skip
    for name, accuracies in zip(data.class_names, runs.rule_accuracies(data.labels).T, strict=True):
        yield head | _spread(accuracies) | {"measure": "rule", "class": name}


def _spread(accuracies: Floats) -> Row:
    return {"best": accuracies.max(), "worst": accuracies.min(), "mean": accuracies.mean()}
