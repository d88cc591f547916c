"""What each sample counts for in a fit, and one class against the rest, as weights on the samples.

A contrast is 2 × samples: the weights of the class's own samples, then those of the others. Each row
sums to 1. Balancing classes and cohorts, counting a patient once and holding samples out are all done by
weight.
"""

from typing import NamedTuple, Self

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.stats.blocks import ratio

_HALF_SHRUNK = 100  # the sample size at which a covariance is shrunk halfway to its diagonal
_LARGEST_COHORT = 200  # no cohort counts for more samples than this, since the next one will differ from it


class Design(NamedTuple):
    """The weighted least-squares fit of `value = class mean + cohort offset`, as weights on the samples.

    Classes are thereby compared within cohorts only. A cohort of one class says nothing of the
    difference between classes, but does show how far a gene's offset varies.
    """

    weights: Floats  #: classes × samples; each row sums to 1, or to 0 if the class is not used
    offsets: Floats  #: cohorts × samples; times the values, it gives each cohort's offset
    shares: Floats  #: each cohort's share of the evidence; offsets average to 0 by these

    @classmethod
    def of(cls, labels: Ints, copies: Ints, cohorts: Ints, used: Bools) -> Self:
        """`copies` is from `count_copies`. Samples that are not `used` weigh nothing."""
        each = used / copies
        each /= 1 + np.bincount(cohorts, each)[cohorts] / _LARGEST_COHORT
        by_class, by_cohort = (each * (of == np.arange(of.max() + 1)[:, None]) for of in (labels, cohorts))
        weights = by_class / np.maximum(by_class.sum(axis=1, keepdims=True), 1e-300)
        sizes = by_cohort.sum(axis=1)
        if np.count_nonzero(sizes) == 1:
            return cls(weights, np.zeros(by_cohort.shape), sizes / sizes.sum())
        centred = by_cohort - (by_cohort @ (by_class > 0).T) @ weights
        normal = centred @ (by_cohort > 0).T
        # The ridge makes the offsets average to 0, and gives to the classes what could belong to either.
        offsets = np.linalg.solve(normal + np.diag(1e-7 * sizes + (sizes == 0)), centred)
        return cls(weights, offsets, sizes / sizes.sum())


def count_copies(labels: Ints, patients: Ints) -> Ints:
    """For each sample, how many its patient has in its class."""
    _, cell, copies = np.unique(
        patients * (labels.max() + 1) + labels, return_inverse=True, return_counts=True
    )
    return copies[cell]


def contrasts(weights: Floats) -> Floats:
    """A contrast for each class of a design's `weights`; two classes need only one."""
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
