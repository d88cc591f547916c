"""False discovery rates."""

import numpy as np
from numpy.typing import ArrayLike
from statsmodels.stats.multitest import fdrcorrection

from rulomics.arrays import Floats


def benjamini_hochberg(p: ArrayLike) -> Floats:
    """q-values, in the shape of `p`. A NaN is no test: it stays NaN and is not counted."""
    q = np.array(p, dtype=np.float64)
    tested = ~np.isnan(q)
    q[tested] = fdrcorrection(q[tested])[1]
    return q
