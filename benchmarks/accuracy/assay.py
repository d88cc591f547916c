"""What becomes of a panel in other hands: no calls, scores, recalibration, qPCR and a target sensitivity.

`python -m benchmarks.accuracy.assay [PART ...]` prints the figures of docs/predict.md and docs/assay.md.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

from benchmarks.accuracy.datasets import real_dataset
from benchmarks.harness import MIRROR
from rulomics import Dataset, InputError, RulePanel, read_dataset
from rulomics.data.cohorts import join_cohorts
from rulomics.evaluate.cross_validation import Evaluation
from rulomics.evaluate.folds import make_folds
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.gene_matching import FileGenes
from rulomics.rules.predict import predict_dataset
from rulomics.rules.recalibration import recalibrate

TISSUES = {
    "tb_active_latent": "blood",
    "aml_karyotype": "leukaemia",
    "leukaemia1": "leukaemia",
    "lcl_sex": "lymphoblasts",
    "bladder_stage": "bladder",
    "breast_er": "breast",
    "ovarian_histotype": "ovary",
    "prostate_tumour": "prostate",
    "lung": "lung",
    "gse10245": "lung",
}
TWO_COLOUR = {"GSE1827", "nki", "GSE51088", "GSE8842", "kunderfranco", "lapointe", "tomlins"}
WHOLE = 5001  #: a cohort with fewer rows is a selection of genes, such as the most variable
SAMPLES = 12  #: of a cohort, evenly spaced, so that cohorts weigh the same
COMMON = 300
DRAWS = 10


@cache
def cohort(name: str, **settings: str) -> Dataset:
    if "/" not in name:
        return real_dataset(name)
    folder = MIRROR / "cohorts" / name
    files = {"matrix": str(folder / "matrix.tsv.gz"), "samples": str(folder / "samples.tsv")}
    return replace(read_dataset(**files, class_from="class", **settings), name=name)


def cohort_names(*, two_colour: bool) -> list[str]:
    found = sorted(f"{file.parts[-3]}/{file.parts[-2]}" for file in MIRROR.glob("cohorts/*/*/matrix.tsv.gz"))
    names = [name for name in [*found, "leukaemia1", "lung", "gse10245"] if task(name) in TISSUES]
    return [name for name in names if two_colour or not is_two_colour(name)]


def task(name: str) -> str:
    return name.partition("/")[0]


def is_two_colour(name: str) -> bool:
    return name.partition("/")[2] in TWO_COLOUR


def panel_of(data: Dataset, only: list[str] | None = None) -> FrozenModel:
    """As the workflow's: the panel may be kept to some genes, and its reference is made of all."""
    part = data if only is None else data.take(columns=pd.Index(data.symbols).isin(only))
    fitted = RulePanel().fit(part.X, part.y, groups=part.groups, cohorts=part.cohorts)
    fitted.columns_ = pd.Index(data.genes).get_indexer(fitted.genes_)
    return FrozenModel.of(fitted, data, "panel")


@cache
def panel_for(training: str, other: str) -> FrozenModel | None:
    """A panel of genes that the other cohort has."""
    shared = set(cohort(training).symbols) & set(cohort(other).symbols) - {""}
    return panel_of(cohort(training), list(shared)) if len(shared) >= 100 else None


def called(frozen: FrozenModel, data: Dataset) -> float:
    try:
        return float(np.mean(predict_dataset(frozen, data).table["predicted"] != ""))
    except InputError:  # all are off the scale
        return 0.0


def spaced(data: Dataset) -> Dataset:
    return data.take(np.unique(np.linspace(0, len(data.samples) - 1, SAMPLES).astype(int)))


def no_calls() -> None:
    """Each panel is of widely measured genes. A pair is left out if the other cohort lacks them even so."""
    names, rows = cohort_names(two_colour=False), []
    cohorts = pd.Series(
        [symbol for name in names for symbol in set(cohort(name).symbols) - {""}]
    ).value_counts()
    for training in names:
        common = cohorts[cohorts.index.isin(cohort(training).symbols)].sort_index().nlargest(COMMON)
        frozen = panel_of(cohort(training), list(common.index))
        for other in names:
            if other != training and np.isin(frozen.symbols, cohort(other).symbols).all():
                is_whole = min(len(cohort(name).genes) for name in (training, other)) >= WHOLE
                is_same = TISSUES[task(training)] == TISSUES[task(other)]
                rows.append((training, other, is_whole, is_same, called(frozen, spaced(cohort(other)))))
    table = pd.DataFrame(rows, columns=["training", "other", "whole", "same_tissue", "called"])
    print("Share called, over pairs of one-colour cohorts:")
    print(table.groupby("same_tissue")["called"].agg(["mean", "size"]))
    print(table.groupby(["whole", "same_tissue"])["called"].agg(["mean", "size"]))
    print("The leukaemia panel on lung:", called(panel_of(cohort("leukaemia1")), cohort("lung")))


def held_out() -> None:
    shares = {}
    for name in cohort_names(two_colour=True):
        data = cohort(name)
        folds = make_folds(data, folds=4, repeats=1, seed=0)
        calls = [
            called(panel_of(data.take(fold.train)), data.take(fold.test)) * len(fold.test) for fold in folds
        ]
        shares[name] = (sum(calls), len(data.samples))
    table = pd.DataFrame(shares, index=["called", "samples"]).T
    print(f"Held-out samples that get a call: {table['called'].sum():.0f} of {table['samples'].sum():.0f}")
    print(table[table["called"].round() < table["samples"]])


def case_scores(frozen: FrozenModel, data: Dataset) -> np.ndarray:
    """Without the checks, so that samples that would get no call count too."""
    matches = FileGenes(data.genes, data.symbols).match_model(frozen)
    return frozen.model.scores(np.array(list(map(matches.read, data.values))))[:, 1]


def moved_errors(frozen: FrozenModel, data: Dataset, each: int) -> dict[str, float]:
    """Balanced errors on the samples that are not drawn. A refused draw keeps the frozen cut."""
    rng, before, rows = np.random.default_rng(0), case_scores(frozen, data), []
    false, true, _ = roc_curve(data.labels, before)
    for _ in range(DRAWS):
        known = np.concatenate(
            [rng.choice(np.flatnonzero(data.labels == at), each, replace=False) for at in (0, 1)]
        )
        rest = np.setdiff1d(np.arange(len(data.labels)), known)
        try:
            after, refused = case_scores(recalibrate(frozen, data.take(known))[0], data), False
        except InputError:
            after, refused = before, True
        errors = [
            1 - balanced_accuracy_score(data.labels[rest], scores[rest] > 0.5) for scores in (before, after)
        ]
        rows.append([*errors, refused])
    means = dict(zip(["frozen", "recalibrated", "refused"], np.mean(rows, axis=0), strict=True))
    return means | {"best_cut": np.min(1 - true + false) / 2, "auc": roc_auc_score(data.labels, before)}


def pairs_of_a_task() -> Iterator[tuple[str, str, FrozenModel]]:
    for training, other in permutations(cohort_names(two_colour=True), 2):
        is_pair = task(training) == task(other) and len(cohort(other).class_names) == 2
        if is_pair and not is_two_colour(training) and (frozen := panel_for(training, other)):
            yield training, other, frozen


def recalibration() -> None:
    rows = []
    for training, other, frozen in pairs_of_a_task():
        data = only_genes_of(frozen, cohort(other))
        if np.bincount(data.labels).min() >= 8:
            rows.append(
                {"task": task(training), "two_colour": is_two_colour(other), **moved_errors(frozen, data, 4)}
            )
    table = pd.DataFrame(rows).groupby(["two_colour", "task"]).mean()
    for means in (table, table.groupby("two_colour").mean()):
        closed = (means["frozen"] - means["recalibrated"]) / (means["frozen"] - means["best_cut"])
        print(means.assign(gap_closed=closed).round(3))


def only_genes_of(frozen: FrozenModel, data: Dataset) -> Dataset:
    matches = FileGenes(data.genes, data.symbols).match_model(frozen)
    return data.take(columns=sorted({at for found in matches.columns for at in found}))


def worth() -> None:
    rows = []
    for training, other, frozen in pairs_of_a_task():
        if not is_two_colour(other):
            scores, labels = case_scores(frozen, only_genes_of(frozen, cohort(other))), cohort(other).labels
            columns = {"score": np.maximum(scores, 1 - scores), "right": (scores > 0.5) == labels}
            rows.append(
                pd.DataFrame(columns).assign(weight=1 / np.bincount(labels)[labels], task=task(training))
            )
    table = pd.concat(rows, ignore_index=True)
    table["weight"] /= table.groupby("task")["weight"].transform("sum") * table["task"].nunique()
    sums = table[["score", "right"]].mul(table["weight"], axis=0).assign(share=table["weight"])
    sums = sums.groupby(pd.cut(table["score"], [0, 0.7, 0.85, 0.95, 1]), observed=True).sum()
    print("A panel of one cohort, on the task's others:")
    print(sums.div(sums["share"], axis=0).assign(share=sums["share"]).round(3))


def qpcr() -> None:
    new = cohort("single/GSE74092", transform="ct")
    new = new.with_labels(classes=np.where(new.classes == "active", "active", "latent").astype(object))
    names = [name for name in cohort_names(two_colour=False) if task(name) == "tb_active_latent"]
    frozen = panel_of(
        join_cohorts(list(map(cohort, names)), "tuberculosis", case="active"), list(new.symbols)
    )
    print(frozen)
    for what, data in (("all 281 genes", new), ("the panel's genes", only_genes_of(frozen, new))):
        print(f"Called before recalibration, from {what}: {called(frozen, data):.1%}")
    data = only_genes_of(frozen, new)
    print(pd.DataFrame({each: moved_errors(frozen, data, each) for each in (4, 10)}).round(3))
    print(*recalibrate(frozen, data)[0].recalibrations)
    raw = replace(data, values=-data.values, transform="none")
    print(f"Called if the Ct values are taken for logs: {called(frozen, raw):.1%}")


def sensitivity() -> None:
    rows = {}
    for name in cohort_names(two_colour=True):
        data = cohort(name)
        if len(data.class_names) == 2:
            table = Evaluation(data, repeats=2).predictions(RulePanel(sensitivity=0.95))
            right, is_case = table["truth"] == table["predicted"], table["truth"] == data.case
            rows[name] = (is_case.sum() / 2, right[is_case].mean(), right[~is_case].mean())
    table = pd.DataFrame(rows, index=["cases", "sensitivity", "specificity"]).T
    error = np.sqrt(0.95 * 0.05 / table["cases"])
    print(table.round(3), table.mean().round(3), sep="\n")
    print(f"Over all cases: {np.average(table['sensitivity'], weights=table['cases']):.1%}")
    print(f"Short by over two errors: {np.sum(table['sensitivity'] < 0.95 - 2 * error)} of {len(table)}")


PARTS = (no_calls, held_out, worth, recalibration, qpcr, sensitivity)

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
