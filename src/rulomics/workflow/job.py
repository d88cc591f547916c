"""What every script does around its work."""

import gc
import logging
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rulomics.errors import InputError

_ERROR = "Error: "


@contextmanager
def job() -> Iterator[Any]:
    """Yield Snakemake's description of the job. Log records, warnings and errors go to the job's log."""
    snakemake = sys.modules["__main__"].snakemake
    logging.basicConfig(filename=snakemake.log[0], filemode="w", format="%(message)s", encoding="utf-8")
    logging.getLogger("rulomics").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # Searching the libraries' objects for garbage, now and at the exit, would take a quarter of a short job.
    gc.freeze()
    try:
        yield snakemake
        gc.freeze()
    except InputError as error:
        logging.error("%s%s", _ERROR, error)
        sys.exit(1)
    except Exception:
        logging.error(traceback.format_exc())
        raise


def write_notes(notes: Iterable[str], path: str | Path) -> None:
    """Sentences for the report, one to a line."""
    Path(path).write_text("".join(f"{' '.join(note.split())}\n" for note in notes), encoding="utf-8")


def show_errors(logs: str | Path, since: float) -> None:
    """Print the plain messages with which jobs ended, so that they are the last thing on the terminal."""
    recent = [log for log in sorted(Path(logs).rglob("*.log")) if log.stat().st_mtime >= since]
    endings = (f"\n{log.read_text(encoding='utf-8')}".partition(f"\n{_ERROR}")[2] for log in recent)
    for message in dict.fromkeys(filter(None, endings)):
        print(f"\n{_ERROR}{message}", file=sys.stderr)
