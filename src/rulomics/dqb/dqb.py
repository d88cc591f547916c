"""The `DQB` classifier."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import check_random_state

from rulomics.arrays import Floats, Ints
from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.colony import Colony
from rulomics.dqb.committee import committee_genes, committee_model
from rulomics.dqb.interval_rules import published_models
from rulomics.errors import InputError
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.model import RuleModel
from rulomics.samples import Values

_EFFORT = {"committee": Colony(bees=40, cycles=20), "published": Colony(bees=200, cycles=2500)}
_LEAST = {"items": 1, "rules": 1, "bees": 4, "cycles": 1, "limit": 1}
_CHOICES = {"form": tuple(_EFFORT), "search": ("dynamic", "original")}


class DQB(RuleClassifier):
    """Interval rules that a bee colony finds among genes chosen by CFS (Alshamlan 2018).

    Parameters
    ----------
    items : int
        Genes in a rule; the committee drops those that add nothing.
    form : {"committee", "published"}
        The committee is a few open-ended rules a class, which vote. The published form is one rule a
        class, whose intervals lie within the class's range; it does worse on new samples.
    rules : int
        The most rules a class has in the committee.
    bees, cycles : int, optional
        The colony's size and age: unset, 40 and 20 for the committee, else the paper's 200 and 2,500.
    limit : int
        Failed trials after which a scout may replace a rule.
    search : {"dynamic", "original"}
        The paper's local search, or that of the original bee colony.
    mix : float, optional
        In the published form, the share of fitness in a rule's weight; the rest is its sensitivity.
        Unset, it is drawn at random, as in the paper.
    select : bool
        Whether to select genes; if not, the colony gets all columns.
    random_state : int, optional
        Seeds the colony.

    Attributes
    ----------
    notes_ : list of str
        What had to be done differently from the parameters.
    """

    reads_in_place = True

    def __init__(
        self,
        items: int = 2,
        *,
        form: str = "committee",
        rules: int = 5,
        bees: int | None = None,
        cycles: int | None = None,
        limit: int = 10,
        search: str = "dynamic",
        mix: float | None = None,
        select: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.items = items
        self.form = form
        self.rules = rules
        self.bees = bees
        self.cycles = cycles
        self.limit = limit
        self.search = search
        self.mix = mix
        self.select = select
        self.random_state = random_state

    def preselect(self, values: Values, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        return self._select(values, labels)[0], clone(self).set_params(select=False)

    def runs(self, values: Floats, labels: Ints, rng: np.random.Generator) -> Iterator[RuleModel]:
        """An endless series of independent models on all the columns, which share their preparation."""
        effort = _EFFORT[self.form]
        colony = Colony(
            self.bees or effort.bees, self.cycles or effort.cycles, self.limit, self.search == "dynamic"
        )
        if self.form == "published":
            items = min(self.items, values.shape[1])
            yield from published_models(values, labels, items, colony, rng, self.mix)
        while True:
            yield committee_model(values, labels, self.items, self.rules, colony, rng)

    def rule_details(self) -> pd.DataFrame:
        return self._details

    def _learn(self, values: Values, labels: Ints, groups: Ints | None, cohorts: Ints | None) -> RuleModel:
        self._check_parameters()
        every_gene = np.arange(values.shape[1])
        columns, self.notes_ = self._select(values, labels) if self.select else (every_gene, [])
        if 0 < len(columns) < self.items:
            self.notes_.append(
                f"DQB lowered `items` from {self.items} to {len(columns)}, as it had no more genes."
            )
        chosen = values[:, columns]
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        model = next(self.runs(chosen, labels, rng))
        if not len(model):
            self.notes_.append("No gene differs between the classes, so there are no rules.")
        self._details = _details(model, chosen, labels)
        return replace(model, conditions=replace(model.conditions, gene=columns[model.conditions.gene]))

    def _check_parameters(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            unset = value is None and name in ("bees", "cycles")
            if not unset and not (isinstance(value, Integral) and int(value) >= least):
                raise InputError(f"DQB's {name} is {value!r}, and must be a whole number from {least} up.")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"DQB's {name} is {getattr(self, name)!r}, and must be one of {choices}.")
        if self.mix is not None and not 0 <= self.mix <= 1:
            raise InputError(f"DQB's mix is {self.mix!r}, and must be from 0 to 1.")

    def _select(self, values: Values, labels: Ints) -> tuple[Ints, list[str]]:
        """The columns for the colony, and a note if CFS found none."""
        if self.form == "published":
            columns, found = cfs_genes(values, labels)
            instead = "the first gene, as Weka would"
        else:
            columns, found = committee_genes(values, labels, self.items * self.rules)
            instead = "the genes of largest effect"
        note = f"CFS found no gene that splits the classes, so DQB used {instead}."
        return columns, [note] if len(columns) and not found else []


def _details(model: RuleModel, values: Floats, labels: Ints) -> pd.DataFrame:
    """How each rule does against all other classes, on the training samples."""
    fired, own = model.fired(values), labels[:, None] == model.labels
    sensitivity = (fired & own).sum(axis=0) / own.sum(axis=0)
    specificity = (~fired & ~own).sum(axis=0) / (~own).sum(axis=0)
    columns = {"fitness": sensitivity * specificity, "sensitivity": sensitivity, "specificity": specificity}
    return pd.DataFrame(columns | {"accuracy": (fired == own).mean(axis=0)})
