"""What a model remembers of its training samples, to tell whether a new sample is like them."""

import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulomics.arrays import Bools, Floats, Ints, Texts
from rulomics.data.dataset import Dataset
from rulomics.data.detect_scale import detect_transform
from rulomics.errors import InputError
from rulomics.gene_info import ENSEMBL
from rulomics.names import are_symbols

FEWEST_GENES = 50  #: with fewer of a profile's genes, a sample shows too little of the tissue
_TELLING_GENES = 1500
_SPACED_GENES = 1000
_SAMPLES = 100  # of a cohort; more would change the profile little
_NO_PATTERN = 0.27  # near the 1/3 of random ranks: the genes have no levels of their own, as after centring


@dataclass(frozen=True, eq=False)
class GeneStatistics:
    """Of each of the model's genes, over the training samples."""

    mean: Floats
    deviation: Floats
    minimum: Floats
    maximum: Floats

    @classmethod
    def of(cls, values: Floats) -> "GeneStatistics":
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
            return cls(
                *(measure(values, axis=0) for measure in (np.nanmean, np.nanstd, np.nanmin, np.nanmax))
            )


@dataclass(frozen=True, eq=False)
class Anchors:
    """Where the quantity in each of a model's conditions lay. Classes weigh the same, and so do cohorts."""

    centre: Floats  #: the mean of the classes' means
    spread: Floats  #: the root mean square distance from the cohort's centre

    @classmethod
    def of(cls, quantities: Floats, labels: Ints, cohorts: Ints | None = None) -> "Anchors":
        """Cohorts that lack a class are left out, unless all do."""
        each = [] if cohorts is None else [cohorts == cohort for cohort in np.unique(cohorts)]
        whole = [rows for rows in each if set(labels[rows]) == set(labels)] or [np.full(len(labels), True)]
        measured = []
        for rows in whole:
            centre = class_means(quantities[rows], labels[rows]).mean(axis=0)
            squares = class_means((quantities[rows] - centre) ** 2, labels[rows]).mean(axis=0)
            measured.append((centre, np.sqrt(squares)))
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return cls(*np.nanmean(measured, axis=0))


def class_means(values: Floats, labels: Ints) -> Floats:
    """Classes × columns: the mean of the known values, or NaN."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.array([np.nanmean(values[labels == label], axis=0) for label in np.unique(labels)])


@dataclass(frozen=True)
class SampleStatistics:
    """Of the training samples, each over all its genes. A list holds the least, median and greatest."""

    genes: int
    logged: bool  #: False if the model was made to learn from intensities or beta values as they were
    mean: list[float]
    deviation: list[float]
    minimum: list[float]
    maximum: list[float]
    cohorts: int = 1  #: if several, each was on a scale of its own

    @classmethod
    def of(cls, data: Dataset) -> "SampleStatistics":
        known = (sample[~np.isnan(sample)] for sample in data.values)
        measured = [
            (sample.mean(), sample.std(), sample.min(), sample.max()) for sample in known if len(sample)
        ] or [(0, 0, 0, 0)]
        logged = data.transform != "none" or _are_logs(data.values, data.kind)
        mean, deviation, minimum, maximum = np.quantile(measured, [0, 0.5, 1], axis=0).T.tolist()
        return cls(len(data.genes), logged, mean, deviation, minimum, maximum, len(data.cohort_names) or 1)

    def __post_init__(self) -> None:
        table = np.array([self.mean, self.deviation, self.minimum, self.maximum], float)
        if table.shape != (4, 3) or not np.isfinite(table).all() or not isinstance(self.genes, int):
            raise ValueError("it needs the number of training genes, and three numbers for each statistic")

    def is_whole(self, count: int) -> bool:
        """Whether a new sample with `count` values is measured widely enough to compare with these."""
        return count >= min(1000, 0.9 * self.genes)


def _are_logs(values: Floats, kind: str) -> bool:
    try:
        return detect_transform(values, kind, array=True) == "none"
    except InputError:  # methylation that is on no known scale
        return False


class Excerpt(NamedTuple):
    """As much of a data set as its profile needs. Taking it is quick, so a fit can put the profile off."""

    genes: Texts
    symbols: Texts
    cohorts: list[Floats]  #: some samples of each

    @classmethod
    def of(cls, data: Dataset) -> "Excerpt":
        order = np.argsort(data.labels, kind="stable")
        cohorts = np.zeros(len(order), dtype=np.intp) if data.cohorts is None else data.cohorts[order]
        rows = [_evenly(order[cohorts == cohort], _SAMPLES) for cohort in np.unique(cohorts)]
        return cls(data.genes, data.symbols, [data.values[some].astype(np.float32) for some in rows])


class Likeness(NamedTuple):
    """How one sample compares with a `Profile`."""

    distance: float  #: the weighted mean difference between the genes' ranks in both, from 0 to 1
    inverted: float  #: the same, had the sample's values the other sign
    noise: float  #: the distance that the spread among training samples would give on these genes
    correlation: float  #: by `probe_weight`; NaN unless the sample is from the training platform


@dataclass(frozen=True, eq=False)
class Profile:
    """The training samples' mean levels of some genes, against which a new sample is held.

    Genes that are both high and variable weigh most, as they tell a tissue on any platform: steady genes
    are alike in every tissue, and the levels of low ones say more of the platform than of the sample.
    Evenly spaced genes are added to rank them among. On the same probes those count too, the steadiest most.
    """

    genes: Texts
    symbols: Texts
    level: Floats  #: above the sample's mean
    spread: Floats  #: the standard deviation within a cohort
    weight: Floats
    probe_weight: Floats  #: all zero unless the ids are one platform's probes
    #: Of the training samples, each against the others: the median, and a limit that hardly any passes.
    distance: list[float]
    correlation: list[float]

    @classmethod
    def of(cls, data: Excerpt) -> "Profile | None":
        """None if the samples have too few genes, or no pattern of levels in common."""
        parts = [
            (part, np.nansum(part, axis=1) / np.isfinite(part).sum(axis=1).clip(1)) for part in data.cohorts
        ]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene without values
            cohort_levels, variances = zip(
                *(_moments(part - means[:, None]) for part, means in parts), strict=True
            )
            level, variance = np.nanmean(cohort_levels, axis=0), np.nanmean(variances, axis=0)
        by_level = _one_probe_a_gene(np.flatnonzero(variance > 1e-12), level, data.symbols)
        if len(by_level) < FEWEST_GENES:
            return None
        weight = variance[by_level] * np.arange(len(by_level), 0, -1)
        spaced = _evenly(np.arange(len(by_level)), _SPACED_GENES)
        chosen = np.union1d(np.argsort(-weight, kind="stable")[:_TELLING_GENES], spaced)
        columns = by_level[chosen]
        genes, symbols = np.array(list(map(str, data.genes[columns])), dtype=object), data.symbols[columns]
        precision = 1 / (1 + variance[columns] / np.median(variance[by_level]))
        probe_weight = precision * np.isin(chosen, spaced) * _are_probes(genes, symbols)
        numbers = (level[columns], np.sqrt(variance[columns]), weight[chosen] / weight.max(), probe_weight)
        levels, spreads, weights, probe_weights = map(_rounded, numbers)
        profile = cls(genes, symbols, levels, spreads, weights, probe_weights, [0, 0], [0, 0])
        return profile._with_limits([(part[:, columns], means) for part, means in parts])

    def _with_limits(self, parts: list[tuple[Floats, Floats]]) -> "Profile | None":
        own = []
        for part, means in parts:
            for sample, mean in zip(part, means, strict=True):
                # The sample is part of the mean, so its share is taken out again.
                others = max(len(part) * len(parts) - 1, 1)
                level = self.level - np.nan_to_num(sample - mean - self.level) / others
                if (known := _is_measured(sample)).sum() >= FEWEST_GENES:
                    distance = _distance(_ranks(sample[known]), _ranks(level[known]), self.weight[known])
                    own.append((distance, _correlation(sample, level, self.probe_weight * known)))
        if not own:
            return None
        low, typical, high = np.quantile(np.nan_to_num(own), [0.02, 0.5, 0.98], axis=0).round(4).tolist()
        if typical[0] > _NO_PATTERN:
            return None
        return replace(self, distance=[typical[0], high[0]], correlation=[typical[1], low[1]])

    def __post_init__(self) -> None:
        numbers = np.array([self.level, self.spread, self.weight, self.probe_weight], dtype=np.float64)
        limits = np.array([self.distance, self.correlation], dtype=np.float64)
        if (numbers.shape, len(self.symbols), limits.shape) != (
            (4, len(self.genes)),
            len(self.genes),
            (2, 2),
        ):
            raise ValueError("the lists of its reference differ in length")
        if not (np.isfinite(numbers).all() and np.isfinite(limits).all() and (self.weight > 0).all()):
            raise ValueError("its reference has impossible numbers")

    def likeness(self, values: Floats, by_id: Bools) -> Likeness | None:
        """Compare one sample's `values` for `genes`, some of which were matched `by_id`. None for too few."""
        known = _is_measured(values)
        if known.sum() < FEWEST_GENES:
            return None
        ranks, usual, weight = _ranks(values[known]), _ranks(self.level[known]), self.weight[known]
        varied = self.level[known] + self.spread[known] * np.resize([1, -1], known.sum())
        distance, inverted, noise = (
            _distance(own, usual, weight) for own in (ranks, 1 - ranks, _ranks(varied))
        )
        correlation = _correlation(values, self.level, self.probe_weight * (known & by_id))
        return Likeness(distance, inverted, noise, correlation)


def _evenly(positions: Ints, most: int) -> Ints:
    return positions[np.linspace(0, len(positions) - 1, min(len(positions), most)).astype(int)]


def _are_probes(ids: Texts, symbols: Texts) -> bool:
    """Whether ids belong to one platform, unlike symbols and Ensembl's and Entrez's ids."""
    general = [
        bool(gene.isdecimal() or ENSEMBL.search(gene) or (symbol and symbol in gene))
        for gene, symbol in zip(ids, symbols, strict=True)
    ]
    return 2 * sum(general) < len(ids) and not are_symbols(ids)


def _moments(values: Floats) -> tuple[Floats, Floats]:
    """Each gene's mean and variance. numpy's functions that skip NaN are far slower, so they come second."""
    mean, variance = values.mean(axis=0), values.var(axis=0)
    gaps = np.isnan(mean)
    mean[gaps], variance[gaps] = np.nanmean(values[:, gaps], axis=0), np.nanvar(values[:, gaps], axis=0)
    return mean, variance


def _one_probe_a_gene(columns: Ints, level: Floats, symbols: Texts) -> Ints:
    """The columns from the highest down. A gene's highest probe stands for it, as when a file is matched.

    Where most columns have a symbol, the rest are left out, as no other platform could be matched with them.
    """
    order = columns[np.argsort(-level[columns], kind="stable")]
    unnamed, is_first = symbols[order] == "", ~pd.Index(symbols[order], dtype=object).duplicated()
    return order[np.where(unnamed, 2 * unnamed.sum() > len(order), is_first)]


def _is_measured(values: Floats) -> Bools:
    """A zero may stand for a gene that was never quantified."""
    return ~np.isnan(values) & (values != 0)


def _ranks(values: Floats) -> Floats:
    """From 0 to 1; ties share their mean rank. scipy.stats takes longer to import than `predict` to run."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places] / len(values)


def _distance(ranks: Floats, usual: Floats, weight: Floats) -> float:
    """Spearman's footrule, with weights."""
    return float(np.abs(ranks - usual) @ weight / weight.sum())


def _correlation(values: Floats, level: Floats, weight: Floats) -> float:
    used = weight > 0
    if used.sum() < FEWEST_GENES:
        return np.nan
    (own, shared), (_, other) = np.cov(values[used], level[used], aweights=weight[used])
    return float(shared / np.sqrt(own * other)) if own * other > 0 else 0.0


def _rounded(values: Floats) -> Floats:
    """To three digits, which keeps the file small."""
    digits = 10.0 ** (2 - np.floor(np.log10(np.abs(values) + 1e-12)).clip(max=2))
    return np.round(values * digits) / digits
