"""How often each gene and each rule is chosen across folds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rulomics.biology.biomarkers import signed_genes
from rulomics.data.dataset import Dataset
from rulomics.evaluate.cross_validation import Outcome
from rulomics.rules.text import Condition, Rule, display_names, named_rules

_FOLD = ["method", "repeat", "fold"]
GENE_COLUMNS = [*_FOLD, "class", "gene", "sign"]
RULE_COLUMNS = [*_FOLD, "class", "rule"]
_BEST_RULES = 50  # per class and fold


class Choices:
    """Notes the genes and rules of each fold's model as the outcomes pass, so that no model is kept."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._names = np.array(display_names(data.genes, data.symbols), dtype=object)
        self._genes: list[tuple] = []
        self._rules: list[tuple] = []

    def watch(self, outcomes: Iterable[Outcome], method: str) -> Iterator[Outcome]:
        for outcome in outcomes:
            if hasattr(outcome.estimator, "model_"):
                self._note(outcome, (method, outcome.fold.repeat, outcome.fold.fold))
            yield outcome

    def genes(self) -> pd.DataFrame:
        """The table of `chosen.tsv`: a row per fold and signed gene of a class's rules."""
        return pd.DataFrame(self._genes, columns=GENE_COLUMNS)

    def rules(self) -> pd.DataFrame:
        """A row per fold and rule. Cuts differ from fold to fold, so a rule is its genes and directions."""
        return pd.DataFrame(self._rules, columns=RULE_COLUMNS).drop_duplicates()

    def _note(self, outcome: Outcome, fold: tuple) -> None:
        model, columns = outcome.estimator.model_, outcome.estimator.columns_
        classes = np.array(self._data.class_names, dtype=object)[outcome.estimator.classes_]
        signed = signed_genes(model)
        ids = self._data.genes[columns[signed["gene"]]]
        self._genes += [
            (*fold, *row) for row in zip(classes[signed["label"]], ids, signed["sign"].tolist(), strict=True)
        ]
        for rule in named_rules(model.best(_BEST_RULES), self._names[columns].tolist(), classes.tolist()):
            if model.voting == "soft" and len(classes) == 2 and rule.label != self._data.case:
                rule = _turned_round(rule, self._data.case)
            self._rules.append((*fold, rule.label, " and ".join(sorted(map(_direction, rule.conditions)))))


def _turned_round(rule: Rule, other_class: str) -> Rule:
    """In a soft vote on two classes, `a − b` high for one is the same rule as `b − a` high for the other."""
    (old,) = rule.conditions
    return Rule((replace(old, gene=old.minus, minus=old.gene, low=-old.low),), other_class, rule.weight)


def _direction(condition: Condition) -> str:
    side = "high" if condition.high == np.inf else "low" if condition.low == -np.inf else "in a range"
    return f"{condition.quantity} {side}"


def fold_shares(chosen: pd.DataFrame, keys: list[str], folds: int) -> pd.DataFrame:
    """For each method and value of `keys`, the `share` of all `folds` that chose it; the steadiest first."""
    counts = chosen.drop_duplicates([*_FOLD, *keys]).groupby(["method", *keys]).size()
    shares = (counts / folds).rename("share").reset_index()
    return shares.sort_values(["method", "share"], ascending=[True, False], kind="stable")
