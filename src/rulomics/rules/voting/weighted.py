"""Rules that fire add their weight to their class."""

from typing import TYPE_CHECKING

import numpy as np

from rulomics.arrays import Floats

if TYPE_CHECKING:
    from rulomics.rules.model import RuleModel


def scores(model: "RuleModel", values: Floats) -> Floats:
    votes = (model.fired(values) * model.weights) @ np.eye(len(model.priors))[model.labels]
    votes += 1e-9 * model.priors
    return votes / votes.sum(axis=1, keepdims=True)
