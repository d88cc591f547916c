"""The panel's vote: for a rule's class where the rule holds, against it where the rule fails."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from rulomics.arrays import Floats
from rulomics.samples import Values

if TYPE_CHECKING:
    from rulomics.rules.model import RuleModel

_DIGITS = 9  # what lies beyond is rounding error, which must not decide a tie


def votes(model: "RuleModel", values: Values) -> Floats:
    """Samples × classes: the sum of each rule's weight times its margin, which is limited to ±1.

    A rule has one condition. Exactly on its cut it just fails, and with a value missing it abstains.
    """
    margins = model.conditions.margins(values)[:, model.members.indices].clip(-1, 1).round(_DIGITS)
    margins[margins == 0] = -(10.0**-_DIGITS)
    margins[np.isnan(margins)] = 0
    totals = np.zeros((len(values), len(model.priors)))
    for label, vote in zip(model.labels, (margins * model.weights).T, strict=True):
        totals[:, label] += vote
    return totals


def scores(model: "RuleModel", values: Floats) -> Floats:
    """The softmax of the votes."""
    return softmax(votes(model, values), axis=1)
