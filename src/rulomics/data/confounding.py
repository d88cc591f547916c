"""Which of the things known of the samples follow their class, and which samples may then be compared."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from rulomics.arrays import Bools, Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.names import is_patient_field

LIBRARY_SIZE, INTENSITY = "library size", "overall intensity"
_LEAST_STRENGTH = 0.2
# A sheet has many fields, so those that are not technical need more evidence to be named.
_LEVEL_IF_TECHNICAL, _LEVEL = 0.05, 0.01
# Normalised samples can differ by class very regularly and very little, which harms nothing. The least
# difference in intensity is in the typical gene's standard deviations.
_LEAST_LOG2_DEPTH, _LEAST_INTENSITY = 0.3, 0.5
_FEWEST_GENES = 400  # a shorter list may have been chosen because it rises with the class
_GENES_READ = 3000
_PATIENTS_IN_A_BIN, _MOST_BINS = 8, 10


class Link(NamedTuple):
    """How closely a field of the sheet, or a measure of the values, goes with the class."""

    field: str
    technical: bool
    strength: float  #: 0 to 1: Cramér's V, or for numbers the correlation ratio of their ranks
    p_value: float
    follows: bool
    separates: bool  #: some class is never seen beside the others at one level, or in one range

    @property
    def name(self) -> str:
        """The field in a sentence."""
        return self.field if self.field in (LIBRARY_SIZE, INTENSITY) else repr(self.field)


def class_links(data: Dataset) -> list[Link]:
    """Every field that varies, library size and overall intensity, strongest first."""
    roles, measured = data.roles, {link.field: link for link, _ in _measures(data)}
    links = [
        field_link(data, name, technical=name in roles.batch_from)
        for name in data.sheet
        if name not in (roles.class_from, roles.group_from, roles.cohort_from, *measured)
        and data.sheet[name].nunique() > 1
        and (name in roles.batch_from or not is_patient_field(name))
    ]
    if roles.cohort_from:  # cohorts may differ in their mix of classes, as each is scored on its own
        link = field_link(data, roles.cohort_from, technical=True)
        links.append(link._replace(follows=link.separates))
    return sorted([*links, *measured.values()], key=lambda link: -link.strength)


def field_link(data: Dataset, name: str, technical: bool) -> Link:
    """Within cohorts, whose own fields and mixes of classes would otherwise seem to go together."""
    pooled = _pooled_link(data, name, technical)
    if data.cohorts is None or name == data.roles.cohort_from:
        return pooled
    each = (data.take(np.flatnonzero(data.cohorts == at), np.arange(1)) for at in np.unique(data.cohorts))
    parts = [part for part in each if len(part.class_names) > 1 and len(set(part.fields[name])) > 1]
    if not parts:
        return _link(name, technical, 0, 1, pooled.separates)
    links = [_pooled_link(part, name, technical) for part in parts]
    squared = np.average([link.strength**2 for link in links], weights=[len(part.samples) for part in parts])
    fishers = -2 * np.log([max(link.p_value, 1e-300) for link in links]).sum()
    return _link(name, technical, np.sqrt(squared), chdtrc(2 * len(links), fishers), pooled.separates)


def _pooled_link(data: Dataset, name: str, technical: bool) -> Link:
    """A blank is a level of a technical field, and a missing value of any other."""
    column = data.sheet[name]
    if not technical and pd.api.types.is_numeric_dtype(column):
        return _link_of_numbers(data, name, column.to_numpy(float, na_value=np.nan), technical)
    cells = np.array(data.fields[name])
    known = technical | (cells != "")
    levels = np.unique(cells, return_inverse=True)[1]
    # A patient counts once for each level and class.
    levels, labels, _ = np.unique([levels[known], data.labels[known], units(data)[known]], axis=1)
    counts = pd.crosstab(levels, labels).to_numpy()
    return _link(name, technical, *_cramers_v(counts), len(inseparable_classes(labels, levels)) > 0)


def units(data: Dataset) -> Ints:
    """Each sample's patient, where a sample without one is its own."""
    return np.arange(len(data.samples)) if data.patients is None else data.patients


def inseparable_classes(labels: Ints, levels: Ints) -> Ints:
    """The classes that no chain of shared levels joins to the largest class."""
    reached = labels == np.bincount(labels, minlength=1).argmax()
    for _ in np.unique(labels):
        reached = np.isin(labels, labels[np.isin(levels, levels[reached])])
    return np.unique(labels[~reached])


def in_mixed_levels(labels: Ints, levels: Ints) -> Bools:
    """The samples that share their level with one of another class."""
    return np.bincount(np.unique([levels, labels], axis=1)[0])[levels] > 1


def technical_strata(data: Dataset) -> Ints:
    """Numbers from 0 for the sets of samples that are technically alike, within which labels are shuffled.

    They share their batch and cohort, and lie close in any technical measure that follows the class.
    """
    strata = declared_strata(data)
    for link, numbers in _measures(data):
        if link.follows:
            ranks = pd.Series(numbers).groupby(strata).rank(na_option="top", pct=True)
            patients = pd.Series(units(data)).groupby(strata).transform("nunique")
            bins = np.ceil(
                ranks * (patients // _PATIENTS_IN_A_BIN).clip(1 if strata.any() else 2, _MOST_BINS)
            )
            strata = combined(strata, bins.to_numpy(np.intp))
    return strata


def shuffling_strata(data: Dataset) -> Ints:
    """`technical_strata`, but a patient who spans several can trade labels unless they follow the class."""
    strata = technical_strata(data)
    if data.patients is None or any(link.technical and link.follows for link in class_links(data)):
        return strata
    return strata[np.unique(data.patients, return_index=True)[1]][data.patients]


def combined(*codes: Ints) -> Ints:
    """A number from 0 for each combination."""
    return np.unique(codes, axis=1, return_inverse=True)[1].ravel()


def declared_strata(data: Dataset) -> Ints:
    """Each sample's combination of batch and cohort, from 0."""
    known = [codes for codes in (data.batches, data.cohorts) if codes is not None]
    return combined(np.zeros(len(data.samples), np.intp), *known)


def _measures(data: Dataset) -> Iterator[tuple[Link, Floats]]:
    """Technical quantities with too many values to be batches, as they differ within batches."""
    strata = declared_strata(data)
    found = [(name, _centred(as_ordered(data.sheet[name]), strata), True) for name in data.roles.order_from]
    if data.library_sizes is not None:
        depths = _centred(np.log2(np.maximum(data.library_sizes, 1)), strata)
        medians = depths[0].groupby(data.labels).median()
        found.append((LIBRARY_SIZE, depths, medians.max() - medians.min() >= _LEAST_LOG2_DEPTH))
    if (expressed := _expressed_genes(data.values)).shape[1] >= _FEWEST_GENES:
        genes = _centred(expressed, strata)
        by_class = genes.groupby(data.labels)
        # A brighter sample is so in most genes, whereas a class moves some of them.
        shifts, spread = by_class.mean().median(axis=1), by_class.std().mean().median()
        found.append(
            (INTENSITY, genes.median(axis=1), shifts.max() - shifts.min() >= _LEAST_INTENSITY * spread)
        )
    for name, numbers, is_sizeable in found:
        link = _link_of_numbers(data, name, np.ravel(numbers), True)
        yield link._replace(follows=link.follows and bool(is_sizeable)), np.ravel(numbers)


def _centred(numbers: Floats | None, strata: Ints) -> pd.DataFrame:
    table = pd.DataFrame(numbers, dtype=float)
    return table - table.groupby(strata).transform("mean")


def _expressed_genes(values: Floats) -> Floats:
    """Evenly spaced genes, without those that often sit on a floor."""
    some = values[:, :: -(-values.shape[1] // _GENES_READ)]
    return some[:, (some > np.fmin.reduce(some)).mean(axis=0) >= 0.75]


def as_ordered(column: pd.Series) -> Floats | None:
    """Numbers, or dates as days; None if the column holds anything else."""
    cells = column.replace("", None)
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.count() < cells.count():
        with warnings.catch_warnings(action="ignore"):  # pandas warns of each text that is no date
            dates = pd.to_datetime(cells, errors="coerce", utc=True)
        numbers = (dates - dates.min()).dt.total_seconds() / 86400
    return numbers.to_numpy(float, na_value=np.nan) if 0 < numbers.count() == cells.count() else None


def _link_of_numbers(data: Dataset, name: str, numbers: Floats, technical: bool) -> Link:
    """Kruskal and Wallis's test, on each patient's mean in each class."""
    means = pd.Series(numbers).groupby([data.labels, units(data)]).mean().dropna()
    ranks, classes = means.rank(), means.groupby(level=0).agg(["min", "max"]).sort_values("min")
    count, degrees = len(means), len(classes) - 1
    if degrees < 1 or count <= len(classes) or ranks.nunique() < 2:
        return _link(name, technical, 0, 1, False)
    statistic = (count - 1) * ranks.groupby(level=0).transform("mean").var() / ranks.var()
    strength = np.sqrt(max(statistic - degrees, 0) / (count - 1 - degrees))
    has_gap = (classes["max"].cummax().to_numpy()[:-1] < classes["min"].to_numpy()[1:]).any()
    return _link(name, technical, strength, chdtrc(degrees, statistic), has_gap)


def _cramers_v(counts: Ints) -> tuple[float, float]:
    """V with Bergsma's correction, so that a field of many values does not score by chance; Pearson's p."""
    total, degrees = counts.sum(), np.array(counts.shape) - 1
    if degrees.min() < 1 or degrees.max() >= total - 1:
        return 0, 1
    phi_squared = max((counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1, 0)
    excess = max(phi_squared - degrees.prod() / (total - 1), 0)
    most = (degrees - degrees**2 / (total - 1)).min()
    return np.sqrt(excess / most), chdtrc(degrees.prod(), total * phi_squared)


def _link(name: str, technical: bool, strength: float, p_value: float, separates: bool) -> Link:
    level = _LEVEL_IF_TECHNICAL if technical or separates else _LEVEL
    follows = bool(p_value < level and strength >= _LEAST_STRENGTH)
    return Link(name, technical, min(float(strength), 1), float(p_value), follows, bool(separates))


def confounding_warning(link: Link) -> str:
    said = (
        f"The classes are confounded with {link.name} (association {link.strength:.2f} on a scale of 0 to 1)."
    )
    if link.separates:
        return f"{said} Rules may be telling that apart, not classes, and no analysis can show which."
    return f"{said} Part of any accuracy may be due to that; the verdict compares like with like."
