"""The DQB paper's evaluation: repeated leave-one-out, under three protocols.

| protocol    | genes from  | rules from  | scored on           |
| `published` | all samples | all samples | all samples         |
| `loocv`     | all samples | the fold    | the held-out sample |
| `nested`    | the fold    | the fold    | the held-out sample |

Only `nested` estimates the accuracy on new samples.
"""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.dqb import DQB
from rulomics.evaluate.folds import leave_one_out
from rulomics.evaluate.metrics import Predictions, measure
from rulomics.evaluate.weka import Problem, weka_scores
from rulomics.evaluate.weka_install import Weka
from rulomics.progress import progress
from rulomics.samples import Samples, Values
from rulomics.stats.between_methods import kruskal_wallis

PROTOCOLS = ("published", "loocv", "nested")
SEARCHES = ("dynamic", "original")
WEKA_LEARNERS = ("OneR", "PART")
_ALL = slice(None)

log = logging.getLogger(__name__)


class Split(NamedTuple):
    """One fit and its test, on the genes selected for it."""

    train: Ints
    test: Ints
    genes: Ints
    number: int  #: its place among all of the protocol's splits, which seeds its runs

    def problem(self, data: Dataset) -> Problem:
        values = data.values[:, self.genes]
        return Problem(values[self.train], data.labels[self.train], values[self.test])


class Trial(NamedTuple):
    """A method under a protocol."""

    protocol: str
    method: str
    search: str | None = None
    items: int | None = None


class Runs(NamedTuple):
    """What each run made of each sample. Those that the splits do not test have zeros, so parts add up."""

    scores: Floats  #: runs × samples × classes
    claims: Bools  #: the same: whether the class's best rule covers the sample
    uncovered: Bools  #: runs × samples: whether no rule does
    genes: Ints  #: the number of splits, and that of their genes together

    @classmethod
    def blank(cls, data: Dataset, splits: Sequence[Split], runs: int) -> "Runs":
        shape = (runs, len(data.labels), len(data.class_names))
        genes = np.array([len(splits), sum(len(split.genes) for split in splits)])
        return cls(np.zeros(shape), np.zeros(shape, dtype=bool), np.zeros(shape[:2], dtype=bool), genes)

    def rule_accuracies(self, labels: Ints) -> Floats:
        """Runs × classes: the paper's accuracy, of one rule against all other classes."""
        return (self.claims == np.eye(self.claims.shape[2], dtype=bool)[labels]).mean(axis=1)

    def accuracies(self, labels: Ints) -> Floats:
        return (self.scores.argmax(axis=2) == labels).mean(axis=1)


def loocv_runs(
    data: Dataset,
    estimator: DQB,
    weka: Weka | None,
    *,
    items: Sequence[int] = (1, 2, 3),
    runs: int = 30,
    protocols: Sequence[str] = PROTOCOLS,
    searches: Sequence[str] = SEARCHES,
    effort: Mapping[str, int] | None = None,
    seed: int = 0,
    share: slice = _ALL,
) -> dict[Trial, Runs]:
    """The published form for each of `items` and `searches`, the comparators, and `estimator` run once.
    The first two share the genes that CFS selects for each fold.

    `effort` replaces the paper's `bees`, `cycles` or `limit`. `share` picks this job's splits.
    """
    if not weka:
        log.warning("Weka was not found, so OneR and PART are left out.")
    found = {}
    for protocol, splits in cfs_splits(data, protocols, share).items():
        for size, search in progress(list(product(items, searches)), f"{data.name}, {protocol}"):
            published = DQB(size, form="published", search=search).set_params(**(effort or {}))
            found[Trial(protocol, "dqb_published", search, size)] = run_dqb(
                published, data, splits, runs, seed
            )
        for method, result in run_comparators(data, splits, weka).items():
            found[Trial(protocol, method)] = result

    own = _splits(data, protocols, lambda values, labels: estimator.preselect(values, labels, None)[0], share)
    for protocol, splits in own.items():
        found[Trial(protocol, "dqb", estimator.search, estimator.items)] = run_dqb(
            estimator, data, splits, 1, seed
        )
    return found


def cfs_splits(data: Dataset, protocols: Sequence[str], share: slice = _ALL) -> dict[str, list[Split]]:
    """Each protocol's splits, with the genes of CFS."""
    return _splits(data, protocols, lambda values, labels: cfs_genes(values, labels)[0], share)


def _splits(
    data: Dataset, protocols: Sequence[str], select: Callable[[Values, Ints], Ints], share: slice
) -> dict[str, list[Split]]:
    """A whole patient is left out at a time. A protocol with no split in the share is left out."""
    folds, everyone = list(enumerate(leave_one_out(data)))[share], np.arange(len(data.labels))
    samples = Samples.of(data.values)
    genes = select(samples, data.labels)
    splits = {
        "published": [Split(everyone, everyone, genes, 0)][share],
        "loocv": [Split(fold.train, fold.test, genes, at) for at, fold in folds],
    }
    if "nested" in protocols:
        splits["nested"] = [
            Split(fold.train, fold.test, select(samples.take(fold.train), data.labels[fold.train]), at)
            for at, fold in progress(folds, f"{data.name}, selecting genes")
        ]
    return {protocol: splits[protocol] for protocol in protocols if splits[protocol]}


def run_dqb(estimator: DQB, data: Dataset, splits: Sequence[Split], runs: int, seed: int) -> Runs:
    """Independent runs of the colony on every split."""
    result = Runs.blank(data, splits, runs)
    for split in progress(splits, f"{data.name}, DQB with {estimator.items} items"):
        problem = split.problem(data)
        models = estimator.runs(problem.train, problem.labels, np.random.default_rng([seed, split.number]))
        for run, model in enumerate(islice(models, runs)):
            fired = model.fired(problem.test)
            classes, best_rules = np.unique(model.labels, return_index=True)
            result.scores[run, split.test] = model.scores(problem.test)
            result.claims[run, split.test[:, None], classes] = fired[:, best_rules]
            result.uncovered[run, split.test] = ~fired.any(axis=1)
    return result


def run_comparators(data: Dataset, splits: Sequence[Split], weka: Weka | None) -> dict[str, Runs]:
    """A linear SVM with Weka's defaults and, where there is Weka, its OneR and PART."""
    classes = np.eye(len(data.class_names))
    scores = {"cfs_svm": [classes[_svm_predictions(split.problem(data))] for split in splits]}
    if weka:
        learnt = weka_scores(weka, WEKA_LEARNERS, (split.problem(data) for split in splits), len(classes))
        scores |= {f"cfs_{learner}": parts for learner, parts in learnt.items()}
    tested = np.concatenate([split.test for split in splits])
    results = {method: Runs.blank(data, splits, 1) for method in scores}
    for method, result in results.items():
        result.scores[0, tested] = pooled = np.concatenate(scores[method])
        result.claims[0, tested, pooled.argmax(axis=1)] = True
    return results


def _svm_predictions(problem: Problem) -> Ints:
    svm = make_pipeline(SimpleImputer(keep_empty_features=True), MinMaxScaler(), SVC(kernel="linear"))
    return svm.fit(problem.train, problem.labels).predict(problem.test)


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


def as_arrays(found: Mapping[Trial, Runs]) -> dict[str, np.ndarray]:
    """One job's runs, as an `.npz` file holds them."""
    arrays = [array for runs in found.values() for array in runs]
    return {"trials": np.array(json.dumps(list(found)))} | {str(at): array for at, array in enumerate(arrays)}


def joined_runs(parts: Iterable[Mapping[str, np.ndarray]]) -> dict[Trial, Runs]:
    """The runs of some jobs, added up. The first job has every trial, and so sets their order."""
    found: dict[Trial, Runs] = {}
    for saved in parts:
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
