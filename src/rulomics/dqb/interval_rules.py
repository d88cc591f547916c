"""DQB as published: one rule for each class, whose intervals lie within the class's own range."""

from collections.abc import Iterator

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.dqb.colony import Colony
from rulomics.dqb.exact import fittest_rule
from rulomics.dqb.space import Found, Space, rule_model
from rulomics.rules.model import RuleModel

# The exact search may spend this many word operations per trial of the colony: a tenth of the colony's time.
_PROOF_SHARE = 2


def published_models(
    values: Floats,
    labels: Ints,
    items: int,
    colony: Colony,
    rng: np.random.Generator,
    mix: float | None = None,
) -> Iterator[RuleModel]:
    """An endless series of independent runs on the same samples and genes.

    A rule weighs `mix` × fitness + (1 − `mix`) × sensitivity. Unless given, each run draws its `mix`.
    """
    classes = [labels == label for label in range(labels.max() + 1)]
    spaces = [Space.of(values, members) for members in classes]
    budget = _PROOF_SHARE * colony.bees * colony.cycles
    optima = [fittest_rule(values, members, items, budget) for members in classes]
    ceilings = [optimum.fitness if optimum else 1.0 for optimum in optima]
    ranges = np.fmax.reduce(values) - np.fmin.reduce(values)
    units = np.where(ranges > 0, ranges, 1.0)
    while True:
        rules = [
            colony.search(space, items, rng, ceiling) for space, ceiling in zip(spaces, ceilings, strict=True)
        ]
        share = rng.random() if mix is None else mix
        weights = [
            share * rule.fitness + (1 - share) * _sensitivity(rule, values[members])
            for rule, members in zip(rules, classes, strict=True)
        ]
        yield rule_model(rules, np.arange(len(rules)), np.array(weights), units, labels, "strongest")


def _sensitivity(rule: Found, own: Floats) -> float:
    return ((rule.low <= own[:, rule.genes]) & (own[:, rule.genes] <= rule.high)).all(axis=1).mean()
