"""Choosing pairs of genes that complement each other, and each pair's cut and weight.

The constants were set once, on public and simulated data; accuracy changes little around them.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.panel.contrasts import Design, contrasts, residuals, shrinkage, side_means
from rulomics.panel.gene_summary import Cells
from rulomics.panel.shortlist import Shortlist, shortlists
from rulomics.rules.conditions import Conditions
from rulomics.rules.model import RuleModel, membership

_SHORTLIST = 50  # genes from either end of the ranking
_REACH = 2  # a vote is full at this many times the distance from the cut to the class's mean
_CLIPPED = 1.5  # in the search, a gene's values are bounded at this many times that distance
_NEAR_ZERO = 0.4  # times the stretch: the share of that distance that cuts may move so as to sum to zero
_KEPT = 0.2  # the share of a gap that is left at the least
_WEAK = 0.1  # a rule that weighs less than this share of the best one is dropped


class Pairs(NamedTuple):
    """The rules `gene − minus > cut` for the first side of a contrast."""

    gene: Ints
    minus: Ints
    cut: Floats
    unit: Floats  #: the distance from the cut at which the vote is full
    weight: Floats


def candidate_genes(cells: Cells, design: Design, max_genes: int) -> Ints:
    """The columns from which a panel would take its pairs."""
    counts = _pair_counts(design, max_genes)
    length = max(_SHORTLIST, max_genes)
    lists = shortlists(cells.summary(design), design, length, cells.included, counts, cells.has_background)
    return cells.columns[np.unique(np.concatenate([shortlist.positions for shortlist in lists]))]


def learn_panel(cells: Cells, design: Design, max_genes: int) -> RuleModel:
    """Rules whose weights sum to about 1."""
    summary, counts = cells.summary(design), _pair_counts(design, max_genes)
    lists = shortlists(
        summary, design, max(_SHORTLIST, max_genes), cells.included, counts, cells.has_background
    )
    by_class = []
    for label, (contrast, shortlist) in enumerate(zip(contrasts(design.weights), lists, strict=True)):
        values = cells.values(shortlist.positions, summary.offsets)
        rivals = np.delete(design.weights, label, axis=0)
        pairs = find_pairs(values, contrast, rivals, shortlist, counts[label])
        columns = cells.columns[shortlist.positions]
        by_class.append(pairs._replace(gene=columns[pairs.gene], minus=columns[pairs.minus]))
    return _panel(by_class)


def _pair_counts(design: Design, max_genes: int) -> Ints:
    sides = 1 if len(design.weights) == 2 else len(design.weights)
    return np.bincount(np.arange(max_genes // 2) % sides, minlength=sides)


def find_pairs(values: Floats, contrast: Floats, rivals: Floats, shortlist: Shortlist, count: int) -> Pairs:
    """Up to `count` rules that share no gene, on the shortlist's `values`.

    `rivals` weighs each class of the contrast's second side.
    """
    means = side_means(values, contrast)
    levels, full_gaps = means.mean(axis=0), means[0] - means[1]
    centred = values - levels
    if len(rivals) == 1:
        # A vote is bounded, so a value far beyond its class's mean counts neither for its gene nor against
        # it. A gene whose gap may be chance keeps its noise.
        bounds = _CLIPPED * np.abs(full_gaps) / 2 / shortlist.shrinkage
        centred = centred.clip(-bounds, bounds)
    gaps, covariance = _moments(_or_zero(centred), contrast)
    gaps *= shortlist.shrinkage
    # A platform that stretches the log scale moves each gene in proportion to its level.
    moves = shortlist.stretch * _or_zero(levels)
    covariance += shortlist.offsets
    pairs = _forward_search(gaps, covariance + np.outer(moves, moves), shortlist, count)

    gene, minus = np.where(full_gaps[pairs[0]] < full_gaps[pairs[1]], pairs[::-1], pairs)
    cut, half_gap = _cuts(values[:, gene] - values[:, minus], contrast, rivals)
    rows = np.eye(len(gaps))[gene] - np.eye(len(gaps))[minus]
    moves = shortlist.stretch * _or_zero(cut)
    covariance = rows @ covariance @ rows.T + np.outer(moves, moves)
    weights = _weights(rows @ gaps, covariance, half_gap, pairs.min(axis=0) < shortlist.needed)
    kept = weights > 0
    gene, minus, cut, half_gap, weights = gene[kept], minus[kept], cut[kept], half_gap[kept], weights[kept]
    # Where the weighted cuts sum to zero, stretching the scale changes no call.
    excess = np.average(cut / half_gap, weights=weights) if len(gene) else 0
    if abs(excess) < _NEAR_ZERO * shortlist.stretch:
        cut -= excess * half_gap
    return Pairs(gene, minus, cut, _REACH * half_gap, weights)


def _weights(gaps: Floats, covariance: Floats, half_gaps: Floats, is_needed: Bools) -> Floats:
    """Fisher's discriminant over the rules' differences, as weights on their votes; 0 drops a weak rule."""
    kept = half_gaps > 1e-9
    while True:
        weights = np.zeros(len(gaps))
        weights[kept] = np.linalg.solve(covariance[kept][:, kept], gaps[kept]) * half_gaps[kept]
        least = max(_WEAK * weights.max(initial=0), 1e-9)
        weak = kept & (weights < least) & ~is_needed
        if not weak.any():
            return np.maximum(weights, least) * kept
        kept &= ~weak


def _or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)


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


def _moments(values: Floats, contrast: Floats) -> tuple[Floats, Floats]:
    """The genes' gaps between the sides, and their covariance, shrunk the more the fewer the samples."""
    means = contrast @ values
    deviations = residuals(values, contrast, means)
    covariance = deviations.T @ deviations
    share = shrinkage(contrast)
    return means[0] - means[1], share * covariance + np.diag((1 - share) * covariance.diagonal())


def _forward_search(gaps: Floats, covariance: Floats, shortlist: Shortlist, count: int) -> Ints:
    """2 × pairs: a rising and a falling gene, each pair adding most to the Mahalanobis distance so far.

    The genes that must be included are placed first.
    """
    up, down = np.flatnonzero(shortlist.rising), np.flatnonzero(shortlist.falling)
    free = (up[:, None] != down) & (gaps[up, None] >= gaps[down])
    needed = shortlist.needed
    uses = (up[:, None] < needed).astype(int) + (down < needed)
    pairs = []
    for step in range(count):
        allowed = free & (uses >= max(needed - 2 * (count - step - 1), 1)) if needed else free
        if not allowed.any():
            break
        own = covariance.diagonal()
        variances = own[up, None] + own[down] - 2 * covariance[up][:, down]
        gains = (gaps[up, None] - gaps[down]) / np.sqrt(np.where(allowed, variances, 1))
        row, column = divmod(np.where(allowed, gains, -np.inf).argmax(), len(down))
        gene, minus = up[row], down[column]
        pairs.append((gene, minus))
        free[(up == gene) | (up == minus)] = free[:, (down == gene) | (down == minus)] = False
        needed -= uses[row, column]

        # Regress the chosen difference out of every gene.
        shared = covariance[gene] - covariance[minus]
        slopes = shared / variances[row, column]
        gaps = gaps - slopes * (gaps[gene] - gaps[minus])
        covariance = covariance - slopes[:, None] * shared
    return np.array(pairs, np.intp).reshape(-1, 2).T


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
        conditions=Conditions.of(
            gene, minus=minus, low=_rounded(cut, unit), strict=True, unit=significant(unit, 3)
        ),
        members=membership([[at] for at in range(len(order))], len(order)),
        labels=labels,
        weights=significant(weights / weights.sum(), 2),
        priors=np.full(classes, 1 / classes),
        voting="soft",
    )


def _rounded(cuts: Floats, units: Floats) -> list[float]:
    """Cuts to within 1/40 of their units, so that the number people read is the number that is used."""
    digits = np.ceil(-np.log10(units / 20)).astype(int)
    return [round(cut, places) + 0.0 for cut, places in zip(cuts.tolist(), digits.tolist(), strict=True)]


def significant(numbers: Floats, digits: int) -> Floats:
    """Rounded to so many significant digits."""
    return np.array([float(f"{number:.{digits}g}") for number in numbers.tolist()])
