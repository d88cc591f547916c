"""The transforms that put values on the scale on which they are analysed.

Each is a function of one sample alone, so a test sample tells its model nothing, and a new sample gets the
same values alone as in any batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rulomics.arrays import Floats

LAST_CYCLE = 40  #: the Ct of a gene that was not detected
UNDETECTED = ("undetermined", "undet", "undet.", "undetected", "no ct", "no cq", "nd", "n.d.")
LOGGED_COUNTS = {"log2_counts": 2, "ln_counts": np.e, "log10_counts": 10}  #: each with its base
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


def library_size(counts: Floats) -> float:
    return max(float(np.nansum(counts)), 1)


def _log_cpm(sample: Floats) -> Floats:
    return _log2_plus_one(sample * (1e6 / library_size(sample)))


def unlogged(logs: Floats, base: float) -> Floats:
    """The counts of log(count + 1). A smaller number than 1 that was added shows where the count is zero."""
    linear = base ** np.minimum(logs, 100)
    return np.maximum(linear - np.fmin.reduce(linear, axis=None, initial=1), 0)


def _log_cpm_of_logs(sample: Floats, base: float) -> Floats:
    return _log_cpm(unlogged(sample, base))


def _minus_ct(sample: Floats) -> Floats:
    return -np.minimum(sample, LAST_CYCLE)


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
    **{
        name: Transform(
            partial(_log_cpm_of_logs, base=base),
            f"{name.removesuffix('_counts')}(read counts + 1)",
            "turned back into counts and transformed to log2(counts per million + 1)",
        )
        for name, base in LOGGED_COUNTS.items()
    },
    "ct": Transform(
        _minus_ct, "Ct values", f"capped at cycle {LAST_CYCLE} and negated, so that higher means more"
    ),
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
