"""The panel as a scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags

from rulomics.arrays import Ints
from rulomics.errors import InputError
from rulomics.panel.calibration import FOLDS, LEAST_SCALE, best_scale, deal_folds
from rulomics.panel.contrasts import class_weights
from rulomics.panel.pairs import candidate_genes, learn_panels
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.model import RuleModel, votes
from rulomics.samples import Values

_TWO_CLASS_GENES = 10
_GENES_PER_CLASS = 8
_LARGEST_LOG = 100


class RulePanel(RuleClassifier):
    """A few weighted rules, each on the difference between two genes' log values in one sample.

    Adding a constant to a sample's values changes nothing. `predict_proba` is calibrated for classes
    that are equally common, so `predict` aims at balanced accuracy.

    Parameters
    ----------
    max_genes : int, optional
        The most genes that the rules read: by default 10 for two classes, and 8 a class for more.
    random_state : int, optional
        Deals the inner folds that calibrate the scores. It changes no rule and no prediction.

    Attributes
    ----------
    notes_ : list of str
        How the rules vote, and anything unusual in the fit.
    """

    reads_in_place = True

    def __init__(self, max_genes: int | None = None, random_state: int | None = 0) -> None:
        self.max_genes = max_genes
        self.random_state = random_state

    def preselect(self, values: Values, labels: Ints, groups: Ints | None) -> tuple[Ints, Self]:
        patients = np.arange(len(labels)) if groups is None else groups
        weights = class_weights(labels, patients, np.ones(len(labels), dtype=bool))
        return candidate_genes(values, weights, self._budget(len(weights))), clone(self)

    def rule_details(self) -> pd.DataFrame:
        """How far from its cut a difference must lie for the rule to cast its whole weight."""
        return pd.DataFrame({"full_vote_at": self.model_.members @ self.model_.conditions.unit})

    def _learn(self, values: Values, labels: Ints, groups: Ints | None) -> RuleModel:
        patients = np.arange(len(labels)) if groups is None else groups
        folds = deal_folds(labels, patients, np.random.default_rng(self.random_state))
        weights = class_weights(labels, patients, folds >= 0)
        inner = {fold: class_weights(labels, patients, folds != fold) for fold in range(FOLDS)}
        inner = {fold: part for fold, part in inner.items() if part.any(axis=1).all() and fold in folds}
        model, *inner_models = learn_panels(values, [weights, *inner.values()], self._budget(len(weights)))

        held_out = np.zeros(weights.T.shape)
        for fold, inner_model in zip(inner, inner_models, strict=True):
            held_out[folds == fold] = votes(inner_model, values)[folds == fold]
        scale = best_scale(held_out, weights)
        self.notes_ = self._notes(model, values, scale)
        return replace(model, weights=scale * model.weights)

    def _budget(self, classes: int) -> int:
        if self.max_genes is None:
            return _TWO_CLASS_GENES if classes == 2 else _GENES_PER_CLASS * classes
        if not isinstance(self.max_genes, Integral) or self.max_genes < 2:
            raise InputError(f"max_genes is {self.max_genes!r}. A rule reads two genes, so give 2 or more.")
        return int(self.max_genes)

    def _notes(self, model: RuleModel, values: Values, scale: float) -> list[str]:
        if not len(model):
            return ["The panel has no rules, as no difference between two genes tells the classes apart."]
        notes = [
            "A rule votes for its class where it holds and against it where it fails. Its vote grows with "
            "the distance from the cut, up to its weight; with a value missing it abstains. "
            "Scores are probabilities for classes that are equally common."
        ]
        if scale == LEAST_SCALE:
            notes.append(
                "Training samples that were held out gave no evidence that such rules beat chance, "
                "so the weights are near zero and every score is near chance."
            )
        if len(self.classes_) > 2 and len(bare := np.delete(self.classes_, model.labels)):
            notes.append(
                f"No rule names {', '.join(map(str, bare))}. Such a class is predicted only where the "
                "other classes' rules fail, and two such cannot be told apart. Raise max_genes."
            )
        if np.nanmax(values[:, model.conditions.gene]) > _LARGEST_LOG:
            notes.append(
                "The values do not look logged. Only on a log scale do differences cancel intensity."
            )
        return notes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's toy data has two columns: one difference
        return tags
