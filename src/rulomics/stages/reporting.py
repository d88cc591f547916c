"""The stages that give the answer: the verdict and the report."""

from typing import TYPE_CHECKING, Any

from rulomics.config import analysis_keys
from rulomics.stages.accuracy import SUMMARIES
from rulomics.stages.gene_networks import NETWORK
from rulomics.stages.gene_statistics import GENES, METHYLATION, UNIFIED
from rulomics.stages.gene_terms import ENRICHMENT
from rulomics.stages.rule_models import FITTED, VALIDATION
from rulomics.stages.stage import Made, stage, within
from rulomics.stages.study import Study
from rulomics.stages.thresholds import OPERATING

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

CHAPTER = "report.json"  #: what the page of all data sets takes of each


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


def shown_files(study: Study) -> list[str]:
    """The results that the report shows, which are what a run makes."""
    files = [*GENES, *([*_accuracy_files(study), *study.usable_genes()] if study["classifiers"] else [])]
    if study["learners"]:
        files += [file for learner in study["learners"] for file in within(learner, *FITTED)]
        files += ["verdict.json", "biomarkers.tsv", *OPERATING]
        files += VALIDATION if study.get("validate_on") else []
    folders = {"unified": UNIFIED, "network": NETWORK, "enrichment": ENRICHMENT}
    files += [file for name in study["analyses"] for file in folders.get(name, [])]
    files += METHYLATION if study.get("methylation") else []
    return files + ["dqb/loocv.tsv"] * study["loocv"]["enabled"]


def _quoted_settings(study: Study) -> dict[str, Any]:
    """How work is split into jobs changes no result, so it is left out."""
    settings = {key: study[key] for key in (*analysis_keys(), "name", "learners", "left_out")}
    for key in ("cv", "loocv"):
        settings[key] = {name: value for name, value in study[key].items() if name != "jobs"}
    return settings | {"validate_on": [path.split("/")[1] for path in study.linked("validate_on")]}


@stage("report.html", CHAPTER, needs=shown_files, settings=_quoted_settings, log="report")
def dataset_report(given: "ResultFiles") -> Made:
    from rulomics.report.contents import chapter
    from rulomics.report.page import report_text

    made = chapter(given)
    return {"report.html": report_text([made]), CHAPTER: vars(made)}
