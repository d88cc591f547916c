"""StatBicRM's gene selection: a variance filter, a split by normality, and four tests in each branch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints
from rulomics.errors import check_options
from rulomics.samples import Samples, Values
from rulomics.stats.blocks import centred, column_dots, ratio
from rulomics.stats.eight_tests import Comparison, Tester, student_p
from rulomics.stats.measurements import always_at_floor
from rulomics.stats.moments import gene_shapes

NORMAL_TESTS = ("t", "welch", "bayes", "pearson")
OTHER_TESTS = ("limma", "sam", "wilcoxon", "permutation")
TESTS = NORMAL_TESTS + OTHER_TESTS


@dataclass(frozen=True)
class Selection:
    """The options of gene selection."""

    p_value: float = 0.05  #: a gene must be below this in every test of its branch
    min_fold: float = 1.0  #: and its class means must differ by at least log2 of this
    variance_filter: float = 0.1  #: the share of least variable genes that is not tested
    normality: float = 0.05  #: a gene is normal if its Jarque-Bera p-value is at least this
    standardise: bool = True  #: test z-scores, as the paper does, rather than the values as they are
    permutations: int = 1000  #: of the permutation t-test
    sam_permutations: int = 100
    pearson: str = "label"  #: correlate a gene with the label, or as the paper does, the two "classes"

    def __post_init__(self) -> None:
        check_options(
            self,
            p_value=(0 < self.p_value <= 1, "above 0 and at most 1"),
            min_fold=(self.min_fold >= 1, "at least 1"),
            variance_filter=(0 <= self.variance_filter < 1, "at least 0 and below 1"),
            normality=(0 <= self.normality <= 1, "from 0 to 1"),
            permutations=(self.permutations >= 1, "at least 1"),
            sam_permutations=(self.sam_permutations >= 1, "at least 1"),
            pearson=(self.pearson in ("label", "classes"), "'label' or 'classes'"),
        )

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """The options among `settings`, which may hold other keys too."""
        return cls(**{item.name: settings[item.name] for item in fields(cls) if item.name in settings})


class Screen:
    """What selection knows of the genes before it sees a label: which are `tested`, and which `normal`."""

    def __init__(self, values: Values, selection: Selection) -> None:
        self.values, self.selection = Samples.of(values), selection
        self.means, variances, normality = gene_shapes(self.values)
        self.normal = normality >= selection.normality
        dropped = int(selection.variance_filter * len(variances))
        self.tested = (variances > 0) & (variances >= np.partition(variances, dropped)[dropped])
        self.tested[always_at_floor(self.values)] = False
        self._scales = np.sqrt(variances) if selection.standardise else np.ones(len(variances))
        self._kept: dict[Any, Any] = {}

    def branches(
        self, comparison: Comparison, is_case: Bools, seed: int, ceiling: float = 1.0
    ) -> Iterator[tuple[Ints, tuple[str, ...], Tester]]:
        """For each branch with genes: its columns, the tests that decide it, and a way to run any test."""
        for members, tests in ((self.normal, NORMAL_TESTS), (~self.normal, OTHER_TESTS)):
            columns = np.flatnonzero(members & self.tested & ~np.isnan(comparison.differences))
            if len(columns):
                yield columns, tests, self._tester(comparison, is_case, columns, seed, ceiling)

    def large(self, differences: Floats) -> Bools:
        """Which differences reach `min_fold`."""
        return (np.abs(differences) >= np.log2(self.selection.min_fold)) & (differences != 0)

    def _tester(
        self, comparison: Comparison, is_case: Bools, columns: Ints, seed: int, ceiling: float
    ) -> Tester:
        tester = comparison.tester(
            columns,
            self._scales,
            self.means,
            permutations=self.selection.permutations,
            sam_permutations=self.selection.sam_permutations,
            seed=seed,
            ceiling=ceiling,
            kept=self._kept,
        )
        if self.selection.pearson == "label":
            return tester
        return lambda test, genes: (
            _class_correlation(self.values[:, columns[genes]], is_case)
            if test == "pearson"
            else tester(test, genes)
        )


def select_genes(
    values: Values, labels: Ints, selection: Selection, groups: Ints | None = None, seed: int = 0
) -> NDArray[np.int8]:
    """Classes × genes: +1 where a gene is up in the class against the rest, -1 where down, else 0.

    A gene takes a test only if it has passed those before, so this is much faster than `differential_genes`.
    """
    screen = Screen(values, selection)
    signs = np.zeros((int(labels.max()) + 1, values.shape[1]), np.int8)
    for label in range(1 if len(signs) == 2 else len(signs)):
        comparison = Comparison(screen.values, labels == label, groups)
        for columns, tests, tester in screen.branches(comparison, labels == label, seed, selection.p_value):
            left = np.flatnonzero(screen.large(comparison.differences[columns]))
            for test in tests:
                left = left[~(tester(test, left) >= selection.p_value)]  # NaN: the test does not apply
            signs[label, columns[left]] = np.sign(comparison.differences[columns[left]])
    if len(signs) == 2:
        signs[1] = -signs[0]
    return signs


def selected_columns(
    values: Values, labels: Ints, selection: Selection, groups: Ints | None = None, seed: int = 0
) -> Ints:
    """The genes that set any class apart from the rest."""
    return np.flatnonzero(select_genes(values, labels, selection, groups, seed).any(axis=0))


def _class_correlation(values: Floats, is_case: Bools) -> Floats:
    """The paper's Pearson test: the cases against the others, in sample order; NaN if sizes differ."""
    if 2 * is_case.sum() != len(is_case):
        return np.full(values.shape[1], np.nan)
    cases, others = values[is_case], values[~is_case]
    counts, _, cases = centred(np.where(np.isnan(others), np.nan, cases))
    others = centred(np.where(np.isnan(values[is_case]), np.nan, others))[2]
    squared = ratio(column_dots(cases, others) ** 2, column_dots(cases, cases) * column_dots(others, others))
    degrees = np.maximum(counts - 2, 0)
    return student_p(np.sqrt(ratio(squared * degrees, np.maximum(1 - squared, 0))), degrees)
