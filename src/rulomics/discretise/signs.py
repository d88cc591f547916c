"""Sign discretisation: a gene is up (`g+`) where it is above its mean, and down (`g−`) elsewhere."""

import numpy as np

from rulomics.arrays import Bools, Floats


def sign_cuts(values: Floats) -> Floats:
    """Each gene's mean over the samples that have it, where its z-score changes sign; NaN if none has."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return values.sum(axis=0, where=present) / present.sum(axis=0)


def sign_items(values: Floats, cuts: Floats) -> Bools:
    """Samples × items: column `2g` is `g+` and column `2g + 1` is `g−`. A missing value has neither."""
    return np.stack([values > cuts, values <= cuts], axis=2).reshape(len(values), 2 * len(cuts))
