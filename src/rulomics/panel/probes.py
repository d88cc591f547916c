"""The columns that a panel may read: one probe a gene, of genes that have a name where there are names."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints, Texts
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.identity import JOINT, find_genes
from rulomics.samples import Samples
from rulomics.words import listed

_UNUSABLE = -1
_NAMED_SHARE = 0.2  # with fewer named columns than this, the names are too few to choose by
_FEWEST_NAMED = 20


class Probes(NamedTuple):
    genes: Ints  #: each column's gene, as a number; those that must be included have the highest numbers
    first_included: int
    has_background: bool  #: whether a low value means that a gene is not expressed

    def highest(self, levels: Floats) -> Ints:
        """Each gene's column of highest level, which is the least likely to read only background."""
        usable = np.flatnonzero(self.genes != _UNUSABLE)
        genes, levels = self.genes[usable], levels[usable]
        best, first = np.full(genes.max() + 1, -np.inf), np.full(genes.max() + 1, len(self.genes))
        np.maximum.at(best, genes, levels)
        is_best = levels == best[genes]
        np.minimum.at(first, genes[is_best], usable[is_best])
        return usable[first[genes] == usable]

    def included(self, columns: Ints) -> Ints:
        """The positions among `columns` of the genes that must be included."""
        return np.flatnonzero(self.genes[columns] >= self.first_included)


#: Every fold of a data set asks the same, and working it out takes longer than a fit.
_KNOWN: WeakKeyDictionary[Dataset, dict[tuple[str, ...], Probes]] = WeakKeyDictionary()


def probes_of(samples: Samples, include: Sequence[str]) -> Probes:
    """`include` holds the ids or names of genes that the panel must read."""
    if samples.data is None:
        return _probes(np.arange(samples.shape[1]), np.full(samples.shape[1], "", object), True, include)
    data, known = samples.data, _KNOWN.setdefault(samples.data, {})
    if tuple(include) not in known:
        known[tuple(include)] = _probes(data.genes, data.symbols, data.kind == "expression", include)
    return known[tuple(include)]


def _probes(ids: np.ndarray, symbols: Texts, is_expression: bool, include: Sequence[str]) -> Probes:
    # A gene's methylation sites are separate measurements, and one between genes is as good as any.
    genes = _gene_numbers(symbols) if is_expression else np.arange(len(ids))
    first = int(genes.max()) + 1
    found = find_genes(include, ids, symbols) if include else []
    if absent := [name for name, columns in zip(include, found, strict=True) if not columns]:
        raise InputError(
            f"`panel.include` names {listed(absent)}, which the data does not measure, or `genes` "
            "leaves out. Give each gene's symbol or id."
        )
    for at, columns in enumerate(found):
        genes[np.isin(genes, genes[columns])] = _UNUSABLE
        genes[columns] = first + at
    return Probes(genes, first, is_expression)


def _gene_numbers(symbols: Texts) -> Ints:
    numbers, names = pd.factorize(symbols)
    genes = np.arange(len(names))
    shared = sorted((name, at) for at, name in enumerate(names) if JOINT in name)
    taken = set(names) if shared else set()
    for name, at in shared:  # a probe of several genes stands for them only if none has another
        if not taken.isdisjoint(name.split(JOINT)):
            genes[at] = _UNUSABLE
        else:
            taken.update(name.split(JOINT))
    unnamed = (names == "")[numbers]
    if len(names) > _FEWEST_NAMED and 1 - unnamed.mean() >= _NAMED_SHARE:
        return np.where(unnamed, _UNUSABLE, genes[numbers])
    return np.where(unnamed, len(names) + np.arange(len(numbers)), genes[numbers])
