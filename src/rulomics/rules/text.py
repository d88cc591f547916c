"""Rules in words."""

import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any

import numpy as np

from rulomics.arrays import Floats
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.model import RuleModel, rule_votes

_RULES_PRINTED = 20


@dataclass(frozen=True)
class Condition:
    """`low ≤ gene − minus ≤ high`, with the genes' names."""

    gene: Any
    minus: Any | None
    low: float
    high: float
    strict: bool

    @property
    def quantity(self) -> str:
        return f"{self.gene}" if self.minus is None else f"{self.gene} − {self.minus}"

    def __str__(self) -> str:
        if self.low == -np.inf:
            return f"{self.quantity} ≤ {_number(self.high)}"
        if self.high == np.inf:
            return f"{self.quantity} {'>' if self.strict else '≥'} {_number(self.low)}"
        return f"{_number(self.low)} {'<' if self.strict else '≤'} {self.quantity} ≤ {_number(self.high)}"


@dataclass(frozen=True)
class Rule:
    """A conjunction of conditions that votes for a class."""

    conditions: tuple[Condition, ...]
    label: Any
    weight: float
    #: Of a panel's rule: the distance from its cut at which it casts its whole weight.
    full_vote_at: float | None = None

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.conditions))} → {self.label}"

    __repr__ = __str__


def named_rules(model: RuleModel, genes: Sequence[Any], classes: Sequence[Any]) -> list[Rule]:
    """The model's rules in their readable form, with `genes` and `classes` in place of positions."""
    table, members = model.conditions, model.readable
    conditions = {
        at: Condition(
            genes[table.gene[at]],
            None if table.minus[at] == NO_GENE else genes[table.minus[at]],
            float(table.low[at]),
            float(table.high[at]),
            bool(table.strict[at]),
        )
        for at in np.unique(members.indices).tolist()
    }
    units = (
        table.unit[members.indices[members.indptr[:-1]]].tolist()
        if model.voting == "soft"
        else [None] * len(model)
    )
    return [
        Rule(tuple(conditions[at] for at in members.indices[start:end]), classes[label], float(weight), unit)
        for (start, end), label, weight, unit in zip(
            pairwise(members.indptr), model.labels, model.weights, units, strict=True
        )
    ]


def rules_text(title: str, rules: Sequence[Rule], voting: str) -> str:
    """How a model prints. All of a panel is shown, so that its calls can be worked out by hand."""
    shown = [rule for at, rule in enumerate(rules) if at < _RULES_PRINTED or rule.full_vote_at]
    lines = [title]
    for rule in shown:
        if rule.full_vote_at:
            lines.append(
                f"  {rule}  (weight {_number(rule.weight)}, full_vote_at {_number(rule.full_vote_at)})"
            )
        else:
            lines.append(f"  {rule}  (weight {rule.weight:.3g})")
    if len(rules) > len(shown):
        lines.append(f"  and {len(rules) - len(shown)} more")
    return "\n".join([*lines, *textwrap.wrap(voting, 100)])


def voting_text(model: RuleModel, classes: Sequence[Any], no_call_below: float | None = None) -> str:
    """How the rules become a score and a call."""
    if not len(model):
        return "There are no rules, so all samples get the same class."
    if model.voting != "soft":
        text = (
            "A call cannot be worked out from this list alone: rules may be shown in short, and one that "
            "nearly holds can have a say. model.json has them all in full."
        )
    else:
        text = (
            "A rule's vote for its class is weight × (difference − cut) / full_vote_at, limited to ± weight; "
            "with a value missing it is 0. A class's score is exp(the sum of its votes), divided by the "
            "total of that over the classes. "
        )
        if threshold := model.parameters.get("threshold"):
            text += (
                f"The call is {classes[threshold['label']]} if its score is {threshold['score']:g} or "
                f"more, which aims at a {threshold['target']} of {100 * threshold['value']:g}%."
            )
        else:
            text += "The call is the class with the highest score."
    if no_call_below:
        text += f" There is no call if the called class's score is under {no_call_below:g}."
    return text


def grounds(model: RuleModel, rules: Sequence[Rule], values: Floats, called: int) -> str:
    """Why one sample, with these `values` of the model's genes, is of the class `called`.

    A panel's rules are all named, each as it stands in the sample and with the size of its vote. Of other
    models, those that hold are; and if none of those is of the called class, its nearest rule.
    """
    if not len(model):
        return ""
    if model.voting == "soft":
        return "; ".join(filter(None, map(_vote_text, rules, rule_votes(model, values[None])[0])))
    fired = model.fired(values[None])[0]
    named = [str(rule) for rule in compress(rules, fired)]
    texts = named[:_RULES_PRINTED] + [f"and {len(named) - _RULES_PRINTED:,} more"] * (
        len(named) > _RULES_PRINTED
    )
    own = np.flatnonzero(model.labels == called)
    if len(own) and not fired[own].any():
        misses = np.nan_to_num(np.maximum(-model.conditions.margins(values[None])[0], 0), nan=1.0)
        texts.insert(0, f"nearest: {rules[own[(model.members @ misses)[own].argmin()]]}")
    return "; ".join(texts) or "the other classes' rules fail"


def _vote_text(rule: Rule, vote: float) -> str:
    (condition,) = rule.conditions
    if vote > 0:
        return f"{rule} ({vote:.3g})"
    return f"{condition.quantity} ≤ {_number(condition.low)} → not {rule.label} ({-vote:.3g})" if vote else ""


def display_names(genes: Collection[str], symbols: Collection[str]) -> list[str]:
    """Each gene's symbol, with its id added where two share the symbol; the id alone without one."""
    uses = Counter(symbols)
    return [
        gene if not symbol else symbol if uses[symbol] == 1 else f"{symbol} [{gene}]"
        for gene, symbol in zip(genes, symbols, strict=True)
    ]


def _number(value: float) -> str:
    return np.format_float_positional(value, precision=5, unique=True, fractional=False, trim="-")
