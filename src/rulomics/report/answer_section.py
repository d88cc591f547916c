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
    said = results["verdict.json"]["reasons"] if methods else []
    if methods:
        answer = results["verdict.json"]
        yield verdict(" ".join(answer["reasons"]), {"supported": True, "chance": False}.get(answer["level"]))
    yield from map(warning, [*(text for text in data.warnings if text not in said), *_fewer_folds(results)])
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
