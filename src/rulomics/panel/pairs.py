"""Choosing pairs of genes that complement each other, and each pair's cut and weight.

The constants were set once, on public and simulated data; accuracy changes little around them.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import residuals, side_means
from rulomics.panel.shortlist import Shortlist

_HALF_TRUST = 60  # the number of samples at which the covariances between genes are half believed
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


def find_pairs(
    values: Floats, levels: Floats, contrast: Floats, shortlist: Shortlist, count: int, *, clip: bool
) -> Pairs:
    """Up to `count` rules that share no gene.

    A vote is bounded, so a value far out should count neither for its gene nor against it: with
    `clip`, the search sees no value beyond its sides' means. That suits sides that are one class each.
    """
    ridge = _RIDGE * shortlist.noise**2
    candidates = values[:, shortlist.columns] - levels
    means = side_means(candidates, contrast)
    if clip:
        candidates = candidates.clip(means.min(axis=0), means.max(axis=0))
    gaps, covariance = _moments(np.nan_to_num(candidates - means.mean(axis=0)), contrast, ridge)
    gene, minus = shortlist.columns[_forward_search(gaps, covariance, count)]

    differences = values[:, gene] - values[:, minus]
    means = side_means(differences, contrast)
    gaps = means[0] - means[1]
    effects = gaps / np.sqrt((residuals(differences, contrast, means) ** 2).sum(axis=0) + 2 * ridge)
    weights = np.maximum(effects - _LUCK * np.linalg.norm(contrast), _KEPT * effects)
    kept = weights > max(_WEAK * np.nanmax(weights, initial=0), 1e-9)
    return Pairs(gene[kept], minus[kept], means.mean(axis=0)[kept], gaps[kept] / 2, weights[kept])


def _moments(values: Floats, contrast: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The genes' gaps between the sides, and their covariance, shrunk the more the fewer the samples."""
    means = contrast @ values
    deviations = residuals(values, contrast, means)
    covariance = deviations.T @ deviations
    trust = 1 / (1 + _HALF_TRUST * np.square(contrast.mean(axis=0)).sum())
    return means[0] - means[1], trust * covariance + np.diag((1 - trust) * covariance.diagonal() + ridge)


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
