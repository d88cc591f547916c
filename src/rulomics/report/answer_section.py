"""What a reader wants first: whether the classes can be told apart, how well, and what to beware of."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rulomics.data.dataset import Dataset
from rulomics.identity import measured
from rulomics.report.page import Block
from rulomics.report.page_blocks import interval, of_method, paragraph, share, warnings
from rulomics.result_files import ResultFiles
from rulomics.words import counted, joined

#: What differs between two sentences of one cause: quoted names, asides and numbers.
_PARTICULARS = re.compile(r"'[^']*'|\"[^\"]*\"|\([^)]*\)|\d[\d,.]*")
_WORDS_OF_A_CAUSE = 5


def blocks(results: ResultFiles) -> Iterator[Block]:
    data, said = results.data, []
    yield paragraph(_study(data))
    if "verdict.json" in results:
        verdict = results["verdict.json"]
        yield {"kind": "verdict", "level": verdict["level"], "reasons": (said := verdict["reasons"])}
        yield {"kind": "headline", "figures": list(_headline(verdict["figures"], data))}
        yield from map(paragraph, _operating_point(results, verdict["figures"]["method"]))
    else:
        yield paragraph("No rules were asked for, so there is no verdict on them.")
    validated = results.settings["validate_on"]
    notes = results["validation/notes.txt"] if validated and "verdict.json" in results else []
    cohorts = [*map(str, data.cohort_names), *validated]
    texts = [text for text in (*data.warnings, *_fewer_folds(results), *notes) if text not in said]
    if texts:
        yield warnings(by_cause(texts, cohorts))
    yield from map(paragraph, results.settings["left_out"])


def _study(data: Dataset) -> str:
    classes = joined(f"{count:,} {name}" for name, count in data.y.value_counts().sort_index().items())
    patients = "" if data.groups is None else f" from {counted(len(set(data.groups)), 'patient')}"
    cohorts = f" in {counted(len(data.cohort_names), 'cohort')}" if data.cohort_names else ""
    title = f"{data.about['title'].rstrip('.')}. " if data.about.get("title") else ""
    features = measured(data.genes, data.symbols)
    return f"{title}{len(data.samples):,} samples{patients}{cohorts} ({classes}), and {features}."


def _headline(figures: Mapping[str, Any], data: Dataset) -> Iterator[dict[str, str]]:
    case, others = data.case, [name for name in data.class_names if name != data.case]
    is_pair = len(others) == 1
    meanings = {
        "balanced_accuracy": "of unseen samples were called rightly, if every class counts equally",
        "sensitivity": f"of {case} samples were called {case}"
        if is_pair
        else "of a class's samples were given that class, on average",
        "specificity": f"of {others[0]} samples were called {others[0]}"
        if is_pair
        else "of the other samples were not given it, on average",
        "auc": f"is the chance that a sample of {case} scores above one of {others[0]}; guessing gets 0.5"
        if is_pair
        else "is the chance that a class's sample scores above another; guessing gets 0.5",
    }
    for name, meaning in meanings.items():
        if figures[name] is not None:
            title = "AUC" if name == "auc" else name.replace("_", " ").capitalize()
            ends = f"95% interval: {ends}" if (ends := interval(figures, name)) else ""
            yield {"name": title, "value": share(figures[name], name), "meaning": meaning, "interval": ends}


def _operating_point(results: ResultFiles, method: str) -> Iterator[str]:
    case = results.data.case
    for _, row in of_method(results["cv/operating_point.tsv"], method).iterrows():
        if row["target_value"] > 0:
            target = row["target"]
            yield (
                f"The threshold aims at a {target} of {100 * row['target_value']:g}%. Unseen samples gave "
                f"{share(row[target])} ({interval(row, target)})."
            )
        if row["prevalence"] > 0:
            yield (
                f"Where {100 * row['prevalence']:g}% of the samples are {case}, a call of {case} is right "
                f"{share(row['ppv'])} of the time ({interval(row, 'ppv')}), and any other call "
                f"{share(row['npv'])} ({interval(row, 'npv')})."
            )
    zones = of_method(results["cv/no_call.tsv"], method).query("chosen and no_call_below > 0")
    for _, row in zones.iterrows():
        accuracy = (
            f", with a balanced accuracy of {said}" if (said := share(row["balanced_accuracy"])) else ""
        )
        yield (
            f"The figures above are of all samples. With no call below a score of {row['no_call_below']:g}, "
            f"{share(row['called'])} of them get one{accuracy}."
        )


def _fewer_folds(results: ResultFiles) -> Iterator[str]:
    if "cv/predictions.tsv" in results and results.data.cohorts is None:
        used, asked = results["cv/predictions.tsv"]["fold"].max(), results.settings["cv"]["folds"]
        if used < asked:
            yield f"Cross-validation used {used} folds, not {asked}, so that every fold tests every class."


def by_cause(texts: Iterable[str], cohorts: Iterable[str] = ()) -> list[list[str]]:
    """Warnings that begin alike, but for names and numbers, together.

    One that is said of several `cohorts`, or of several methods on them, is said once of them all.
    """
    places: dict[str, list[str]] = {}
    for text in texts:
        place, _, rest = text.partition(": ")
        is_placed = any(place == name or place.endswith(f" on {name}") for name in cohorts)
        places.setdefault(rest if is_placed else text, []).extend([place] * is_placed)
    causes: dict[str, list[str]] = {}
    for text, where in places.items():
        cause = " ".join(_PARTICULARS.sub("", text).split()[:_WORDS_OF_A_CAUSE])
        causes.setdefault(cause, []).append(f"{joined(where)}: {text}" if where else text)
    return list(causes.values())
