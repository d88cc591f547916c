"""Choosing pairs of genes that complement each other, and each pair's cut and weight.

The constants were set once, on public and simulated data; accuracy changes little around them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import contrasts, residuals, shrinkage, side_means
from rulomics.panel.shortlist import Shortlist, shortlists
from rulomics.rules.conditions import Conditions
from rulomics.rules.model import RuleModel, membership
from rulomics.samples import Samples, Values

_SHORTLIST = 50  # genes from either end of the ranking
_RIDGE = 0.3  # this share of the typical gene's variance is added to each gene's
_SELECTION_BIAS = 3  # standard errors that picking the best of many adds to an effect size
_KEPT = 0.2  # the share of an effect size that is left at the least
_FAR = 3  # units from the cut beyond which an outlier does a rule's weight no further good or harm
_WEAK = 0.3  # a rule that weighs less than this share of the best one is dropped


class Pairs(NamedTuple):
    """The rules `gene − minus > cut` for the first side of a contrast."""

    gene: Ints
    minus: Ints
    cut: Floats
    unit: Floats  #: from the cut to the first side's mean
    weight: Floats


def candidate_genes(values: Values, weights: Floats, max_genes: int) -> Ints:
    """The columns from which a panel would take its pairs."""
    lists = shortlists(Samples.of(values), contrasts(weights), max(_SHORTLIST, max_genes))
    return np.unique([shortlist.columns for shortlist in lists])


def learn_panels(values: Values, weightings: Sequence[Floats], max_genes: int) -> list[RuleModel]:
    """A panel for each set of `class_weights`. They share one pass over the matrix, and nothing else."""
    samples = Samples.of(values)
    by_panel = np.stack([contrasts(weights) for weights in weightings])
    lists = iter(shortlists(samples, np.concatenate(by_panel), max(_SHORTLIST, max_genes)))
    counts = np.bincount(np.arange(max_genes // 2) % by_panel.shape[1], minlength=by_panel.shape[1])
    panels = []
    for weights, own in zip(weightings, by_panel, strict=True):
        by_class = [
            find_pairs(samples, contrast, np.delete(weights, label, axis=0), next(lists), counts[label])
            for label, contrast in enumerate(own)
        ]
        panels.append(_panel(by_class))
    return panels


def find_pairs(values: Samples, contrast: Floats, rivals: Floats, shortlist: Shortlist, count: int) -> Pairs:
    """Up to `count` rules that share no gene. `rivals` weighs each class of the contrast's second side."""
    ridge = _RIDGE * shortlist.noise**2
    candidates = values[:, shortlist.columns] - values.means[:, None]
    means = side_means(candidates, contrast)
    candidates -= means.mean(axis=0)
    if len(rivals) == 1:
        # A vote is bounded, so a value beyond its class's mean counts neither for its gene nor against it.
        # A gene whose gap may be chance keeps its noise.
        bounds = np.abs(means[0] - means[1]) / 2 / shortlist.shrinkage
        candidates = candidates.clip(-bounds, bounds)
    gaps, covariance = _moments(np.nan_to_num(candidates), contrast, ridge)
    gene, minus = shortlist.columns[_forward_search(gaps * shortlist.shrinkage, covariance, count)]

    differences = values[:, gene] - values[:, minus]
    cut, unit = _cuts(differences, contrast, rivals)
    weights = _weights(np.nan_to_num((differences - cut).clip(-_FAR * unit, _FAR * unit)), contrast, ridge)
    kept = weights > max(_WEAK * weights.max(initial=0), 1e-9)
    return Pairs(gene[kept], minus[kept], cut[kept], unit[kept], weights[kept])


def _cuts(differences: Floats, contrast: Floats, rivals: Floats) -> tuple[Floats, Floats]:
    """The points midway between the first side and the rest, and their distances from either.

    A rival class that is clearly nearer than the rest stands in for them. Otherwise a class that lies
    between two others, such as a middle grade, would fall on the cuts of both.
    """
    own, rest = means = side_means(differences, contrast)
    spreads = np.linalg.norm(residuals(differences, contrast, means), axis=0)
    errors = np.outer(np.linalg.norm(rivals - contrast[1], axis=1), spreads)
    nearest = np.fmax.reduce(side_means(differences, rivals) - errors)
    other = np.maximum(rest, np.minimum(nearest, own - _KEPT * (own - rest)))
    return (own + other) / 2, (own - other) / 2


def _weights(distances: Floats, contrast: Floats, ridge: float) -> Floats:
    """The effect sizes of the samples' distances from the cuts, less their selection bias."""
    gaps, covariance = _moments(distances, contrast, 2 * ridge)
    effects = gaps / np.sqrt(covariance.diagonal())
    return np.maximum(effects - _SELECTION_BIAS * np.linalg.norm(contrast), _KEPT * effects)


def _moments(values: Floats, contrast: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The genes' gaps between the sides, and their covariance, shrunk the more the fewer the samples."""
    means = contrast @ values
    deviations = residuals(values, contrast, means)
    covariance = deviations.T @ deviations
    share = shrinkage(contrast)
    return means[0] - means[1], share * covariance + np.diag((1 - share) * covariance.diagonal() + ridge)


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


def _panel(by_class: list[Pairs]) -> RuleModel:
    labels = np.repeat(np.arange(len(by_class)), [len(pairs.gene) for pairs in by_class])
    columns = [*map(np.concatenate, zip(*by_class, strict=True)), labels]
    order = np.argsort(-np.concatenate([pairs.weight for pairs in by_class]), kind="stable")
    gene, minus, cut, unit, weights, labels = (column[order] for column in columns)
    if len(by_class) == 1:
        # Against one class is for the other, so every second rule is turned round to name that one.
        labels = np.arange(len(order)) % 2
        gene, minus, cut = (
            np.where(labels, minus, gene),
            np.where(labels, gene, minus),
            cut * (1 - 2 * labels),
        )
    classes = max(len(by_class), 2)
    return RuleModel(
        conditions=Conditions.of(gene, minus=minus, low=_rounded(cut, unit), strict=True, unit=unit),
        members=membership([[at] for at in range(len(order))], len(order)),
        labels=labels,
        weights=weights / weights.sum(),
        priors=np.full(classes, 1 / classes),
        voting="soft",
    )


def _rounded(cuts: Floats, units: Floats) -> list[float]:
    """Cuts to within 1/40 of their units, so that the number people read is the number that is used."""
    digits = np.ceil(-np.log10(units / 20)).astype(int)
    return [round(cut, places) + 0.0 for cut, places in zip(cuts.tolist(), digits.tolist(), strict=True)]
