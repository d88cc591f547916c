"""Sharing a classifier's folds among jobs."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from rulomics.evaluate.classifier import Classifier
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.weka_install import find_weka
from rulomics.methods import MODULES


def job_classifier(snakemake: Any) -> Classifier:
    """The classifier that a job's `method` names."""
    name, params = snakemake.wildcards.method, snakemake.params
    if name != "weka":
        return Classifier(name, params.settings, params.seed)
    # Looked up by name, as estimators are, so that an edit to it reruns no other classifier.
    rules = import_module(MODULES[name]).WekaRules
    return rules(
        name, params.settings, params.seed, weka=find_weka(**params.weka), genes=params.weka["genes"]
    )


def job_folds(snakemake: Any, folds: Iterable[Fold]) -> list[Fold]:
    """The job's share of whole repeats."""
    jobs, part = snakemake.params.cv["jobs"], int(snakemake.wildcards.part)
    return [fold for fold in folds if (fold.repeat - 1) % jobs == part]


def with_selections(snakemake: Any, folds: list[Fold]) -> list[Fold]:
    """Folds of the true labels, with the genes selected for them if the classifier starts from those."""
    if not snakemake.input.selections:
        return folds
    saved = ChainMap(*map(np.load, snakemake.input.selections))
    return [replace(fold, selected=saved[fold.name]) for fold in folds]
