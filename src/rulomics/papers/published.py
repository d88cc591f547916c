"""Each published number beside ours, as a table and a page. No other code reads the published numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics.papers.catalogue import PAPERS
from rulomics.report.page import Block, Chapter
from rulomics.report.page_blocks import paragraph, picture, table, warnings
from rulomics.source import WORKFLOW
from rulomics.tables import read_table

COLUMNS = ["paper", "item", "quantity", "published", "ours", "verdict", "reason", "corrected"]
VERDICTS = ("reproduced", "close", "differs", "not run")
_SHOWN = ["item", "quantity", "published", "ours", "corrected", "verdict", "reason"]


@dataclass(frozen=True)
class Tolerance:
    """How far ours may lie from a published number, and still be `reproduced` or `close`."""

    meaning: str
    measure: str
    reproduced: float
    close: float

    def verdict(self, published: float, ours: float) -> str:
        if ours == published:
            return "reproduced"
        with np.errstate(divide="ignore"):
            distance = _DISTANCES[self.measure](np.float64(published), np.float64(ours)).round(9)
        return (
            "reproduced" if distance <= self.reproduced else "close" if distance <= self.close else "differs"
        )


_DISTANCES = {
    "percent of the published": lambda published, ours: 100 * abs(ours - published) / abs(published),
    "points": lambda published, ours: abs(ours - published),
    "times": lambda published, ours: max(ours / published, published / ours),
}
#: By the `kind` of a published number. They were fixed before any number was compared.
TOLERANCES = {
    "exact": Tolerance("a count that a deterministic method must hit", "percent of the published", 0, 10),
    "count": Tolerance("another count", "percent of the published", 2, 15),
    "percent": Tolerance("a percentage", "points", 1, 5),
    "value": Tolerance("another measurement", "percent of the published", 1, 10),
    "p_value": Tolerance("a p-value", "times", 1.1, 10),
}


def published_numbers(paper: str) -> pd.DataFrame:
    return read_table(WORKFLOW / "resources" / "published" / f"{paper}.tsv", text=["quantity", "reason"])


def compare(quantities: Mapping[str, pd.DataFrame], reduced: bool = False) -> pd.DataFrame:
    """The table of `comparison.tsv`, from each paper's `quantities.tsv`."""
    rows = [
        (paper, row.item, row.quantity, row.published, *_judge(row, ours, reduced))
        for paper, ours in quantities.items()
        for row in published_numbers(paper).itertuples()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _judge(row: Any, quantities: pd.DataFrame, reduced: bool) -> tuple[float, str, str, float]:
    """Our number, the verdict, its reason and the corrected number."""
    item = quantities[quantities["item"] == row.item]
    found = item[(item["quantity"] == row.quantity) & (item["not_run"] == "")]
    if found.empty:
        skipped = item[(item["not_run"] != "") & item["quantity"].map(row.quantity.startswith).astype(bool)]
        return np.nan, "not run", next(iter(skipped["not_run"]), row.reason or "It is not computed."), np.nan
    ours, corrected = found.iloc[0][["ours", "corrected"]]
    verdict = TOLERANCES[row.kind].verdict(row.published, ours)
    unexplained = "This run used the reduced setting." if reduced else "We found no cause."
    return ours, verdict, "" if verdict == "reproduced" else row.reason or unexplained, corrected


def chapters(comparison: pd.DataFrame, folders: Mapping[str, Path], reduced: bool) -> list[Chapter]:
    """An overview, then each paper's numbers and the tables and figures in its folder."""
    papers = [
        Chapter(
            paper,
            [
                ("Published and ours", [_numbers(comparison[comparison["paper"] == paper])]),
                (
                    "Tables and figures",
                    [_item(folders[paper] / file, text) for file, text in contents.files.items()],
                ),
            ],
            contents.title,
        )
        for paper, contents in PAPERS.items()
    ]
    return [Chapter("papers", [("Verdicts", list(_overview(comparison, reduced)))], "Overview"), *papers]


def _overview(comparison: pd.DataFrame, reduced: bool) -> Iterator[Block]:
    if reduced:
        yield warnings(
            [["This run used the reduced setting, which tests the workflow. Don't quote its numbers."]]
        )
    yield paragraph(
        "Ours follows each paper's own procedure, flaws included. Corrected is the same quantity with "
        "nested validation, or with the flaw in the method mended; it is the one to believe."
    )
    counts = pd.crosstab(comparison["paper"], comparison["verdict"]).reindex(
        PAPERS, columns=VERDICTS, fill_value=0
    )
    yield table("verdicts", counts.reset_index(), "Published numbers by verdict.")
    limits = [(limit.meaning, limit.reproduced, limit.close, limit.measure) for limit in TOLERANCES.values()]
    yield table(
        "tolerances",
        pd.DataFrame(limits, columns=["number", "reproduced within", "close within", "unit"]),
        "The tolerances.",
    )


def _numbers(rows: pd.DataFrame) -> Block:
    return table("comparison", rows[_SHOWN], "Search for an item or a verdict.", digits=5)


def _item(file: Path, text: str) -> Block:
    caption = f"{file.stem.replace('_0', ' ').replace('_', ' ').title()}. {text}"
    if file.suffix == ".png":
        return picture(file.stem, file.read_bytes(), caption)
    return table(file.stem, read_table(file), caption, digits=5)
