"""Weighted rules over a table of conditions, and how they classify."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from rulomics.arrays import Bools, Floats, Ints
from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.rules.voting import graded, soft, strongest, weighted

VOTING = {
    "graded": graded.scores,
    "soft": soft.scores,
    "strongest": strongest.scores,
    "weighted": weighted.scores,
}


def membership(rules: Sequence[ArrayLike], conditions: int) -> csr_array:
    """Rules × conditions, from each rule's list of conditions."""
    rows = [np.asarray(rule, dtype=np.intp) for rule in rules]
    offsets = np.cumsum([0, *map(len, rows)])
    positions = np.concatenate([np.empty(0, dtype=np.intp), *rows])
    return csr_array((np.ones(len(positions), np.float32), positions, offsets), shape=(len(rows), conditions))


@dataclass(frozen=True, eq=False)
class RuleModel:
    """Rules, best first. Each is a conjunction of conditions with a class and a weight.

    Genes and classes are positions here; `rules.text` and `rules.frozen` give them names.
    """

    conditions: Conditions
    members: csr_array  #: rules × conditions, 1 where the rule has the condition
    labels: Ints  #: each rule's class
    weights: Floats
    priors: Floats  #: each class's share of the training samples
    voting: str  #: a key of `VOTING`
    parameters: dict[str, Any] = field(default_factory=dict)  #: what that vote needs, as JSON values
    short: csr_array | None = None  #: for people: fewer conditions that cover the same training samples

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def readable(self) -> csr_array:
        """Rules × conditions as people are shown them."""
        return self.members if self.short is None else self.short

    def satisfied(self, values: Floats) -> Floats:
        """Samples × rules: the share of each rule's conditions that hold."""
        counts = self.members @ self.conditions.hold(values).T.astype(np.float32)
        return counts.T / np.diff(self.members.indptr).astype(np.float64)

    def fired(self, values: Floats) -> Bools:
        """Samples × rules: whether all of a rule's conditions hold."""
        return self.satisfied(values) == 1

    def scores(self, values: Floats) -> Floats:
        """Samples × classes. A row sums to 1, peaks at the prediction and depends on no other sample."""
        if not len(self):
            return np.tile(self.priors, (len(values), 1))
        return VOTING[self.voting](self, values)

    def best(self, count: int) -> "RuleModel":
        """The first `count` rules of each class, to show or count; they no longer vote as all do."""
        places = np.cumsum(np.eye(len(self.priors), dtype=np.intp)[self.labels], axis=0)
        kept = np.flatnonzero(places[np.arange(len(self)), self.labels] <= count)
        short = None if self.short is None else self.short[kept]
        return replace(
            self,
            members=self.members[kept],
            labels=self.labels[kept],
            weights=self.weights[kept],
            short=short,
        )

    def compacted(self) -> tuple["RuleModel", Ints]:
        """The same rules without unused conditions and genes, and the genes' former positions."""
        used = np.unique(self.members.indices)
        conditions = self.conditions.take(used)
        paired = conditions.minus != NO_GENE
        genes = np.union1d(conditions.gene, conditions.minus[paired])
        conditions = replace(
            conditions,
            gene=np.searchsorted(genes, conditions.gene),
            minus=np.where(paired, np.searchsorted(genes, conditions.minus), NO_GENE),
        )
        model = replace(
            self,
            conditions=conditions,
            members=self.members[:, used],
            short=None if self.short is None else self.short[:, used],
        )
        return model, genes
