"""The stages that give the answer: the verdict and the report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulomics.config import analysis_keys
from rulomics.report.contents import TOPICS
from rulomics.stages.accuracy import SUMMARIES
from rulomics.stages.gene_networks import NETWORK
from rulomics.stages.gene_statistics import GENES, METHYLATION, UNIFIED
from rulomics.stages.gene_terms import ENRICHMENT
from rulomics.stages.operating_point import OPERATING
from rulomics.stages.rule_models import FITTED, VALIDATION
from rulomics.stages.stage import Made, stage, within
from rulomics.stages.study import Study

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

SECTIONS = [f"figures/{topic}.json" for topic in TOPICS]


def _accuracy_files(study: Study) -> list[str]:
    return [*SUMMARIES, "cv/permutation.tsv", *["cv/cohorts.tsv"] * study.has_cohorts]


@stage(
    "verdict.json",
    needs=lambda study: [*_accuracy_files(study), *(VALIDATION if study.get("validate_on") else [])],
    settings=lambda study: {key: study.get(key) or {} for key in ("learners", "validate_on", "signatures")},
    matrices=0.5,
)
def verdict(given: "ResultFiles") -> Made:
    from dataclasses import asdict

    from rulomics.verdict import judge

    return {"verdict.json": asdict(judge(given))}


def shown_files(study: Study, topic: str) -> list[str]:
    """The results that a topic of the report shows. All topics together are what a run makes."""
    if topic == "data":
        return GENES
    if topic == "biology":
        folders = {"unified": UNIFIED, "network": NETWORK, "enrichment": ENRICHMENT}
        files = [file for name in study["analyses"] for file in folders.get(name, [])]
        files += METHYLATION if study.get("methylation") else []
        return files + ["cv/predictions.tsv"] * bool(study["classifiers"])
    files = [*_accuracy_files(study), *study.usable_genes()] if study["classifiers"] else []
    if study["learners"]:
        files += [file for learner in study["learners"] for file in within(learner, *FITTED)]
        files += [
            "verdict.json",
            "biomarkers.tsv",
            *OPERATING,
            *(VALIDATION if study.get("validate_on") else []),
        ]
    return files + ["dqb/loocv.tsv"] * study["loocv"]["enabled"]


def _quoted_settings(study: Study, topic: str) -> dict[str, Any]:
    """How work is split into jobs changes no result, so it is left out."""
    keys = {"data": ["selection"], "classifiers": ["cv", "left_out"], "biology": analysis_keys()}[topic]
    return {
        key: {name: value for name, value in study[key].items() if name != "jobs"}
        if key in ("cv", "loocv")
        else study[key]
        for key in keys
    }


@stage(
    "figures/{topic}.json",
    "figures/{topic}/",
    needs=shown_files,
    settings=_quoted_settings,
    log="report_{topic}",
)
def report_part(given: "ResultFiles", topic: str) -> Made:
    """Each topic can be drawn as soon as its own results are there."""
    sections = {
        name: list(import_module(f"rulomics.report.{name}_section").blocks(given)) for name in TOPICS[topic]
    }
    made: dict[str, Any] = {f"figures/{topic}.json": sections}
    for block in (block for blocks in sections.values() for block in blocks if "pdf" in block):
        block["link"] = f"figures/{topic}/{block['link']}"
        made[block["link"]] = block.pop("pdf")
    return made


@stage("report.html", needs=lambda study: SECTIONS, settings=["name"], log="report", local=True, matrices=0)
def dataset_report(given: "ResultFiles") -> Made:
    from rulomics.report.page import Chapter, page_text

    chapter = Chapter.of_dataset(given.settings["name"], [given[file] for file in SECTIONS])
    return {"report.html": page_text("rulomics report", [chapter])}
