"""How classifiers fare on cohorts that they have not seen, and what the panel's scores are worth there."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy.cohort_peers import COHORT_PEERS
from benchmarks.accuracy.datasets import TASKS, joined_task
from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.panel.rule_panel import RulePanel

SWEENEY = {"GBP5": 0.5, "DUSP3": 0.5, "KLF2": -1.0}  # Sweeney et al. 2016


def splits(data: Dataset) -> Iterator[tuple[str, Bools, list[Bools]]]:
    """The training samples and each test cohort's. No patient is on both sides."""
    patients = np.arange(len(data.samples)) if data.patients is None else data.patients
    cohorts = [np.asarray(data.cohorts) == cohort for cohort in range(len(data.cohort_names))]
    for own in cohorts:
        strangers = ~np.isin(patients, patients[own])
        yield "all others", strangers, [own]
        tests = (other & strangers for other in cohorts)
        yield "one", own, [test for test in tests if len(set(data.labels[test])) == len(data.class_names)]


def fitted(estimator: Any, data: Dataset, train: Bools) -> Any:
    assert data.cohorts is not None
    return clone(estimator).fit(data.values[train], data.labels[train], cohorts=data.cohorts[train])


def measured(truth: Ints, scores: Floats) -> dict[str, float]:
    """In percent; with more than two classes, the AUC is the mean of each class's against the rest."""
    classes = range(scores.shape[1])
    return {
        "error": 100 * float(np.mean([np.mean(scores[truth == k].argmax(axis=1) != k) for k in classes])),
        "AUC": 100 * float(np.mean([roc_auc_score(truth == k, scores[:, k]) for k in classes])),
        "score": 100 * float(np.mean([scores[truth == k].max(axis=1).mean() for k in classes])),
    }


def results(
    data: Dataset, methods: dict[str, Any], ways: tuple[str, ...] = ("all others", "one")
) -> Iterator[dict[str, Any]]:
    for trained_on, train, tests in (split for split in splits(data) if split[0] in ways):
        for method, estimator in methods.items():
            scores = fitted(estimator, data, train).predict_proba(data.values)
            for test in tests:
                where = {"trained on": trained_on, "task": data.name, "method": method}
                yield where | measured(data.labels[test], scores[test])


def on_halves(tasks: dict[str, Dataset], methods: dict[str, Any], count: int = 5) -> Iterator[dict[str, Any]]:
    """Each cohort left out, on random halves of the genes, so that a few lucky ones do not decide."""
    rng = np.random.default_rng(7)
    for data in [*tasks.values()] * count:
        genes = len(data.genes)
        half = data.take(columns=np.sort(rng.choice(genes, genes // 2, replace=False)))
        yield from results(half, methods, ("all others",))


def by_task(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Means over test cohorts, and then over tasks."""
    means = table.pivot_table(measure, "task", "method", sort=False)
    means.loc["mean"] = means.mean()
    return means


def beside_sweeney(data: Dataset) -> pd.DataFrame:
    """Each tuberculosis cohort when left out. The three genes' cut lies between the training classes."""
    weights = np.array([SWEENEY.get(gene, 0) for gene in data.gene_names])
    assert np.count_nonzero(weights) == len(SWEENEY)
    signature, rows = data.values @ weights, {}
    for cohort, name in enumerate(data.cohort_names):
        test = np.asarray(data.cohorts) == cohort
        cut = pd.Series(signature).groupby([data.cohorts, data.labels]).mean().drop(cohort).mean()
        scores = {
            "panel": fitted(RulePanel(), data, ~test).predict_proba(data.values[test]),
            "Sweeney": np.outer(signature[test] - cut, np.where(np.arange(2) == data.case_label, 1, -1)),
        }
        rows[name] = {
            f"{method} {measure}": measured(data.labels[test], own)[measure]
            for measure in ("error", "AUC")
            for method, own in scores.items()
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    return table


def target_met(data: Dataset, target: float = 0.95) -> Iterator[dict[str, Any]]:
    """The sensitivity and specificity in other cohorts, with a target for the sensitivity."""
    panel, is_case = RulePanel(sensitivity=target, case=data.case_label), data.labels == data.case_label
    for trained_on, train, tests in splits(data):
        right = fitted(panel, data, train).predict(data.values) == data.labels
        for test in tests:
            rates = {
                "sensitivity": right[test & is_case].mean(),
                "specificity": right[test & ~is_case].mean(),
            }
            yield {"trained on": trained_on, "task": data.name} | rates


def show(title: str, table: pd.DataFrame) -> None:
    print(title, table.to_markdown(floatfmt=".1f"), sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    methods = {"panel": RulePanel(), **COHORT_PEERS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(methods))
    chosen = {name: methods[name] for name in parser.parse_args().methods}
    tasks = {name: joined_task(name) for name in TASKS}

    found = pd.DataFrame([row for data in tasks.values() for row in results(data, chosen)])
    for trained_on, part in found.groupby("trained on"):
        for measure in ("error", "AUC"):
            show(f"Trained on {trained_on}: {measure} (%)", by_task(part, measure))
    show("On halves of the genes: error (%)", by_task(pd.DataFrame(on_halves(tasks, chosen)), "error"))
    show("Tuberculosis, beside Sweeney's three genes (%)", beside_sweeney(tasks["tb_active_latent"]))

    targets = pd.DataFrame(
        [row for data in tasks.values() if len(data.class_names) == 2 for row in target_met(data)]
    )
    rates = 100 * targets.groupby(["trained on", "task"]).mean()
    show("With a target of 95% sensitivity (%)", pd.concat([rates, rates.groupby("trained on").mean()]))
    if "panel" in chosen:
        own = found[found["method"] == "panel"].assign(right=100 - found["error"])
        worth = own.groupby(["trained on", "task"])[["score", "right"]].mean().groupby("trained on").mean()
        show("The panel's mean top score, and how often it is right (%)", worth)
