"""The genes that pass StatBicRM's tests."""

from collections.abc import Iterator

from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.genes import heat_map, overlap_of_tests, volcano
from rulomics.report.results import Results
from rulomics.report.words import counted, directions
from rulomics.stats.selection import Selection

_IN_HEAT_MAP = 50
_COLUMNS = ["gene", "symbol", "class", "direction", "log_fold_change", "p_value", "q_value"]


def blocks(results: Results) -> Iterator[Block]:
    data, genes = results.data, results["genes"]
    level = Selection.from_settings(results.settings["statbicrm"]).p_value
    selected = genes[genes["selected"]].sort_values(["p_value", "p_t"], kind="stable")
    tested = int(genes["p_value"].notna().sum())
    discoveries = int((genes["q_value"] <= 0.05).sum())
    yield paragraph(
        f"Of {counted(tested, 'tested gene')}, {f'{len(selected):,}' if len(selected) else 'none'} passed all four of "
        f"their tests at p < {level:g}; chance alone would pass up to {tested * level * _comparisons(results):,.0f}. "
        f"{discoveries:,} have a false discovery rate (q) of at most 5%."
    )
    against = (
        f"{data.case} against the other class"
        if len(data.class_names) == 2
        else "the class in which it stands out against the rest"
    )
    yield results.figure(
        "volcano",
        volcano(genes, words=directions(data.kind)),
        f"Left: each dot is a gene, for {against}. Dots to the right are higher there, and higher dots are "
        "surer (p is the largest of the gene's four). Right: a peak near 0 means real differences; a flat histogram, none.",
    )
    if len(selected):
        best = selected.iloc[selected.groupby("class").cumcount().argsort(kind="stable")[:_IN_HEAT_MAP]]
        yield results.figure(
            "heat_map",
            heat_map(data, best.index.to_numpy()),
            f"The {len(best)} surest genes: red is above a gene's mean, blue below. They were chosen to differ, "
            "so the classes would look distinct here even on noise.",
        )
        yield results.table("genes", selected[_COLUMNS], "The selected genes, surest first.")
    yield results.figure(
        "tests",
        overlap_of_tests(genes, level),
        f"The genes that pass both of two tests at p < {level:g}; on the diagonal, each test alone. Normal genes "
        "are selected by the first four tests, the others by the last four.",
    )


def _comparisons(results: Results) -> int:
    classes = len(results.data.class_names)
    return 1 if classes == 2 else classes
