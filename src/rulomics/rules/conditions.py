"""Conditions on one gene, or on the difference between two."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from rulomics.arrays import Bools, Floats, Ints
from rulomics.samples import Values

NO_GENE = -1


@dataclass(frozen=True, eq=False)
class Conditions:
    """A table of conditions `low ≤ gene − minus ≤ high`, one per position in the arrays."""

    gene: Ints
    minus: Ints  #: the gene to subtract, or `NO_GENE`
    low: Floats  #: −inf leaves the end open
    high: Floats  #: +inf leaves the end open
    strict: Bools  #: whether `low` itself is outside, as in `gene > cut`
    unit: Floats  #: the distance from a bound that counts as 1 in `margins`

    @classmethod
    def of(
        cls,
        gene: ArrayLike,
        *,
        minus: ArrayLike = NO_GENE,
        low: ArrayLike = -np.inf,
        high: ArrayLike = np.inf,
        strict: ArrayLike = False,
        unit: ArrayLike = 1.0,
    ) -> "Conditions":
        """Build the table; a single value serves every condition."""
        genes = np.asarray(gene, dtype=np.intp)
        return cls(
            genes,
            np.full(genes.shape, minus, dtype=np.intp),
            np.full(genes.shape, low, dtype=np.float64),
            np.full(genes.shape, high, dtype=np.float64),
            np.full(genes.shape, strict, dtype=np.bool_),
            np.full(genes.shape, unit, dtype=np.float64),
        )

    def __len__(self) -> int:
        return len(self.gene)

    def take(self, positions: Ints) -> "Conditions":
        return Conditions(*(getattr(self, item.name)[positions] for item in fields(self)))

    def quantities(self, values: Values) -> Floats:
        """Samples × conditions: the gene's value or the two genes' difference."""
        quantities = values[:, self.gene]
        paired = self.minus != NO_GENE
        quantities[:, paired] -= values[:, self.minus[paired]]
        return quantities

    def hold(self, values: Floats) -> Bools:
        """Samples × conditions. A missing value fails its condition."""
        quantities = self.quantities(values)
        return np.where(self.strict, quantities > self.low, quantities >= self.low) & (
            quantities <= self.high
        )

    def margins(self, values: Values) -> Floats:
        """Samples × conditions: units to the nearer bound; negative outside, NaN if missing."""
        quantities = self.quantities(values)
        return np.minimum(quantities - self.low, self.high - quantities) / self.unit
