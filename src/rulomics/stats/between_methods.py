"""Tests of a difference between methods. Each returns its statistic and its p-value."""

import warnings

import numpy as np
from scipy import stats

from rulomics.arrays import Floats


def anova(*groups: Floats) -> tuple[float, float]:
    """One-way ANOVA; NaN with one value a group, or when all values are equal."""
    with warnings.catch_warnings(action="ignore"):  # scipy warns of both, and of groups that are constant
        result = stats.f_oneway(*groups)
    return float(result.statistic), float(result.pvalue)


def corrected_t_test(differences: Floats, folds: int) -> tuple[float, float]:
    """Nadeau and Bengio's two-sided t-test on two methods' differences, fold by fold.

    Training sets overlap, so the variance of the mean does not fall below the variance of one
    fold times the ratio of test to training samples, however often the CV is repeated.
    """
    if not differences.any():
        return 0.0, 1.0
    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    with np.errstate(divide="ignore"):
        statistic = differences.mean() / np.sqrt(variance)
    return float(statistic), float(2 * stats.t.sf(abs(statistic), len(differences) - 1))


def kruskal_wallis(*groups: Floats) -> tuple[float, float]:
    """The Kruskal-Wallis test; p is 1 when all values are equal."""
    if np.ptp(np.concatenate(groups)) == 0:
        return 0.0, 1.0
    result = stats.kruskal(*groups)
    return float(result.statistic), float(result.pvalue)
