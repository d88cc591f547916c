"""What a reader wants first: whether the classes can be told apart, how well, and by which rules."""

from collections.abc import Iterator

from rulomics.methods import RULE_METHODS, title
from rulomics.report.page import Block, bullets, file_table, heading, paragraph, verdict, warning
from rulomics.result_files import ResultFiles
from rulomics.words import counted, joined

_RULES_SHOWN = 24


def blocks(results: ResultFiles) -> Iterator[Block]:
    data = results.data
    methods = [method for method in RULE_METHODS if f"{method}/rules.tsv" in results]
    if methods:
        answer = results["verdict.json"]
        yield verdict(" ".join(answer["reasons"]), {"supported": True, "chance": False}.get(answer["level"]))
        yield from map(paragraph, _outdone(results, methods[0]))
    yield from map(warning, [*data.warnings, *_fewer_folds(results)])
    classes = joined(f"{count} {name}" for name, count in data.y.value_counts().sort_index().items())
    patients = "" if data.groups is None else f" from {counted(len(set(data.groups)), 'patient')}"
    yield paragraph(
        f"{len(data.samples):,} samples{patients} ({classes}) and {counted(len(data.genes), 'gene')}."
    )
    yield from map(paragraph, results.settings["left_out"])
    if methods:
        yield from _rules(results, methods[0])
    if "validation/summary.tsv" in results:
        yield heading("On other cohorts")
        yield from map(warning, results["validation/notes.txt"])
        yield file_table(
            "validation/summary.tsv",
            results["validation/summary.tsv"],
            "The saved models, applied as they are.",
        )


def _outdone(results: ResultFiles, method: str) -> Iterator[str]:
    """Say so where another method's whole interval lies above the first one's."""
    rows = results["cv/summary.tsv"].query("protocol == 'nested'").set_index("method")
    better = rows[rows["balanced_accuracy_low"] > rows["balanced_accuracy_high"][method]]["balanced_accuracy"]
    if len(better):
        named = joined(f"{title(name)} ({accuracy:.0%})" for name, accuracy in better.nlargest(3).items())
        yield f"Clearly more accurate here: {named}. The classes may differ in more genes than the rules use."


def _fewer_folds(results: ResultFiles) -> Iterator[str]:
    if "cv/predictions.tsv" in results:
        used, asked = results["cv/predictions.tsv"]["fold"].max(), results.settings["cv"]["folds"]
        if used < asked:
            yield f"Cross-validation used {used} folds, not {asked}, so that every fold tests every class."


def _rules(results: ResultFiles, method: str) -> Iterator[Block]:
    frozen = results[f"{method}/model.json"]
    rules = frozen.rules
    yield heading(f"{title(method)}: {counted(len(rules), 'rule')} on {counted(len(frozen.genes), 'gene')}")
    yield bullets([f"{rule} (weight {rule.weight:.2g})" for rule in rules[:_RULES_SHOWN]], numbered=True)
    if len(rules) > _RULES_SHOWN:
        yield paragraph(f"These are the first {_RULES_SHOWN}; all are under Rules.")
    yield from map(paragraph, results[f"{method}/notes.txt"])
