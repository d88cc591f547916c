"""The one answer to whether a study's rules can be relied on."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rulomics.methods import title
from rulomics.result_files import ResultFiles
from rulomics.words import joined

_LEVEL = 0.05


@dataclass(frozen=True)
class Verdict:
    """`level` is `supported`, `doubtful` or `chance`; `reasons` are sentences; `figures` the headline."""

    level: str
    reasons: list[str]
    figures: dict[str, Any]

    def __str__(self) -> str:
        return " ".join(self.reasons)


def judge(results: ResultFiles) -> Verdict:
    """The first rule learner decides: the best of several would be an optimistic figure."""
    methods, chance = results.settings["learners"], 1 / len(results.data.class_names)
    rows = results["cv/summary.tsv"].query("protocol == 'nested'").set_index("method")
    rows = rows.join(results["cv/permutation.tsv"].set_index("method")[["p_value", "shuffles"]])
    # A method without enough shuffles to reach the level is judged by its interval alone.
    doubted = (rows["p_value"] > _LEVEL) & (rows["shuffles"] + 1 >= 1 / _LEVEL)
    beats = (rows["balanced_accuracy_low"] > chance) & ~doubted
    first = methods[0]
    accuracy = f"{title(first)}: {_accuracy(rows.loc[first])}; guessing gets {chance:.0%}."
    figures = {"method": first, **rows.loc[first].filter(like="balanced_accuracy").dropna().to_dict()}
    if beats[first]:
        return Verdict("supported", ["The classes can be told apart better than chance.", accuracy], figures)
    if others := [title(method) for method in methods if beats[method]]:
        weak = f"Only {joined(others)} did, which is weak evidence when several methods are tried."
        return Verdict("doubtful", [f"{title(first)} does not beat chance.", accuracy, weak], figures)
    if beats.get("svm"):
        thin = (
            f"The linear SVM reaches {rows['balanced_accuracy']['svm']:.0%}, so the classes may differ a "
            "little in many genes, which short rules cannot use."
        )
        return Verdict("chance", ["No rule method beats chance.", accuracy, thin], figures)
    nothing = "Nothing beats chance: no rule method tells the classes apart reliably."
    return Verdict("chance", [nothing, accuracy, "Do not use the rules on new samples."], figures)


def _accuracy(row: pd.Series) -> str:
    interval = f"95% interval {row['balanced_accuracy_low']:.0%} to {row['balanced_accuracy_high']:.0%}"
    test = "" if pd.isna(row["p_value"]) else f"; p = {row['p_value']:.2g} against shuffled labels"
    accuracy = row["balanced_accuracy"]
    return f"{accuracy:.1%} balanced accuracy on held-out samples, by nested CV ({interval}{test})"
