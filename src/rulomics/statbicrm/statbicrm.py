"""StatBicRM (Maulik et al. 2015): rules from the pure biclusters of differential genes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.utils import check_random_state

from rulomics.arrays import Bools, Ints, Words
from rulomics.discretise.bitsets import list_members, sizes
from rulomics.discretise.signs import sign_cuts, sign_items
from rulomics.errors import check_options
from rulomics.rules.conditions import Conditions
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.model import RuleModel, calibrated
from rulomics.samples import Samples, Values
from rulomics.statbicrm.mining import ClassMiner, Mined
from rulomics.statbicrm.rule_weights import ranked_rules
from rulomics.stats.blocks import gene_blocks
from rulomics.stats.moments import Moments, class_moments, gene_shapes
from rulomics.stats.ranking import best_by_moments
from rulomics.stats.selection import Selection, selected_columns
from rulomics.words import counted


class StatBicRM(RuleClassifier):
    """Rules from patterns of genes above or below their means that occur in one class only.

    Parameters
    ----------
    p_value, min_fold : float
        A gene must be below `p_value` in all four of its tests, and change by at least `min_fold`.
    variance_filter, normality, standardise, permutations, sam_permutations, pearson
        The other options of the tests; see `rulomics.stats.selection.Selection`.
    select : bool or array of int
        False takes all genes untested; an array names the columns to take.
    max_genes : int, optional
        Keep only this many of the selected genes, those of largest effect.
    max_rules, min_support : int
        Each class gets the `max_rules` rules of highest support, down to `min_support` samples.
    vote : {"graded", "paper"}
        In the paper's vote a closed rule counts only if it matches in full.
    random_state : int, optional
        Seeds the permutation tests.

    Attributes
    ----------
    notes_ : list of str
        How many genes and rules were found, and where the search was cut short.
    """

    reads_in_place = True

    def __init__(
        self,
        *,
        p_value: float = Selection.p_value,
        min_fold: float = Selection.min_fold,
        variance_filter: float = Selection.variance_filter,
        normality: float = Selection.normality,
        standardise: bool = Selection.standardise,
        permutations: int = Selection.permutations,
        sam_permutations: int = Selection.sam_permutations,
        pearson: str = Selection.pearson,
        select: bool | Ints = True,
        max_genes: int | None = None,
        max_rules: int = 1000,
        min_support: int = 2,
        vote: str = "graded",
        random_state: int | None = 0,
    ) -> None:
        self.p_value = p_value
        self.min_fold = min_fold
        self.variance_filter = variance_filter
        self.normality = normality
        self.standardise = standardise
        self.permutations = permutations
        self.sam_permutations = sam_permutations
        self.pearson = pearson
        self.select = select
        self.max_genes = max_genes
        self.max_rules = max_rules
        self.min_support = min_support
        self.vote = vote
        self.random_state = random_state

    def preselect(self, values: Values, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        return self._genes(values, labels, groups), clone(self).set_params(select=False)

    def rule_details(self) -> pd.DataFrame:
        return pd.DataFrame(self._details)

    def _genes(self, values: Values, labels: Ints, groups: Ints | None) -> Ints:
        """The genes that are mined, best first."""
        self._check_options()
        samples, genes = Samples.of(values), np.arange(values.shape[1])
        if np.ndim(self.select):
            genes = np.unique(genes[self.select])
        elif self.select:
            state = self.random_state
            seed = state if isinstance(state, int) else check_random_state(state).randint(2**31)
            selection = Selection.from_settings(self.get_params())
            genes = selected_columns(samples, labels, selection, groups, seed)
        if not len(genes):
            return genes
        moments = Moments(*(moment[:, genes] for moment in class_moments(samples, labels)))
        return genes[best_by_moments(moments, self.max_genes or len(genes))]

    def _learn(self, values: Values, labels: Ints, groups: Ints | None, cohorts: Ints | None) -> RuleModel:
        genes = self._genes(values, labels, groups)
        conditions, items = _discretised(values, genes)
        class_sizes = np.bincount(labels)
        mined = [self._mine(items, labels == label) for label in range(len(class_sizes))]
        self.notes_ = _fit_notes(len(genes), self.classes_.tolist(), class_sizes, mined, self.max_rules)

        rules = ranked_rules(mined, items, class_sizes)
        self._details = rules.details
        short = _sparse(rules.short, len(conditions))
        priors, about = class_sizes / len(labels), {"vote": self.vote}
        model = RuleModel(conditions, short, rules.labels, rules.weights, priors, "weighted", about)
        if self.vote == "paper":
            return replace(model, members=_sparse(rules.closed, len(conditions)), short=short)
        return calibrated(model, values, labels) if len(model) else model

    def _mine(self, items: Bools, in_class: Bools) -> Mined:
        miner = ClassMiner(items, in_class, self.min_support)
        pure = miner.top_pure(self.max_rules)
        return pure if len(pure.supports) or self.vote == "paper" else miner.purest(self.max_rules)

    def _check_options(self) -> None:
        def whole(value: object) -> tuple[bool, str]:
            return isinstance(value, int | np.integer) and int(value) >= 1, "a whole number from 1 up"

        check_options(
            self,
            vote=(self.vote in ("graded", "paper"), "'graded' or 'paper'"),
            max_rules=whole(self.max_rules),
            min_support=whole(self.min_support),
            max_genes=whole(1 if self.max_genes is None else self.max_genes),
        )


def _discretised(values: Values, genes: Ints) -> tuple[Conditions, Bools]:
    """The genes' items: as conditions, whose margins are z-scores, and as samples × items."""
    cuts, variances = np.empty((2, len(genes)))
    items = np.empty((len(values), 2 * len(genes)), np.bool_)
    for block in gene_blocks(len(genes), len(values)):
        chosen = values[:, genes[block]]
        cuts[block], variances[block] = sign_cuts(chosen), gene_shapes(chosen).variances
        items[:, 2 * block.start : 2 * block.stop] = sign_items(chosen, cuts[block])
    up, bounds = np.tile([True, False], len(genes)), np.repeat(cuts, 2)
    conditions = Conditions.of(
        np.repeat(genes, 2),
        low=np.where(up, bounds, -np.inf),
        high=np.where(up, np.inf, bounds),
        strict=up,
        unit=np.repeat(np.sqrt(variances), 2),
    )
    return conditions, items


def _sparse(itemsets: Words, width: int) -> csr_array:
    """Rules × items."""
    offsets = np.append(0, sizes(itemsets).cumsum())
    positions = np.empty(offsets[-1], np.int32)
    list_members(itemsets, positions)
    return csr_array((np.ones(len(positions), np.float32), positions, offsets), shape=(len(itemsets), width))


def _fit_notes(
    genes: int, classes: Sequence[Any], class_sizes: Ints, mined: Sequence[Mined], max_rules: int
) -> list[str]:
    """How many genes and rules were kept, down to which support, and where the search was cut short."""
    notes = [f"StatBicRM selected {counted(genes, 'gene')}."]
    if genes:
        notes += [_class_note(*facts, max_rules) for facts in zip(classes, class_sizes, mined, strict=True)]
    if not any(len(found.supports) for found in mined):
        notes.append("With no rules, every sample is given the largest class.")
    return notes


def _class_note(name: Any, size: int, found: Mined, max_rules: int) -> str:
    count = len(found.supports)
    if not count:
        return f"Class {name} has no rule: no pattern of its own was found in min_support of its samples."
    kept = "the limit set by max_rules" if count == max_rules else "all that were found"
    note = (
        f"Class {name} has {counted(count, 'rule')} ({kept}), "
        f"matching at least {found.supports[-1]} of its {size} samples."
    )
    if found.misses.any():
        return f"{note} No pattern was found in this class alone, so its rules match some other samples too."
    if found.unsearched:
        return (
            f"{note} Patterns of fewer than {found.unsearched} samples were too many to search in full; "
            "such rules were grown greedily, and better ones may exist."
        )
    return note
