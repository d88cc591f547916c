"""A quick shortlist of the genes that tell classes apart."""

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.samples import Values
from rulomics.stats.blocks import ratio
from rulomics.stats.moderated import moderated_variances
from rulomics.stats.moments import Moments, class_moments


def class_effects(values: Values, labels: Ints) -> Floats:
    """limma's moderated t of each class against the rest.

    Parameters
    ----------
    values : array of shape (samples, genes)
        Missing values are skipped.
    labels : array of shape (samples,)
        Each sample's class, counted from 0.

    Returns
    -------
    array of shape (classes, genes)
        NaN for a constant gene, and for one without values on either side.
    """
    return _effects(class_moments(values, labels), slice(None))


def best_genes(values: Values, labels: Ints, count: int) -> Ints:
    """Up to `count` columns, best first. Classes take turns, so that an easy one cannot fill the list.

    Constant genes are left out.
    """
    return best_by_moments(class_moments(values, labels), count)


def best_by_moments(moments: Moments, count: int) -> Ints:
    """`best_genes`, for a caller that has the moments."""
    effects = np.abs(_effects(moments, slice(1 if len(moments.counts) == 2 else None)))
    orders = np.stack([smallest(-row, count) for row in np.nan_to_num(effects, nan=-1)])
    turns = orders.T[~np.isnan(np.take_along_axis(effects, orders, axis=1)).T]
    return turns[np.sort(np.unique(turns, return_index=True)[1])][:count]


def smallest(values: Floats, count: int) -> Ints:
    """The positions of the `count` smallest values, rising. Ties go by position, on any processor."""
    bound = np.partition(values, count - 1)[count - 1] if count < len(values) else np.inf
    within = np.flatnonzero(values <= bound)
    return within[np.argsort(values[within], kind="stable")[:count]]


def _effects(moments: Moments, classes: slice) -> Floats:
    counts, means = moments.counts[classes], moments.means[classes]
    sums = np.where(moments.counts > 0, moments.counts * moments.means, 0)
    rest = moments.counts.sum(axis=0) - counts
    differences = means - ratio(sums.sum(axis=0) - sums[classes], rest)
    varies = moments.squares.any(axis=0) | (np.abs(differences) > 1e-12 * np.abs(means)).any(axis=0)
    variances = np.full(means.shape[1], np.nan)
    variances[varies] = moderated_variances(moments.pooled_variances[varies], moments.degrees[varies])[0]
    return ratio(differences, np.sqrt(ratio(variances * (counts + rest), counts * rest)))
