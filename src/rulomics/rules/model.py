"""Weighted rules over a table of conditions, and the ways in which they vote."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import softmax

from rulomics.arrays import Bools, Floats, Ints
from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.samples import Values

_DIGITS = 9  # what lies beyond is rounding error, which must not decide a tie
_TIE_BREAK = 1e-9


def membership(rules: Sequence[ArrayLike], conditions: int) -> csr_array:
    """Rules × conditions, from each rule's list of conditions."""
    rows = [np.asarray(rule, dtype=np.intp) for rule in rules]
    offsets = np.cumsum([0, *map(len, rows)])
    positions = np.concatenate([np.empty(0, dtype=np.intp), *rows])
    return csr_array((np.ones(len(positions), np.float32), positions, offsets), shape=(len(rows), conditions))


@dataclass(frozen=True, eq=False)
class RuleModel:
    """Rules, best first. Each is a conjunction of conditions with a class and a weight.

    Genes and classes are positions here; `rules.text` and `rules.frozen` give them names.
    """

    conditions: Conditions
    members: csr_array  #: rules × conditions, 1 where the rule has the condition
    labels: Ints  #: each rule's class
    weights: Floats
    priors: Floats  #: each class's share of the training samples
    voting: str  #: a key of `VOTING`
    parameters: dict[str, Any] = field(default_factory=dict)  #: what that vote needs, as JSON values
    short: csr_array | None = None  #: for people: fewer conditions that cover the same training samples

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def readable(self) -> csr_array:
        """Rules × conditions as people are shown them."""
        return self.members if self.short is None else self.short

    def satisfied(self, values: Floats) -> Floats:
        """Samples × rules: the share of each rule's conditions that hold."""
        counts = self.members @ self.conditions.hold(values).T.astype(np.float32)
        return counts.T / np.diff(self.members.indptr).astype(np.float64)

    def fired(self, values: Floats) -> Bools:
        """Samples × rules: whether all of a rule's conditions hold."""
        return self.satisfied(values) == 1

    def scores(self, values: Floats) -> Floats:
        """Samples × classes. A row sums to 1, peaks at the prediction and depends on no other sample."""
        if not len(self):
            return np.tile(self.priors, (len(values), 1))
        return VOTING[self.voting](self, values)

    def calls(self, scores: Floats) -> Ints:
        """Each sample's class: the one of highest score, or the case from the model's threshold upwards.

        `parameters["threshold"]` holds the case's `label`, the `score`, and the `target` and its `value`.
        """
        if (threshold := self.parameters.get("threshold")) is None:
            return scores.argmax(axis=1)
        case = threshold["label"]
        return np.where(scores[:, case] >= threshold["score"], case, 1 - case)

    def best(self, count: int) -> "RuleModel":
        """The first `count` rules of each class, to show or count; they no longer vote as all do."""
        places = np.cumsum(np.eye(len(self.priors), dtype=np.intp)[self.labels], axis=0)
        kept = np.flatnonzero(places[np.arange(len(self)), self.labels] <= count)
        short = None if self.short is None else self.short[kept]
        return replace(
            self,
            members=self.members[kept],
            labels=self.labels[kept],
            weights=self.weights[kept],
            short=short,
        )

    def compacted(self) -> tuple["RuleModel", Ints]:
        """The same rules without unused conditions and genes, and the genes' former positions."""
        used = np.unique(self.members.indices)
        conditions = self.conditions.take(used)
        paired = conditions.minus != NO_GENE
        genes = np.union1d(conditions.gene, conditions.minus[paired])
        conditions = replace(
            conditions,
            gene=np.searchsorted(genes, conditions.gene),
            minus=np.where(paired, np.searchsorted(genes, conditions.minus), NO_GENE),
        )
        model = replace(
            self,
            conditions=conditions,
            members=self.members[:, used],
            short=None if self.short is None else self.short[:, used],
        )
        return model, genes


def _graded_scores(model: RuleModel, values: Floats) -> Floats:
    """A rule votes for its class where it holds and against where it fails, the more the wider its margin.

    The softmax of each class's sum of weight × tanh(margin).

    A rule's margin is that of its weakest condition. A missing value has the margin 0, so it can
    silence a rule that would hold, and cannot save one that fails.
    """
    grades = np.nan_to_num(np.tanh(model.conditions.margins(values)))
    weakest = np.minimum.reduceat(grades[:, model.members.indices], model.members.indptr[:-1], axis=1)
    totals = np.zeros((len(values), len(model.priors)))
    np.add.at(totals.T, model.labels, (weakest * model.weights).T)
    return softmax(totals + 1e-12 * model.priors, axis=1)  # a tie goes to the larger class


def rule_votes(model: RuleModel, values: Values) -> Floats:
    """Samples × rules: each rule's weight times its margin, which is limited to ±1.

    A rule has one condition. Exactly on its cut it just fails, and with a value missing it abstains.
    """
    margins = model.conditions.margins(values)[:, model.members.indices].clip(-1, 1).round(_DIGITS)
    margins[margins == 0] = -(10.0**-_DIGITS)
    margins[np.isnan(margins)] = 0
    return margins * model.weights


def votes(model: RuleModel, values: Values) -> Floats:
    """Samples × classes: the sum of the votes of each class's rules."""
    totals = np.zeros((len(values), len(model.priors)))
    for label, vote in zip(model.labels, rule_votes(model, values).T, strict=True):
        totals[:, label] += vote
    return totals


def _soft_scores(model: RuleModel, values: Floats) -> Floats:
    """The panel's vote: for a rule's class where the rule holds, against it where the rule fails.

    The softmax of the votes."""
    return softmax(votes(model, values), axis=1)


def _strongest_scores(model: RuleModel, values: Floats) -> Floats:
    """The heaviest rule that covers a sample decides; if none does, the nearest rule decides.

    A rule's distance is the sum of the units by which its conditions are missed; a missing value is 1."""
    misses = np.nan_to_num(np.maximum(-model.conditions.margins(values), 0), nan=1.0)
    distances = (model.members @ misses.T).T
    strengths = np.where(distances == 0, 2 + model.weights, 1 / (1 + distances))
    best = np.zeros((len(values), len(model.priors)))
    np.maximum.at(best.T, model.labels, strengths.T)
    best *= 1 + 1e-12 * model.priors  # a tie goes to the larger class
    return best / best.sum(axis=1, keepdims=True)


def _weighted_scores(model: RuleModel, values: Floats) -> Floats:
    """StatBicRM's votes: the paper's, by the rules that match, and a graded one, in which all have a say.

    The graded vote goes to the class whose typical evidence, its profile, is nearest to the sample's."""
    if model.parameters["vote"] == "paper":
        return _paper_scores(model, values)
    evidence = (_agreement(model, values) - model.parameters["centres"]) * model.parameters["slopes"]
    distances = np.square(evidence[:, None] - model.parameters["profiles"]).sum(axis=2)
    return softmax(_TIE_BREAK * model.priors - distances / 4, axis=1)


def calibrated(model: RuleModel, values: Values, labels: Ints) -> RuleModel:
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


def _agreement(model: RuleModel, values: Floats) -> Floats:
    """Samples × classes: how far the conditions of the class's rules hold, summed with the rules' weights."""
    weights = _class_weights(model) / np.diff(model.members.indptr)[:, None]
    return np.nan_to_num(np.tanh(model.conditions.margins(values))) @ (model.members.T @ weights)


def _paper_scores(model: RuleModel, values: Floats) -> Floats:
    """Matching rules add their weights; a tie goes to the best matching rule, then to the larger class.

    A sample that no rule matches gets the class of the rule that matches most of `values`.
    """
    fired, weights = model.fired(values), _class_weights(model)
    best = np.stack([(fired * column).max(axis=1) for column in weights.T], axis=1)
    totals = np.round(fired @ weights, _DIGITS) + _TIE_BREAK * (best + 1e-3 * model.priors)
    totals[~fired.any(axis=1), model.labels[fired.sum(axis=0).argmax()]] += 2 * _TIE_BREAK
    return totals / totals.sum(axis=1, keepdims=True)


def _class_weights(model: RuleModel) -> Floats:
    """Rules × classes: each rule's weight, in the column of its class."""
    return np.eye(len(model.priors))[model.labels] * model.weights[:, None]


VOTING = {
    "graded": _graded_scores,
    "soft": _soft_scores,
    "strongest": _strongest_scores,
    "weighted": _weighted_scores,
}
