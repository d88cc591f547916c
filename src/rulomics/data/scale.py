"""Choosing the scale on which values are analysed, and putting them on it.

Every transform is a function of one sample alone, so a test sample tells its model nothing, and a
new sample gets the same values alone as in any batch.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rulomics.arrays import Bools, Floats, Texts
from rulomics.data.dataset import Dataset
from rulomics.data.validate import count_missing
from rulomics.errors import InputError
from rulomics.identity import find_genes
from rulomics.words import listed

LAST_CYCLE = 40  #: the Ct of a gene that was not detected
UNDETECTED = ("undetermined", "undet", "undet.", "undetected", "no ct", "no cq", "nd", "n.d.")
READ_COUNTS = "read counts"  #: `about["unit"]`, where a file's format says so
LOGGED_COUNTS = {"log2_counts": 2, "ln_counts": np.e, "log10_counts": 10}  #: each with its base

_LOOKED_AT = 1_000_000  # values, evenly spaced, from which a larger matrix's quantiles are taken
_BULK = 100  # values enough to show what most are like
_RARE = 0.01  # below this share, values <= 0 are accidents; above it, they mean "not detected"
_DEEPER = 1.5  # normalised samples differ in most of their genes by less than this factor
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


def _library_size(counts: Floats) -> float:
    return max(float(np.nansum(counts)), 1)


def _log_cpm(sample: Floats) -> Floats:
    return _log2_plus_one(sample * (1e6 / _library_size(sample)))


def _unlogged(logs: Floats, base: float) -> Floats:
    """The counts of log(count + 1). A smaller number than 1 that was added shows where the count is zero."""
    linear = base ** np.minimum(logs, 100)
    return np.maximum(linear - np.fmin.reduce(linear, axis=None, initial=1), 0)


def _log_cpm_of_logs(sample: Floats, base: float) -> Floats:
    return _log_cpm(_unlogged(sample, base))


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
    if not array and _are_counts(seen):
        return "log_cpm"
    has_zeros = np.mean(seen == 0) > _RARE
    may_be_reads = not array and (has_zeros or sequenced) and seen.min() >= 0
    if _are_linear(seen):
        if may_be_reads and _are_estimated_counts(values, seen, has_zeros):
            return "log_cpm"
        return "log2_floor" if np.mean(seen < 0) > _RARE else "log2_plus_one" if has_zeros else "log2"
    if _are_ratios(seen):
        return "log2"
    # Rounded intensities are whole too, but unlike counts they have no zeros and have been normalised.
    name = None if array else _logs_of_whole_counts(seen)
    has_zeros = seen.min() <= 0 and np.mean(seen == seen.min()) > _RARE
    if name and (has_zeros or _differ_in_depth(_unlogged(_spread_genes(values), LOGGED_COUNTS[name]))):
        return name
    if may_be_reads and _are_in_reads(_unlogged(seen, 2), values.shape[1]):
        return "log2_counts" if _differ_in_depth(_unlogged(_spread_genes(values), 2)) else "none"
    return "none"


def _spread_genes(values: Floats) -> Floats:
    return values[:, :: max(1, values.size // _LOOKED_AT)]


def spread_sample(values: Floats) -> Floats:
    """The values that are not missing, of evenly spaced genes if there are very many."""
    part = _spread_genes(values)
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


def _whole_share(seen: Floats) -> float:
    """The share of whole numbers, zeros aside."""
    others = seen[seen != 0]
    return float(np.mean(others == np.round(others))) if len(others) else 1.0


def _are_counts(seen: Floats) -> bool:
    """Mostly whole numbers (estimated counts are not all whole), unless cut off at a floor such as 20."""
    lowest = seen.min()
    if lowest < 0 or seen.max() <= 25 or (lowest >= 10 and np.mean(seen == lowest) > _RARE):
        return False
    return _whole_share(seen) > 0.5


def _are_in_reads(seen: Floats, genes: int) -> bool:
    """Counts start at about one read. TPM and FPKM go far below 1, and add up to a million or less."""
    if not (seen > 0).any():
        return False
    low, middle = np.quantile(seen[seen > 0], [0.05, 0.5])
    return bool(low >= 0.3 and (middle >= 30 or seen.mean() * genes > 2e6))


def _are_estimated_counts(values: Floats, seen: Floats, has_zeros: bool) -> bool:
    totals = np.array([_library_size(sample) for sample in values])
    if np.ptp(totals) < 0.001 * totals.max() and (len(totals) > 1 or abs(totals[0] - 1e6) < 1000):
        return False
    is_in_reads = _are_in_reads(seen, values.shape[1]) or _whole_share(seen) > 0.25 or np.median(totals) > 3e6
    return bool(is_in_reads and (has_zeros or _differ_in_depth(_spread_genes(values))))


def _logs_of_whole_counts(seen: Floats) -> str | None:
    """The transform that turns nearly all the values back into whole numbers, where chance gives a fifth."""
    lowest = seen.min()
    logs = np.append(seen[seen > 0][:: max(1, len(seen) // 50_000)], lowest)
    # Rounded intensities that were raised to a floor pile up there, well above zero.
    has_floor = lowest > 0 and np.mean(seen == lowest) > _RARE
    if has_floor or len(logs) < _BULK or (seen[seen < 0] > lowest).any():
        return None
    digits = next((count for count in range(5) if np.allclose(logs, logs.round(count), 0, 1e-9)), 5)
    for name, base in LOGGED_COUNTS.items():
        counts = _unlogged(logs, base)
        is_precise = (counts + 1) * np.log(base) * 0.5 / 10**digits < 0.1
        counts = counts[is_precise & (counts > 0.5)]
        is_enough = len(counts) >= _BULK / 2 and len(np.unique(counts.round())) >= 8
        if is_enough and np.mean(np.abs(counts - counts.round()) < 0.1) > 0.6:
            return name
    return None


def _log_ratios(linear: Floats) -> Floats:
    """The log2 of each value over its gene's mean, for the genes that most samples have."""
    common = linear[:, (linear > 0).mean(axis=0) >= 0.7]
    logs = np.log2(np.where(common > 0, common, np.nan))
    return logs - np.nanmean(logs, axis=0)


def _depths(ratios: Floats) -> Floats:
    return np.ma.median(np.ma.masked_invalid(ratios), axis=1).filled(0)


def _differ_in_depth(linear: Floats) -> bool:
    if len(linear) == 1:  # a new sample, which shows only that it was not scaled to a million
        return bool(np.nansum(linear) > 2e6)
    ratios = _log_ratios(linear)
    return ratios.shape[1] >= 20 and bool(np.ptp(np.quantile(_depths(ratios), [0.1, 0.9])) > np.log2(_DEEPER))


def _are_linear(seen: Floats) -> bool:
    """GEO2R's rule, widened to abundances that are mostly zero. No single value decides it."""
    end = max(0.0005, 1 / (len(seen) - 1)) if len(seen) >= _BULK else 0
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
    if not len(seen) or _whole_share(seen) > 0.5:
        return False
    low, middle, high = np.quantile(seen, [0.05, 0.5, 0.99])
    return bool(low > 8 and middle > 18 and high <= 45)


def _beyond_logs(values: Floats) -> Bools | None:
    """If most values look like logs, and a wide gap parts the rest from them: which those are."""
    some = values.reshape(-1)[:: values.size // 1000 | 1]
    some = some[~np.isnan(some)]
    for limit in (30, 50):  # no logarithm passes the first, and no Ct the second
        bulk = some[np.abs(some) <= limit]
        if len(bulk) < max(0.7 * len(some), 20) or _whole_share(bulk) > 0.5:
            continue
        if skewness(bulk[bulk != 0]) > 2.5:
            continue
        far = (values > limit) | (values < -limit)
        if far.any() and np.abs(values[far]).min() > 2 * np.abs(bulk).max():
            return far
    return None


def stray_values(values: Floats) -> Bools | None:
    """The cells that cannot be on the scale of the rest, if any: typing errors, and codes such as -999."""
    if values.size < _BULK:
        return None
    far = _beyond_logs(values)
    if far is not None and (far.mean() <= _RARE or len(np.unique(values[far])) <= 2):
        return far
    if np.fmin.reduce(values, axis=None) < 0 and np.ptp(codes := values[values < 0]) == 0:
        seen = spread_sample(np.atleast_2d(values))
        if (seen >= 0).any() and (codes[0] <= -50 or _are_counts(seen[seen >= 0])):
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


_FOR_METHYLATION = ("m_value", "m_value_percent")


def is_array(data: Dataset) -> bool:
    """Whether GEO says that the values come from a microarray."""
    said = data.about.get("type", "")
    return "array" in said and "sequencing" not in said


def _detected(data: Dataset) -> str:
    if data.kind == "expression" and data.about.get("unit") == READ_COUNTS:
        return "log_cpm"
    is_ensembl = str(data.genes[len(data.genes) // 2]).startswith("ENS")
    sequenced = is_ensembl or bool(data.about.get("sequencing"))
    return detect_transform(data.values, data.kind, array=is_array(data), sequenced=sequenced)


def transform_for(data: Dataset, classes: Sequence[str] = ()) -> str:
    """What `transform: auto` does to the values. Where their scale is in doubt, it raises `InputError`."""
    name = _detected(data)
    _check_one_scale(data)
    if data.kind != "expression" or name == "log_cpm":
        return name
    if may_be_ct(data.values) and not is_array(data):
        raise InputError(
            f"the values of {data.name} lie around {np.nanmedian(data.values):.0f}. If they are Ct values, "
            "where higher means less RNA, set `transform: ct`. If they are logarithms, set `transform: none`."
        )
    if (far := _beyond_logs(data.values)) is not None and stray_values(data.values) is None:
        genes = listed(data.genes[far.any(axis=0)], 3)
        raise InputError(
            f"most values of {data.name} look like logarithms, but {far.sum():,} lie far beyond them, in "
            f"{genes}. Correct or remove those, or set `transform: log2` if the values are not logged."
        )
    if name in ("log2", "log2_plus_one") and len(classes) and not is_array(data):
        _check_depth_of_classes(data, np.array(classes, dtype=object), name)
    return name


def _check_one_scale(data: Dataset) -> None:
    """Logged samples stay low. Among unlogged ones, only a failed library does, and it has whole numbers."""
    if len(data.genes) >= _BULK:
        level, (lower, higher) = np.fmax.reduce(data.values, axis=1), (25, 1000)
    elif len(data.genes) >= 5:  # where one gene that is switched on would decide the maximum
        level = np.nanquantile(np.nan_to_num(data.values), 0.75, axis=1)
        lower, higher = 25, 4 * level[level <= 25].max(initial=15)
        if ((level > lower) & (level <= higher)).any():
            return
    else:
        return
    if data.kind == "methylation":
        level, lower, higher = np.fmax.reduce(data.values, axis=1), 1, 20 if len(data.genes) >= _BULK else 50
    low = [at for at in np.flatnonzero(level <= lower) if _whole_share(data.values[at]) <= 0.5]
    if low and (level > higher).any():
        raise InputError(
            f"in {data.name}, {listed(data.samples[low])} stay below {lower} "
            f"while other samples reach {np.nanmax(data.values):g}. Put all samples on one scale."
        )


def _check_depth_of_classes(data: Dataset, classes: Texts, name: str) -> None:
    """Nearly all genes higher in one class: estimated counts of deeper libraries, or a real difference."""
    ratios = _log_ratios(_spread_genes(data.values))
    if ratios.shape[1] < _BULK / 2:
        return
    depth = _depths(ratios)
    ratios = np.where(np.isnan(ratios), depth[:, None], ratios)
    low, *_, high = sorted(
        (classes == label for label in np.unique(classes)), key=lambda at: depth[at].mean()
    )
    least, usual = np.quantile(ratios[high].mean(axis=0) - ratios[low].mean(axis=0), [0.1, 0.5])
    error = np.sqrt(sum(depth[members].var(ddof=1) / members.sum() for members in (low, high)))
    if least > 0 and usual > max(np.log2(_DEEPER), 4 * error):
        raise InputError(
            f"in {data.name}, nearly all genes are higher in {classes[high][0]!r} than in "
            f"{classes[low][0]!r}, most by about {2**usual:.1f} times. If the values are estimated "
            "counts, or not normalised, set `transform: log_cpm`. If the difference is real, set "
            f"`transform: {name}`."
        )


def choose_scale(
    data: Dataset, asked: str, references: Sequence[str] = (), classes: Sequence[str] = ()
) -> Dataset:
    """Transform the values in place: as `asked`, or for `auto` as they call for.

    The mean of the genes `references` is then subtracted from each sample. The `classes` never choose a
    transform: they only show when a doubt about it matters.
    """
    name = transform_for(data, classes) if asked == "auto" else asked
    seen = spread_sample(data.values)
    if asked != "auto":
        data = _check_asked(data, asked)
    elif data.kind == "expression" and len(seen) and 0 <= seen.min() <= seen.max() <= 1:
        data = data.warned(
            "All values lie between 0 and 1. If they are beta values, set `kind: methylation`."
        )
    missing = count_missing(data.values) if name == "log2" else 0
    data = _transformed(data, name)
    takes = "M values" if (data.kind, name) == ("methylation", "none") else TRANSFORMS[name].takes
    reason = f"look like {takes}, so they are" if asked == "auto" else "are, as `transform` asks,"
    note = f"The values {reason} {TRANSFORMS[name].does}."
    if name == "log2" and (lost := count_missing(data.values) - missing):
        note += f" Values of zero or less have no logarithm and became missing ({lost:,})."
    data = replace(data, notes=[note, *data.notes])
    return relative_to(data, references) if references else data


def _transformed(data: Dataset, name: str) -> Dataset:
    if name in LOGGED_COUNTS:
        for sample in data.values:
            sample[:] = _unlogged(sample, LOGGED_COUNTS[name])
        name = "log_cpm"
    sizes = np.array([_library_size(sample) for sample in data.values]) if name == "log_cpm" else None
    apply_transform(data.values, name, in_place=True)
    return replace(data, transform=name, library_sizes=sizes)


def as_log_cpm(data: Dataset) -> Dataset:
    """If untransformed values are counts, a copy as log CPM that has their library sizes; or else `data`."""
    name = _detected(data) if data.transform == "none" else "none"
    return _transformed(data.take(), name) if name == "log_cpm" or name in LOGGED_COUNTS else data


def relative_to(data: Dataset, references: Sequence[str]) -> Dataset:
    """Subtract from each sample's −Ct, in place, the mean of the genes with these ids or symbols."""
    columns = []
    for name in references:
        (found,) = find_genes([name], data.genes, data.symbols)
        if not found:
            raise InputError(f"{data.name} lacks the reference gene {name!r}. Correct `reference_genes`.")
        columns += found
    levels = data.values[:, columns]
    baseline = np.where(levels > -LAST_CYCLE, levels, np.nan).mean(axis=1)
    data.values[:] -= baseline[:, None]
    if len(failed := data.samples[np.isnan(baseline)]):
        data = data.warned(
            f"A reference gene is undetected or missing in {listed(failed)}, which so have no values."
        )
    data = data.noted(f"Each sample's values are relative to the mean of {listed(data.gene_names[columns])}.")
    return replace(data, reference_genes=tuple(data.genes[columns]))


def _check_asked(data: Dataset, asked: str) -> Dataset:
    if asked != "none" and (asked in _FOR_METHYLATION) != (data.kind == "methylation"):
        raise InputError(f"`transform: {asked}` does not apply to {data.kind} data. Correct it or `kind`.")
    found = _detected(data)
    if asked == "log_cpm" and np.fmin.reduce(data.values, axis=None) < 0:
        raise InputError("`transform: log_cpm` needs counts, but some values are negative. Leave it out.")
    if asked in _FOR_METHYLATION and asked != found:
        raise InputError(f"`transform: {asked}` does not fit the range of the values. Leave it out.")
    logged = ("none", "ct", *LOGGED_COUNTS)
    if asked in LOGGED_COUNTS and np.fmax.reduce(data.values, axis=None) > 50:
        raise InputError(f"`transform: {asked}` needs logarithms, but some values are over 50. Leave it out.")
    if (asked in logged) != (found in logged):
        return data.warned(f"`transform` is {asked}, but the values look like {TRANSFORMS[found].takes}.")
    return data
