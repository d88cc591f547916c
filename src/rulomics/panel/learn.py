"""From weighted samples to a panel whose weights sum to 1."""

from collections.abc import Sequence

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import contrasts
from rulomics.panel.pairs import Pairs, find_pairs
from rulomics.panel.shortlist import shortlists
from rulomics.rules.conditions import Conditions
from rulomics.rules.model import RuleModel, membership
from rulomics.samples import Samples, Values

_SHORTLIST = 50  # genes from either end of the ranking


def candidate_genes(values: Values, weights: Floats, max_genes: int) -> Ints:
    """The columns from which a panel would take its pairs."""
    lists = shortlists(Samples.of(values), contrasts(weights), max(_SHORTLIST, max_genes))
    return np.unique([shortlist.columns for shortlist in lists])


def learn_panels(values: Values, weightings: Sequence[Floats], max_genes: int) -> list[RuleModel]:
    """A panel for each set of `class_weights`. They share one pass over the matrix, and nothing else."""
    samples = Samples.of(values)
    by_panel = np.stack([contrasts(weights) for weights in weightings])
    lists = iter(shortlists(samples, np.concatenate(by_panel), max(_SHORTLIST, max_genes)))
    counts = np.bincount(np.arange(max_genes // 2) % by_panel.shape[1], minlength=by_panel.shape[1])
    panels = []
    for weights, own in zip(weightings, by_panel, strict=True):
        by_class = [
            find_pairs(samples, contrast, np.delete(weights, label, axis=0), next(lists), counts[label])
            for label, contrast in enumerate(own)
        ]
        panels.append(_panel(by_class))
    return panels


def _panel(by_class: list[Pairs]) -> RuleModel:
    labels = np.repeat(np.arange(len(by_class)), [len(pairs.gene) for pairs in by_class])
    columns = [*map(np.concatenate, zip(*by_class, strict=True)), labels]
    order = np.argsort(-np.concatenate([pairs.weight for pairs in by_class]), kind="stable")
    gene, minus, cut, unit, weights, labels = (column[order] for column in columns)
    if len(by_class) == 1:
        # Against one class is for the other, so every second rule is turned round to name that one.
        labels = np.arange(len(order)) % 2
        gene, minus, cut = (
            np.where(labels, minus, gene),
            np.where(labels, gene, minus),
            cut * (1 - 2 * labels),
        )
    classes = max(len(by_class), 2)
    return RuleModel(
        conditions=Conditions.of(gene, minus=minus, low=_rounded(cut, unit), strict=True, unit=unit),
        members=membership([[at] for at in range(len(order))], len(order)),
        labels=labels,
        weights=weights / weights.sum(),
        priors=np.full(classes, 1 / classes),
        voting="soft",
    )


def _rounded(cuts: Floats, units: Floats) -> list[float]:
    """Cuts to within 1/40 of their units, so that the number people read is the number that is used."""
    digits = np.ceil(-np.log10(units / 20)).astype(int)
    return [round(cut, places) + 0.0 for cut, places in zip(cuts.tolist(), digits.tolist(), strict=True)]
