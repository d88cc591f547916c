"""StatBicRM's votes: the paper's, by the rules that match, and a graded one in which every rule has a say."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from rulomics.arrays import Floats, Ints
from rulomics.samples import Values

if TYPE_CHECKING:
    from rulomics.rules.model import RuleModel

_TIE_BREAK = 1e-9


def scores(model: "RuleModel", values: Floats) -> Floats:
    """The graded vote goes to the class whose typical evidence, its profile, is nearest to the sample's."""
    if model.parameters["vote"] == "paper":
        return _paper_scores(model, values)
    evidence = (_agreement(model, values) - model.parameters["centres"]) * model.parameters["slopes"]
    distances = np.square(evidence[:, None] - model.parameters["profiles"]).sum(axis=2)
    return softmax(_TIE_BREAK * model.priors - distances / 4, axis=1)


def calibrated(model: "RuleModel", values: Values, labels: Ints) -> "RuleModel":
    """The model with each class's agreement scaled: on average +1 in its own samples and −1 in the rest.

    Profiles let a class that lies between two others, with poor rules of its own, be known by theirs.
    """
    compact, genes = model.compacted()
    agreement, own = _agreement(compact, values[:, genes]), np.eye(len(model.priors), dtype=np.bool_)[labels]
    inside, outside = agreement.mean(axis=0, where=own), agreement.mean(axis=0, where=~own)
    centres = (inside + outside) / 2
    slopes = np.divide(2, inside - outside, out=np.zeros(len(inside)), where=inside > outside)
    profiles = ((own / own.sum(axis=0)).T @ agreement - centres) * slopes
    scaling = {"centres": centres.tolist(), "slopes": slopes.tolist(), "profiles": profiles.tolist()}
    return replace(model, parameters=model.parameters | scaling)


def _agreement(model: "RuleModel", values: Floats) -> Floats:
    """Samples × classes: how far the conditions of the class's rules hold, summed with the rules' weights."""
    votes = _votes(model) / np.diff(model.members.indptr)[:, None]
    return np.nan_to_num(np.tanh(model.conditions.margins(values))) @ (model.members.T @ votes)


def _paper_scores(model: "RuleModel", values: Floats) -> Floats:
    """Matching rules add their weights; a tie goes to the best matching rule, then to the larger class.

    A sample that no rule matches gets the class of the rule that matches most of `values`.
    """
    fired, votes = model.fired(values), _votes(model)
    best = np.stack([(fired * column).max(axis=1) for column in votes.T], axis=1)
    totals = np.round(fired @ votes, 9) + _TIE_BREAK * (best + 1e-3 * model.priors)
    totals[~fired.any(axis=1), model.labels[fired.sum(axis=0).argmax()]] += 2 * _TIE_BREAK
    return totals / totals.sum(axis=1, keepdims=True)


def _votes(model: "RuleModel") -> Floats:
    """Rules × classes: each rule's weight, in the column of its class."""
    return np.eye(len(model.priors))[model.labels] * model.weights[:, None]
