"""Rules in words."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rulomics.rules.conditions import NO_GENE
from rulomics.rules.model import RuleModel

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
    return [
        Rule(tuple(conditions[at] for at in members.indices[start:end]), classes[label], float(weight))
        for (start, end), label, weight in zip(
            pairwise(members.indptr), model.labels, model.weights, strict=True
        )
    ]


def rules_text(title: str, rules: Sequence[Rule]) -> str:
    """How a model prints: its first rules under a title."""
    lines = [title, *(f"  {rule}  (weight {rule.weight:.3g})" for rule in rules[:_RULES_PRINTED])]
    if len(rules) > _RULES_PRINTED:
        lines.append(f"  and {len(rules) - _RULES_PRINTED} more")
    return "\n".join(lines)


def display_names(genes: Collection[str], symbols: Collection[str]) -> list[str]:
    """Each gene's symbol, with its id added where two share the symbol; the id alone without one."""
    uses = Counter(symbols)
    return [
        gene if not symbol else symbol if uses[symbol] == 1 else f"{symbol} [{gene}]"
        for gene, symbol in zip(genes, symbols, strict=True)
    ]


def _number(value: float) -> str:
    return np.format_float_positional(value, precision=5, unique=True, fractional=False, trim="-")
