"""One class against the rest, over the paired and the unpaired patients together."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from rulomics.arrays import Bools, Floats, Ints
from rulomics.samples import Values
from rulomics.stats.blocks import ratio
from rulomics.stats.designs import designs
from rulomics.stats.gene_tests import GeneTests
from rulomics.stats.moments import Moments

#: A test's name and positions among some columns → their p-values.
Tester = Callable[[str, Ints], Floats]


class Comparison:
    """`differences` holds each gene's mean in the class minus that in the rest; NaN if it allows no test."""

    def __init__(self, values: Values, is_case: Bools, groups: Ints | None) -> None:
        self.values = values
        self.designs = designs(is_case, groups)
        self._moments = [design.moments(values) for design in self.designs]
        self._weights, self._differences = np.zeros((2, len(self.designs), values.shape[1]))
        for at, design in enumerate(self.designs):
            differences, _, degrees, spreads = design.effects(self._moments[at])
            self._weights[at] = np.where(degrees > 0, 1 / spreads, 0)
            self._differences[at] = np.where(degrees > 0, differences, 0)
        precisions = self._weights**2
        self.differences = ratio((precisions * self._differences).sum(axis=0), precisions.sum(axis=0))

    def tester(
        self,
        columns: Ints,
        scales: Floats,
        levels: Floats,
        *,
        permutations: int = 1000,
        sam_permutations: int = 100,
        seed: int = 0,
        ceiling: float = 1.0,
    ) -> Tester:
        """Tests of `columns`, all of which must have a difference. The arguments are those of `GeneTests`."""
        weights, signs = self._weights[:, columns], np.sign(self._differences[:, columns])
        ceiling = ceiling if len(self.designs) == 1 else 1.0
        parts = []
        for design, moments, weight in zip(self.designs, self._moments, weights, strict=True):
            own = columns[weight > 0]
            own_moments = Moments(*(np.take(moment, own, axis=1) for moment in moments))
            counts = (permutations, sam_permutations, seed, ceiling)
            parts.append(GeneTests(self.values, own, design, own_moments, scales[own], levels[own], *counts))

        def p_values(test: str, genes: Ints) -> Floats:
            p = np.ones((len(parts), len(genes)))
            for at, part in enumerate(parts):
                if (known := weights[at, genes] > 0).any():
                    p[at, known] = getattr(part, test)(np.cumsum(weights[at] > 0)[genes[known]] - 1)
            return p[0] if len(parts) == 1 else _stouffer(p, signs[:, genes], weights[:, genes])

        return p_values


def _stouffer(p: Floats, signs: Floats, weights: Floats) -> Floats:
    """Join independent two-sided tests, a row each; effects of opposite sign cancel."""
    scores = -signs * ndtri(np.maximum(p, 1e-300) / 2)
    return 2 * ndtr(-np.abs((weights * scores).sum(axis=0)) / np.linalg.norm(weights, axis=0))
