"""One class against the rest, as weights on the samples.

A contrast is 2 × samples: the weights of the class's own samples, then those of the others. Each row
sums to 1. Balancing classes, counting a patient once and holding samples out are all done by weight.
"""

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.stats.blocks import ratio

_HALF_SHRUNK = 60  # the sample size at which a covariance is shrunk halfway to its diagonal


def class_weights(labels: Ints, patients: Ints, used: Bools) -> Floats:
    """Classes × samples. A class's `used` samples weigh 1 in all, and each of its patients the same."""
    _, cell, copies = np.unique(
        patients * (labels.max() + 1) + labels, return_inverse=True, return_counts=True
    )
    weights = (labels == np.arange(labels.max() + 1)[:, None]) * used / copies[cell]
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def contrasts(weights: Floats) -> Floats:
    """A contrast for each class of `class_weights`; two classes need only one."""
    rest = (weights.sum(axis=0) - weights) / (len(weights) - 1)
    return np.stack([weights, rest], axis=1)[: 1 if len(weights) == 2 else None]


def sample_size(sides: Floats) -> float:
    """The number of samples in equal sides that would tell as much as these."""
    return float(1 / np.square(sides.mean(axis=0)).sum())


def shrinkage(sides: Floats) -> float:
    """The factor on an estimated covariance: near 0 with few samples, near 1 with many."""
    return 1 / (1 + _HALF_SHRUNK / sample_size(sides))


def side_means(values: Floats, sides: Floats) -> Floats:
    """Sides × columns: the mean of each side's known values, or NaN if it has none."""
    known = ~np.isnan(values)
    return ratio(sides @ np.where(known, values, 0), sides @ known)


def residuals(values: Floats, contrast: Floats, means: Floats) -> Floats:
    """Deviations from `means`, weighted so that their cross products are the covariance within sides."""
    deviations = values - means[(contrast[1] > 0).astype(np.intp)]
    return np.where(np.isnan(deviations), 0, deviations) * np.sqrt(contrast.mean(axis=0))[:, None]
