"""Single values that cannot be on the scale of the rest: typing errors, and codes such as -999."""

import numpy as np

from rulomics.arrays import Bools, Floats
from rulomics.data.dataset import Dataset
from rulomics.data.detect_scale import BULK, RARE, are_counts, skewness, spread_sample, whole_share
from rulomics.words import listed


def beyond_logs(values: Floats) -> Bools | None:
    """If most values look like logs, and a wide gap parts the rest from them: which those are."""
    some = values.reshape(-1)[:: values.size // 1000 | 1]
    some = some[~np.isnan(some)]
    for limit in (30, 50):  # no logarithm passes the first, and no Ct the second
        bulk = some[np.abs(some) <= limit]
        if len(bulk) < max(0.7 * len(some), 20) or whole_share(bulk) > 0.5:
            continue
        if skewness(bulk[bulk != 0]) > 2.5:
            continue
        far = (values > limit) | (values < -limit)
        if far.any() and np.abs(values[far]).min() > 2 * np.abs(bulk).max():
            return far
    return None


def stray_values(values: Floats) -> Bools | None:
    """The cells that cannot be on the scale of the rest, if any: typing errors, and codes such as -999."""
    if values.size < BULK:
        return None
    far = beyond_logs(values)
    if far is not None and (far.mean() <= RARE or len(np.unique(values[far])) <= 2):
        return far
    if np.fmin.reduce(values, axis=None) < 0 and np.ptp(codes := values[values < 0]) == 0:
        seen = spread_sample(np.atleast_2d(values))
        if (seen >= 0).any() and (codes[0] <= -50 or are_counts(seen[seen >= 0])):
            return values < 0
    return None


def without_strays(data: Dataset, *, each_alone: bool = False) -> Dataset:
    """Make stray values missing, in place. With `each_alone`, no sample has a say in another's."""
    places = []
    for rows in [slice(at, at + 1) for at in range(len(data.values))] if each_alone else [slice(None)]:
        part = data.values[rows]
        if (strays := stray_values(part)) is not None:
            places += [
                f"{part[row, column]:g} ({data.genes[column]}, {data.samples[rows][row]})"
                for row, column in np.argwhere(strays)
            ]
            part[strays] = np.nan
    if not places:
        return data
    return data.warned(
        f"Values far off the scale of the rest are taken as missing ({len(places):,}): {listed(places, 5)}."
    )
