"""The four papers' methods and their diagnostics, each folded."""

from collections.abc import Iterator

import pandas as pd

from rulomics.methods import title
from rulomics.report import plots
from rulomics.report.colours import class_colours
from rulomics.report.evidence_section import METRICS, confusion_plot
from rulomics.report.network_section import network_blocks
from rulomics.report.page import Block
from rulomics.report.page_blocks import figure, folded, paragraph, table, titled, with_intervals
from rulomics.report.rules_section import method_blocks
from rulomics.report.units import change_unit
from rulomics.result_files import ResultFiles
from rulomics.words import counted


def blocks(results: ResultFiles) -> Iterator[Block]:
    for method in results.settings["learners"][1:]:
        caption = "Held-out samples by true and called class."
        confusion = figure(f"{method}_confusion", confusion_plot(results, method), caption, "half")
        yield from folded(f"{title(method)}'s rules", [*method_blocks(results, method), confusion])
    if "dqb/loocv.tsv" in results:
        caption = "Only the nested rows estimate the accuracy on new samples."
        yield from folded("DQB's leave-one-out study", [table("loocv", results["dqb/loocv.tsv"], caption)])
    if "network/edges.tsv" in results:
        yield from folded("Gene network", network_blocks(results))
    if "unified/genes.tsv" in results:
        yield from folded("Genes by the unified framework", _unified(results))
    if "cv/summary.tsv" in results:
        yield from folded("Accuracy by the papers' protocol", _published(results))
        yield from folded("Tests between methods", _between_methods(results))


def _published(results: ResultFiles) -> Iterator[Block]:
    if len(rows := results["cv/summary.tsv"].query("protocol == 'published'")):
        yield table(
            "published_protocol",
            with_intervals(titled(rows), ["method"], METRICS),
            "Genes were selected on all samples before testing, as the papers did. That is optimistic, even "
            "on pure noise: do not quote these figures.",
        )


def _between_methods(results: ResultFiles) -> Iterator[Block]:
    if len(tests := results["cv/anova.tsv"]):
        anova = " The ANOVA of the StatBicRM paper ignores that repeats share samples, so its p is too small."
        yield table(
            "between_methods",
            titled(tests.drop(columns=["anova_f", "corrected_t"])),
            "Is one method better than another? Corrected p tests their accuracy, and balanced p their "
            f"balanced accuracy.{anova * bool(tests['anova_p'].notna().any())}",
        )


def _unified(results: ResultFiles) -> Iterator[Block]:
    yield from map(paragraph, results["unified/notes.txt"])
    genes, settings = results["unified/genes.tsv"], results.settings["unified"]
    if genes.empty or not genes["selected"].any():
        return
    selected = genes[genes["selected"]].sort_values("rank").drop(columns="selected")
    selected = selected.rename(columns={"log_fold_change": change_unit(results.data)})
    promise = f", at a false discovery rate of {100 * settings['fdr']:g}%" * (
        settings["p_values"] == "calibrated"
    )
    yield paragraph(
        f"Two rankings, one by clustering and one by distance between the classes, were fused to select "
        f"{counted(len(selected), 'gene')}{promise}."
    )
    yield table("unified_genes", selected, "The selected genes, best first.")
    yield figure(
        "star",
        _star_plot(results["unified/star.tsv"]),
        "The samples on the first two star coordinates of the selected genes. Those were chosen to differ, "
        "so separate classes here prove nothing by themselves.",
    )
    if len(validation := results["unified/validation.tsv"]):
        caption = (
            "Genes were selected again without a third of the samples, and each part was clustered on them."
        )
        yield table("unified_validation", validation, caption)


def _star_plot(star: pd.DataFrame) -> plots.Plot:
    colours = class_colours(star["class"])
    traces = [
        plots.points(rows["x"], rows["y"], rows["sample"], str(name), color=colours[str(name)], size=7)
        for name, rows in star.groupby("class")
    ]
    return plots.plot(traces, plots.axis("x"), plots.axis("y", scaleanchor="x"), 380)
