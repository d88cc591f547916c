"""Tables 1 to 15: the data, CFS, the best rules, and the two local searches."""

from collections.abc import Mapping

import pandas as pd

from rulomics.papers.dqb.study import Study, parameters
from rulomics.papers.results import PaperResults

#: Each protocol's column.
ACCURACIES = {"published": "accuracy", "loocv": "loocv_accuracy", "nested": "nested_accuracy"}


def matching(study: Study, **wanted: object) -> pd.DataFrame:
    """The rows of the study's accuracies that have the `wanted` values."""
    table = study.accuracy
    return table[(table[list(wanted)] == pd.Series(wanted)).fillna(False).all(axis=1)]


def percentages(rows: pd.DataFrame) -> dict[str, float]:
    """The mean accuracy of the rows under each protocol; NaN where it did not run."""
    means = rows.groupby("protocol")["mean"].mean()
    return {column: 100 * means.get(protocol, float("nan")) for protocol, column in ACCURACIES.items()}


def add_datasets(results: PaperResults, studies: Mapping[str, Study]) -> None:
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


def add_selection(results: PaperResults, studies: Mapping[str, Study]) -> None:
    rows = []
    for name, study in studies.items():
        svm = matching(study, method="cfs_svm", measure="multi-class")
        genes, accuracies = svm.set_index("protocol")["genes"], percentages(svm)
        rows.append({"dataset": name, "genes": int(genes["published"]), **accuracies})
        results.record("table_03", f"{name}, genes", genes["published"])
        results.record("table_03", f"{name}, accuracy", accuracies["accuracy"], accuracies["nested_accuracy"])
    results.tables["table_03"] = pd.DataFrame(rows)


def add_rules(results: PaperResults, item: str, study: Study) -> None:
    """The best rule of each class and length. Held-out figures are means over rules refitted in folds."""
    rows = []
    for rule in study.rules.to_dict("records"):
        alike = {key: rule[key] for key in ("items", "class")}
        row = rule | percentages(matching(study, method="dqb_published", search="dynamic", **alike))
        rows.append(row | {"accuracy": 100 * rule["accuracy"]})
        quantity = f"{rule['class']}, length {rule['items']}"
        results.record(item, quantity, 100 * rule["accuracy"], row["nested_accuracy"])
    results.tables[item] = pd.DataFrame(rows)


def add_searches(results: PaperResults, item: str, study: Study) -> None:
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
