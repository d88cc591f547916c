"""Alshamlan (2018): Tables 1 to 18. Its figures are all diagrams.

The paper's accuracies behave as scores on the training samples, so those are what is compared with
it. Beside each stand the leave-one-out figure that the paper describes, and the nested one.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulomics.papers.catalogue import PAPERS
from rulomics.papers.dqb_runs import DQBRuns, parameters
from rulomics.papers.paper_inputs import Setup
from rulomics.papers.paper_results import PaperResults
from rulomics.stats.between_methods import kruskal_wallis

_SHARED_TABLES = ("table_01", "table_03", "table_17", "table_18")
#: Each protocol's column.
ACCURACIES = {"published": "accuracy", "loocv": "loocv_accuracy", "nested": "nested_accuracy"}
_TITLES = {
    "dqb_published": "DQB",
    "cfs_PART": "CFS-PART",
    "cfs_OneR": "CFS-OneR",
    "cfs_svm": "CFS-SVM",
    "dqb": "DQB committee",
}
_ALL_CLASSES = "multi-class"


def regenerate(studies: Mapping[str, DQBRuns | str], setup: Setup) -> PaperResults:
    """The tables, from each data set's `run_dataset` or a sentence on why there is none."""
    results, done = PaperResults(), {}
    add_parameters(results, setup.reduced)
    for at, name in enumerate(PAPERS["dqb"].datasets):
        study, rules, searches = studies[name], f"table_{4 + at:02}", f"table_{10 + at}"
        if isinstance(study, str):
            results.not_run(rules, study)
            results.not_run(searches, study)
            for item in _SHARED_TABLES:
                results.not_run(item, study, quantity=name)
        else:
            done[name] = study
            add_rules(results, rules, study)
            add_searches(results, searches, study)
    if not done:
        results.not_run("table_16", "None of the data sets could be had.")
        return results
    add_datasets(results, done)
    add_selection(results, done)
    add_times(results, done)
    add_accuracies(results, done)
    if isinstance(setup.weka, str):
        for item in ("table_16", "table_17", "table_18"):
            results.not_run(item, setup.weka)
    return results


def matching(study: DQBRuns, **wanted: object) -> pd.DataFrame:
    """The rows of the study's accuracies that have the `wanted` values."""
    table = study.accuracy
    return table[(table[list(wanted)] == pd.Series(wanted)).fillna(False).all(axis=1)]


def percentages(rows: pd.DataFrame) -> dict[str, float]:
    """The mean accuracy of the rows under each protocol; NaN where it did not run."""
    means = rows.groupby("protocol")["mean"].mean()
    return {column: 100 * means.get(protocol, float("nan")) for protocol, column in ACCURACIES.items()}


def add_datasets(results: PaperResults, studies: Mapping[str, DQBRuns]) -> None:
    rows = []
    for name, (classes, *_) in studies.items():
        counts = {
            "classes": len(classes),
            "samples": classes["samples"].sum(),
            "genes": classes["genes"].max(),
        }
        sizes = ", ".join(classes["samples"].astype(str) + " " + classes["class"])
        rows.append({"dataset": name, **counts, "description": sizes})
        extremes = {"largest class": classes["samples"].max(), "smallest class": classes["samples"].min()}
        for quantity, count in (counts | extremes).items():
            results.record("table_01", f"{name}, {quantity}", count)
    results.tables["table_01"] = pd.DataFrame(rows)


def add_parameters(results: PaperResults, reduced: bool) -> None:
    results.tables["table_02"] = pd.DataFrame(parameters(reduced).items(), columns=["parameter", "value"])


def add_selection(results: PaperResults, studies: Mapping[str, DQBRuns]) -> None:
    rows = []
    for name, study in studies.items():
        svm = matching(study, method="cfs_svm", measure="multi-class")
        genes, accuracies = svm.set_index("protocol")["genes"], percentages(svm)
        rows.append({"dataset": name, "genes": int(genes["published"]), **accuracies})
        results.record("table_03", f"{name}, genes", genes["published"])
        results.record("table_03", f"{name}, accuracy", accuracies["accuracy"], accuracies["nested_accuracy"])
    results.tables["table_03"] = pd.DataFrame(rows)


def add_rules(results: PaperResults, item: str, study: DQBRuns) -> None:
    """The best rule of each class and length. Held-out figures are means over rules refitted in folds."""
    rows = []
    for rule in study.rules.to_dict("records"):
        alike = {key: rule[key] for key in ("items", "class")}
        row = rule | percentages(matching(study, method="dqb_published", search="dynamic", **alike))
        rows.append(row | {"accuracy": 100 * rule["accuracy"]})
        quantity = f"{rule['class']}, length {rule['items']}"
        results.record(item, quantity, 100 * rule["accuracy"], row["nested_accuracy"])
    results.tables[item] = pd.DataFrame(rows)


def add_searches(results: PaperResults, item: str, study: DQBRuns) -> None:
    """Best, worst and mean are over the runs and the classes' rules, each against the other classes."""
    rows = []
    for (protocol, items, search), part in matching(study, method="dqb_published").groupby(
        ["protocol", "items", "search"], sort=False
    ):
        rules, whole = part[part["measure"] == "rule"], part[part["measure"] == "multi-class"].iloc[0]
        spread = {"best": rules["best"].max(), "worst": rules["worst"].min(), "mean": rules["mean"].mean()}
        spread |= {"multi_class": whole["mean"], "balanced": whole["balanced_accuracy"]}
        rows.append(
            {"protocol": protocol, "items": int(items), "search": search}
            | {name: 100 * share for name, share in spread.items()}
            | {"uncovered": whole["uncovered"], "search_p": whole["search_p"]}
        )
    results.tables[item] = table = pd.DataFrame(rows)
    for (items, search), part in table.groupby(["items", "search"]):
        by_protocol = part.set_index("protocol").reindex(list(ACCURACIES))
        for name in ("best", "worst", "mean"):
            results.record(
                item, f"length {items}, {search}, {name}", *by_protocol.loc[["published", "nested"], name]
            )


def add_times(results: PaperResults, studies: Mapping[str, DQBRuns]) -> None:
    """Seconds, averaged over the data sets."""
    timed = [study.times for study in studies.values() if len(study.times)]
    if not timed:
        return
    table = pd.concat(timed).groupby("method", sort=False).mean().rename(index=_TITLES)
    table["total"] = table.sum(axis=1)
    for (algorithm, step), seconds in table.stack().items():
        results.record("table_16", f"{algorithm}, {step} seconds", seconds)
    results.tables["table_16"] = (
        table.add_suffix("_seconds").reset_index(names="algorithm").assign(source="computed")
    )


def add_accuracies(results: PaperResults, studies: Mapping[str, DQBRuns]) -> None:
    """Table 17 for two classes, Table 18 for more, and the test over both."""
    tables: dict[str, list[dict[str, Any]]] = {}
    for name, study in studies.items():
        item = "table_17" if len(study.classes) == 2 else "table_18"
        for row in _rows(study):
            tables.setdefault(item, []).append({"dataset": name, **row, "source": "computed"})
            quantity = f"{name}, {row['algorithm']}, {row['measure']}"
            results.record(item, quantity, row["accuracy"], row["nested_accuracy"])
            results.record(item, f"{quantity}, genes", row["genes"])
    results.tables |= {item: pd.DataFrame(rows) for item, rows in tables.items()}
    _add_test(results, pd.concat(results.tables[item] for item in tables))


def _rows(study: DQBRuns) -> Iterator[dict[str, Any]]:
    """As in the paper, DQB and PART are also scored class by class. `genes` is the length of DQB's rules."""
    names = study.classes["class"] if len(study.classes) > 2 else []
    measures = {_ALL_CLASSES: {"measure": _ALL_CLASSES}, "mean of the rules": {"measure": "rule"}}
    measures |= {f"{name} against the rest": {"class": name} for name in names}
    for method, title in _TITLES.items():
        for measure, wanted in measures.items():
            rows = matching(study, method=method, **wanted)
            if method == "dqb_published":
                rows = _at_best_length(rows[rows["search"] == "dynamic"])
                yield {
                    "algorithm": title,
                    "measure": measure,
                    "genes": rows["items"].max(),
                    **percentages(rows),
                }
            elif len(rows) and (measure == _ALL_CLASSES or (method == "cfs_PART" and "class" in wanted)):
                yield {"algorithm": title, "measure": measure, "genes": np.nan, **percentages(rows)}


def _at_best_length(rows: pd.DataFrame) -> pd.DataFrame:
    """As in the paper: the shortest rules among those most accurate on the training samples."""
    means = rows[rows["protocol"] == "published"].groupby("items")["mean"].mean()
    return rows[rows["items"] == means.round(9).idxmax()]


def _add_test(results: PaperResults, table: pd.DataFrame) -> None:
    """Kruskal-Wallis on the paper's own algorithms, each a group of its accuracies on the data sets."""
    compared = table[(table["measure"] == _ALL_CLASSES) & (table["algorithm"] != _TITLES["dqb"])]
    tests = {}
    for protocol, column in ACCURACIES.items():
        groups = [group.dropna().to_numpy() for _, group in compared.groupby("algorithm")[column]]
        tests[protocol] = kruskal_wallis(*groups) if len(groups[0]) > 1 else (np.nan, np.nan)
    rows = [(protocol, *test) for protocol, test in tests.items()]
    results.tables["table_17_test"] = pd.DataFrame(rows, columns=["protocol", "h", "p_value"])
    results.record("table_17_test", "Kruskal-Wallis p", tests["published"][1], tests["nested"][1])
