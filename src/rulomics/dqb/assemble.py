"""From the colony's rules to the shared rule model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.dqb.space import Found
from rulomics.rules.conditions import Conditions
from rulomics.rules.model import RuleModel, membership


def rule_model(
    rules: Sequence[Found], classes: Ints, weights: Floats, units: Floats, labels: Ints, voting: str
) -> RuleModel:
    """The rules, of the given `classes`, heaviest first. `units` is per gene, and `labels` per sample."""
    order = np.argsort(-weights, kind="stable")
    ranked = [rules[at] for at in order]
    genes = np.array([gene for rule in ranked for gene in rule.genes], dtype=np.intp)
    low, high = [low for rule in ranked for low in rule.low], [high for rule in ranked for high in rule.high]
    ends = np.cumsum([0, *(len(rule.genes) for rule in ranked)])
    members = membership([range(start, end) for start, end in pairwise(ends)], len(genes))
    conditions = Conditions.of(genes, low=low, high=high, unit=units[genes])
    return RuleModel(
        conditions, members, classes[order], weights[order], np.bincount(labels) / len(labels), voting
    )
