"""How well a ranking finds genes that are known to differ."""

import numpy as np

from rulomics.arrays import Bools, Floats
from rulomics.stats.ranks import mean_ranks

FALSE_POSITIVE_RATES = np.concatenate([[0], np.geomspace(1e-3, 1, 150)])


def true_positive_rates(scores: Floats, differential: Bools) -> Floats:
    """The ROC curve at `FALSE_POSITIVE_RATES`. Higher scores come first, and tied genes move together."""
    tiers = np.unique(-scores, return_inverse=True)[1]
    true, false = (np.cumsum([0, *np.bincount(tiers, genes)]) for genes in (differential, ~differential))
    return np.interp(FALSE_POSITIVE_RATES, false / false[-1], true / true[-1])


def area_under_curve(scores: Floats, differential: Bools) -> float:
    """The chance that a differential gene outscores another; a tie counts half."""
    count = differential.sum()
    return float((mean_ranks(scores)[differential].mean() - (count + 1) / 2) / (len(scores) - count))
