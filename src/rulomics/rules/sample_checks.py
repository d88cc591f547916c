"""Whether a model can be trusted on one new sample, once that is on its scale.

A doubt is returned as a remark. What rules out a prediction raises `InputError`.
"""

from collections.abc import Iterator

import numpy as np

from rulomics.arrays import Bools, Floats
from rulomics.errors import InputError
from rulomics.rules.frozen import FrozenModel

_LEAST_WEIGHT = 1 / 3
_ENOUGH_GENES = 6  # to judge a sample by the pattern of its values
_REMEDY = "supply log2 or unlogged values, not standardised ones"


def doubts(frozen: FrozenModel, sample: Floats, genes: Floats) -> Iterator[str]:
    """`genes` holds the model's genes of the whole `sample`."""
    known = sample[~np.isnan(sample)]
    if frozen.sample_statistics.is_whole(len(known)):
        yield from _whole_sample(frozen, known)
    else:
        yield from _few_genes(frozen, genes)
    yield from _ranges(frozen, genes)
    if _is_upside_down(frozen, genes):
        yield "genes that were high in training are low; if these are Ct values or swapped dyes, negate them"


def can_vote(frozen: FrozenModel, known: Bools) -> bool:
    """Whether the `known` genes give a third of the rules' weight and, of many classes, each a rule."""
    model = frozen.model
    if known.all():
        return True
    usable = ~np.isnan(model.conditions.quantities(np.where(known, 0.0, np.nan)[None])[0])
    weights = model.weights * (model.members @ usable.astype(np.float32)) / np.diff(model.members.indptr)
    each_class = len(frozen.class_names) == 2 or set(model.labels[weights > 0]) == set(model.labels)
    return each_class and weights.sum() >= _LEAST_WEIGHT * model.weights.sum()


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
        raise InputError(f"{how}; normalise as in training, or use the panel")
    if offset > deviation / 2:
        yield f"{how}, so the cuts may not fit"


def _few_genes(frozen: FrozenModel, genes: Floats) -> Iterator[str]:
    statistics, known = frozen.gene_statistics, ~np.isnan(genes)
    if known.sum() >= _ENOUGH_GENES:
        usual = np.sqrt(statistics.mean[known].var() + np.mean(statistics.deviation[known] ** 2))
        yield from _spread(genes[known].std(), usual, usual, doubt=2.5, limit=8)
    level, deviation = statistics.mean[known].mean(), statistics.deviation[known].mean()
    chance = 2.5 * deviation / np.sqrt(known.sum())
    if abs(genes[known].mean() - level) > max(chance, min(0.2 * abs(level), deviation)):
        yield "the level differs from the training samples', and there are too few genes to check the scale"


def _spread(spread: float, least: float, most: float, doubt: float, limit: float) -> Iterator[str]:
    how = f"values are spread {'less' if spread < least else 'more'} widely than in training"
    if not least / limit <= spread <= most * limit:
        raise InputError(f"{how}, over {limit} times so, and are on another scale; {_REMEDY}")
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
        raise InputError(f"most of the model's genes lie far outside their training range; {_REMEDY}")
    if np.mean(outside > 0.25) > 0.25:
        yield "many of the model's genes lie outside their training range, so the cuts may not fit"


def _is_upside_down(frozen: FrozenModel, genes: Floats) -> bool:
    """Whether the values fit the training means badly, and much better with their sign changed."""
    statistics = frozen.gene_statistics
    known = ~np.isnan(genes) & (statistics.deviation > 0)
    if known.sum() < _ENOUGH_GENES:
        return False
    upright, flipped = (np.var((sign * genes - statistics.mean)[known]) for sign in (1, -1))
    return bool(upright > 3 * max(flipped, np.mean(statistics.deviation[known] ** 2)))


def _outside(values: Floats, low: Floats, high: Floats) -> Floats:
    """The distance beyond each range, in widths of that range."""
    return np.abs(values - values.clip(low, high)) / (high - low)
