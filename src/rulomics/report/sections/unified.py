"""The genes that the unified framework selects."""

from collections.abc import Iterator

from rulomics.report.blocks import Block, paragraph
from rulomics.report.figures.unified import star_coordinates
from rulomics.report.results import Results
from rulomics.words import counted


def blocks(results: Results) -> Iterator[Block]:
    if "unified_genes" not in results:
        return
    yield from map(paragraph, results.notes("unified_notes"))
    genes, settings = results["unified_genes"], results.settings["unified"]
    selected = genes[genes["selected"]].sort_values("rank")
    if selected.empty:
        return
    promise = (
        f", at a false discovery rate of {100 * settings['fdr']:g}%"
        if settings["p_values"] == "calibrated"
        else ""
    )
    yield paragraph(
        f"Two rankings, one by clustering and one by distance between the classes, were fused to select "
        f"{counted(len(selected), 'gene')}{promise}."
    )
    yield results.table("unified_genes", selected.drop(columns="selected"), "The selected genes, best first.")
    yield results.figure(
        "star",
        star_coordinates(results["unified_star"]),
        "The samples in 3D star coordinates of the selected genes. Those were chosen to differ, so "
        "separate classes here prove nothing by themselves.",
    )
    if len(validation := results["unified_validation"]):
        yield results.table(
            "unified_validation",
            validation,
            "Genes were selected again without a third of the samples, and each part was clustered on them.",
        )
