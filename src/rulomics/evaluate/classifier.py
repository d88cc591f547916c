"""One entry of the config's `analyses` or `comparators`, ready to run over folds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.evaluate.folds import Fold
from rulomics.evaluate.protocols import Outcome, predictions_table, run_folds
from rulomics.methods import make_estimator
from rulomics.progress import progress

Runs = dict[str, Sequence[Fold]]  #: protocol → folds


@dataclass(frozen=True)
class Classifier:
    """An estimator of `METHODS` with its settings."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0

    def with_settings(self, **changes: Any) -> "Classifier":
        return replace(self, settings={**self.settings, **changes})

    def outcomes(self, data: Dataset, runs: Runs) -> Iterator[tuple[str, str, Iterable[Outcome]]]:
        """For each protocol and method: their names, and the outcome of each fold."""
        estimator = make_estimator(self.name, self.settings, self.seed)
        for protocol, folds in runs.items():
            shown = progress(folds, f"{data.name}, {self.name}")
            yield protocol, self.name, run_folds(estimator, data, shown, protocol)

    def predictions(self, data: Dataset, runs: Runs) -> pd.DataFrame:
        """The classifier's rows of `predictions.tsv`."""
        results = self.outcomes(data, runs)
        return pd.concat(
            predictions_table(found, data, method, protocol) for protocol, method, found in results
        )
