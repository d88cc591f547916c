"""The inputs and parameters of rules/papers.smk."""

from importlib import import_module
from typing import Any

from rulomics.config import Spec, load_spec, local_files, source_spec
from rulomics.workflow.plan import Plan

_NO_GASTRIC = "Chen's gastric data is not shipped. Name your copy under `papers.datasets`."


def datasets(plan: Plan, paper: str) -> dict[str, Spec | str]:
    """How to read each of a paper's data sets, or why it cannot be."""
    specs: dict[str, Spec | str] = {}
    for name, overrides in _needs(paper).DATASETS.items():
        source = plan.config["papers"]["datasets"].get(name, None if name == "gastric" else name)
        specs[name] = (
            source_spec(load_spec(plan.locate(source), plan.config) | overrides) if source else _NO_GASTRIC
        )
    return specs


def own_files(plan: Plan, paper: str) -> list[str]:
    specs = [spec for spec in datasets(plan, paper).values() if not isinstance(spec, str)]
    return [str(file) for spec in specs for file in local_files(spec)]


def gene_sets(plan: Plan, paper: str) -> dict[str, Any]:
    """KEGG has a licence of its own, so it is used only on request or from the user's mirror."""
    config = plan.config
    kegg = config["papers"]["kegg"] or config["mirror"]
    names = [name for name in getattr(_needs(paper), "LIBRARIES", ()) if kegg or name != "kegg"]
    return {"names": names, "mirror": config["mirror"], "cache": config["cache"]}


def _needs(paper: str) -> Any:
    return import_module(f"rulomics.papers.{paper}.needs")
