"""The inputs of rules/data.smk and rules/evaluate.smk."""

from collections.abc import Iterable
from typing import Any

from rulomics.config import is_remote, local_files, source_spec
from rulomics.methods import RULE_METHODS, SIZE_REPEATS
from rulomics.workflow.plan import Plan


def source(plan: Plan, name: str) -> dict[str, Any]:
    """The settings that reading depends on, or the error that keeps the data set from being read."""
    return {"error": plan.errors[name]} if name in plan.errors else source_spec(plan.spec(name))


def source_files(plan: Plan, name: str) -> list[str]:
    if name in plan.errors:
        return []
    spec = plan.spec(name)
    return [*map(str, local_files(spec)), *([f"results/{name}/.fetched"] if is_remote(spec) else [])]


def selections(name: str, method: str, parts: Iterable[int | str]) -> list[str]:
    """The genes selected in the folds of some parts, for the classifiers that start from them."""
    shares = method in ("statbicrm", "weka")
    return [f"results/{name}/cv/parts/selected.{part}.npz" for part in parts] if shares else []


def size_selections(plan: Plan, name: str, method: str) -> list[str]:
    """Those of the first repeats, which the runs at other sizes use."""
    parts = min(plan.cv(name)["jobs"], SIZE_REPEATS) if method in RULE_METHODS else 0
    return selections(name, method, range(parts))


def cv_parts(plan: Plan, name: str, kind: str) -> list[str]:
    """The `kind` tables that the CV jobs write: one per classifier and part."""
    return _parts(name, dict.fromkeys(plan.classifiers(name), plan.cv(name)["jobs"]), kind)


def evidence_parts(plan: Plan, name: str, kind: str) -> list[str]:
    shuffles = plan.spec(name)["permutations"]
    methods = [method for method in plan.classifiers(name) if method in RULE_METHODS or shuffles.get(method)]
    return _parts(name, {method: plan.shuffle_jobs(name, method) for method in methods}, kind)


def _parts(name: str, jobs: dict[str, int], kind: str) -> list[str]:
    return [
        f"results/{name}/cv/parts/{method}.{part}.{kind}.tsv"
        for method, count in jobs.items()
        for part in range(count)
    ]
