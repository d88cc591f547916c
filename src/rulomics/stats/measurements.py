"""Which genes were detected, and their values on a scale on which samples can be compared."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.samples import Samples
from rulomics.stats.blocks import ratio

_FLOOR_SHARE, _FLOOR_GENES = 0.01, 5  # a sample's lowest value is a floor if so many genes have it
_COMMON_FLOOR = 0.9  # the quantile of the samples' floors; the highest could be a failed array's
# edgeR's defaults, of filterByExpr and calcNormFactors
_LEAST_COUNT, _LEAST_TOTAL, _LARGE_CLASS, _SHARE_OF_LARGE = 10, 15, 10, 0.7
_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05


class Measurements(NamedTuple):
    genes: Ints  #: the columns of the data set that were detected
    values: Floats  #: samples × those genes, on a log scale
    depths: Floats | None  #: of counts only: each sample's log2 library size, in millions and after TMM


def measure(data: Dataset) -> Measurements:
    """Of one cohort. The labels give only the size of the smallest class, which no shuffle changes."""
    smallest = int(np.unique(data.labels, return_counts=True)[1].min())
    sizes = data.library_sizes
    if sizes is not None and np.isfinite(sizes).all():
        return _of_counts(data, sizes, smallest)
    return _of_intensities(data.values, smallest)


def cohort_rows(data: Dataset) -> list[Ints]:
    """The samples of each cohort; without cohorts, all as one."""
    cohorts = np.zeros(len(data.samples), np.intp) if data.cohorts is None else data.cohorts
    return [np.flatnonzero(cohorts == cohort) for cohort in range(cohorts.max() + 1)]


def comparable(data: Dataset) -> Dataset:
    """The data set with the values that the gene test sees. A gene is NaN where it was not detected."""
    values = np.empty(data.values.shape)
    for rows in cohort_rows(data):
        found = measure(data if len(rows) == len(values) else data.take(rows))
        if found.values is data.values:
            return data
        values[rows] = np.nan
        values[np.ix_(rows, found.genes)] = found.values
    return replace(data, values=values, transform="none", library_sizes=None)


def tmm_log_cpm(data: Dataset) -> Floats:
    """The values, with any counts taken per million of their library sizes after TMM. A zero stays 0."""
    if data.library_sizes is None:
        return data.values
    values = data.values.copy()
    for rows in cohort_rows(data):
        depths = measure(data if len(rows) == len(values) else data.take(rows)).depths
        if depths is not None:
            for row, factor in zip(rows, data.library_sizes[rows] / 1e6 / np.exp2(depths), strict=True):
                values[row] = np.log2((np.exp2(values[row]) - 1) * factor + 1)
    return values


def centred_by_cohort(data: Dataset) -> Dataset:
    """For pictures and clusters, which would otherwise show the cohorts and not the classes."""
    if data.cohorts is None:
        return data
    return replace(data, values=(data.X - data.X.groupby(data.cohorts).transform("mean")).to_numpy())


def always_at_floor(samples: Samples) -> Ints:
    """The genes that lie at the floor in every sample. They can differ only as the floors do."""
    genes = np.arange(samples.shape[1])
    for row in samples.rows:
        genes = genes[~(samples.matrix[row, genes] > sample_floor(samples.matrix[row]))]
        if not len(genes):
            break
    return genes


def sample_floor(sample: Floats) -> float:
    """The value that stands for "not detected", or −∞ if the sample has none."""
    lowest = np.fmin.reduce(sample)
    return lowest if (sample == lowest).sum() >= max(_FLOOR_SHARE * len(sample), _FLOOR_GENES) else -np.inf


def _of_intensities(values: Floats, smallest: int) -> Measurements:
    """Samples get one floor, since floors of their own would make undetected genes differ."""
    floors = np.array([sample_floor(sample) for sample in values])
    detected: Bools = np.ones(values.shape[1], bool)
    if np.isfinite(floors).any():
        common = np.nanquantile(np.fmin.reduce(values, axis=1), _COMMON_FLOOR, method="higher")
        at_floor = values <= np.maximum(floors, common)[:, None]
        values = np.where(at_floor, common, values)
        detected = (values > common).sum(axis=0) >= smallest / 2
    genes = np.flatnonzero(detected & (np.fmax.reduce(values) > np.fmin.reduce(values)))
    return Measurements(genes, values if len(genes) == len(detected) else values[:, genes], None)


def _of_counts(data: Dataset, sizes: Floats, smallest: int) -> Measurements:
    """edgeR's filter and TMM, and then voom's log counts per million."""
    needed = min(smallest, _LARGE_CLASS + (smallest - _LARGE_CLASS) * _SHARE_OF_LARGE)
    least = np.log2(_LEAST_COUNT / np.median(sizes) * 1e6 + 1) - 1e-12  # the values are log2(CPM + 1)
    genes = np.flatnonzero((data.values >= least).sum(axis=0) >= needed - 1e-12)
    counts = data.take(columns=genes).counts().round(6)  # equal counts must tie again
    enough = np.nansum(counts, axis=0) >= _LEAST_TOTAL
    if not enough.all():
        genes, counts = genes[enough], counts[:, enough]
    if not len(genes):
        return Measurements(genes, counts, None)
    depths = np.log2((np.nansum(counts, axis=1) * tmm_factors(counts) + 1) / 1e6)
    return Measurements(genes, np.log2(counts + 0.5) - depths[:, None], depths)


def tmm_factors(counts: Floats) -> Floats:
    """Robinson and Oshlack's (2010) factors for the library sizes of samples × genes, as edgeR has them.

    They undo the share of reads that a few abundant transcripts take from all others.
    """
    counts = np.nan_to_num(counts)
    sizes = np.maximum(counts.sum(axis=1), 1)
    quartiles = np.quantile(counts, 0.75, axis=1) / sizes
    if np.median(quartiles) > 0:
        reference = np.abs(quartiles - quartiles.mean()).argmin()
    else:
        reference = np.sqrt(counts).sum(axis=1).argmax()
    logs = np.array(
        [
            _trimmed_mean_ratio(sample, size, counts[reference], sizes[reference])
            for sample, size in zip(counts, sizes, strict=True)
        ]
    )
    return np.exp2(logs - logs.mean())


def _trimmed_mean_ratio(counts: Floats, size: float, reference: Floats, reference_size: float) -> float:
    both = (counts > 0) & (reference > 0)
    if both.sum() < 2:
        return 0.0
    counts, reference = counts[both], reference[both]
    shares, reference_shares = counts / size, reference / reference_size
    ratios, abundances = np.log2(shares / reference_shares), np.log2(shares) + np.log2(reference_shares)
    kept = _untrimmed(ratios, _RATIO_TRIM) & _untrimmed(abundances, _ABUNDANCE_TRIM)
    weights = kept / ((1 - shares) / counts + (1 - reference_shares) / reference)
    return float(np.nan_to_num(ratio(weights @ ratios, weights.sum())))


def _untrimmed(values: Floats, share: float) -> Bools:
    """What is left after trimming a share from either end. Ties stay or go together, by their mean rank."""
    ordered, trimmed = np.sort(values), int(len(values) * share)
    ends = ordered[[trimmed, -1 - trimmed]]
    ranks = (ordered.searchsorted(ends, "left") + ordered.searchsorted(ends, "right") - 1) / 2
    kept = (values >= ends[0]) & (values <= ends[1])
    for end in ends[(ranks < trimmed) | (ranks > len(values) - 1 - trimmed)]:
        kept &= values != end
    return kept
