"""StatBicRM (Maulik et al. 2015): rules from the pure biclusters of differential genes."""

from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.utils import check_random_state

from rulomics.arrays import Floats, Ints, Words
from rulomics.discretise.signs import sign_cuts, sign_items
from rulomics.errors import InputError
from rulomics.rules.conditions import Conditions
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.model import RuleModel
from rulomics.rules.voting.weighted import calibrated
from rulomics.statbicrm.incidence import listed, sizes
from rulomics.statbicrm.measures import mean_rank, rank_weights, rule_measures
from rulomics.statbicrm.mining import MIN_ITEMS, top_pure_itemsets
from rulomics.statbicrm.notes import fit_notes
from rulomics.statbicrm.shortening import shortest_forms
from rulomics.stats.moments import gene_shapes
from rulomics.stats.ranking import best_genes
from rulomics.stats.selection import Selection, select_genes

_EFFORT = 1_000_000  # for shortening a class's best rule; its nth rule gets an nth of it


class StatBicRM(RuleClassifier):
    """Selects genes, marks each as above or below its mean, and lets the purest patterns vote."""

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
        select: bool = True,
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

    def preselect(self, values: Floats, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        return self._genes(values, labels, groups), clone(self).set_params(select=False)

    def rule_details(self) -> pd.DataFrame:
        return pd.DataFrame(self._details)

    def _genes(self, values: Floats, labels: Ints, groups: Ints | None) -> Ints:
        """The genes that set any class apart from the rest, best first."""
        self._check_options()
        genes = np.arange(values.shape[1])
        if self.select:
            seed = check_random_state(self.random_state).randint(2**31)
            selection = Selection.from_settings(self.get_params())
            genes = genes[select_genes(values, labels, selection, groups, seed).any(axis=0)]
        return (
            genes[best_genes(values[:, genes], labels, self.max_genes or len(genes))] if len(genes) else genes
        )

    def _learn(self, values: Floats, labels: Ints, groups: Ints | None) -> RuleModel:
        genes = self._genes(values, labels, groups)
        chosen, class_sizes = values[:, genes], np.bincount(labels)
        cuts = sign_cuts(chosen)
        items = sign_items(chosen, cuts)
        mined = [
            top_pure_itemsets(items, labels == label, self.max_rules, self.min_support)
            for label in range(len(class_sizes))
        ]
        self.notes_ = fit_notes(len(genes), self.classes_.tolist(), class_sizes, mined, self.min_support)

        itemsets = np.concatenate([found.itemsets for found in mined])
        supports = np.concatenate([found.supports for found in mined])
        classes = np.repeat(np.arange(len(mined)), [len(found.supports) for found in mined])
        own = class_sizes[classes]
        measures = rule_measures(supports, 0, own - supports, len(labels) - own)
        ranks = mean_rank(measures)
        order = np.argsort(ranks, kind="stable")
        places = np.arange(len(classes)) - np.searchsorted(classes, classes)
        forms, proven = shortest_forms(itemsets, items, _EFFORT // (places + 1))
        members = _sparse(itemsets[order], items.shape[1])
        self._details = {"mean_rank": ranks[order], "closed_length": np.diff(members.indptr)}
        self._details |= {name: column[order] for name, column in ({"shortest": proven} | measures).items()}

        model = RuleModel(
            conditions=_conditions(genes, chosen, cuts),
            members=members,
            labels=classes[order],
            weights=rank_weights(ranks[order]),
            priors=class_sizes / len(labels),
            voting="weighted",
            parameters={"vote": self.vote},
            short=_sparse(forms[order], items.shape[1]),
        )
        return calibrated(model, values, labels) if self.vote == "graded" and len(model) else model

    def _check_options(self) -> None:
        if self.vote not in ("graded", "paper"):
            raise InputError(f"vote is {self.vote!r}; it must be 'graded' or 'paper'.")
        for name, least in (("max_rules", 1), ("min_support", 1), ("max_genes", MIN_ITEMS)):
            value = getattr(self, name)
            if (value, name) != (None, "max_genes") and not (isinstance(value, Integral) and value >= least):
                raise InputError(f"{name} is {value!r}; it must be a whole number from {least} up.")


def _conditions(genes: Ints, chosen: Floats, cuts: Floats) -> Conditions:
    """The items of `sign_items` as conditions, whose margins are z-scores."""
    up, both = np.arange(2 * len(genes)) % 2 == 0, np.repeat(cuts, 2)
    return Conditions.of(
        np.repeat(genes, 2),
        low=np.where(up, both, -np.inf),
        high=np.where(up, np.inf, both),
        strict=up,
        unit=np.repeat(np.sqrt(gene_shapes(chosen)[1]), 2),
    )


def _sparse(itemsets: Words, width: int) -> csr_array:
    """Rules × items."""
    offsets = np.concatenate([[0], np.cumsum(sizes(itemsets))])
    positions = listed(itemsets)
    return csr_array((np.ones(len(positions), np.float32), positions, offsets), shape=(len(itemsets), width))
