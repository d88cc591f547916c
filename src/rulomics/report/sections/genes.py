"""The genes that pass StatBicRM's tests."""

from collections.abc import Iterator

import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.genes import heat_map, overlap_of_tests, volcano
from rulomics.report.results import Results
from rulomics.words import counted, directions

_IN_HEAT_MAP = 50
_COLUMNS = ["gene", "symbol", "class", "direction", "log_fold_change", "p_value", "q_t"]


def blocks(results: Results) -> Iterator[Block]:
    data, genes = results.data, results["genes"]
    level = results.settings["selection"]["p_value"]
    selected = genes[genes["selected"]].sort_values(["p_value", "p_t"], kind="stable")
    yield paragraph(_counts(genes, level, len(data.class_names)))
    yield results.figure("volcano", volcano(genes, words=directions(data.kind)), _volcano_caption(data))
    if len(selected):
        best = selected.iloc[selected.groupby("class").cumcount().argsort(kind="stable")[:_IN_HEAT_MAP]]
        yield results.figure(
            "heat_map",
            heat_map(data, best.index.to_numpy()),
            f"The {len(best)} surest genes: red is above a gene's mean, blue below. They were chosen to "
            "differ, so the classes would look distinct here even on noise.",
        )
        yield results.table("genes", selected[_COLUMNS], "The selected genes, surest first.")
    yield results.figure(
        "tests",
        overlap_of_tests(genes, level),
        f"The genes that pass both of two tests at p < {level:g}; on the diagonal, each test alone. Normal "
        "genes are selected by the first four tests, the others by the last four.",
    )


def _counts(genes: pd.DataFrame, level: float, classes: int) -> str:
    tested, passed, kept = (
        int(flags.sum()) for flags in (genes["p_value"].notna(), genes["selected"], genes["q_t"] <= 0.05)
    )
    by_chance = tested * min(1, level * (classes if classes > 2 else 1))
    return (
        f"Of {counted(tested, 'tested gene')}, {passed:,} passed all four of their tests at p < {level:g}; "
        f"chance alone would pass up to {by_chance:,.0f}. At a false discovery rate of 5% (q t), "
        f"{counted(kept, 'gene')} would pass the t-test."
    )


def _volcano_caption(data: Dataset) -> str:
    several = len(data.class_names) > 2
    compared = "the class in which it stands out most" if several else data.case
    tilt = " Taking each gene's best class tilts even noise towards 0." if several else ""
    return (
        f"Left: each dot is a gene, for {compared} against the rest. Dots to the right are higher there, "
        "and higher dots are surer (p is the largest of the gene's four). Right: a peak near 0 means real "
        f"differences; a flat histogram, none.{tilt}"
    )
