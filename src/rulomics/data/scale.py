"""Choosing the scale on which values are analysed, and putting them on it.

Every transform is a function of one sample alone, so a test sample tells its model nothing, and a
new sample gets the same values alone as in any batch.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.data.validate import count_missing
from rulomics.errors import InputError
from rulomics.words import listed

_LOOKED_AT = 1_000_000  # values, evenly spaced, from which a larger matrix's quantiles are taken
_RARE = 0.01  # below this share, values <= 0 are accidents; above it, they mean "not detected"
_BETA_MARGIN = 0.001


def _log2(sample: Floats) -> Floats:
    return np.log2(np.where(sample > 0, sample, np.nan))


def _log2_floor(sample: Floats) -> Floats:
    # After background subtraction, the negative values show how large the noise is.
    noise, signal = -sample[sample < 0], sample[sample > 0]
    if len(noise):
        return np.log2(np.maximum(sample, np.median(noise)))
    return np.log2(np.maximum(sample, signal.min() if len(signal) else np.nan))


def _log2_plus_one(sample: Floats) -> Floats:
    return np.log2(np.maximum(sample, 0) + 1)


def _log_cpm(sample: Floats) -> Floats:
    return _log2_plus_one(sample * (1e6 / max(np.nansum(sample), 1)))


def _m_value(sample: Floats) -> Floats:
    beta = np.clip(sample, _BETA_MARGIN, 1 - _BETA_MARGIN)
    return np.log2(beta / (1 - beta))


@dataclass(frozen=True)
class Transform:
    """What is done to one sample's values, and the words for it."""

    function: Callable[[Floats], Floats]
    takes: str
    does: str


TRANSFORMS = {
    "none": Transform(np.asarray, "logarithms", "used as they are"),
    "log2": Transform(_log2, "intensities or ratios", "log2-transformed"),
    "log2_floor": Transform(
        _log2_floor,
        "background-subtracted intensities",
        "raised to each sample's noise level (the median size of its negative values) and log2-transformed",
    ),
    "log2_plus_one": Transform(_log2_plus_one, "abundances with many zeros", "transformed to log2(x + 1)"),
    "log_cpm": Transform(_log_cpm, "raw counts", "transformed to log2(counts per million + 1)"),
    "m_value": Transform(_m_value, "beta values", "transformed to M values, log2(beta / (1 − beta))"),
    "m_value_percent": Transform(
        lambda sample: _m_value(sample / 100), "methylation percentages", "transformed to M values"
    ),
}


def apply_transform(values: Floats, name: str, *, in_place: bool = False) -> Floats:
    """Samples × genes `values` under the transform `name`."""
    result = values if in_place else np.array(values, dtype=np.float64)
    if name != "none":
        for sample in result:
            sample[:] = TRANSFORMS[name].function(sample)
    return result


def beta_values(m_values: Floats) -> Floats:
    """The methylated fractions that M values stand for."""
    return 1 / (1 + np.exp2(-m_values))


def detect_transform(values: Floats, kind: str = "expression", *, array: bool = False) -> str:
    """The transform that a file's values call for; `log_cpm` means that they are raw counts.

    `array` says that they are known to come from a microarray, where whole numbers are not counts.
    """
    seen = spread_sample(values)
    if not len(seen):
        return "none"
    if kind == "methylation":
        return _methylation_transform(seen)
    if not array and _are_counts(seen):
        return "log_cpm"
    if not _are_linear(seen):
        return "log2" if _are_ratios(seen) else "none"
    if np.mean(seen < 0) > _RARE:
        return "log2_floor"
    return "log2_plus_one" if np.mean(seen == 0) > _RARE else "log2"


def spread_sample(values: Floats) -> Floats:
    """The values that are not missing, of evenly spaced genes if there are very many."""
    part = values[:, :: max(1, values.size // _LOOKED_AT)]
    return part[~np.isnan(part)]


def _methylation_transform(seen: Floats) -> str:
    low, high = np.quantile(seen, [0.001, 0.999])
    if low >= -0.1 and high <= 1.1:  # batch correction pushes a few beta values past 0 and 1
        return "m_value"
    if max(-low, high) <= 20:
        return "none"
    if low >= 0 and high <= 100:
        return "m_value_percent"
    raise InputError(
        f"values from {seen.min():g} to {seen.max():g} are not beta values, percentages or M values. "
        "Supply one of those in place of signal intensities or counts, or set `kind: expression`."
    )


def _are_counts(seen: Floats) -> bool:
    """Mostly whole numbers (estimated counts are not all whole), unless cut off at a floor such as 20."""
    lowest = seen.min()
    if lowest < 0 or seen.max() <= 25 or (lowest >= 10 and np.mean(seen == lowest) > _RARE):
        return False
    positive = seen[seen > 0]
    return bool(np.mean(positive == np.round(positive)) > 0.5)


def _are_linear(seen: Floats) -> bool:
    """GEO2R's rule, widened to abundances that are mostly zero."""
    lowest, q25, q99, highest = np.quantile(seen, [0, 0.25, 0.99, 1])
    return bool(q99 > 100 or (highest - lowest > 50 and (q25 > 0 or lowest >= 0)))


def _are_ratios(seen: Floats) -> bool:
    """Positive values around 1 with a long upper tail, which logs make nearly symmetric."""
    if seen.min() <= 0 or not 0.25 < np.median(seen) < 2 or seen.max() < 4:
        return False
    return skewness(seen) > 2 and abs(skewness(np.log(seen))) < 1


def skewness(seen: Floats) -> float:
    deviations = (seen - seen.mean()) / (seen.std() or 1)
    return float(np.mean(deviations**2 * deviations))


_FOR_METHYLATION = ("m_value", "m_value_percent")


def is_array(data: Dataset) -> bool:
    """Whether GEO says that the values come from a microarray."""
    said = data.about.get("type", "")
    return "array" in said and "sequencing" not in said


def choose_scale(data: Dataset, asked: str) -> Dataset:
    """Transform the values in place: as `asked`, or for `auto` as they call for."""
    name = _decide(data) if asked == "auto" else asked
    seen = spread_sample(data.values)
    if asked != "auto":
        data = _check_asked(data, asked)
    elif data.kind == "expression" and len(seen) and 0 <= seen.min() <= seen.max() <= 1:
        data = data.warned(
            "All values lie between 0 and 1. If they are beta values, set `kind: methylation`."
        )
    missing = count_missing(data.values)
    apply_transform(data.values, name, in_place=True)
    takes = "M values" if (data.kind, name) == ("methylation", "none") else TRANSFORMS[name].takes
    reason = f"look like {takes}, so they are" if asked == "auto" else "are, as `transform` asks,"
    note = f"The values {reason} {TRANSFORMS[name].does}."
    if lost := count_missing(data.values) - missing:
        note += f" Values of zero or less have no logarithm and became missing ({lost:,})."
    return replace(data, transform=name, notes=[note, *data.notes])


def _decide(data: Dataset) -> str:
    name = detect_transform(data.values, data.kind, array=is_array(data))
    if name == "log_cpm":
        raise InputError(
            f"{data.name} holds whole numbers that look like raw read counts, which cannot be "
            "compared between samples. Set `transform: log_cpm`, or `log2` if they are rounded intensities."
        )
    if len(data.genes) >= 100 and name != "none":
        highest = np.fmax.reduce(data.values, axis=1)
        lower, higher = (1, 20) if data.kind == "methylation" else (25, 1000)
        if (low := np.flatnonzero(highest <= lower)).size and (highest > higher).any():
            raise InputError(
                f"in {data.name}, {listed(data.samples[at] for at in low)} stay below {lower} "
                f"while other samples reach {np.nanmax(highest):g}. Put all samples on one scale."
            )
    return name


def _check_asked(data: Dataset, asked: str) -> Dataset:
    if asked != "none" and (asked in _FOR_METHYLATION) != (data.kind == "methylation"):
        raise InputError(f"`transform: {asked}` does not apply to {data.kind} data. Correct it or `kind`.")
    found = detect_transform(data.values, data.kind, array=is_array(data))
    if asked == "log_cpm" and np.fmin.reduce(data.values, axis=None) < 0:
        raise InputError("`transform: log_cpm` needs counts, but some values are negative. Leave it out.")
    if asked in _FOR_METHYLATION and asked != found:
        raise InputError(f"`transform: {asked}` does not fit the range of the values. Leave it out.")
    if (asked == "none") != (found == "none"):
        return data.warned(f"`transform` is {asked}, but the values look like {TRANSFORMS[found].takes}.")
    return data
