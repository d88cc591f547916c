"""The table of genes.tsv: the gene test, and beside it the eight tests of StatBicRM's filter."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.data.scale import as_log_cpm
from rulomics.data.validate import as_dataset
from rulomics.stats.blocks import ratio
from rulomics.stats.eight_tests import Comparison
from rulomics.stats.gene_test import GeneTest
from rulomics.stats.selection import TESTS, Screen, Selection

_OF_TESTS = [f"p_{test}" for test in TESTS]


def differential_genes(
    X: ArrayLike,
    y: ArrayLike,
    *,
    case: Hashable = None,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    cohorts: ArrayLike | None = None,
    covariates: pd.DataFrame | None = None,
    symbols: ArrayLike | None = None,
    random_state: int = 0,
    **selection_options: Any,
) -> pd.DataFrame:
    """Test each gene for a difference between classes, with a moderated linear model.

    Parameters
    ----------
    X : array-like of shape (samples, genes)
        Values on a log scale, or read counts; NaN where missing.
    y : array-like of shape (samples,)
        Each sample's class.
    case : optional
        Of two classes, the one that is compared with the other. By default the first in sorted order.
    groups, batches : array-like of shape (samples,), optional
        Each sample's patient, who is one unit of evidence, and its batch, which is adjusted for.
    cohorts : array-like of shape (samples,), optional
        Each cohort is tested alone, and a random-effects meta-analysis joins them.
    covariates : DataFrame, optional
        Further terms of the model, numeric or not, with a row per sample.
    symbols : array-like of shape (genes,), optional
    random_state : int
        Seeds the shuffles of StatBicRM's filter.
    **selection_options
        The settings of that filter, such as `p_value` and `min_fold`. They change only its own columns.

    Returns
    -------
    DataFrame
        The table of genes.tsv: a row per gene, in their order. Report genes by `q_value`.

    Examples
    --------
    >>> genes = differential_genes(data.X, data.y, groups=data.groups, batches=data.batches)
    >>> genes[genes["q_value"] <= 0.05]
    """
    data = as_dataset(
        X, y, groups, cohorts, case=case, symbols=symbols, batches=batches, covariates=covariates
    )
    return analyse_genes(as_log_cpm(data), Selection(**selection_options), random_state).genes


class GeneAnalysis(NamedTuple):
    genes: pd.DataFrame
    notes: list[str]


def analyse_genes(data: Dataset, selection: Selection, seed: int = 0) -> GeneAnalysis:
    """The table of genes.tsv, and sentences on how it was made."""
    test = GeneTest(data)
    found = test.run()
    notes = list(test.describe(found))
    if found.by_cohort:
        blank: dict[str, Any] = dict.fromkeys(["normal", *_OF_TESTS], np.nan)
        counts, sums = (~np.isnan(data.values)).sum(axis=0), np.nansum(data.values, axis=0)
        filtered = data.gene_table.assign(mean=ratio(sums, counts), **blank, selected=False)
        notes.append("StatBicRM's filter was left out, since its tests would pool the cohorts.")
    else:
        filtered = filter_table(data, selection, seed)
    genes = filtered.assign(
        **{"class": np.unique(data.classes)[found.label]},
        log_fold_change=found.change,
        p_value=found.p,
        q_value=found.q,
        **found.by_cohort,
    )
    if (only_filtered := filtered["selected"].to_numpy() & np.isnan(found.p)).any():
        for name in ("class", "log_fold_change"):
            genes[name] = np.where(only_filtered, filtered[name], genes[name])
    genes["direction"] = _directions(genes)
    first = ["symbol", "class", "mean", "log_fold_change", "p_value", "q_value", *found.by_cohort]
    return GeneAnalysis(genes[[*first, "normal", *_OF_TESTS, "selected", "direction"]], notes)


def filter_table(data: Dataset, selection: Selection, seed: int = 0) -> pd.DataFrame:
    """StatBicRM's tests of every gene, for the `class` in which it does best against the rest."""
    screen = Screen(data.values, selection)
    compared = range(1 if len(data.class_names) == 2 else len(data.class_names))
    results = (_compare(screen, data.labels == label, data.patients, seed) for label in compared)
    differences, p, worst, selected = map(np.array, zip(*results, strict=True))

    labels = np.lexsort((worst, ~selected), axis=0)[0]
    best = (labels, np.arange(len(labels)))
    changes = differences[best]
    if len(compared) == 1 and data.case_label == 1:
        labels, changes = labels + 1, -changes
    columns = {
        "class": np.unique(data.classes)[labels],
        "mean": screen.means,
        "log_fold_change": changes,
        "normal": screen.normal,
        **{name: p[:, at][best] for at, name in enumerate(_OF_TESTS)},
        "selected": selected[best],
    }
    return data.gene_table.assign(**columns, direction=_directions)


def _directions(genes: pd.DataFrame) -> np.ndarray:
    return np.where(genes["selected"], np.where(genes["log_fold_change"] > 0, "up", "down"), "")


def _compare(
    screen: Screen, is_case: Bools, groups: Ints | None, seed: int
) -> tuple[Floats, Floats, Floats, Bools]:
    """Each gene's difference, its p-values (tests × genes), the worst that counts, and whether it passes."""
    comparison = Comparison(screen.values, is_case, groups)
    p = np.full((len(TESTS), len(screen.means)), np.nan)
    worst = np.full(len(screen.means), np.nan)
    for columns, deciding, tester in screen.branches(comparison, is_case, seed):
        found = {test: tester(test, np.arange(len(columns))) for test in TESTS}
        p[:, columns] = list(found.values())
        worst[columns] = np.fmax.reduce([found[test] for test in deciding])
    selected = (worst < screen.selection.p_value) & screen.large(comparison.differences)
    return comparison.differences, p, worst, selected
