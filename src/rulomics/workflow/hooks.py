"""What happens when a run starts and ends."""

import atexit
import logging
import sys
import time
from pathlib import Path
from typing import Any

from rulomics.stages import STAGES
from rulomics.workflow.environment import lock_folder
from rulomics.workflow.job import job_errors
from rulomics.workflow.plan import Plan
from rulomics.workflow.terminal import summary
from rulomics.workflow.warm_start import start_server

_FEWEST_JOBS_FOR_A_SERVER = 3


class Hooks:
    """The last words wait for the exit, so that they follow Snakemake's own."""

    def __init__(self, workflow: Any, plan: Plan) -> None:
        self._workflow, self._plan, self._started = workflow, plan, time.time()
        logging.getLogger("snakemake.logging").addFilter(self._watch)

    def start(self) -> None:
        lock_folder()
        coming = list(self._workflow.dag.needrun_jobs())
        if self._workflow.executor_plugin.common_settings.touch_exec:
            return
        self._plan.remove_outdated(_outputs(coming), self._in_the_run() - _outputs(coming))
        stages = sum(job.name in {stage.name for stage in STAGES} for job in coming)
        is_here = self._workflow.local_exec and not self._workflow.deployment_settings.deployment_method
        if is_here and stages >= _FEWEST_JOBS_FOR_A_SERVER:
            start_server()

    def succeed(self) -> None:
        atexit.register(print, summary(self._plan.listed, self._in_the_run()))

    def fail(self) -> None:
        atexit.register(print, *job_errors("logs", self._started), sep="\n", file=sys.stderr)

    def _in_the_run(self) -> set[str]:
        return _outputs(self._workflow.dag.jobs)

    def _watch(self, record: logging.LogRecord) -> bool:
        """Snakemake calls no hook when all is up to date, and takes a job's plain error for a crash."""
        if str(record.msg).startswith("Nothing to be done") and not self._workflow.dryrun:
            self.succeed()
        return "CalledProcessError" not in str(record.msg) or not job_errors("logs", self._started)


def _outputs(jobs: Any) -> set[str]:
    return {Path(file).as_posix() for job in jobs for file in job.output}
