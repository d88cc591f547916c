"""A quick shortlist of the genes that tell classes apart."""

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.stats.moderated import moderated_variances
from rulomics.stats.moments import class_moments, ratio


def class_effects(values: Floats, labels: Ints) -> Floats:
    """Classes × genes: limma's moderated t of each class against the rest; NaN where there is none."""
    moments = class_moments(values, labels)
    counts, sums = moments.counts, np.nan_to_num(moments.counts * moments.means)
    rest = counts.sum(axis=0) - counts
    differences = moments.means - ratio(sums.sum(axis=0) - sums, rest)
    varies = moments.squares.any(axis=0) | (np.abs(differences) > 1e-12 * np.abs(moments.means)).any(axis=0)
    variances = np.full(values.shape[1], np.nan)
    variances[varies] = moderated_variances(moments.pooled_variances[varies], moments.degrees[varies])[0]
    return ratio(differences, np.sqrt(ratio(variances * (counts + rest), counts * rest)))


def best_genes(values: Floats, labels: Ints, count: int) -> Ints:
    """Up to `count` columns, best first. Classes take turns, so that an easy one cannot fill the list.

    Constant genes are left out.
    """
    effects = np.abs(class_effects(values, labels))
    effects = effects[:1] if len(effects) == 2 else effects
    orders = np.argsort(-np.nan_to_num(effects, nan=-1), axis=1, kind="stable")[:, :count]
    turns = orders.T[~np.isnan(np.take_along_axis(effects, orders, axis=1)).T]
    return turns[np.sort(np.unique(turns, return_index=True)[1])][:count]
