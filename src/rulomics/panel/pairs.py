"""Choosing pairs of genes that complement each other, and each pair's cut and weight.

The constants were set once, on public and simulated data; accuracy changes little around them.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import residuals, side_means
from rulomics.panel.shortlist import Shortlist

_REACH = 0.85  # in the search, a gene's values are clipped at this share of the way to either side's mean
_TRUST = 0.25  # the share of the covariance between genes that is believed
_RIDGE = 0.3  # this share of the typical gene's variance is added to each gene's
_LUCK = 3  # standard errors that picking the best of many adds to an effect size
_KEPT = 0.2  # the share of an effect size that is left at the least
_WEAK = 0.3  # a rule that weighs less than this share of the best one is dropped


class Pairs(NamedTuple):
    """The rules `gene − minus > cut` for the first side of a contrast."""

    gene: Ints
    minus: Ints
    cut: Floats
    unit: Floats  #: from the cut to either side's mean
    weight: Floats


def find_pairs(values: Floats, levels: Floats, contrast: Floats, shortlist: Shortlist, count: int) -> Pairs:
    """Up to `count` rules that share no gene."""
    ridge = _RIDGE * shortlist.noise**2
    gaps, covariance = _clipped_moments(values[:, shortlist.columns] - levels, contrast, ridge)
    gene, minus = shortlist.columns[_forward_search(gaps, covariance, count)]

    differences = values[:, gene] - values[:, minus]
    means = side_means(differences, contrast)
    gaps = means[0] - means[1]
    effects = gaps / np.sqrt((residuals(differences, contrast, means) ** 2).sum(axis=0) + 2 * ridge)
    weights = np.maximum(effects - _LUCK * np.linalg.norm(contrast), _KEPT * effects)
    kept = weights > max(_WEAK * np.nanmax(weights, initial=0), 1e-9)
    return Pairs(gene[kept], minus[kept], means.mean(axis=0)[kept], gaps[kept] / 2, weights[kept])


def _clipped_moments(values: Floats, contrast: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The genes' gaps between the sides and their shrunken covariance, after clipping.

    A rule's vote is bounded, so a value far on the right side should not count against its gene,
    nor one far on the wrong side by more than one vote.
    """
    means = side_means(values, contrast)
    reach = _REACH * np.abs(means[0] - means[1]) / 2
    clipped = np.clip(values - means.mean(axis=0), -reach, reach)
    clipped[np.isnan(clipped)] = 0
    means = contrast @ clipped
    deviations = residuals(clipped, contrast, means)
    covariance = deviations.T @ deviations
    return means[0] - means[1], _TRUST * covariance + np.diag((1 - _TRUST) * covariance.diagonal() + ridge)


def _forward_search(gaps: Floats, covariance: Floats, count: int) -> Ints:
    """2 × pairs: one gene from each half, each pair adding most to the Mahalanobis distance so far."""
    half = len(gaps) // 2
    taken = np.zeros((half, half), dtype=bool)
    pairs = np.empty((2, min(count, half)), dtype=np.intp)
    for step in range(pairs.shape[1]):
        own = covariance.diagonal()
        variances = own[:half, None] + own[half:] - 2 * covariance[:half, half:]
        gains = (gaps[:half, None] - gaps[half:]) / np.sqrt(np.where(taken, 1, variances))
        row, column = divmod(np.where(taken, -np.inf, gains).argmax(), half)
        taken[row] = taken[:, column] = True
        gene, minus = pairs[:, step] = row, half + column

        # Regress the chosen difference out of every gene.
        shared = covariance[gene] - covariance[minus]
        slopes = shared / variances[row, column]
        gaps = gaps - slopes * (gaps[gene] - gaps[minus])
        covariance = covariance - slopes[:, None] * shared
    return pairs
