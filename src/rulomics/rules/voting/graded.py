"""A rule votes for its class where it holds and against it where it fails, the more the wider its margin."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from rulomics.arrays import Floats

if TYPE_CHECKING:
    from rulomics.rules.model import RuleModel


def scores(model: "RuleModel", values: Floats) -> Floats:
    """The softmax of each class's sum of weight × tanh(margin).

    A rule's margin is that of its weakest condition. A missing value has the margin 0, so it can
    silence a rule that would hold, and cannot save one that fails.
    """
    grades = np.nan_to_num(np.tanh(model.conditions.margins(values)))
    weakest = np.minimum.reduceat(grades[:, model.members.indices], model.members.indptr[:-1], axis=1)
    votes = np.zeros((len(values), len(model.priors)))
    np.add.at(votes.T, model.labels, (weakest * model.weights).T)
    return softmax(votes + 1e-12 * model.priors, axis=1)  # a tie goes to the larger class
