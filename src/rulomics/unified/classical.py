"""The established tests that the framework is compared with."""

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.stats.comparison import Comparison


def classical_p(values: Floats, labels: Ints, seed: int = 0) -> dict[str, Floats]:
    """The p-values of `t`, `sam` and `limma` for two classes, on the values as they are."""
    comparison = Comparison(values, labels == 0, None)
    columns = np.flatnonzero(~np.isnan(comparison.differences))
    ones = np.ones(values.shape[1])
    tester = comparison.tester(columns, scales=ones, levels=ones, seed=seed)
    p = {test: ones.copy() for test in ("t", "sam", "limma")}
    for test, found in p.items():
        found[columns] = tester(test, np.arange(len(columns)))
    return p
