"""The DQB paper's evaluation: repeated leave-one-out, under three protocols.

| protocol    | genes from  | rules from  | scored on           |
| `published` | all samples | all samples | all samples         |
| `loocv`     | all samples | the fold    | the held-out sample |
| `nested`    | the fold    | the fold    | the held-out sample |

Only `nested` estimates the accuracy on new samples.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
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
from rulomics.dqb.estimator import DQB
from rulomics.evaluate.metrics import Predictions, measure
from rulomics.evaluate.splits import leave_one_out
from rulomics.evaluate.weka import Problem, weka_scores
from rulomics.evaluate.weka_install import Weka
from rulomics.stats.between_methods import kruskal_wallis

PROTOCOLS = ("published", "loocv", "nested")
SEARCHES = ("dynamic", "original")
WEKA_LEARNERS = ("OneR", "PART")
COLUMNS = ["protocol", "method", "search", "items", "measure", "class", "runs", "genes"]
COLUMNS += ["best", "worst", "mean", "balanced_accuracy", "uncovered", "search_p"]

Row = dict[str, Any]
log = logging.getLogger(__name__)


class Split(NamedTuple):
    """One fit and its test, on the genes selected for it."""

    train: Ints
    test: Ints
    genes: Ints

    def problem(self, data: Dataset) -> Problem:
        values = data.values[:, self.genes]
        return Problem(values[self.train], data.labels[self.train], values[self.test])


class Runs(NamedTuple):
    """What each run made of each sample."""

    scores: Floats  #: runs × samples × classes
    claims: Bools  #: the same: whether the class's best rule covers the sample
    uncovered: Bools  #: runs × samples: whether no rule does

    def rule_accuracies(self, labels: Ints) -> Floats:
        """Runs × classes: the paper's accuracy, of one rule against all other classes."""
        return (self.claims == np.eye(self.claims.shape[2], dtype=bool)[labels]).mean(axis=1)

    def accuracies(self, labels: Ints) -> Floats:
        return (self.scores.argmax(axis=2) == labels).mean(axis=1)


def loocv_table(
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
) -> pd.DataFrame:
    """The table of `loocv.tsv`: `estimator` run once, the published form for each of `items` and
    `searches`, and the comparators. The last two share the genes that CFS selects for each fold.

    `effort` replaces the paper's `bees`, `cycles` or `limit`.
    """
    if not weka:
        log.warning("Weka was not found, so OneR and PART are left out.")
    rows: list[Row] = []
    for protocol, splits in cfs_splits(data, protocols).items():
        for size in items:
            log.info("%s: %d runs with %d items a rule", protocol, runs, size)
            found = {}
            for search in searches:
                published = DQB(size, form="published", search=search).set_params(**(effort or {}))
                found[search] = run_dqb(published, data, splits, runs, seed)
            groups = [result.accuracies(data.labels) for result in found.values()]
            search_p = kruskal_wallis(*groups)[1] if len(groups) > 1 else np.nan
            for search, result in found.items():
                head = {"protocol": protocol, "method": "dqb_published", "search": search, "items": size}
                rows += _rows(head, result, data, splits, search_p)
        for method, result in run_comparators(data, splits, weka).items():
            rows += _rows({"protocol": protocol, "method": method}, result, data, splits)

    own = _splits(data, protocols, lambda values, labels: estimator.preselect(values, labels, None)[0])
    for protocol, splits in own.items():
        head = {"protocol": protocol, "method": "dqb", "search": estimator.search, "items": estimator.items}
        rows += _rows(head, run_dqb(estimator, data, splits, 1, seed), data, splits)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"items": "Int64"})


def cfs_splits(data: Dataset, protocols: Sequence[str]) -> dict[str, list[Split]]:
    """Each protocol's splits, with the genes of CFS."""
    return _splits(data, protocols, lambda values, labels: cfs_genes(values, labels)[0])


def _splits(
    data: Dataset, protocols: Sequence[str], select: Callable[[Floats, Ints], Ints]
) -> dict[str, list[Split]]:
    """A whole patient is left out at a time."""
    folds, everyone = leave_one_out(data), np.arange(len(data.labels))
    genes = select(data.values, data.labels)
    splits = {
        "published": [Split(everyone, everyone, genes)],
        "loocv": [Split(fold.train, fold.test, genes) for fold in folds],
    }
    if "nested" in protocols:
        splits["nested"] = [
            Split(fold.train, fold.test, select(data.values[fold.train], data.labels[fold.train]))
            for fold in folds
        ]
    return {protocol: splits[protocol] for protocol in protocols}


def run_dqb(estimator: DQB, data: Dataset, splits: Sequence[Split], runs: int, seed: int) -> Runs:
    """Independent runs of the colony on every split."""
    shape = (runs, len(data.labels), len(data.class_names))
    result = Runs(np.zeros(shape), np.zeros(shape, dtype=bool), np.zeros(shape[:2], dtype=bool))
    for at, split in enumerate(splits):
        problem = split.problem(data)
        models = estimator.runs(problem.train, problem.labels, np.random.default_rng([seed, at]))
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
    order = np.argsort(np.concatenate([split.test for split in splits]))
    pooled = {method: np.concatenate(parts)[None, order] for method, parts in scores.items()}
    nobody = np.zeros((1, len(order)), dtype=bool)
    return {method: Runs(part, classes[part.argmax(axis=2)] > 0, nobody) for method, part in pooled.items()}


def _svm_predictions(problem: Problem) -> Ints:
    svm = make_pipeline(SimpleImputer(keep_empty_features=True), MinMaxScaler(), SVC(kernel="linear"))
    return svm.fit(problem.train, problem.labels).predict(problem.test)


def _rows(
    head: Row, runs: Runs, data: Dataset, splits: Sequence[Split], search_p: float = np.nan
) -> Iterator[Row]:
    """One row for choosing among all classes, then one for each class against the rest."""
    head = head | {"runs": len(runs.scores), "genes": np.mean([len(split.genes) for split in splits])}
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
