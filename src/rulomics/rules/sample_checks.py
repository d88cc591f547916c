"""Whether a model can be trusted on one new sample, once that is on its scale.

A doubt is returned as a remark. What rules out a call raises `NoCall`.
"""

from collections.abc import Iterator

import numpy as np

from rulomics.arrays import Bools, Floats
from rulomics.data.transforms import LAST_CYCLE
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.reference import Likeness, Profile

LEAST_WEIGHT = 1 / 3
ENOUGH_GENES = 6  #: to judge a sample by the pattern of its values
CLEARLY_BETTER = 3  #: the ratio of squared errors by which values fit one way up and not the other
CT_RANGE = (8, 18, 45)  #: the least Ct value, the least mean of several, and the greatest
FAR_ABOVE = 6  #: the distance from the training level, in logs, at which values may be Ct values
SPREAD_LIMIT = 8  #: a few genes that are spread this many times more or less are on another scale
EXPRESSED = 1  #: a gene that never fell below this is not expected to be zero

# Limits on a `Likeness`, set on public cohorts of seven tissues.
_OTHER_TISSUE = 0.24  # another platform moves the genes' ranks less than this, and another tissue more
_OVER_NOISE = 1.2  # in a selection of variable genes, the samples' own spread can move them as far
_OVER_TRAINING = 1.1
_SAME_PROBES = 0.8  # of the training samples' correlation
_INVERTED = 0.75  # of the distance as the values stand
_REMEDY = "name their `transform`, or recalibrate the model for them"
INVERTED = "the values look inverted; if they are Ct values, set `transform` to ct"
TOO_FEW_VALUES = "too many of the model's genes have no value"
NONE_DETECTED = "none of the model's genes was detected, as when the reaction fails"


class NoCall(Exception):
    """Why a sample gets no class."""


class OffScale(NoCall):
    """The values are on an unknown scale, which says more of the file than of the sample."""


def rule_weights(frozen: FrozenModel, known: Bools) -> Floats:
    """Each rule's weight, times the share of its conditions that read only `known` genes."""
    model = frozen.model
    usable = ~np.isnan(model.conditions.quantities(np.where(known, 0.0, np.nan)[None])[0])
    return model.weights * (model.members @ usable.astype(np.float32)) / np.diff(model.members.indptr)


def can_vote(frozen: FrozenModel, known: Bools, wanted: Bools) -> bool:
    """Whether `known` genes give a third of the `wanted` ones' weight and, of many classes, each a rule."""
    if known.all():
        return True
    weights, labels = rule_weights(frozen, known), frozen.model.labels
    each_class = len(frozen.class_names) == 2 or set(labels[weights > 0]) == set(labels)
    return bool(each_class and 0 < weights.sum() >= LEAST_WEIGHT * rule_weights(frozen, wanted).sum())


def are_like_ct(genes: Floats) -> bool:
    known, (least, usual, most) = genes[~np.isnan(genes)], CT_RANGE
    return bool(len(known) and known.min() >= least and known.mean() >= usual and known.max() <= most)


def may_be_ct(frozen: FrozenModel, genes: Floats) -> bool:
    """Whether the values lie far above the training level, where Ct values do, and not clearly upright."""
    is_high = are_like_ct(genes) and np.nanmean(genes - frozen.gene_statistics.mean) > FAR_ABOVE
    return bool(is_high and frozen.sample_statistics.logged and not _fits_inverted(frozen, -genes))


def check_direction(frozen: FrozenModel, genes: Floats) -> None:
    """For a sample that has too few genes to compare with the profile."""
    if _fits_inverted(frozen, genes):
        raise NoCall(INVERTED)


def _fits_inverted(frozen: FrozenModel, genes: Floats) -> bool:
    """Whether the values fit the training means badly, and much better with their sign changed."""
    statistics = frozen.gene_statistics
    known = ~np.isnan(genes) & (statistics.deviation > 0)
    if known.sum() < ENOUGH_GENES:
        return False
    upright, flipped = (np.var((sign * genes - statistics.mean)[known]) for sign in (1, -1))
    return bool(upright > CLEARLY_BETTER * max(flipped, np.mean(statistics.deviation[known] ** 2)))


def likeness_doubts(profile: Profile, likeness: Likeness, allow_unlike: bool) -> Iterator[str]:
    farthest, (typical, least) = _OVER_TRAINING * profile.distance[1], profile.correlation
    is_far = likeness.distance > max(_OTHER_TISSUE, _OVER_NOISE * likeness.noise, farthest)
    if is_far and likeness.inverted < _INVERTED * likeness.distance:
        raise NoCall(INVERTED)
    if is_far or likeness.correlation < min(_SAME_PROBES * typical, least / _OVER_TRAINING):
        unlike = (
            "the sample is unlike the training samples, as with another tissue, log ratios or a failed assay"
        )
        if not allow_unlike:
            raise NoCall(unlike)
        yield unlike
    elif likeness.distance > farthest:
        yield "it differs from the training samples, as if from another lab, so the score may be too sure"


def scale_doubts(frozen: FrozenModel, sample: Floats, genes: Floats, *, is_declared: bool) -> Iterator[str]:
    """`genes` holds the model's genes of the whole `sample`."""
    if np.nanmax(genes) == -LAST_CYCLE:
        raise NoCall(NONE_DETECTED)
    known = sample[~np.isnan(sample)]
    if frozen.sample_statistics.is_whole(len(known)):
        yield from _whole_sample(frozen, known)
    else:
        yield from _few_genes(frozen, genes, is_declared)
    yield from _ranges(frozen, genes)


def unexpected_zeros(frozen: FrozenModel, genes: Floats) -> Bools:
    """Genes that are zero, as no training sample's nearly was. They may be off, or never quantified."""
    return (genes == 0) & (frozen.gene_statistics.minimum >= EXPRESSED)


def _whole_sample(frozen: FrozenModel, known: Floats) -> Iterator[str]:
    training = frozen.sample_statistics
    yield from _spread(known.std(), training.deviation[0], training.deviation[2], doubt=1.25, limit=3)
    if frozen.is_relative:
        return
    level = known.mean()
    offset = max(training.mean[0] - level, level - training.mean[2])
    deviation = np.nanmedian(frozen.gene_statistics.deviation)
    how = "the overall level differs from the training samples', and these rules depend on it"
    if offset > 3 * deviation:
        raise OffScale(f"{how}; normalise as in training, or use the panel")
    if offset > deviation / 2:
        yield f"{how}, so the cuts may not fit"


def _few_genes(frozen: FrozenModel, genes: Floats, is_declared: bool) -> Iterator[str]:
    statistics, known = frozen.gene_statistics, ~np.isnan(genes)
    if known.sum() >= ENOUGH_GENES:
        usual = np.sqrt(statistics.mean[known].var() + np.mean(statistics.deviation[known] ** 2))
        yield from _spread(genes[known].std(), usual, usual, doubt=2.5, limit=SPREAD_LIMIT)
    level, deviation = statistics.mean[known].mean(), statistics.deviation[known].mean()
    chance = 2.5 * deviation / np.sqrt(known.sum())
    is_off = abs(genes[known].mean() - level) > max(chance, min(0.2 * abs(level), deviation))
    if is_off and not (is_declared and frozen.is_relative):
        yield "the level differs from the training samples', and there are too few genes to check the scale"


def _spread(spread: float, least: float, most: float, doubt: float, limit: float) -> Iterator[str]:
    how = f"values are spread {'less' if spread < least else 'more'} widely than in training"
    if not least / limit <= spread <= most * limit:
        raise OffScale(f"{how}, over {limit} times so, and are on another scale; {_REMEDY}")
    if not least / doubt <= spread <= most * doubt:
        yield f"{how}, as with another scale or normalisation, so the cuts may not fit"


def _ranges(frozen: FrozenModel, genes: Floats) -> Iterator[str]:
    statistics = frozen.gene_statistics
    known = ~np.isnan(genes) & (statistics.maximum > statistics.minimum)
    if not known.any():
        return
    values, low, high = genes[known], statistics.minimum[known], statistics.maximum[known]
    outside = _outside(values, low, high)
    if frozen.is_relative:  # the common shift that fits best lies midway between what the ends ask for
        outside = _outside(values - ((values - high).max() + (values - low).min()) / 2, low, high)
    if np.median(outside) > 3:
        raise OffScale(f"most of the model's genes lie far outside their training range; {_REMEDY}")
    if np.mean(outside > 0.25) > 0.25:
        yield "many of the model's genes lie outside their training range, so the cuts may not fit"


def _outside(values: Floats, low: Floats, high: Floats) -> Floats:
    """The distance beyond each range, in widths of that range."""
    return np.abs(values - values.clip(low, high)) / (high - low)
