"""The genes from which pairs are made: those that rise most in a class, and those that fall most.

A gene's offset on the next platform is unknown, so it counts as noise beside the gene's own variance.
Large, steady fold changes then win over genes that are merely quiet.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr

from rulomics.arrays import Bools, Floats, Ints
from rulomics.panel.contrasts import Design, contrasts, sample_size
from rulomics.panel.gene_summary import GeneSummary

_OFFSET = 0.3  # the prior standard deviation of a gene's offset, as a share of that of the genes' levels
_PRIOR_COHORTS = 5  # the weight of that prior beside the cohorts' own offsets, in degrees of freedom
_STRETCH = 0.7  # the standard deviation of the factor by which another platform stretches log values
_RIDGE = 0.5  # this share of the typical gene's variance is added to each gene's, so that tiny changes lose
_CAUTION = 3  # a gap loses this many times the number of genes expected to reach it by chance
_MOST_SHRUNK = 0.3  # the share of a gap that is left at the least
_PRIOR_SAMPLES = 10  # the weight of the typical variance in a gene's own, in the moderated t-test
_BACKGROUND = 0.2  # the lowest share of the range of levels, in which genes count as not expressed
_FEWEST_FOR_BACKGROUND = 200  # a smaller table of genes was chosen by someone, and need have no background


class Shortlist(NamedTuple):
    """The candidates for one contrast."""

    positions: Ints  #: among the summary's genes
    needed: int  #: so many come first and must be included; they count as both rising and falling
    rising: Bools
    falling: Bools
    shrinkage: Floats  #: the factor that shrinks each gap toward 0
    offsets: Floats  #: the covariance of the genes' offsets in a new cohort, with a ridge
    stretch: float  #: the standard deviation of a new cohort's factor on the genes' levels


def shortlists(
    summary: GeneSummary, design: Design, length: int, included: Ints, pairs: Ints, has_background: bool
) -> list[Shortlist]:
    """For each contrast, up to `length` genes from either end of the ranking by effect size.

    Each `included` gene joins the contrast in which it does best, as far as their `pairs` have room.
    """
    levels = summary.means.mean(axis=0)
    is_usable = _expressed(summary.means, levels) if has_background else np.ones(len(levels), bool)
    is_usable[included] = False
    usable = np.flatnonzero(is_usable)
    length = min(length, -(-len(usable) // 2))
    level_variance = float(levels.var())
    prior, deviations = _offset_model(summary.offsets, design.shares, _OFFSET**2 * level_variance)
    offset_variances = prior + np.einsum("cg,cg->g", deviations, deviations)

    rankings = [
        _Ranking.of(summary, sides, usable, offset_variances)
        for sides in contrasts(np.eye(len(summary.means)))
    ]
    owners = _share_out(np.abs([ranking.effects[included] for ranking in rankings]), 2 * pairs)
    lists = []
    for label, (ranking, contrast) in enumerate(zip(rankings, contrasts(design.weights), strict=True)):
        own, effects = included[owners == label], ranking.effects[usable]
        rising, falling = usable[_highest(effects, length)], usable[_highest(-effects, length)]
        positions = np.concatenate([own, np.union1d(rising, falling)])
        seen = deviations[:, positions]
        lists.append(
            Shortlist(
                positions,
                len(own),
                (positions[:, None] == np.concatenate([own, rising])).any(axis=1),
                (positions[:, None] == np.concatenate([own, falling])).any(axis=1),
                ranking.shrinkage(positions, contrast, len(usable)),
                seen.T @ seen + (prior + _RIDGE * ranking.typical) * np.eye(len(positions)),
                # Log ratios and centred genes have levels that are mere noise, and nothing to stretch.
                _STRETCH * level_variance / (level_variance + ranking.typical),
            )
        )
    return lists


def _expressed(means: Floats, levels: Floats) -> Bools:
    """Whether each gene, in the class where it is highest, stands clear of the platform's background."""
    if len(levels) < _FEWEST_FOR_BACKGROUND:
        return np.ones(len(levels), bool)
    ranked = np.sort(levels.astype(np.float32))  # single precision is enough here, and faster to sort
    bottom, top = ranked[len(ranked) // 100], ranked[-len(ranked) // 100]
    return means.max(axis=0) >= bottom + _BACKGROUND * (top - bottom) - 1e-6


def _offset_model(offsets: Floats, shares: Floats, prior: float) -> tuple[float, Floats]:
    """A variance, and cohorts × genes `D`: a new cohort's offsets have that variance plus the covariance D'D.

    It is the covariance between the cohorts at hand, shrunk toward `prior`; with one cohort, only the prior.
    """
    cohorts = 1 / np.square(shares).sum()
    freedom = cohorts - 1 + _PRIOR_COHORTS
    return prior * _PRIOR_COHORTS / freedom, offsets * np.sqrt(shares * cohorts / freedom)[:, None]


class _Ranking(NamedTuple):
    """Every gene's standing in one contrast."""

    gaps: Floats
    variances: Floats
    typical: float  #: the median gene's variance
    effects: Floats

    @classmethod
    def of(cls, summary: GeneSummary, sides: Floats, usable: Ints, offset_variances: Floats) -> Self:
        """`sides` is the contrast as weights on the classes."""
        means = sides @ summary.means
        gaps = means[0] - means[1]
        variances = sides.mean(axis=0) @ summary.variances
        if len(summary.means) > 2:
            variances += sides[1] @ np.square(summary.means - means[1]) / 2
        varying = np.sort(variances[usable].astype(np.float32))
        varying = varying[np.searchsorted(varying, np.float32(1e-12)) :]
        typical = float(varying[len(varying) // 2]) if len(varying) else float(np.square(gaps).max()) or 1.0
        return cls(gaps, variances, typical, gaps / np.sqrt(variances + offset_variances + _RIDGE * typical))

    def shrinkage(self, positions: Ints, contrast: Floats, genes: int) -> Floats:
        """The factor on each gap, by how many of `genes` would reach it by chance in a moderated t-test.

        Where genes truly move only one way, the other end of the shortlist is the most extreme noise.
        """
        samples = sample_size(contrast)
        freedom = samples - 2 + _PRIOR_SAMPLES
        variances = (samples * self.variances[positions] + _PRIOR_SAMPLES * self.typical) / freedom
        t = np.abs(self.gaps[positions]) / (np.linalg.norm(contrast) * np.sqrt(variances))
        return np.maximum(1 - _CAUTION * genes * stdtr(freedom, -t), _MOST_SHRUNK)


def _highest(scores: Floats, count: int) -> Ints:
    """The positions of the `count` highest scores. Ties go by position, on any processor."""
    if not count:
        return np.empty(0, np.intp)
    best = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return best[np.argsort(-scores[best], kind="stable")[:count]]


def _share_out(effects: Floats, room: Ints) -> Ints:
    """Each gene's contrast, from contrasts × genes `effects`: the strongest choose first."""
    owners = np.full(effects.shape[1], -1)
    for gene in np.argsort(-effects.max(axis=0), kind="stable"):
        has_room = np.bincount(owners + 1, minlength=len(room) + 1)[1:] < room
        owners[gene] = np.where(has_room, effects[:, gene], -1).argmax()
    return owners
