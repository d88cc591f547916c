"""The table of `rules.tsv`."""

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.text import display_names, named_rules


def rules_table(estimator: RuleClassifier, data: Dataset) -> pd.DataFrame:
    """The rules of an estimator fitted on `data`, best first, with how they do on those samples."""
    model, columns = estimator.model_, estimator.columns_
    rules = named_rules(model, display_names(data.genes[columns], data.symbols[columns]), data.class_names)
    fired = model.fired(data.values[:, columns])
    hits = (fired & (data.labels[:, None] == model.labels)).sum(axis=0)
    table = pd.DataFrame(
        {
            "rank": np.arange(1, len(rules) + 1),
            "class": [rule.label for rule in rules],
            "rule": [str(rule) for rule in rules],
            "support": hits / len(data.samples),
            "confidence": hits / np.maximum(fired.sum(axis=0), 1),
            "samples": hits,
            "weight": model.weights,
        }
    )
    details = estimator.rule_details()
    return table.join(details.drop(columns=table.columns, errors="ignore"))
