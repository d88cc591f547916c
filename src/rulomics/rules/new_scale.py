"""Putting one new sample on a model's scale. No other sample has a say, so batches do not matter."""

from collections.abc import Callable
from enum import Enum, auto
from itertools import product
from math import e, log

import numpy as np

from rulomics.arrays import Floats
from rulomics.data.detect_scale import detect_transform, skewness
from rulomics.data.transforms import LOGGED_COUNTS, TRANSFORMS
from rulomics.errors import InputError
from rulomics.rules.frozen import FrozenModel
from rulomics.rules.sample_checks import OffScale, are_like_ct

Reader = Callable[[Floats], Floats]  #: from a whole sample to the model's genes

_BASES = {"log2": 2, "natural log": e, "log10": 10}
_MANY = 200  # values enough to show the shape of their distribution
_CLEAR = 2.0  # log odds below this leave it open whether values are logged
_TOLERANCE = 1.15  # the factor within which each of a sample's statistics must fit another base


class Scale(Enum):
    """What is known of new values."""

    DECLARED = auto()  #: the user's transform has been applied, and is final
    LOGS = auto()  #: reading found them to be logs, of some base
    CT = auto()  #: they were read as Ct values, because the model learnt from such
    UNKNOWN = auto()


def to_model_scale(
    frozen: FrozenModel, sample: Floats, read: Reader, scale: Scale
) -> tuple[Floats, list[str]]:
    """The whole sample on the model's scale, and remarks on what was assumed.

    Raises `OffScale` if the scale is in doubt.
    """
    known = sample[~np.isnan(sample)]
    if scale is Scale.DECLARED or not frozen.sample_statistics.logged or np.isnan(read(sample)).all():
        return sample, []
    if scale is Scale.CT:
        if not are_like_ct(-read(sample)):
            raise OffScale(
                "the model learnt from Ct values, which these do not look like; name their `transform`"
            )
        return sample, []
    if frozen.kind == "methylation":
        return sample if scale is Scale.LOGS else _m_values(sample), []

    evidence = -np.inf if scale is Scale.LOGS else _evidence_of_linear(frozen, known, read(sample))
    if abs(evidence) < _CLEAR:
        raise OffScale("the values may be logs or not; set `transform` to none if they are, or else to log2")
    if not frozen.sample_statistics.is_whole(len(known)):
        return (sample, []) if evidence < 0 else _log_few(frozen, sample, read, _log_transform(frozen, known))
    if frozen.sample_statistics.cohorts > 1 and frozen.transform == "none":
        return _as_a_cohort(sample, known, is_linear=evidence > 0), []
    if evidence > 0:
        return _rebased(frozen, TRANSFORMS[_log_transform(frozen, known)].function(sample), ["log2"])
    if frozen.transform == "log_cpm" and (found := detect_transform(known[None])) in LOGGED_COUNTS:
        return TRANSFORMS[found].function(sample), []
    if frozen.transform == "log_cpm" and len(sample) == (training := frozen.sample_statistics).genes:
        # Logged estimates without zeros are not to be told in one sample. Log CPM comes through unchanged.
        as_counts = TRANSFORMS["log2_counts"].function(sample)
        mean, deviation = float(np.nanmean(as_counts)), float(np.nanstd(as_counts))
        if _fits(mean, training.mean) and _fits(deviation, training.deviation):
            return as_counts, []
    return _rebased(frozen, sample, list(_BASES))


def _as_a_cohort(sample: Floats, known: Floats, is_linear: bool) -> Floats:
    """Transformed as reading would a further cohort. Mixed scales give no one base to convert logs to."""
    found = detect_transform(known[None])
    if found in LOGGED_COUNTS and known.min() > 0:  # in one sample, rounded intensities look the same
        found = "none"
    if is_linear == (found == "none" or found in LOGGED_COUNTS):
        found = "log2_plus_one" if is_linear else "none"
    return TRANSFORMS[found].function(sample)


def _m_values(sample: Floats) -> Floats:
    try:
        return TRANSFORMS[detect_transform(sample[None], "methylation")].function(sample)
    except InputError:
        raise OffScale("the values are not beta values, percentages or M values") from None


def _evidence_of_linear(frozen: FrozenModel, known: Floats, genes: Floats) -> float:
    """The log odds that the values are unlogged.

    Logs span less than 50, and unlogged values of so small a span are positive and skewed. What could
    be either goes by how well the model's genes fit their training values, with and without taking logs.
    """
    low, high = np.quantile(known, [0.0005, 0.9995])
    if high - low > 50 or high > 100:
        return np.inf
    if low < 0 or (len(known) >= _MANY and _are_spread_as_logs(known, high)):
        return -np.inf
    if len(known) >= _MANY and detect_transform(known[None], array=True) == "log2":  # ratios around 1
        return np.inf
    lifted = genes + 1 if frozen.transform in ("log2_plus_one", "log_cpm") else genes
    usable = lifted > 0
    logs = np.log2(np.where(usable, lifted, np.nan))
    jacobian = np.log(lifted[usable] * log(2)).sum()
    return float(_misfit(frozen, np.where(usable, genes, np.nan)) - _misfit(frozen, logs) - jacobian)


def _are_spread_as_logs(known: Floats, high: float) -> bool:
    """Of many values under 100. Logs of counts are skewed only by their zeros."""
    return not known.any() or skewness(known[known > 0]) <= (2 if high > 8 else 1)


def _misfit(frozen: FrozenModel, genes: Floats) -> float:
    """Minus the log likelihood of a heavy-tailed fit to the training means, allowing for a common shift."""
    statistics = frozen.gene_statistics
    residuals = genes - statistics.mean
    known = ~np.isnan(residuals) & (statistics.deviation > 0)
    if not known.any():
        return 0.0
    shift = np.median(residuals[known])
    distance = np.sum(((residuals[known] - shift) / statistics.deviation[known]) ** 2) + (shift / 3) ** 2
    return float((known.sum() + 3) / 2 * np.log1p(distance / 3))


def _log_transform(frozen: FrozenModel, known: Floats) -> str:
    """The model's own transform, unless it has none or plain logs would lose many values."""
    if frozen.transform != "none" and (frozen.transform != "log2" or np.mean(known <= 0) < 0.1):
        return frozen.transform
    if known.min() > 0:
        return "log2"
    found = detect_transform(known[None])
    return "log2_plus_one" if found == "none" or found in LOGGED_COUNTS else found


def _log_few(frozen: FrozenModel, sample: Floats, read: Reader, transform: str) -> tuple[Floats, list[str]]:
    """Two transforms take something from the whole sample, which a few genes cannot give."""
    if transform == "log_cpm":
        raise OffScale("there are too few genes to give a library size; supply all counts, or log2(CPM + 1)")
    if transform != "log2_floor":
        return TRANSFORMS[transform].function(sample), []
    logs = np.log2(np.maximum(sample, np.finfo(float).tiny))
    genes, statistics = read(logs), frozen.gene_statistics
    if not (read(sample) > 0).any():
        raise OffScale("none of the model's genes is above zero")
    # The strongest genes are clear of the noise, so they show the sample's intensity.
    expected = statistics.mean + statistics.deviation
    shift = np.nanmean(np.sort(genes[genes > -100])[-3:] - np.sort(expected[genes > -100])[-3:])
    floor = frozen.sample_statistics.minimum[1] + shift
    remarks = ["too few genes to show the noise level, so the lowest values were raised to an estimate of it"]
    return np.maximum(logs, floor), remarks if (genes < floor).any() else []


def _rebased(frozen: FrozenModel, sample: Floats, bases: list[str]) -> tuple[Floats, list[str]]:
    """Convert logs of another base, whose mean, deviation and maximum are all off by its factor.

    Another normalisation can move the first two as far (MAS5 against RMA), but leaves the maximum.
    """
    training = frozen.sample_statistics
    mean, deviation, maximum = (float(measure(sample)) for measure in (np.nanmean, np.nanstd, np.nanmax))
    is_usual = _fits(deviation, training.deviation)
    is_centred = abs(training.mean[1]) < training.deviation[1]  # a mean near zero fits any base
    if is_centred or (is_usual and _fits(mean, training.mean)):
        return sample, []
    for own, models in product(bases, _BASES if frozen.transform == "none" else ["log2"]):
        factor = log(_BASES[own]) / log(_BASES[models])
        measured = [(mean, training.mean), (deviation, training.deviation), (maximum, training.maximum)]
        if all(_fits(value * factor, usual) for value, usual in measured):
            if is_usual:  # it may just be a dim or a bright sample
                return sample, [f"values were left as they are, but may be {own} where training had {models}"]
            return sample * factor, [f"converted from {own} to {models}, which fits the training samples"]
    return sample, []


def _fits(value: float, training: list[float]) -> bool:
    slack = (_TOLERANCE - 1) * abs(training[1])
    return training[0] - slack <= value <= training[2] + slack
