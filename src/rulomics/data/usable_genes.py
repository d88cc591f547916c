"""The genes that classifiers may use: those that the user's assay and the validation cohorts can measure."""

from collections.abc import Sequence

import numpy as np

from rulomics.arrays import Bools, Ints
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.identity import find_genes, symbol_keys
from rulomics.names import gene_key
from rulomics.words import counted, listed

_FEWEST = 2


def usable_genes(
    data: Dataset,
    only: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    cohorts: Sequence[Dataset] = (),
) -> tuple[Ints, list[str]]:
    """The columns, and sentences on what was left out. Of `cohorts` nothing but the genes' names is read."""
    usable, said = np.ones(len(data.genes), dtype=bool), []
    for key, names in (("only", only), ("exclude", exclude)):
        if names is not None:
            found = find_genes(names, data.genes, data.symbols, shared=key == "exclude")
            named = np.isin(np.arange(len(usable)), [at for columns in found for at in columns])
            usable &= named if key == "only" else ~named
            said.append(f"`genes.{key}` names {named.sum():,} of the {len(usable):,} rows.")
            if absent := [name for name, columns in zip(names, found, strict=True) if not columns]:
                said.append(
                    f"These of `genes.{key}` are not in the data ({len(absent)}): {listed(absent, 20)}."
                )
    for cohort in cohorts:
        lost = usable & ~_measured_in(cohort, data)
        usable &= ~lost
        if lost.any():
            said.append(
                f"Classifiers leave out {counted(lost.sum(), 'gene')} that {cohort.name} does not measure."
            )
    if usable.sum() < _FEWEST:
        raise InputError(
            f"{data.name}: classifiers are left with {counted(usable.sum(), 'gene')}. {' '.join(said)}"
        )
    return np.flatnonzero(usable), said


def _measured_in(cohort: Dataset, data: Dataset) -> Bools:
    """By symbol where both have one, since the same number can stand for two genes in two files."""
    symbols = frozenset().union(*map(symbol_keys, cohort.gene_names))
    by_id = dict(zip(map(gene_key, cohort.genes), cohort.symbols, strict=True))
    return np.array(
        [
            not symbols.isdisjoint(symbol_keys(symbol or gene))
            or (gene_key(gene) in by_id and not (symbol and by_id[gene_key(gene)]))
            for gene, symbol in zip(data.genes, data.symbols, strict=True)
        ]
    )
