"""Shaik and Yeasin (2007): the tables and figures, with our calibrated method beside the paper's."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import make_folds
from rulomics.papers.paper_inputs import Setup, two_classes
from rulomics.papers.paper_results import PaperResults
from rulomics.papers.unified_figures import roc_curves, star_panels
from rulomics.progress import progress
from rulomics.reading.simulate import NOISE_MODELS, RAISED_VARIANCE, SHIFT, USUAL_VARIANCE, simulate_noise
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.unified.clustering import clustered_correctly, star_coordinates
from rulomics.unified.framework import unified_genes
from rulomics.unified.r_test import fdr_by_alpha, least_fdr_selection
from rulomics.unified.rivals import FALSE_POSITIVE_RATES, area_under_curve, classical_p, true_positive_rates

_RANKINGS = {"adaptive": "mean", "combined adaptive": "combined", "two-way": "two_way"}


class Outcome(NamedTuple):
    scores: Floats  #: higher is better
    p: Floats
    selected: Bools


def run_methods(values: Floats, labels: Ints, seed: int) -> dict[str, Outcome]:
    """The paper's six, each selecting at its level of least FDR, and then the calibrated default."""
    classical = classical_p(values, labels, seed)
    published = unified_genes(values, labels, random_state=seed, p_values="published")
    calibrated = unified_genes(values, labels, random_state=seed)
    found = {"t": (-classical["t"], classical["t"]), "SAM": (-classical["sam"], classical["sam"])}
    found |= {name: (published[f"score_{key}"], published[f"p_{key}"]) for name, key in _RANKINGS.items()}
    found["unified"] = (published["fused"], published["p_value"])
    found["calibrated"] = (calibrated["fused"], calibrated["p_value"])
    outcomes = {}
    for name, columns in found.items():
        scores, p = np.nan_to_num(columns[0], nan=-np.inf), np.nan_to_num(columns[1], nan=1)
        selected = calibrated["selected"].to_numpy() if name == "calibrated" else least_fdr_selection(p)
        outcomes[name] = Outcome(scores, p, selected)
    return outcomes


class Split(NamedTuple):
    values: Floats
    train: Ints
    test: Ints


def leukaemia(data: Dataset, seed: int) -> Split:
    """Golub's own floor, ceiling, filter and split."""
    values = data.values.clip(100, 16000)
    low, high = values.min(axis=0), values.max(axis=0)
    tested = np.array(data.fields["split"]) == "test"
    train, test = np.flatnonzero(~tested), np.flatnonzero(tested)
    return Split(_standardised_logs(values[:, (high / low > 5) & (high - low > 500)]), train, test)


def gastric(data: Dataset, seed: int) -> Split:
    """As the user's config reads it, in random halves."""
    fold = make_folds(data, folds=2, repeats=1, seed=seed)[0]
    return Split(data.values, fold.train, fold.test)


def colon(data: Dataset, seed: int) -> Split:
    """Split like the gastric data."""
    return gastric(data, seed)._replace(values=_standardised_logs(data.values))


def _standardised_logs(values: Floats) -> Floats:
    logs = np.log10(values)
    return (logs - logs.mean(axis=1, keepdims=True)) / logs.std(axis=1, ddof=1, keepdims=True)


class Experiment(NamedTuple):
    prepare: Callable[[Dataset, int], Split]
    fdr_table: str
    clustering_table: str
    figure: str
    outside_list: str  #: whose genes the paper compares its own with


EXPERIMENTS = {
    "leukaemia1": Experiment(leukaemia, "table_02", "table_03", "figure_05", "Golub et al."),
    "gastric": Experiment(gastric, "table_04", "table_05", "figure_06", "Chen et al."),
    "colon": Experiment(colon, "table_06", "table_07", "figure_07", "Su et al."),
}


def regenerate(datasets: Mapping[str, Dataset | str], setup: Setup) -> PaperResults:
    results = PaperResults()
    add_simulations(results, 1 if setup.reduced else 50, setup.seed)
    for name, experiment in EXPERIMENTS.items():
        data = two_classes(datasets[name])
        if isinstance(data, str):
            for item in (experiment.fdr_table, experiment.clustering_table, experiment.figure):
                results.not_run(item, data)
        else:
            _add_experiment(results, experiment, data, 1 if setup.reduced else 4, setup.seed)
    return results


def _add_experiment(
    results: PaperResults, experiment: Experiment, data: Dataset, shuffles: int, seed: int
) -> None:
    split = experiment.prepare(data, seed)
    values, labels = split.values[split.train], data.labels[split.train]
    outcomes = run_methods(values, labels, seed)
    rng = np.random.default_rng(seed)
    shuffled = [run_methods(values, rng.permutation(labels), seed) for _ in range(shuffles)]

    fdr = results.tables[experiment.fdr_table] = _fdr_table(outcomes, shuffled)
    by_level = fdr.set_index(["method", "alpha"])
    for quantity, alpha, column in (
        ("genes at 0.001", 0.001, "selected"),
        ("FDR at 0.001", 0.001, "fdr_percent"),
        ("FDR at 0.01", 0.01, "fdr_percent"),
    ):
        ours, corrected = (by_level.loc[(method, alpha), column] for method in ("unified", "calibrated"))
        results.record(experiment.fdr_table, quantity, ours, corrected)
    results.not_run(
        experiment.fdr_table, f"The gene list of {experiment.outside_list} is not shipped.", "genes shared"
    )

    counts = results.tables[experiment.clustering_table] = _clustering_table(
        outcomes, split, data.labels, seed
    )
    percents = counts.set_index(["method", "part"])["percent"]
    for part in ("training", "test"):
        ours, corrected = percents["unified", part], percents["calibrated", part]
        results.record(experiment.clustering_table, f"unified, {part} samples", ours, corrected)
    results.record(experiment.clustering_table, "two-way, training samples", percents["two-way", "training"])

    panels = {
        f"({letter}) {method}: {chosen.sum()} genes": star_coordinates(values[:, chosen])
        if chosen.any()
        else None
        for letter, (method, (_, _, chosen)) in zip("abcdef", outcomes.items(), strict=False)
    }
    results.figures[experiment.figure] = star_panels(panels, data.classes[split.train])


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


def _clustering_table(outcomes: dict[str, Outcome], split: Split, labels: Ints, seed: int) -> pd.DataFrame:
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


def add_simulations(results: PaperResults, sets: int, seed: int) -> None:
    """`figure_04`, with a table of that name for the areas and the true shares of false genes."""
    rows, curves = [], []
    rng = np.random.default_rng(seed)
    for noise in progress(np.repeat(list(NOISE_MODELS), sets), "Simulations"):
        values, labels, differential = simulate_noise(noise, rng)
        for method, (scores, _, selected) in run_methods(values, labels, seed).items():
            false_share = (selected & ~differential).sum() / max(selected.sum(), 1)
            rows.append((noise, method, area_under_curve(scores, differential), selected.sum(), false_share))
            curve = {"noise": noise, "method": method, "false_positive_rate": FALSE_POSITIVE_RATES}
            curves.append(
                pd.DataFrame(curve | {"true_positive_rate": true_positive_rates(scores, differential)})
            )
    summary = pd.DataFrame(rows, columns=["noise", "method", "auc", "selected", "false_share"])
    results.tables["table_01"] = _parameters()
    results.tables["figure_04"] = summary.groupby(["noise", "method"], sort=False, as_index=False).mean()
    points = pd.concat(curves).groupby(["noise", "method", "false_positive_rate"], sort=False, as_index=False)
    results.figures["figure_04"] = roc_curves(points.mean())


def _parameters() -> pd.DataFrame:
    usual = "Gamma(shape {:g}, scale {:.3g})".format(*USUAL_VARIANCE)
    raised = "Gamma(shape {:g}, scale {:.3g})".format(*RAISED_VARIANCE)
    shift = "Normal({:g}, {:g})".format(*SHIFT)
    rows = [
        ("other", "both", "0", usual),
        ("differential", "1", "0", raised),
        ("differential", "2", shift, usual),
    ]
    return pd.DataFrame(rows, columns=["genes", "condition", "mean", "variance"]).assign(
        source="reconstructed"
    )
