"""Weka's six rule learners on StatBicRM's items, as in that paper."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset
from rulomics.discretise.signs import sign_cuts
from rulomics.evaluate.cross_validation import Classifier, Outcome, Runs
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.weka import Problem, weka_scores
from rulomics.evaluate.weka_install import Weka
from rulomics.methods import WEKA_LEARNERS
from rulomics.progress import progress
from rulomics.samples import Samples
from rulomics.statbicrm.statbicrm import StatBicRM

# DecisionTable's time grows with genes and samples alike, and would be most of a large study's wait.
_MOST_GENES, _MOST_VALUES, _FEWEST_GENES = 500, 200_000, 50


@dataclass(frozen=True, kw_only=True)
class WekaRules(Classifier):
    """Stands for all six learners. Its `estimator` is StatBicRM, and only selects the genes."""

    weka: Weka
    genes: int | str | None  #: the most that the learners get; `auto` gives fewer in a large study
    balanced: bool  #: whether a score is weighed against its class's share of the training fold

    @classmethod
    def on(
        cls,
        weka: Weka,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        genes: int | str | None = "auto",
        balanced: bool = True,
    ) -> Self:
        """On at most `genes` of the genes that StatBicRM selects under `settings`."""
        return cls(
            "weka",
            StatBicRM(**(settings or {}), random_state=seed),
            weka=weka,
            genes=genes,
            balanced=balanced,
        )

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        problems = chain.from_iterable(self._problems(data, runs[protocol], protocol) for protocol in runs)
        scores = weka_scores(self.weka, WEKA_LEARNERS, problems, len(data.class_names))
        for learner in WEKA_LEARNERS:
            remaining = iter(scores[learner])
            for protocol, folds in runs.items():
                yield protocol, f"weka_{learner}", [self._outcome(fold, next(remaining)) for fold in folds]

    def _outcome(self, fold: Fold, scores: Floats) -> Outcome:
        sizes = np.bincount(fold.labels[fold.train], minlength=scores.shape[1])
        return Outcome(fold, scores, calls=(scores / sizes.clip(1)).argmax(axis=1) if self.balanced else None)

    def _problems(self, data: Dataset, folds: Iterable[Fold], protocol: str) -> Iterator[Problem]:
        """One nominal attribute per selected gene: whether it is above its training mean."""
        samples, fitting = (
            Samples.of(data.values),
            min(max(_MOST_VALUES // len(data.samples), _FEWEST_GENES), _MOST_GENES),
        )
        limits = [self.estimator.max_genes, fitting if self.genes == "auto" else self.genes]
        most = {"max_genes": min(filter(None, limits), default=None)}
        if protocol == "published":
            columns = (
                clone(self.estimator).set_params(**most).preselect(samples, data.labels, data.patients)[0]
            )
        for fold in progress(folds, f"{data.name}, preparing Weka's folds"):
            labels = fold.labels[fold.train]
            if protocol == "nested":
                training = samples.take(fold.train), labels, fold.of_training(data.patients)
                columns = self.unfitted(fold).set_params(**most).preselect(*training)[0]
            values = data.values[:, columns]
            signs = np.sign(values - sign_cuts(values[fold.train]))
            yield Problem(signs[fold.train], labels, signs[fold.test], binary=True)
