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
