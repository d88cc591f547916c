"""Keeping two runs out of one folder."""

import fcntl
import os
import sys
from pathlib import Path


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
