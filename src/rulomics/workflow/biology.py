"""The inputs and parameters of rules/biology.smk."""

from pathlib import Path
from typing import Any

from rulomics.biology.library_names import LIBRARIES
from rulomics.workflow.plan import Plan

_FETCHING = ("gene_sets", "hosts")


def fetch_settings(plan: Plan, name: str) -> dict[str, Any]:
    """The keyword arguments of `gather_libraries`."""
    spec = plan.spec(name)
    hosts = spec["enrichment"].get("hosts")
    return {"wanted": _wanted(plan, name), "mirror": spec["mirror"], "cache": spec["cache"], "hosts": hosts}


def enrichment_settings(plan: Plan, name: str) -> dict[str, Any]:
    return {key: value for key, value in plan.spec(name)["enrichment"].items() if key not in _FETCHING}


def gmt_files(plan: Plan, name: str) -> list[str]:
    """The user's and the mirror's, so that a change reruns enrichment. The job reports one that is absent."""
    own = [Path(entry) for entry in _wanted(plan, name) or [] if entry not in LIBRARIES]
    mirror = plan.spec(name)["mirror"]
    mirrored = sorted(Path(mirror).glob("gene_sets/*.gmt*")) if mirror else []
    return [str(file) for file in [*own, *mirrored] if file.is_file()]


def outages(name: str) -> dict[str, Any]:
    """The file in which the job records a host's failure, and its size. As a parameter, this changes after
    each failure and after no success, so only then is the job run again."""
    log = Path(f"logs/{name}/gene_sets_outages.txt")
    return {"log": str(log), "size": log.stat().st_size if log.exists() else 0}


def models(plan: Plan, name: str) -> list[str]:
    return [f"results/{name}/{method}/model.json" for method in plan.rule_methods(name)]


def network_nodes(plan: Plan, name: str) -> list[str]:
    return [f"results/{name}/network/nodes.tsv"] if "network" in plan.spec(name)["analyses"] else []


def paired_data(plan: Plan, name: str) -> str:
    return f"results/{plan.add(plan.spec(name)['methylation'])}/data"


def _wanted(plan: Plan, name: str) -> list[str] | None:
    entries = plan.spec(name)["enrichment"].get("gene_sets")
    return entries and [entry if entry in LIBRARIES else plan.locate(entry) for entry in entries]
