"""The panel as a scikit-learn estimator."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils import Tags

from rulomics.arrays import Floats, Ints
from rulomics.errors import InputError
from rulomics.panel.calibration import (
    FOLDS,
    LEAST_SCALE,
    best_scale,
    classes_in_cohorts,
    deal_cohorts,
    deal_folds,
    training_samples,
)
from rulomics.panel.contrasts import Design, count_copies
from rulomics.panel.gene_summary import Cells
from rulomics.panel.pair_rules import candidate_genes, learn_panel, significant
from rulomics.panel.probes import probes_of
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.model import RuleModel, votes
from rulomics.rules.threshold import threshold_for
from rulomics.samples import Samples, Values
from rulomics.words import listed

_TWO_CLASS_GENES = 10
_GENES_PER_CLASS = 8
_LARGEST_LOG = 100


class RulePanel(RuleClassifier):
    """A few weighted rules, each on the difference between two genes' log values in one sample.

    The genes are chosen to carry over to other laboratories and platforms; `fit(X, y, cohorts=...)` learns
    how they differ. Adding a constant to a sample's values changes nothing. `predict_proba` is calibrated
    for classes that are equally common, and without a target `predict` aims at balanced accuracy.

    Parameters
    ----------
    max_genes : int, optional
        The most genes that the rules read: by default 10 for two classes, and 8 a class for more.
    random_state : int, optional
        Deals the inner folds that calibrate the scores and meet a target. It changes no rule.
    include : list of str, optional
        Genes that the rules must read, by symbol or id. They count toward `max_genes`.
    sensitivity, specificity : float, optional
        With two classes, a target for one of them on new samples, such as 0.95. It sets the score from
        which `predict` calls the case.
    case : optional
        The positive class: by default that of the `Dataset` that `X` came from, or else the last.
    calibrate : bool
        False skips the inner folds, unless there is a target. The calls are the same and the fit is
        faster, but the scores are no probabilities.

    Attributes
    ----------
    notes_ : list of str
        How the rules vote, and anything unusual in the fit.

    Examples
    --------
    >>> panel = RulePanel(include=["GBP5"], sensitivity=0.95).fit(data.X, data.y, cohorts=data.cohorts)
    """

    reads_in_place = True
    respects_cohorts = True

    def __init__(
        self,
        max_genes: int | None = None,
        random_state: int | None = 0,
        *,
        include: Sequence[str] | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        case: Any = None,
        calibrate: bool = True,
    ) -> None:
        self.max_genes = max_genes
        self.random_state = random_state
        self.include = include
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.case = case
        self.calibrate = calibrate

    def preselect(
        self, values: Values, labels: Ints, groups: Ints | None, cohorts: Ints | None = None
    ) -> tuple[Ints, Self]:
        samples, cohorts = Samples.of(values), np.zeros(len(labels), np.intp) if cohorts is None else cohorts
        copies = count_copies(labels, np.arange(len(labels)) if groups is None else groups)
        budget = self._budget(labels.max() + 1)
        cells = Cells.of(samples, probes_of(samples, self._included(budget)), labels, cohorts, copies)
        return candidate_genes(cells, Design.of(labels, copies, cohorts, labels >= 0), budget), clone(self)

    def rule_details(self) -> pd.DataFrame:
        """How far from its cut a difference must lie for the rule to cast its whole weight."""
        return pd.DataFrame({"full_vote_at": self.model_.members @ self.model_.conditions.unit})

    def _learn(self, values: Samples, labels: Ints, groups: Ints | None, cohorts: Ints | None) -> RuleModel:
        patients = np.arange(len(labels)) if groups is None else groups
        cohorts = np.zeros(len(labels), np.intp) if cohorts is None else cohorts
        budget, target = self._budget(len(self.classes_)), self._target(values)
        calibrating = self.calibrate or target is not None
        by_cohort = deal_cohorts(labels, patients, cohorts) if calibrating else np.zeros(len(labels), np.intp)
        strata, rng = cohorts * len(self.classes_) + labels, np.random.default_rng(self.random_state)
        folds = deal_folds(strata, patients, rng) if by_cohort is None else by_cohort

        copies, probes = count_copies(labels, patients), probes_of(values, self._included(budget))
        training = training_samples(folds, patients)
        parts = (copies << FOLDS) + sum(used << fold for fold, used in training.items())
        cells = Cells.of(values, probes, labels, cohorts, parts)
        design = Design.of(labels, copies, cohorts, folds >= 0)
        model = learn_panel(cells, design, budget)
        self.notes_ = self._notes(model, cells, labels)
        if not calibrating or not len(model):
            return model

        held_out, is_held_out = np.zeros(design.weights.T.shape), np.zeros(len(labels), bool)
        for fold, used in training.items():
            if len(np.unique(labels[used])) == len(self.classes_):
                inner, rows = Design.of(labels, copies, cohorts, used), np.flatnonzero(folds == fold)
                held_out[rows] = votes(learn_panel(cells, inner, budget), values.take(rows))
                is_held_out[rows] = True
        scale = float(f"{best_scale(held_out, design.weights):.2g}")
        if scale == LEAST_SCALE:
            self.notes_.append(
                "Training samples that were held out gave no evidence that such rules beat chance, "
                "so the weights are near zero and every score is near chance."
            )
        parameters: dict[str, Any] = {}
        if by_cohort is not None:
            parameters["calibration"] = "cohorts"
            self.notes_.append("Scores are calibrated on cohorts that were left out of the training in turn.")
        if target is not None:
            scores = softmax(scale * held_out[is_held_out], axis=1)
            parameters["threshold"] = self._threshold(target, scores, labels[is_held_out])
        # Two digits times two digits: the printed weights are exact, and keep their proportions.
        return replace(model, weights=significant(scale * model.weights, 4), parameters=parameters)

    def _threshold(self, target: dict[str, Any], scores: Floats, labels: Ints) -> dict[str, Any]:
        """The target with the score that meets it, from the `scores` of held-out samples."""
        name, value, is_case = target["target"], target["value"], labels == target["label"]
        if is_case.all() or not is_case.any():
            raise InputError(f"A target of {name} needs two patients or more in each class. Leave it out.")
        score = threshold_for(scores[:, target["label"]], is_case, name, value)
        self.notes_.append(
            f"{self.classes_[target['label']]} is called from a score of {score:g}, for a {name} of "
            f"{value:g} on samples that were held out of the training."
        )
        guarded = np.count_nonzero(is_case == (name == "sensitivity"))
        if (guarded + 1) * (1 - value) < 1:
            self.notes_.append(f"{guarded} samples are too few to show that {name}, so it is extrapolated.")
        return target | {"score": score}

    def _target(self, samples: Samples) -> dict[str, Any] | None:
        given = {"sensitivity": self.sensitivity, "specificity": self.specificity}
        asked = [(name, value) for name, value in given.items() if value is not None]
        if not asked:
            return None
        if len(asked) > 1:
            raise InputError("One threshold cannot meet a sensitivity and a specificity. Give one of them.")
        ((name, value),) = asked
        if not isinstance(value, Real) or not 0 < float(value) < 1:
            raise InputError(f"{name} is {value!r}. Give a share between 0 and 1, such as 0.95.")
        names = self.classes_.tolist() if samples.data is None else samples.data.class_names
        if len(names) != 2:
            raise InputError(f"A target of {name} needs two classes, and there are {len(names)}.")
        case = self.case if self.case is not None else getattr(samples.data, "case", None)
        if self.case is not None and case not in names:
            raise InputError(f"case is {case!r}; it must be one of {listed(names)}.")
        return {"label": names.index(case) if case in names else 1, "target": name, "value": float(value)}

    def _included(self, budget: int) -> list[str]:
        given = [self.include] if isinstance(self.include, str) else self.include
        names = [] if given is None else list(dict.fromkeys(map(str, given)))
        if len(names) > budget // 2 * 2:
            raise InputError(
                f"`panel.include` names {len(names)} genes, and the rules read {budget // 2 * 2}. "
                "Raise max_genes."
            )
        return names

    def _budget(self, classes: int) -> int:
        if self.max_genes is None:
            return _TWO_CLASS_GENES if classes == 2 else _GENES_PER_CLASS * classes
        if not isinstance(self.max_genes, Integral) or self.max_genes < 2:
            raise InputError(f"max_genes is {self.max_genes!r}. A rule reads two genes, so give 2 or more.")
        return int(self.max_genes)

    def _notes(self, model: RuleModel, cells: Cells, labels: Ints) -> list[str]:
        if not len(model):
            return ["The panel has no rules, as no difference between two genes tells the classes apart."]
        notes = ["Scores are probabilities for classes that are equally common."]
        classes_by_cohort = classes_in_cohorts(labels, cells.cohorts).sum(axis=1)
        if classes_by_cohort.max() == 1:
            notes.append(
                "No cohort holds two classes, so the rules may tell the cohorts apart and not the classes."
            )
        elif single := np.count_nonzero(classes_by_cohort == 1):
            notes.append(
                f"Cohorts of one class ({single} of {len(classes_by_cohort)}) help to place the cuts and to "
                "avoid genes that differ between cohorts, but not to tell the classes apart."
            )
        read = [model.conditions.gene, model.conditions.minus]
        if unread := len(np.setdiff1d(cells.columns[cells.included], read)):
            notes.append(
                f"No rule reads {unread} of the genes in `panel.include`: no free gene made a pair with them "
                "that differs between the classes."
            )
        if len(self.classes_) > 2 and len(bare := np.delete(self.classes_, model.labels)):
            notes.append(
                f"No rule names {', '.join(map(str, bare))}. Such a class is predicted only where the "
                "other classes' rules fail, and two such cannot be told apart. Raise max_genes."
            )
        if np.nanmax(cells.samples[:, model.conditions.gene]) > _LARGEST_LOG:
            notes.append(
                "The values do not look logged. Only on a log scale do differences cancel intensity."
            )
        return notes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's toy data has two columns: one difference
        return tags
