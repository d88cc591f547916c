"""Where a run works: what its jobs inherit, and the lock on its folder."""

import fcntl
import os
import sys
from pathlib import Path

from rulomics.source import PACKAGE, WORKFLOW


def started_in(here: str) -> str:
    """Where the user started the run. A cluster's jobs start elsewhere, and must find the same files."""
    return os.environ.setdefault("RULOMICS_STARTED_IN", here)


def share_package() -> None:
    """Snakemake shows a job in a conda environment the installed packages, but not a checkout's."""
    if WORKFLOW.parent != PACKAGE:
        paths = [str(PACKAGE.parent), os.getenv("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def lock_folder() -> None:
    """Lock the working directory until this process ends, however it ends."""
    handle = os.open(".snakemake/rulomics.lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Error: another run is working in {Path.cwd()}. Wait for it, or use --directory.")
    except OSError as error:  # some cluster file systems have no locks
        print(
            f"Warning: {Path.cwd()} cannot be locked ({error.strerror}). Start one run at a time.",
            file=sys.stderr,
        )
