"""The panel as a scikit-learn estimator."""

from typing import Self

import numpy as np
from sklearn.base import clone

from rulomics.arrays import Floats, Ints
from rulomics.rules.conditions import Conditions
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.model import RuleModel, membership
from rulomics.stats.ranking import best_genes


class RulePanel(RuleClassifier):
    """A few weighted rules, each on the difference between two genes of one sample."""

    def __init__(self, max_genes: int | None = None, random_state: int | None = 0) -> None:
        self.max_genes = max_genes
        self.random_state = random_state

    def preselect(self, values: Floats, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        return best_genes(values, labels, 200), clone(self)

    def _learn(self, values: Floats, labels: Ints, groups: Ints | None) -> RuleModel:
        self.notes_: list[str] = []
        columns = best_genes(values, labels, 200)
        pool = values[:, columns]
        pool = np.where(np.isnan(pool), np.nanmean(pool, axis=0), pool)
        classes = labels.max() + 1
        free = np.ones(len(columns), dtype=bool)
        rules = []
        for turn in range(min(self.max_genes or 5 * classes, len(columns)) // 2):
            inside = labels == turn % classes
            own, rest = pool[inside].mean(axis=0), pool[~inside].mean(axis=0)
            residuals = pool - np.where(inside[:, None], own, rest)
            products = residuals.T @ residuals / len(pool)
            spread = np.sqrt(np.abs(np.add.outer(products.diagonal(), products.diagonal()) - 2 * products))
            spread += np.median(spread) + 1e-9
            effect = np.subtract.outer(own - rest, own - rest) / spread
            gene, minus = divmod(np.where(np.outer(free, free), effect, -np.inf).argmax(), len(columns))
            free[[gene, minus]] = False
            cut = ((own + rest)[gene] - (own + rest)[minus]) / 2
            rules.append((columns[gene], columns[minus], cut, spread[gene, minus], turn % classes))
        genes, minuses, cuts, units, own_labels = np.array(rules).reshape(-1, 5).T
        return RuleModel(
            Conditions.of(genes, minus=minuses, low=cuts, strict=True, unit=units),
            membership(np.arange(len(rules))[:, None], len(rules)),
            own_labels.astype(np.intp),
            np.ones(len(rules)),
            np.bincount(labels) / len(labels),
            "soft",
        )
