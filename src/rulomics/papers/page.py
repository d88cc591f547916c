"""The page that puts the published numbers beside ours."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from rulomics.papers.comparison import TOLERANCES, VERDICTS
from rulomics.papers.contents import PAPERS
from rulomics.report.page import Block, Chapter, paragraph, picture, table, warning
from rulomics.tables import read_table

_COLUMNS = ["item", "quantity", "published", "ours", "corrected", "verdict", "reason"]


def chapters(comparison: pd.DataFrame, folders: Mapping[str, Path], reduced: bool) -> list[Chapter]:
    """An overview, then each paper's numbers and the tables and figures in its folder."""
    papers = [
        Chapter(
            contents.title,
            [
                ("Published and ours", [_numbers(comparison[comparison["paper"] == paper])]),
                (
                    "Tables and figures",
                    [_item(folders[paper] / file, text) for file, text in contents.files.items()],
                ),
            ],
            paper,
        )
        for paper, contents in PAPERS.items()
    ]
    return [Chapter("Overview", [("Verdicts", list(_overview(comparison, reduced)))]), *papers]


def _overview(comparison: pd.DataFrame, reduced: bool) -> Iterator[Block]:
    if reduced:
        yield warning("This run used the reduced setting, which tests the workflow. Don't quote its numbers.")
    yield paragraph(
        "Ours follows each paper's own procedure, flaws included. Corrected is the same quantity with "
        "nested validation, or with the flaw in the method mended; it is the one to believe."
    )
    counts = pd.crosstab(comparison["paper"], comparison["verdict"]).reindex(
        PAPERS, columns=VERDICTS, fill_value=0
    )
    yield table(counts.reset_index(), "Published numbers by verdict.", "comparison.tsv")
    limits = [(limit.meaning, limit.reproduced, limit.close, limit.measure) for limit in TOLERANCES.values()]
    yield table(
        pd.DataFrame(limits, columns=["number", "reproduced within", "close within", "unit"]),
        "The tolerances.",
    )


def _numbers(rows: pd.DataFrame) -> Block:
    return table(
        rows[_COLUMNS], "Filter by an item or a verdict.", "../comparison.tsv", shown=len(rows), digits=5
    )


def _item(file: Path, text: str) -> Block:
    caption = f"{file.stem.replace('_0', ' ').replace('_', ' ').title()}. {text}"
    if file.suffix == ".png":
        return picture(file.read_bytes(), caption, file.name)
    return table(read_table(file), caption, file.name, digits=5)
