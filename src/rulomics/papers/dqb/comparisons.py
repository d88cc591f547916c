"""Tables 16 to 18: DQB beside other classifiers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulomics.papers.dqb.study import Study
from rulomics.papers.dqb.tables import ACCURACIES, matching, percentages
from rulomics.papers.results import PaperResults
from rulomics.stats.between_methods import kruskal_wallis

_TITLES = {
    "dqb_published": "DQB",
    "cfs_PART": "CFS-PART",
    "cfs_OneR": "CFS-OneR",
    "cfs_svm": "CFS-SVM",
    "dqb": "DQB committee",
}
_ALL_CLASSES = "multi-class"


def add_times(results: PaperResults, studies: Mapping[str, Study]) -> None:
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


def add_accuracies(results: PaperResults, studies: Mapping[str, Study]) -> None:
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


def _rows(study: Study) -> Iterator[dict[str, Any]]:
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
