# The plan of the run, and the helpers that rules share.

import sys
import time

from rulomics.errors import InputError
from rulomics.methods import MODULES, RULE_METHODS, SIZE_REPEATS
from rulomics.report.contents import PARTS
from rulomics.source import PACKAGE, WORKFLOW, code_digest, module_file
from rulomics.workflow.environment import share_package, started_in
from rulomics.workflow.job import show_errors
from rulomics.workflow.lock import lock_folder
from rulomics.workflow.plan import Plan
from rulomics.workflow.resources import memory, minutes

STARTED = time.time()
DATA = "results/{dataset}/data"
ENVIRONMENT = "../envs/rulomics.yaml"

share_package()
try:
    plan = Plan(config, started_in(workflow.rundir))
except InputError as error:
    sys.exit(f"Error: {error}")
for name in plan.errors:
    print(
        f"Warning: the settings of {name} are faulty, so its first job will fail and say why.",
        file=sys.stderr,
    )


wildcard_constraints:
    dataset="(?!papers/)[^/]+",
    method="|".join(MODULES),
    part=r"\d+",


onstart:
    lock_folder()


onerror:
    show_errors("logs", STARTED)


def setting(key, default=None):
    """A parameter that holds one of the data set's settings, so that changing it reruns the job."""
    return lambda wildcards: plan.spec(wildcards.dataset).get(key, default)


def method_settings(wildcards):
    return plan.method_settings(wildcards.dataset, wildcards.method)


def code(script, *modules):
    """A parameter that changes with the code that a script runs, that of `modules` and its `method` included."""

    def digest(wildcards):
        named = [*modules, *filter(None, [MODULES.get(wildcards.get("method"))])]
        return code_digest(WORKFLOW / "scripts" / f"{script}.py", *map(module_file, named))

    return digest


def weka_settings(wildcards):
    return plan.spec(wildcards.dataset)["weka"] if wildcards.method == "weka" else None


def cv_settings(wildcards):
    return plan.cv(wildcards.dataset)


def fold_settings(wildcards):
    return {key: cv_settings(wildcards)[key] for key in ("folds", "repeats", "jobs")}


def challenge_settings(wildcards):
    cv = fold_settings(wildcards)
    jobs = plan.shuffle_jobs(wildcards.dataset, wildcards.method)
    return cv | {"repeats": min(cv["repeats"], SIZE_REPEATS), "jobs": jobs}


def report_code(wildcards):
    sections = [f"rulomics.report.{name}_section" for name in PARTS[wildcards.topic]]
    return code("report_part", *sections)(wildcards)


def page_code(wildcards):
    return code_digest(WORKFLOW / "scripts" / "report.py", *(PACKAGE / "report" / "templates").iterdir())
