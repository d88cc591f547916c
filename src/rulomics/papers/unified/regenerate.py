"""The tables and figures of Shaik and Yeasin 2007."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulomics.arrays import Ints
from rulomics.data.dataset import Dataset
from rulomics.papers.results import PaperResults
from rulomics.papers.setup import Setup, two_classes
from rulomics.papers.unified import studies
from rulomics.papers.unified.methods import Outcome, run_methods
from rulomics.papers.unified.simulations import add_simulations
from rulomics.report.unified_section import star_panels
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.unified.clustering import clustered_correctly, star_coordinates
from rulomics.unified.r_test import fdr_by_alpha


class Study(NamedTuple):
    prepare: Callable[[Dataset, int], studies.Split]
    fdr_table: str
    clustering_table: str
    figure: str
    outside_list: str  #: whose genes the paper compares its own with


STUDIES = {
    "leukaemia1": Study(studies.leukaemia, "table_02", "table_03", "figure_05", "Golub et al."),
    "gastric": Study(studies.gastric, "table_04", "table_05", "figure_06", "Chen et al."),
    "colon": Study(studies.colon, "table_06", "table_07", "figure_07", "Su et al."),
}


def regenerate(datasets: Mapping[str, Dataset | str], setup: Setup) -> PaperResults:
    results = PaperResults()
    add_simulations(results, 1 if setup.reduced else 50, setup.seed)
    for name, study in STUDIES.items():
        data = two_classes(datasets[name])
        if isinstance(data, str):
            for item in (study.fdr_table, study.clustering_table, study.figure):
                results.not_run(item, data)
        else:
            _add_study(results, study, data, 1 if setup.reduced else 4, setup.seed)
    return results


def _add_study(results: PaperResults, study: Study, data: Dataset, shuffles: int, seed: int) -> None:
    split = study.prepare(data, seed)
    values, labels = split.values[split.train], data.labels[split.train]
    outcomes = run_methods(values, labels, seed)
    rng = np.random.default_rng(seed)
    shuffled = [run_methods(values, rng.permutation(labels), seed) for _ in range(shuffles)]

    fdr = results.tables[study.fdr_table] = _fdr_table(outcomes, shuffled)
    by_level = fdr.set_index(["method", "alpha"])
    for quantity, alpha, column in (
        ("genes at 0.001", 0.001, "selected"),
        ("FDR at 0.001", 0.001, "fdr_percent"),
        ("FDR at 0.01", 0.01, "fdr_percent"),
    ):
        ours, corrected = (by_level.loc[(method, alpha), column] for method in ("unified", "calibrated"))
        results.record(study.fdr_table, quantity, ours, corrected)
    results.not_run(study.fdr_table, f"The gene list of {study.outside_list} is not shipped.", "genes shared")

    counts = results.tables[study.clustering_table] = _clustering_table(outcomes, split, data.labels, seed)
    percents = counts.set_index(["method", "part"])["percent"]
    for part in ("training", "test"):
        ours, corrected = percents["unified", part], percents["calibrated", part]
        results.record(study.clustering_table, f"unified, {part} samples", ours, corrected)
    results.record(study.clustering_table, "two-way, training samples", percents["two-way", "training"])

    panels = {
        f"({letter}) {method}: {chosen.sum()} genes": star_coordinates(values[:, chosen])
        if chosen.any()
        else None
        for letter, (method, (_, _, chosen)) in zip("abcdef", outcomes.items(), strict=False)
    }
    results.figures[study.figure] = star_panels(panels, data.classes[split.train])


def _fdr_table(outcomes: dict[str, Outcome], shuffled: list[dict[str, Outcome]]) -> pd.DataFrame:
    """The paper's estimate, beside Benjamini and Hochberg's and the count selected under shuffled labels."""
    rows = []
    for method, (_, p, _) in outcomes.items():
        q = benjamini_hochberg(p)
        for alpha, count, fdr in fdr_by_alpha(p).itertuples(index=False):
            by_chance = np.mean([(other[method].p <= alpha).sum() for other in shuffled])
            rows.append(
                (method, alpha, count, 100 * fdr, q[p <= alpha].max() if count else np.nan, by_chance)
            )
    return pd.DataFrame(
        rows, columns=["method", "alpha", "selected", "fdr_percent", "q_value", "selected_shuffled"]
    )


def _clustering_table(
    outcomes: dict[str, Outcome], split: studies.Split, labels: Ints, seed: int
) -> pd.DataFrame:
    """`correct_literal` uses the update of ASI as it is printed."""
    rows = []
    for method, (_, _, chosen) in outcomes.items():
        for part, samples in (("training", split.train), ("test", split.test)):
            values = split.values[np.ix_(samples, chosen)]
            correct, literal = (
                clustered_correctly(values, labels[samples], seed, literal=literal)
                if chosen.any()
                else np.nan
                for literal in (False, True)
            )
            rows.append(
                (method, part, chosen.sum(), len(samples), correct, 100 * correct / len(samples), literal)
            )
    return pd.DataFrame(
        rows, columns=["method", "part", "genes", "samples", "correct", "percent", "correct_literal"]
    )
