"""Weka's six rule learners on StatBicRM's items, as in that paper."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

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

MOST_GENES = 500  #: of the selected genes, since DecisionTable's time grows with their square


@dataclass(frozen=True, kw_only=True)
class WekaRules(Classifier):
    """Stands for all six learners. Its `estimator` is StatBicRM, and only selects the genes."""

    weka: Weka

    @classmethod
    def on(
        cls,
        weka: Weka,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        genes: int | None = MOST_GENES,
    ) -> Self:
        """On at most `genes` of the genes that StatBicRM selects under `settings`."""
        selector = StatBicRM(**(settings or {}), random_state=seed)
        selector.max_genes = min(filter(None, [selector.max_genes, genes]), default=None)
        return cls("weka", selector, weka=weka)

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        problems = chain.from_iterable(self._problems(data, runs[protocol], protocol) for protocol in runs)
        scores = weka_scores(self.weka, WEKA_LEARNERS, problems, len(data.class_names))
        for learner in WEKA_LEARNERS:
            remaining = iter(scores[learner])
            for protocol, folds in runs.items():
                yield protocol, f"weka_{learner}", [Outcome(fold, next(remaining)) for fold in folds]

    def _problems(self, data: Dataset, folds: Iterable[Fold], protocol: str) -> Iterator[Problem]:
        """One nominal attribute per selected gene: whether it is above its training mean."""
        samples = Samples.of(data.values)
        if protocol == "published":
            columns = self.estimator.preselect(samples, data.labels, data.patients)[0]
        for fold in progress(folds, f"{data.name}, preparing Weka's folds"):
            labels = fold.labels[fold.train]
            if protocol == "nested":
                training = samples.take(fold.train), labels, fold.of_training(data.patients)
                columns = self.unfitted(fold).preselect(*training)[0]
            values = data.values[:, columns]
            signs = np.sign(values - sign_cuts(values[fold.train]))
            yield Problem(signs[fold.train], labels, signs[fold.test], binary=True)
