"""StatBicRM's eight two-sided tests, of one class against the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import fdtr, ndtr, ndtri, stdtr
from scipy.stats import rankdata

from rulomics.arrays import Bools, Floats, Ints
from rulomics.samples import Values
from rulomics.stats.blocks import gene_blocks, ratio
from rulomics.stats.designs import Design, Effects, designs
from rulomics.stats.moderated import moderated_variances, neighbour_variances
from rulomics.stats.moments import Moments
from rulomics.stats.pooled_null import Directions, fudge_factor, pooled_p

_EQUAL_VARIANCES = 0.05  # the level of the F test that chooses between Student and Welch


def student_p(t: Floats, degrees: Floats, ceiling: float = 1.0) -> Floats:
    """Two-sided p-values. Those that must lie above `ceiling` are given as 1, which saves time."""
    near = ~(np.abs(t) < -ndtri(ceiling / 2))  # Student's tails are heavier than the normal's
    p = np.ones(len(t))
    p[near] = 2 * stdtr(degrees[near], -np.abs(t[near]))
    return p


@dataclass(frozen=True, eq=False)
class _GeneTests:
    """The tests in one design. Each takes positions in `columns`; priors and nulls come from all of them."""

    values: Values
    columns: Ints
    design: Design
    moments: Moments  #: of `columns`, in this design
    scales: Floats  #: what each column is divided by
    means: Floats  #: each column's mean before that
    permutations: int
    sam_permutations: int
    seed: int
    ceiling: float  #: see `student_p`
    kept: dict[Any, Any]  #: see `Directions`

    @cached_property
    def effects(self) -> Effects:
        differences, variances, degrees, spreads = self.design.effects(self.moments)
        return Effects(differences / self.scales, variances / self.scales**2, degrees, spreads)

    @cached_property
    def _t_p(self) -> Floats:
        """Student's p-values of all columns, which three of the tests share."""
        return self._student(np.arange(len(self.columns)), self.effects.variances, self.effects.degrees)

    def t(self, genes: Ints) -> Floats:
        """Student's test."""
        return self._t_p[genes]

    def pearson(self, genes: Ints) -> Floats:
        """The test of a gene's correlation with the label, which is Student's test."""
        return self.t(genes)

    def welch(self, genes: Ints) -> Floats:
        """Welch's test where an F test finds the variances unequal, else Student's."""
        if self.design.paired:
            return self.t(genes)
        counts, variances = self.moments.counts[:, genes], self.moments.variances[:, genes]
        below = fdtr(counts[0] - 1, counts[1] - 1, np.minimum(ratio(variances[0], variances[1]), 1e30))
        return self._welch_where(2 * np.minimum(below, 1 - below) < _EQUAL_VARIANCES, genes)

    def bayes(self, genes: Ints) -> Floats:
        """Fox and Dimmic's Bayesian t-test."""
        _, variances, degrees, _ = self.effects
        return self._student(genes, *neighbour_variances(variances, degrees, self.means, genes))

    def limma(self, genes: Ints) -> Floats:
        """Smyth's moderated t-test."""
        variances, degrees = moderated_variances(self.effects.variances, self.effects.degrees)
        return self._student(genes, variances[genes], degrees[genes])

    def wilcoxon(self, genes: Ints) -> Floats:
        """The rank-sum test, or the signed-rank test of pairs: normal, corrected for ties and continuity."""
        p = np.empty(len(genes))
        for block in gene_blocks(len(genes), len(self.values)):
            units = np.ascontiguousarray(self.design.units(self.values[:, self.columns[genes[block]]]).T)
            excess, variances = _signed_ranks(units) if self.design.paired else _rank_sums(units, self.design)
            p[block] = 2 * ndtr(-np.maximum(np.abs(excess) - 0.5, 0) / np.sqrt(np.maximum(variances, 1e-300)))
        return p

    def sam(self, genes: Ints) -> Floats:
        """Tusher, Tibshirani and Chu's d, against shuffled labels."""
        differences, variances, degrees, spreads = self.effects
        totals = variances * degrees + (differences / spreads) ** 2
        if np.ptp(totals) < 1e-9 * totals[0]:  # as after z-scoring: d orders genes as t does, whatever s0
            return self._permuted(genes, self.sam_permutations)
        fudge = fudge_factor(differences, spreads * np.sqrt(variances))
        return self._permuted(genes, self.sam_permutations, fudge * self.scales)

    def permutation(self, genes: Ints) -> Floats:
        """Student's t, against shuffled labels."""
        return self._permuted(genes, self.permutations)

    def _welch_where(self, unequal: Bools, genes: Ints) -> Floats:
        p, genes = self.t(genes), genes[unequal]
        counts = self.moments.counts[:, genes]
        parts = self.moments.variances[:, genes] / counts
        total = parts.sum(axis=0)
        degrees = total**2 / (parts**2 / (counts - 1)).sum(axis=0)
        t = self.effects.differences[genes] * self.scales[genes] / np.sqrt(total)
        p[unequal] = student_p(t, degrees, self.ceiling)
        return p

    def _permuted(self, genes: Ints, count: int, fudges: Floats | None = None) -> Floats:
        shuffles = self.design.shuffled_contrasts(count, np.random.default_rng(self.seed))
        return pooled_p(
            Directions(self.values, self.columns, self.design, self.kept), genes, shuffles, fudges
        )

    def _student(self, genes: Ints, variances: Floats, degrees: Floats) -> Floats:
        errors = self.effects.spreads[genes] * np.sqrt(variances)
        return student_p(np.nan_to_num(ratio(self.effects.differences[genes], errors)), degrees, self.ceiling)


def _rank_sums(units: Floats, design: Design) -> tuple[Floats, Floats]:
    """How far the cases' rank sum exceeds its expectation, and its variance; a row per gene."""
    known = ~np.isnan(units)
    count, cases = known.sum(axis=1), known[:, design.is_case].sum(axis=1)
    ranks = np.where(known, rankdata(units, axis=1, nan_policy="omit") - (count[:, None] + 1) / 2, 0)
    return ranks @ design.is_case, cases * (count - cases) / (count * (count - 1)) * (ranks**2).sum(axis=1)


def _signed_ranks(differences: Floats) -> tuple[Floats, Floats]:
    """The same for the ranks of the positive differences. Zeros are left out."""
    sizes = np.where(differences == 0, np.nan, np.abs(differences))
    ranks = np.nan_to_num(np.copysign(rankdata(sizes, axis=1, nan_policy="omit"), differences))
    return ranks.sum(axis=1) / 2, (ranks**2).sum(axis=1) / 4


#: A test's name and positions among some columns → their p-values.
Tester = Callable[[str, Ints], Floats]


class Comparison:
    """One class against the rest, over paired and unpaired patients.

    `differences` holds each gene's mean in the class minus that in the rest; NaN if it allows no test.
    """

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
        means: Floats,
        *,
        permutations: int = 1000,
        sam_permutations: int = 100,
        seed: int = 0,
        ceiling: float = 1.0,
        kept: dict[Any, Any] | None = None,
    ) -> Tester:
        """Tests of `columns`, all of which must have a difference. See `_GeneTests` for the rest."""
        weights, signs = self._weights[:, columns], np.sign(self._differences[:, columns])
        ceiling = ceiling if len(self.designs) == 1 else 1.0
        parts = []
        for design, moments, weight in zip(self.designs, self._moments, weights, strict=True):
            own = columns[weight > 0]
            own_moments = Moments(*(np.take(moment, own, axis=1) for moment in moments))
            counts = (permutations, sam_permutations, seed, ceiling, {} if kept is None else kept)
            parts.append(_GeneTests(self.values, own, design, own_moments, scales[own], means[own], *counts))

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
