"""False discovery rates."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control

from rulomics.arrays import Floats


def benjamini_hochberg(p: ArrayLike) -> Floats:
    """q-values, in the shape of `p`. A NaN is no test: it stays NaN and is not counted."""
    q = np.array(p, dtype=np.float64)
    tested = ~np.isnan(q)
    q[tested] = false_discovery_control(q[tested].clip(0, 1))  # rounding can take a p-value past 1
    return q


def shuffled_q(observed: Floats, null: Floats, shuffles: int) -> Floats:
    """q-values of statistics, large ones being the evidence, from all that `shuffles` shuffles gave.

    At each statistic, the false discovery rate is the number that a shuffle gives on average at least as
    large, over the number observed. One is added to the shuffles' total, so that it is never 0.
    """
    order = np.argsort(observed)
    rising = observed[order]
    false = len(null) - np.searchsorted(np.sort(null), rising)
    found = len(rising) - np.searchsorted(rising, rising)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate((false + 1) / np.maximum(shuffles * found, 1))
    return np.minimum(q, 1)
