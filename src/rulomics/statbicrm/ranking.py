"""From each class's itemsets to one list of weighted rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.statbicrm.incidence import sizes
from rulomics.statbicrm.measures import mean_rank, rank_weights, rule_measures
from rulomics.statbicrm.mining import Mined
from rulomics.statbicrm.shortening import shortest_forms

_EFFORT = 2_000_000  # for shortening a class's best rule; its nth rule gets an nth of it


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
