"""The table of genes.tsv: every test of every gene."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.validate import as_dataset
from rulomics.stats.eight_tests import Comparison
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.selection import TESTS, Screen, Selection


def differential_genes(
    X: ArrayLike,
    y: ArrayLike,
    *,
    case: Hashable = None,
    groups: ArrayLike | None = None,
    symbols: ArrayLike | None = None,
    random_state: int = 0,
    **selection_options: Any,
) -> pd.DataFrame:
    """Test each gene for a difference between classes.

    Parameters
    ----------
    X : array-like of shape (samples, genes)
        Values on a log scale; NaN where missing.
    y : array-like of shape (samples,)
        Each sample's class.
    case : optional
        Of two classes, the one that is compared with the other. By default the first in sorted order.
    groups, symbols : array-like, optional
        Each sample's patient, and each gene's symbol.
    random_state : int
        Seeds the shuffles.
    **selection_options
        The settings of StatBicRM's gene selection, such as `p_value` and `min_fold`.

    Returns
    -------
    DataFrame
        The table of genes.tsv: a row per gene, in their order, that compares `class` with the rest.
    """
    data = as_dataset(X, y, groups, case=case, symbols=symbols)
    screen = Screen(data.values, Selection(**selection_options))
    compared = range(1 if len(data.class_names) == 2 else len(data.class_names))
    results = (_compare(screen, data.labels == label, data.patients, random_state) for label in compared)
    differences, p, worst, guarded, selected = map(np.array, zip(*results, strict=True))

    labels = np.lexsort((worst, ~selected), axis=0)[0]
    best = (labels, np.arange(len(labels)))
    changes, selected = differences[best], selected[best]
    if len(compared) == 1 and data.case_label == 1:
        labels, changes = labels + 1, -changes
    columns = {
        "class": np.unique(data.classes)[labels],
        "mean": screen.means,
        "log_fold_change": changes,
        "normal": screen.normal,
        **{f"p_{test}": p[:, at][best] for at, test in enumerate(TESTS)},
        "p_value": worst[best],
        "q_value": benjamini_hochberg(np.minimum(len(compared) * guarded[best], 1)),
        "q_t": benjamini_hochberg(np.minimum(len(compared) * p[:, TESTS.index("t")][best], 1)),
        "selected": selected,
        "direction": np.where(selected, np.where(changes > 0, "up", "down"), ""),
    }
    return data.gene_table.assign(**columns)


def _compare(
    screen: Screen, is_case: Bools, groups: Ints | None, seed: int
) -> tuple[Floats, Floats, Floats, Floats, Bools]:
    """Each gene's difference, its p-values (tests × genes), the worst that counts, the same with a guard
    against unequal variances, and whether it passes."""
    comparison = Comparison(screen.values, is_case, groups)
    p = np.full((len(TESTS), len(screen.means)), np.nan)
    worst, guarded = np.full((2, len(screen.means)), np.nan)
    for columns, deciding, tester in screen.branches(comparison, is_case, seed):
        found = {test: tester(test, np.arange(len(columns))) for test in TESTS}
        p[:, columns] = list(found.values())
        worst[columns] = np.fmax.reduce([found[test] for test in deciding])
        guarded[columns] = np.maximum(worst[columns], tester("cautious", np.arange(len(columns))))
    selected = (worst < screen.selection.p_value) & screen.large(comparison.differences)
    return comparison.differences, p, worst, guarded, selected
