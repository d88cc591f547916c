# The plan of the run, and the helpers that rules share.

import sys

from rulomics.errors import InputError
from rulomics.papers.catalogue import PAPERS
from rulomics.source import WORKFLOW, package_digest
from rulomics.stages import STAGES
from rulomics.stages.stage import WILDCARDS
from rulomics.workflow.environment import share_package, started_in
from rulomics.workflow.hooks import Hooks
from rulomics.workflow.job import outages
from rulomics.workflow.plan import Plan
from rulomics.workflow.resources import memory, minutes
from rulomics.workflow.results_folder import contents, first_seen

CODE = package_digest()  # as a parameter, it reruns a job after any edit to the code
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
hooks = Hooks(workflow, plan)


wildcard_constraints:
    **WILDCARDS,
    dataset="(?!papers/)[^/]+",


onstart:
    hooks.start()


onsuccess:
    hooks.succeed()


onerror:
    hooks.fail()


def of_job(part, stage):
    """One of the plan's methods, as a function of a job's wildcards."""
    return lambda wildcards: part(stage, **wildcards)


def outages_of(log):
    return lambda wildcards: outages(log.format(**wildcards))


def outputs(stage):
    paths = [f"results/{{dataset}}/{file}" for file in stage.makes]
    return [directory(path[:-1]) if path.endswith("/") else path for path in paths]


def paper_files(wildcards):
    return PAPERS[wildcards.paper].own_files(plan.config, plan.locate)
