"""The 24 measures of a rule's interest, and the ranks and weights that follow from them."""

import numpy as np
from numpy.typing import ArrayLike

from rulomics.arrays import Floats
from rulomics.stats.ranks import mean_ranks


def rule_measures(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> dict[str, Floats]:
    """Each measure of each rule; higher is better, and 0/0 is 0.

    A rule matches `a` samples of its class and `b` of the others; it misses `c` and `d`.
    """
    a, b, c, d = np.array(np.broadcast_arrays(a, b, c, d), dtype=np.float64)
    total = a + b + c + d
    support, coverage, prevalence = a / total, (a + b) / total, (a + c) / total
    confidence, accuracy = _over(a, a + b), (a + d) / total
    lift, independent = _over(confidence, prevalence), coverage * prevalence
    excess, neither = (a * d - b * c) / total**2, (1 - coverage) * (1 - prevalence)
    purity = (_over(a**2 + b**2, a + b) + _over(c**2 + d**2, c + d)) / total
    return {
        "support": support,
        "confidence": confidence,
        "coverage": coverage,
        "prevalence": prevalence,
        "sensitivity": _over(a, a + c),
        "specificity": _over(d, c + d),
        "accuracy": accuracy,
        "lift": lift,
        "leverage": confidence - independent,
        "added_value": confidence - prevalence,
        "relative_risk": _over(confidence * (c + d), c),
        "jaccard": _over(a, a + b + c),
        "yules_q": _over(a * d - b * c, a * d + b * c),
        "klosgen": np.sqrt(support) * (confidence - prevalence),
        "laplace": (a + 1) / (a + b + 2),
        "gini": purity - prevalence**2 - (1 - prevalence) ** 2,
        "two_way_support": support * np.log2(np.where(a > 0, lift, 1)),
        "phi": _over(excess, np.sqrt(independent * neither)),
        "cosine": _over(support, np.sqrt(independent)),
        "least_contradiction": _over(a - b, a + c),
        "zhang": _over(excess, np.maximum(support * (1 - prevalence), prevalence * b / total)),
        "piatetsky_shapiro": excess,
        "kappa": _over(accuracy - independent - neither, 1 - independent - neither),
        "samples": a,
    }


def mean_rank(measures: dict[str, Floats]) -> Floats:
    """Each rule's fractional rank, 1 being the best, averaged over the measures."""
    table = np.round(list(measures.values()), 12)
    return mean_ranks(-table).mean(axis=0) if table.size else np.empty(0)


def rank_weights(ranks: Floats) -> Floats:
    """From 1 for the best of p rules down to 1/p for the worst; tied rules share their mean."""
    return (len(ranks) + 1 - mean_ranks(ranks)) / len(ranks) if len(ranks) else ranks


def _over(top: Floats, bottom: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == 0, 0.0, top / bottom)
