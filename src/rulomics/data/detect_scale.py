"""Telling from the bulk of a matrix what its values are: counts, intensities, ratios or logarithms."""

import numpy as np

from rulomics.arrays import Floats
from rulomics.data.transforms import LOGGED_COUNTS, library_size, unlogged
from rulomics.errors import InputError

_LOOKED_AT = 1_000_000  # values, evenly spaced, from which a larger matrix's quantiles are taken
BULK = 100  # values enough to show what most are like
RARE = 0.01  # below this share, values <= 0 are accidents; above it, they mean "not detected"
DEEPER = 1.5  # normalised samples differ in most of their genes by less than this factor
_NOISIER = 1.5  # the variance of the weakest tenth of the genes over that of the stronger half


def detect_transform(
    values: Floats, kind: str = "expression", *, array: bool = False, sequenced: bool = False
) -> str:
    """The transform that a file's values call for. It is never `ct`, which values cannot prove.

    `array` says that they are known to come from a microarray, where whole numbers are not counts, and
    `sequenced` that they are known not to.
    """
    seen = spread_sample(values)
    if not len(seen):
        return "none"
    if kind == "methylation":
        return _methylation_transform(seen)
    if not array and are_counts(seen):
        return "log_cpm"
    has_zeros = np.mean(seen == 0) > RARE
    is_linear = _are_linear(seen)
    may_be_reads = not array and seen.min() >= 0
    if may_be_reads and not (has_zeros or sequenced):
        some = spread_genes(values)
        may_be_reads = have_counting_noise(some if is_linear else unlogged(some, 2))
    if is_linear:
        if may_be_reads and _are_estimated_counts(values, seen, has_zeros):
            return "log_cpm"
        return "log2_floor" if np.mean(seen < 0) > RARE else "log2_plus_one" if has_zeros else "log2"
    if _are_ratios(seen):
        return "log2"
    # Rounded intensities are whole too, but unlike counts they have no zeros and have been normalised.
    name = None if array else _logs_of_whole_counts(seen)
    has_zeros = seen.min() <= 0 and np.mean(seen == seen.min()) > RARE
    if name and (has_zeros or _differ_in_depth(unlogged(spread_genes(values), LOGGED_COUNTS[name]))):
        return name
    if may_be_reads and _are_in_reads(unlogged(seen, 2), values.shape[1]):
        return "log2_counts" if _differ_in_depth(unlogged(spread_genes(values), 2)) else "none"
    return "none"


def spread_genes(values: Floats) -> Floats:
    return values[:, :: max(1, values.size // _LOOKED_AT)]


def spread_sample(values: Floats) -> Floats:
    """The values that are not missing, of evenly spaced genes if there are very many."""
    part = spread_genes(values)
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


def whole_share(seen: Floats) -> float:
    """The share of whole numbers, zeros aside."""
    others = seen[seen != 0]
    return float(np.mean(others == np.round(others))) if len(others) else 1.0


def are_counts(seen: Floats) -> bool:
    """Mostly whole numbers (estimated counts are not all whole), unless cut off at a floor such as 20."""
    lowest = seen.min()
    if lowest < 0 or seen.max() <= 25 or (lowest >= 10 and np.mean(seen == lowest) > RARE):
        return False
    return whole_share(seen) > 0.5


def _are_in_reads(seen: Floats, genes: int) -> bool:
    """Counts start at about one read. TPM and FPKM go far below 1, and add up to a million or less."""
    if not (seen > 0).any():
        return False
    low, middle = np.quantile(seen[seen > 0], [0.05, 0.5])
    return bool(low >= 0.3 and (middle >= 30 or seen.mean() * genes > 2e6))


def _are_estimated_counts(values: Floats, seen: Floats, has_zeros: bool) -> bool:
    totals = np.array([library_size(sample) for sample in values])
    if np.ptp(totals) < 0.001 * totals.max() and (len(totals) > 1 or abs(totals[0] - 1e6) < 1000):
        return False
    is_in_reads = _are_in_reads(seen, values.shape[1]) or whole_share(seen) > 0.25 or np.median(totals) > 3e6
    return bool(is_in_reads and (has_zeros or _differ_in_depth(spread_genes(values))))


def _logs_of_whole_counts(seen: Floats) -> str | None:
    """The transform that turns nearly all the values back into whole numbers, where chance gives a fifth."""
    lowest = seen.min()
    logs = np.append(seen[seen > 0][:: max(1, len(seen) // 50_000)], lowest)
    # Rounded intensities that were raised to a floor pile up there, well above zero.
    has_floor = lowest > 0 and np.mean(seen == lowest) > RARE
    if has_floor or len(logs) < BULK or (seen[seen < 0] > lowest).any():
        return None
    digits = next((count for count in range(5) if np.allclose(logs, logs.round(count), 0, 1e-9)), 5)
    for name, base in LOGGED_COUNTS.items():
        counts = unlogged(logs, base)
        is_precise = (counts + 1) * np.log(base) * 0.5 / 10**digits < 0.1
        counts = counts[is_precise & (counts > 0.5)]
        is_enough = len(counts) >= BULK / 2 and len(np.unique(counts.round())) >= 8
        if is_enough and np.mean(np.abs(counts - counts.round()) < 0.1) > 0.6:
            return name
    return None


def log_ratios(linear: Floats) -> Floats:
    """The log2 of each value over its gene's mean, for the genes that most samples have."""
    common = linear[:, (linear > 0).mean(axis=0) >= 0.7]
    logs = np.log2(np.where(common > 0, common, np.nan))
    return logs - np.nanmean(logs, axis=0)


def depths(ratios: Floats) -> Floats:
    return np.ma.median(np.ma.masked_invalid(ratios), axis=1).filled(0)


def _differ_in_depth(linear: Floats) -> bool:
    if len(linear) == 1:  # a new sample, which shows only that it was not scaled to a million
        return bool(np.nansum(linear) > 2e6)
    ratios = log_ratios(linear)
    if ratios.shape[1] < 20:
        return False
    depth = depths(ratios)
    # The medians of a few genes differ by chance, with about 2.6 standard errors between their deciles.
    error = 1.25 * np.nanstd(ratios - depth[:, None]) / np.sqrt(ratios.shape[1])
    return bool(np.ptp(np.quantile(depth, [0.1, 0.9])) > max(np.log2(DEEPER), 5 * error))


def have_counting_noise(linear: Floats) -> bool:
    """Whether the weakest genes vary most, as genes of few reads do. So do some arrays' dimmest probes."""
    common = linear[:, (linear > 0).all(axis=0)]
    if len(common) < 4 or common.shape[1] < BULK:
        return False
    ratios = log_ratios(common[:, np.argsort(common.mean(axis=0))])
    noise = (ratios - depths(ratios)[:, None]).var(axis=0)
    return bool(np.median(noise[: len(noise) // 10]) > _NOISIER * np.median(noise[len(noise) // 2 :]))


def _are_linear(seen: Floats) -> bool:
    """GEO2R's rule, widened to abundances that are mostly zero. No single value decides it."""
    end = max(0.0005, 1 / (len(seen) - 1)) if len(seen) >= BULK else 0
    lowest, q25, q99, highest = np.quantile(seen, [end, 0.25, 0.99, 1 - end])
    return bool(q99 > 100 or (highest - lowest > 50 and (q25 > 0 or lowest >= 0)))


def _are_ratios(seen: Floats) -> bool:
    """Positive values around 1 with a long upper tail, which logs make nearly symmetric."""
    if seen.min() <= 0 or not 0.25 < np.median(seen) < 2 or seen.max() < 4:
        return False
    return skewness(seen) > 2 and abs(skewness(np.log(seen))) < 1


def skewness(seen: Floats) -> float:
    deviations = (seen - seen.mean()) / (seen.std() or 1)
    return float(np.mean(deviations**2 * deviations))


def may_be_ct(values: Floats) -> bool:
    """Whether the values lie where Ct values do. So do the logs of very large numbers, as in proteomics."""
    seen = spread_sample(values)
    if not len(seen) or whole_share(seen) > 0.5:
        return False
    low, middle, high = np.quantile(seen, [0.05, 0.5, 0.99])
    return bool(low > 8 and middle > 18 and high <= 45)


def may_be_logged_reads(logs: Floats) -> bool:
    """Whether logs of any base start at zero or above, and have the span or the noise of reads."""
    if spread_sample(logs).min() < 0:
        return False
    levels = np.nanmedian(logs[:, ~np.isnan(logs).all(axis=0)], axis=0)
    return np.ptp(np.quantile(levels, [0.05, 0.95])) > np.log2(10) or have_counting_noise(unlogged(logs, 2))
