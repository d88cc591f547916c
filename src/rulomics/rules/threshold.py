"""The score from which the case is called, for a target of sensitivity or specificity on new samples."""

import numpy as np
from scipy.special import expit, logit, stdtrit

from rulomics.arrays import Bools, Floats

_SURE = 1e-12  # scores are kept this far from 0 and 1, whose log odds are infinite
_DECIMALS = 6


def threshold_for(scores: Floats, is_case: Bools, target: str, value: float) -> float:
    """The case's score at which `target`, "sensitivity" or "specificity", is `value` on new samples.

    `scores` must come from samples that the rules were not learnt on, with both classes among them.
    """
    sign = 1 if target == "sensitivity" else -1
    odds = sign * logit(scores.clip(_SURE, 1 - _SURE))
    guarded = is_case if sign == 1 else ~is_case
    bound = _lower_bound(np.sort(odds[guarded]), 1 - value)
    # Where the other class lies wholly beyond the bound, half of the room between them costs nothing.
    bound = min(bound, (bound + odds[~guarded].max()) / 2)
    # Rounding widens the guarded class's side, so that scores tied on the bound stay on it.
    steps = expit(sign * bound) * 10**_DECIMALS
    return (
        float((np.ceil(steps) - 1 if sign == 1 else np.floor(steps) + 1).clip(0, 10**_DECIMALS))
        / 10**_DECIMALS
    )


def _lower_bound(ranked: Floats, share: float) -> float:
    """The value below which a new one falls with probability `share`.

    A new value is below the k-th of n with probability k / (n + 1), whatever their distribution. Beyond
    the lowest, a normal tail is assumed.
    """
    count = len(ranked)
    if share * (count + 1) >= 1 or count == 1:
        return float(np.quantile(ranked, share, method="weibull"))
    spread = ranked.std(ddof=1) * np.sqrt(1 + 1 / count)
    return float(min(ranked[0], ranked.mean() + stdtrit(count - 1, share) * spread))
