"""Putting a data set on its scale, as declared or as detected, and stopping where that is in doubt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.data.detect_scale import (
    BULK,
    DEEPER,
    depths,
    detect_transform,
    have_counting_noise,
    log_ratios,
    may_be_ct,
    may_be_logged_reads,
    spread_genes,
    spread_sample,
    whole_share,
)
from rulomics.data.strays import beyond_logs, stray_values
from rulomics.data.transforms import (
    LAST_CYCLE,
    LOGGED_COUNTS,
    TRANSFORMS,
    apply_transform,
    library_size,
    unlogged,
)
from rulomics.data.validate import count_missing
from rulomics.errors import InputError
from rulomics.identity import find_genes
from rulomics.words import listed

READ_COUNTS = "read counts"  #: `about["unit"]`, where a file's format says so
_SLIGHTLY_DEEPER = 1.1  # enough to make every gene of many reads seem to differ
_UNEXPLAINED = 0.2  # the share of the variance in depth that batches may leave, and still be its cause
_AS_COUNTS = {
    "log2": "`transform: log_cpm`",
    "log2_plus_one": "`transform: log_cpm`",
    "none": "`transform: log2_counts`, or `ln_counts` or `log10_counts` for those logs",
}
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


def transform_for(data: Dataset) -> str:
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
    if (far := beyond_logs(data.values)) is not None and stray_values(data.values) is None:
        genes = listed(data.genes[far.any(axis=0)], 3)
        raise InputError(
            f"most values of {data.name} look like logarithms, but {far.sum():,} lie far beyond them, in "
            f"{genes}. Correct or remove those, or set `transform: log2` if the values are not logged."
        )
    return name


def _check_one_scale(data: Dataset) -> None:
    """Logged samples stay low. Among unlogged ones, only a failed library does, and it has whole numbers."""
    if len(data.genes) >= BULK:
        level, (lower, higher) = np.fmax.reduce(data.values, axis=1), (25, 1000)
    elif len(data.genes) >= 5:  # where one gene that is switched on would decide the maximum
        level = np.nanquantile(np.nan_to_num(data.values), 0.75, axis=1)
        lower, higher = 25, 4 * level[level <= 25].max(initial=15)
        if ((level > lower) & (level <= higher)).any():
            return
    else:
        return
    if data.kind == "methylation":
        level, lower, higher = np.fmax.reduce(data.values, axis=1), 1, 20 if len(data.genes) >= BULK else 50
    low = [at for at in np.flatnonzero(level <= lower) if whole_share(data.values[at]) <= 0.5]
    if low and (level > higher).any():
        raise InputError(
            f"in {data.name}, {listed(data.samples[low])} stay below {lower} "
            f"while other samples reach {np.nanmax(data.values):g}. Put all samples on one scale."
        )


def check_depth_of_classes(data: Dataset) -> None:
    """Stop if nearly all genes are higher in one class: its libraries may be deeper, or it may really differ.

    This is for a transform that was detected, and does not normalise. The classes never choose one.
    """
    if data.kind != "expression" or data.transform not in _AS_COUNTS or is_array(data):
        return
    logs = spread_genes(data.values)
    linear = np.exp2(logs) if data.transform == "log2" else unlogged(logs, 2)
    ratios, is_counted = log_ratios(linear), have_counting_noise(linear)
    if ratios.shape[1] < BULK / 2 or (data.transform == "none" and not may_be_logged_reads(logs)):
        return
    depth = depths(ratios)
    for strata in (data.batches, data.cohorts):  # which the analysis allows for
        if strata is not None and strata.max() < len(strata) / 2:
            within = depth - (np.bincount(strata, depth) / np.bincount(strata))[strata]
            if within.var() < _UNEXPLAINED * depth.var():
                return
    ratios = np.where(np.isnan(ratios), depth[:, None], ratios)
    low, *_, high = sorted(
        (data.classes == name for name in data.class_names), key=lambda at: depth[at].mean()
    )
    least, usual = np.quantile(ratios[high].mean(axis=0) - ratios[low].mean(axis=0), [0.1, 0.5])
    error = np.sqrt(sum(depth[members].var(ddof=1) / members.sum() for members in (low, high)))
    if least > 0 and usual > max(np.log2(_SLIGHTLY_DEEPER if is_counted else DEEPER), 4 * error):
        raise InputError(
            f"in {data.name}, nearly all genes are higher in {data.classes[high][0]!r} than in "
            f"{data.classes[low][0]!r}, most by about {2**usual:.1f} times. If the values are estimated "
            f"counts, or not normalised, set {_AS_COUNTS[data.transform]}. If the difference is "
            f"real, set `transform: {data.transform}`."
        )


def choose_scale(data: Dataset, asked: str, references: Sequence[str] = ()) -> Dataset:
    """Transform the values in place: as `asked`, or for `auto` as they call for.

    The mean of the genes `references` is then subtracted from each sample.
    """
    name = transform_for(data) if asked == "auto" else asked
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
            sample[:] = unlogged(sample, LOGGED_COUNTS[name])
        name = "log_cpm"
    sizes = np.array([library_size(sample) for sample in data.values]) if name == "log_cpm" else None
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
