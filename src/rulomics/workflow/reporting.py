"""The inputs and parameters of rules/report.smk."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rulomics.config import load_defaults
from rulomics.report.contents import PARTS
from rulomics.workflow.inputs import evidence_parts
from rulomics.workflow.plan import Plan

#: What the report shows of each analysis that has a folder of its own.
_SHOWN = {
    "unified": ("genes.tsv", "star.tsv", "validation.tsv", "notes.txt"),
    "network": ("edges.tsv", "nodes.tsv", "modules.tsv", "summary.tsv", "notes.txt"),
    "enrichment": ("terms.tsv", "rules.tsv", "libraries.tsv", "notes.txt"),
    "methylation": ("genes.tsv", "opposed.tsv", "values.tsv", "rules.tsv", "notes.txt"),
    "validation": ("summary.tsv", "notes.txt"),
}
_OF_A_RULE_METHOD = ("rules.tsv", "model.json", "notes.txt")
_NOT_ANALYSIS_SETTINGS = {"datasets", "papers", "mirror", "cache"}


def files(plan: Plan, name: str, part: str) -> dict[str, str]:
    """The files that a part of the report shows, under the names that its sections know them by."""
    found = {"data": _data, "classifiers": _classifiers, "biology": _biology}[part](plan, name)
    return {key: f"results/{name}/{file}" for key, file in found.items()}


def settings(plan: Plan, name: str, part: str) -> dict[str, Any]:
    """The settings that a part quotes. How work is split into jobs changes no result, so it is left out."""
    if part == "data":
        return {"selection": plan.selection(name)}
    spec = {**plan.spec(name), "cv": plan.cv(name), "comparators": plan.comparators(name)}
    for split in ("cv", "loocv"):
        spec[split] = {key: value for key, value in spec[split].items() if key != "jobs"}
    everything = [key for key in load_defaults() if key not in _NOT_ANALYSIS_SETTINGS]
    return {key: spec[key] for key in (["cv"] if part == "classifiers" else everything)}


def parts(plan: Plan, names: list[str]) -> list[str]:
    """A data set with bad settings has none; its first job, which ends with the error, stands in."""
    return [
        f"results/{name}/{file}"
        for name in names
        for file in (["data"] if name in plan.errors else [f"figures/{part}.json" for part in PARTS])
    ]


def _data(plan: Plan, name: str) -> dict[str, str]:
    return {"genes": "genes.tsv"}


def _classifiers(plan: Plan, name: str) -> dict[str, str]:
    methods = plan.rule_methods(name)
    tables = ["predictions", "summary", "anova", "confusion"] if plan.classifiers(name) else []
    tables += ["permutation", "sizes"] if evidence_parts(plan, name, "sizes") else []
    tables += ["gene_stability", "rule_stability"] if methods else []
    found = {table: f"cv/{table}.tsv" for table in tables}
    for method in methods:
        found |= _in_folder(method, _OF_A_RULE_METHOD) | {"biomarkers": "biomarkers.tsv"}
    if methods and plan.spec(name).get("validate_on"):
        found |= _in_folder("validation", _SHOWN["validation"])
    if plan.spec(name)["loocv"]["enabled"]:
        found |= {"loocv": "dqb/loocv.tsv"}
    return found


def _biology(plan: Plan, name: str) -> dict[str, str]:
    spec = plan.spec(name)
    found = {"predictions": "cv/predictions.tsv"} if plan.classifiers(name) else {}
    for analysis in [*spec["analyses"], *(["methylation"] if spec.get("methylation") else [])]:
        found |= _in_folder(analysis, _SHOWN.get(analysis, ()))
    return found


def _in_folder(folder: str, names: Iterable[str]) -> dict[str, str]:
    return {f"{folder}_{Path(file).stem}": f"{folder}/{file}" for file in names}
