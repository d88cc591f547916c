"""Weka's six rule learners on StatBicRM's items, as in that paper."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.discretise.signs import sign_cuts
from rulomics.evaluate.classifier import Classifier, Runs
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.protocols import Outcome, for_fold, training_patients
from rulomics.evaluate.weka import Problem, weka_scores
from rulomics.evaluate.weka_install import Weka
from rulomics.methods import WEKA_LEARNERS
from rulomics.progress import progress
from rulomics.samples import Samples
from rulomics.statbicrm.estimator import StatBicRM


@dataclass(frozen=True, kw_only=True)
class WekaRules(Classifier):
    """Stands for all six learners. Its `settings` are StatBicRM's, and select the genes."""

    weka: Weka
    #: At most this many of the selected genes, since DecisionTable's time grows with their square.
    genes: int | None = 500

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        selector = StatBicRM(**self.settings, random_state=self.seed)
        selector.max_genes = min(filter(None, [selector.max_genes, self.genes]), default=None)
        problems = chain.from_iterable(
            _problems(selector, data, runs[protocol], protocol) for protocol in runs
        )
        scores = weka_scores(self.weka, WEKA_LEARNERS, problems, len(data.class_names))
        for learner in WEKA_LEARNERS:
            remaining = iter(scores[learner])
            for protocol, folds in runs.items():
                yield protocol, f"weka_{learner}", [Outcome(fold, next(remaining)) for fold in folds]


def _problems(selector: StatBicRM, data: Dataset, folds: Iterable[Fold], protocol: str) -> Iterator[Problem]:
    """One nominal attribute per selected gene: whether it is above its training mean."""
    samples = Samples.of(data.values)
    if protocol == "published":
        columns = selector.preselect(samples, data.labels, data.patients)[0]
    for fold in progress(folds, f"{data.name}, preparing Weka's folds"):
        labels = fold.labels[fold.train]
        if protocol == "nested":
            training = samples.take(fold.train)
            columns = for_fold(selector, fold).preselect(training, labels, training_patients(data, fold))[0]
        values = data.values[:, columns]
        signs = np.sign(values - sign_cuts(values[fold.train]))
        yield Problem(signs[fold.train], labels, signs[fold.test], binary=True)
