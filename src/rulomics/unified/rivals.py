"""The established tests that the framework is compared with, and the ROC curves that compare them."""

import numpy as np
from scipy.stats import rankdata

from rulomics.arrays import Bools, Floats, Ints
from rulomics.stats.eight_tests import Comparison

FALSE_POSITIVE_RATES = np.concatenate([[0], np.geomspace(1e-3, 1, 150)])


def classical_p(values: Floats, labels: Ints, seed: int = 0) -> dict[str, Floats]:
    """The p-values of `t`, `sam` and `limma` for two classes, on the values as they are."""
    comparison = Comparison(values, labels == 0, None)
    columns = np.flatnonzero(~np.isnan(comparison.differences))
    ones = np.ones(values.shape[1])
    tester = comparison.tester(columns, ones, ones, seed=seed)
    p = {test: ones.copy() for test in ("t", "sam", "limma")}
    for test, found in p.items():
        found[columns] = tester(test, np.arange(len(columns)))
    return p


def true_positive_rates(scores: Floats, differential: Bools) -> Floats:
    """The ROC curve at `FALSE_POSITIVE_RATES`. Higher scores come first, and tied genes move together."""
    tiers = np.unique(-scores, return_inverse=True)[1]
    true, false = (np.cumsum([0, *np.bincount(tiers, genes)]) for genes in (differential, ~differential))
    return np.interp(FALSE_POSITIVE_RATES, false / false[-1], true / true[-1])


def area_under_curve(scores: Floats, differential: Bools) -> float:
    """The chance that a differential gene outscores another; a tie counts half."""
    count = differential.sum()
    return float((rankdata(scores)[differential].mean() - (count + 1) / 2) / (len(scores) - count))
