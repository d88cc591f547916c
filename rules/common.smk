"""The plan of the run, and the helpers that rules share."""

import sys
import time

from rulomics.errors import InputError
from rulomics.methods import METHODS, RULE_METHODS
from rulomics.source import WORKFLOW, code_digest, module_file
from rulomics.workflow.job import show_errors
from rulomics.workflow.plan import Plan
from rulomics.workflow.resources import memory, minutes

STARTED = time.time()
DATA = "results/{dataset}/data"
ENVIRONMENT = "../envs/rulomics.yaml"

try:
    plan = Plan(config, workflow.workdir_init, getattr(workflow.execution_settings, "keep_going", False))
except InputError as error:
    sys.exit(f"Error: {error}")


wildcard_constraints:
    dataset="(?!papers/)[^/]+",
    method="|".join(METHODS),
    part=r"\d+",


onerror:
    show_errors("logs", STARTED)


def setting(key, default=None):
    """A parameter that holds one of the data set's settings, so that changing it reruns the job."""
    return lambda wildcards: plan.spec(wildcards.dataset).get(key, default)


def method_settings(wildcards):
    return plan.spec(wildcards.dataset).get(wildcards.method, {})


def code(script):
    """A parameter that changes with the code that a script runs, its `method`'s included."""

    def digest(wildcards):
        method = METHODS.get(wildcards.get("method"))
        modules = [module_file(method.module)] if method else []
        return code_digest(WORKFLOW / "scripts" / f"{script}.py", *modules)

    return digest
