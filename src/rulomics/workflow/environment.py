"""What jobs inherit through the environment."""

import os

from rulomics.source import PACKAGE, WORKFLOW


def started_in(here: str) -> str:
    """Where the user started the run. A cluster's jobs start elsewhere, and must find the same files."""
    return os.environ.setdefault("RULOMICS_STARTED_IN", here)


def share_package() -> None:
    """Snakemake shows a job in a conda environment the installed packages, but not a checkout's."""
    if WORKFLOW.parent != PACKAGE:
        paths = [str(PACKAGE.parent), os.getenv("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
