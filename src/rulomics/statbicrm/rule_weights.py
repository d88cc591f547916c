"""From each class's itemsets to one list of rules, ranked and weighted by 24 measures of interest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.discretise.bitsets import sizes
from rulomics.statbicrm.mining import Mined
from rulomics.statbicrm.shortening import shortest_forms

_EFFORT = 2_000_000  # words read to shorten a class's best rule; the nth rule gets 1/n of this


@dataclass(frozen=True, eq=False)
class RankedRules:
    """Rules, best first."""

    closed: Words  #: each rule's itemset
    short: Words  #: the fewest of those items found to match the same samples
    labels: Ints
    weights: Floats
    details: dict[str, np.ndarray]  #: columns for `rules.tsv`


def ranked_rules(mined: Sequence[Mined], items: Bools, class_sizes: Ints) -> RankedRules:
    """Measure, rank and shorten the itemsets that were mined from `items`, class by class."""
    closed, hits, misses = (
        np.concatenate([getattr(found, name) for found in mined])
        for name in ("itemsets", "supports", "misses")
    )
    labels = np.repeat(np.arange(len(mined)), [len(found.supports) for found in mined])
    places = np.arange(len(labels)) - np.searchsorted(labels, labels)
    short, shortest = shortest_forms(closed, items, _EFFORT // (places + 1))

    own = class_sizes[labels]
    measures = rule_measures(hits, misses, own - hits, len(items) - own - misses)
    ranks = mean_rank(measures)
    order = np.argsort(ranks, kind="stable")
    columns = {"mean_rank": ranks, "closed_length": sizes(closed), "shortest": shortest} | measures
    details = {name: column[order] for name, column in columns.items()}
    return RankedRules(closed[order], short[order], labels[order], rank_weights(ranks[order]), details)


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
    return rankdata(-table, axis=1).mean(axis=0) if table.size else np.empty(0)


def rank_weights(ranks: Floats) -> Floats:
    """From 1 for the best of p rules down to 1/p for the worst; tied rules share their mean."""
    return (len(ranks) + 1 - rankdata(ranks)) / len(ranks) if len(ranks) else ranks


def _over(top: Floats, bottom: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == 0, 0.0, top / bottom)
