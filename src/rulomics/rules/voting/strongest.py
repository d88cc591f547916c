"""The heaviest rule that covers a sample decides; if none does, the nearest rule decides."""

from typing import TYPE_CHECKING

import numpy as np

from rulomics.arrays import Floats

if TYPE_CHECKING:
    from rulomics.rules.model import RuleModel


def scores(model: "RuleModel", values: Floats) -> Floats:
    """A rule's distance is the sum of the units by which its conditions are missed; a missing value is 1."""
    misses = np.nan_to_num(np.maximum(-model.conditions.margins(values), 0), nan=1.0)
    distances = (model.members @ misses.T).T
    strengths = np.where(distances == 0, 2 + model.weights, 1 / (1 + distances))
    best = np.zeros((len(values), len(model.priors)))
    np.maximum.at(best.T, model.labels, strengths.T)
    best *= 1 + 1e-12 * model.priors  # a tie goes to the larger class
    return best / best.sum(axis=1, keepdims=True)
