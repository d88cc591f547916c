"""DQB's default form: a few open-ended rules for each class, on different genes, that vote.

The published rules hug the training samples, so new samples often fall just outside them. Here a
bound is open on the side away from the other classes, and lies where the margin is widest.
"""

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.colony import Colony
from rulomics.dqb.space import Found, Space, rule_model
from rulomics.rules.model import RuleModel
from rulomics.samples import Values
from rulomics.stats.blocks import ratio
from rulomics.stats.moments import Moments, class_moments
from rulomics.stats.ranking import best_by_moments, smallest

_SHORTLIST_PER_CLASS = 100
_UNEVEN_PER_CLASS = 10
_CANDIDATES_PER_ITEM = 3
_MIN_SHARE = 0.8  # a further rule's least fitness, as a share of its class's first rule's
_MIN_ITEM_GAIN = 0.005  # the fitness that a further item must add
_CLASS_WEIGHT = 2.0  # of all of a class's rules together; two classes' scores then span 0.03% to 99.97%
_GRID = np.linspace(0, 1, 41)


def committee_genes(values: Values, labels: Ints, items: int) -> tuple[Ints, int]:
    """The columns for `items` items a class, and how many of them CFS chose.

    CFS chooses within a shortlist by effect size and by uneven spread. The best others make up the number.
    """
    classes = labels.max() + 1
    wanted = _CANDIDATES_PER_ITEM * items * classes
    moments = class_moments(values, labels)
    shortlist = best_by_moments(moments, max(_SHORTLIST_PER_CLASS * classes, wanted))
    shortlist = np.append(shortlist, _uneven_genes(moments, shortlist))
    chosen, merit = cfs_genes(values[:, shortlist], labels) if len(shortlist) else (shortlist, 0.0)
    chosen = chosen if merit else chosen[:0]
    others = np.delete(shortlist, chosen)[: max(wanted - len(chosen), 0)]
    return np.union1d(shortlist[chosen], others), len(chosen)


def _uneven_genes(moments: Moments, listed: Ints) -> Ints:
    """The unlisted genes in which one class is narrowest beside the others. An interval can tell it
    from a class that is sometimes higher and sometimes lower, although their means are equal."""
    shares = ratio(np.fmin.reduce(_upper_variances(moments)), moments.pooled_variances)
    shares[listed] = 1
    uneven = np.flatnonzero(shares < 1)
    return uneven[smallest(shares[uneven], _UNEVEN_PER_CLASS * len(moments.means))]


def _upper_variances(moments: Moments) -> Floats:
    """Each class's variances, three standard errors up: a few samples can be close together by chance."""
    return moments.variances * np.exp(3 * np.sqrt(2 / np.maximum(moments.counts - 1, 1)))


def committee_model(
    values: Floats, labels: Ints, items: int, rules: int, colony: Colony, rng: np.random.Generator
) -> RuleModel:
    """Up to `rules` rules for each class, of up to `items` items each.

    The classes take turns. A class's first rule may use any gene, and later ones only unused genes.
    """
    moments = class_moments(values, labels)
    units = _units(moments, class_moments(values, 0 * labels).variances[0])
    searches = {
        label: _ClassSearch(
            values, units, labels == label, *_candidates(moments, units, label, items * rules)
        )
        for label in range(labels.max() + 1)
    }
    unused = np.ones(values.shape[1], dtype=bool)
    found: list[Found] = []
    classes: list[int] = []
    for turn in range(rules):
        for label, search in searches.items():
            rule = search.rule(unused | (turn == 0), items, colony, rng)
            if rule and (not turn or rule.fitness >= _MIN_SHARE * found[classes.index(label)].fitness):
                unused[rule.genes] = False
                found.append(rule)
                classes.append(label)
    fitness, voters = np.array([rule.fitness for rule in found]), np.array(classes, dtype=np.intp)
    weights = _CLASS_WEIGHT * fitness / np.bincount(voters, fitness)[voters]
    return rule_model(found, voters, weights, units, labels, "graded")


def _units(moments: Moments, overall_variances: Floats) -> Floats:
    """What counts as a margin of 1: about a standard deviation within the classes. A wide class must
    not blur the bounds of a narrow one, and a share of the overall variance keeps the unit above zero."""
    within = np.fmin(moments.pooled_variances, np.fmin.reduce(_upper_variances(moments)))
    variances = within + 0.1 * overall_variances
    return np.sqrt(np.where(variances > 0, variances, 1.0))


def _candidates(moments: Moments, units: Floats, label: int, items: int) -> tuple[Ints, Floats]:
    """Genes, each with a sign that puts the class above others: those that stand out from all
    classes, and those that stand out from a single one, which a class between two others needs.
    Against a much wider class, both signs of a gene gain."""
    means = moments.means / units
    gaps = np.nan_to_num(means[label] - np.delete(means, label, axis=0))
    wider = np.sqrt(np.delete(moments.variances, label, axis=0)) - np.sqrt(_upper_variances(moments)[label])
    wider = np.fmax(wider / units, 0)
    gaps = np.maximum(np.hstack([wider + gaps, wider - gaps]), 0)
    ranks = np.argsort(np.argsort(-np.vstack([gaps.mean(axis=0), gaps]), kind="stable"))
    order = np.argsort(np.minimum(ranks[0], len(gaps) * ranks[1:].min(axis=0)), kind="stable")
    chosen = order[gaps.any(axis=0)[order]][: _CANDIDATES_PER_ITEM * items]
    return chosen % means.shape[1], np.where(chosen < means.shape[1], 1.0, -1.0)


class _ClassSearch:
    """One class's candidates, scaled and turned so that every item reads `value ≥ bound`."""

    def __init__(self, values: Floats, units: Floats, members: Bools, genes: Ints, signs: Floats) -> None:
        self._genes, self._members, self._scales = genes, members, signs * units[genes]
        self._values = values[:, genes] / self._scales
        self._space = Space.of(self._values, members, open_above=True)

    def rule(self, usable: Bools, items: int, colony: Colony, rng: np.random.Generator) -> Found | None:
        """The colony's rule on the `usable` genes, with its bounds refined; None without a candidate."""
        allowed = np.flatnonzero(usable[self._genes])
        if not len(allowed):
            return None
        found = colony.search(self._space.take(allowed), min(items, len(allowed)), rng)
        chosen = allowed[found.genes]
        bounds, fitness = _refined_bounds(self._values[:, chosen], self._members, found.low)
        chosen, bounds = chosen[bounds > -np.inf], bounds[bounds > -np.inf]
        bounds, up = bounds * self._scales[chosen], self._scales[chosen] > 0
        genes, at = np.unique(self._genes[chosen], return_inverse=True)  # both signs make one interval
        low, high = np.full(len(genes), -np.inf), np.full(len(genes), np.inf)
        low[at[up]], high[at[~up]] = bounds[up], bounds[~up]
        return Found(genes, low, high, fitness)


def _refined_bounds(values: Floats, members: Bools, bounds: Floats) -> tuple[Floats, float]:
    """Move each bound in turn to where the fitness is highest if items hold by degrees, as they do
    in the vote. An item that adds nothing gets the bound −inf."""
    bounds = bounds.copy()
    shares = np.stack([members / members.sum(), ~members / np.sum(~members)])
    lowest = np.nanmean(values[~members], axis=0) - np.nanstd(values[~members], axis=0) - 0.5
    highest = np.nanmean(values[members], axis=0) + 0.5
    grids = lowest[:, None] + _GRID * (highest - lowest)[:, None]
    on_grids = _memberships(values.T[:, :, None] - grids[:, None, :])
    memberships = _memberships(values - bounds)
    for may_drop in (False, True):
        for item in range(len(bounds)):
            memberships[:, item] = 1.0
            others = shares * memberships.prod(axis=1)
            fitnesses, without = _fitness(others @ on_grids[item]), _fitness(others.sum(axis=1))
            best = fitnesses.argmax()
            if may_drop and fitnesses[best] < without + _MIN_ITEM_GAIN and np.isfinite(bounds).sum() > 1:
                bounds[item] = -np.inf
            else:
                bounds[item], memberships[:, item] = grids[item, best], on_grids[item, :, best]
    return bounds, float(_fitness(shares @ memberships.prod(axis=1)))


def _fitness(covered: Floats) -> Floats:
    """From the shares of the class and of the other samples that a rule covers."""
    return covered[0] * (1 - covered[1])


def _memberships(margins: Floats) -> Floats:
    """How far an item holds, from 0 to 1. A missing value is halfway."""
    return (1 + np.tanh(np.where(np.isnan(margins), 0, margins))) / 2
