"""What a reader wants first: whether the classes can be told apart, how well, and by which rules."""

from collections.abc import Iterator

import pandas as pd

from rulomics.methods import RULE_METHODS, title
from rulomics.report.page import Block, bullets, heading, paragraph, verdict, warning
from rulomics.report.results import Results
from rulomics.rules.frozen import FrozenModel
from rulomics.words import counted, joined

_LEVEL = 0.05
_RULES_SHOWN = 24


def blocks(results: Results) -> Iterator[Block]:
    data = results.data
    methods = [method for method in RULE_METHODS if f"{method}_rules" in results]
    if methods:
        yield _verdict(results, methods)
        yield from map(paragraph, _outdone(results, methods[0]))
    yield from map(warning, [*data.warnings, *_fewer_folds(results)])
    classes = joined(f"{count} {name}" for name, count in data.y.value_counts().sort_index().items())
    patients = "" if data.groups is None else f" from {counted(len(set(data.groups)), 'patient')}"
    yield paragraph(
        f"{len(data.samples):,} samples{patients} ({classes}) and {counted(len(data.genes), 'gene')}."
    )
    yield from map(paragraph, results.left_out)
    if methods:
        yield from _rules(results, methods[0])
    if "validation_summary" in results:
        yield heading("On other cohorts")
        yield from map(warning, results.notes("validation_notes"))
        yield results.table(
            "validation_summary", results["validation_summary"], "The saved models, applied as they are."
        )


def _verdict(results: Results, methods: list[str]) -> Block:
    """The first method decides: the best of several would be an optimistic figure."""
    chance = 1 / len(results.data.class_names)
    rows = results["summary"].query("protocol == 'nested'").set_index("method")
    rows = rows.join(results["permutation"].set_index("method")[["p_value", "shuffles"]])
    # A method without enough shuffles to reach the level is judged by its interval alone.
    doubted = (rows["p_value"] > _LEVEL) & (rows["shuffles"] + 1 >= 1 / _LEVEL)
    beats = (rows["balanced_accuracy_low"] > chance) & ~doubted
    first = methods[0]
    figures = f"{title(first)}: {_accuracy(rows.loc[first])}; guessing gets {chance:.0%}."
    if beats[first]:
        return verdict(f"The classes can be told apart better than chance. {figures}", good=True)
    if others := [title(method) for method in methods if beats[method]]:
        return verdict(
            f"{title(first)} does not beat chance. {figures} Only {joined(others)} did, which is weak "
            "evidence when several methods are tried.",
            good=None,
        )
    if beats.get("svm"):
        return verdict(
            f"No rule method beats chance. {figures} The linear SVM reaches "
            f"{rows['balanced_accuracy']['svm']:.0%}, so the classes may differ a little in many genes, "
            "which short rules cannot use.",
            good=None,
        )
    return verdict(
        f"Nothing beats chance: no rule method tells the classes apart reliably. {figures} "
        "Do not use the rules below on new samples.",
        good=False,
    )


def _outdone(results: Results, method: str) -> Iterator[str]:
    """Say so where another method's whole interval lies above the first one's."""
    rows = results["summary"].query("protocol == 'nested'").set_index("method")
    better = rows[rows["balanced_accuracy_low"] > rows["balanced_accuracy_high"][method]]["balanced_accuracy"]
    if len(better):
        named = joined(f"{title(name)} ({accuracy:.0%})" for name, accuracy in better.nlargest(3).items())
        yield f"Clearly more accurate here: {named}. The classes may differ in more genes than the rules use."


def _accuracy(row: pd.Series) -> str:
    interval = f"95% interval {row['balanced_accuracy_low']:.0%} to {row['balanced_accuracy_high']:.0%}"
    test = "" if pd.isna(row["p_value"]) else f"; p = {row['p_value']:.2g} against shuffled labels"
    accuracy = row["balanced_accuracy"]
    return f"{accuracy:.1%} balanced accuracy on held-out samples, by nested CV ({interval}{test})"


def _fewer_folds(results: Results) -> Iterator[str]:
    if "predictions" in results:
        used, asked = results["predictions"]["fold"].max(), results.settings["cv"]["folds"]
        if used < asked:
            yield f"Cross-validation used {used} folds, not {asked}, so that every fold tests every class."


def _rules(results: Results, method: str) -> Iterator[Block]:
    frozen = FrozenModel.load(results.files[f"{method}_model"])
    rules = frozen.rules
    yield heading(f"{title(method)}: {counted(len(rules), 'rule')} on {counted(len(frozen.genes), 'gene')}")
    yield bullets([f"{rule} (weight {rule.weight:.2g})" for rule in rules[:_RULES_SHOWN]], numbered=True)
    if len(rules) > _RULES_SHOWN:
        yield paragraph(f"These are the first {_RULES_SHOWN}; all are under Rules.")
    yield from map(paragraph, results.notes(f"{method}_notes"))
