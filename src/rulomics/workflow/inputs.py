"""The files under `results/` that each stage reads."""

from pathlib import Path
from typing import Any

from rulomics.data.sources import is_remote, local_files, source_spec
from rulomics.methods import RULE_METHODS
from rulomics.report.contents import PARTS
from rulomics.workflow.plan import Plan


def source(plan: Plan, name: str) -> dict[str, Any]:
    """The settings that reading depends on, or the error that keeps the data set from being read."""
    return {"error": plan.errors[name]} if name in plan.errors else source_spec(plan.spec(name))


def source_files(plan: Plan, name: str) -> list[str]:
    if name in plan.errors:
        return []
    spec = plan.spec(name)
    return [*map(str, local_files(spec)), *([f"results/{name}/.fetched"] if is_remote(spec) else [])]


def cv_parts(plan: Plan, name: str, kind: str) -> list[str]:
    """The `kind` tables that the CV jobs write: one per classifier and part."""
    return _parts(plan, name, plan.classifiers(name), kind)


def evidence_parts(plan: Plan, name: str, kind: str) -> list[str]:
    shuffles = plan.spec(name)["permutations"]
    methods = [method for method in plan.classifiers(name) if method in RULE_METHODS or shuffles.get(method)]
    return _parts(plan, name, methods, kind)


def _parts(plan: Plan, name: str, methods: list[str], kind: str) -> list[str]:
    return [
        f"results/{name}/cv/parts/{method}.{part}.{kind}.tsv"
        for method in methods
        for part in range(plan.cv(name)["jobs"])
    ]


def report_files(plan: Plan, name: str, part: str) -> dict[str, str]:
    """The files that a part of the report shows, under the names that its sections know them by."""
    analyses, methods = plan.spec(name)["analyses"], plan.rule_methods(name)
    files = {}
    if part == "data":
        files["genes"] = "genes.tsv"
    if part == "classifiers":
        tables = ["predictions", "summary", "anova", "confusion"] if plan.classifiers(name) else []
        tables += ["permutation", "sizes", "gene_stability", "rule_stability"] if methods else []
        files |= {table: f"cv/{table}.tsv" for table in tables}
        for method in methods:
            files |= {
                f"{method}_{Path(file).stem}": f"{method}/{file}"
                for file in ("rules.tsv", "model.json", "notes.txt")
            }
    return {key: f"results/{name}/{file}" for key, file in files.items()}


def report_settings(plan: Plan, name: str, part: str) -> dict[str, Any]:
    """The settings that a part of the report quotes."""
    spec = {**plan.spec(name), "cv": plan.cv(name), "comparators": plan.comparators(name)}
    quoted = {"data": ["statbicrm"], "classifiers": ["cv"]}.get(
        part, spec.keys() - {"file", "mirror", "cache"}
    )
    return {key: spec[key] for key in sorted(quoted)}


def report_parts(plan: Plan, names: list[str]) -> list[str]:
    """A data set with bad settings has no parts: its first job, which ends with the error, stands for them."""
    return [
        f"results/{name}/{file}"
        for name in names
        for file in (["data"] if name in plan.errors else [f"figures/{part}.json" for part in PARTS])
    ]
