"""A rule votes for its class where it holds and against it where it fails, the more the further from its cut."""

from typing import TYPE_CHECKING

import numpy as np

from rulomics.arrays import Floats

if TYPE_CHECKING:
    from rulomics.rules.model import RuleModel


def scores(model: "RuleModel", values: Floats) -> Floats:
    margins = np.minimum.reduceat(
        model.conditions.margins(values)[:, model.members.indices], model.members.indptr[:-1], axis=1
    )
    votes = np.zeros((len(values), len(model.priors)))
    for label, vote in zip(model.labels, (np.nan_to_num(np.tanh(margins)) * model.weights).T, strict=True):
        votes[:, label] += vote
    odds = np.exp(votes - votes.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
