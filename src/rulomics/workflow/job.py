"""What every script does around its work."""

import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rulomics.errors import OUTAGES, InputError
from rulomics.stages import STAGES

_ERROR = "Error: "


@contextmanager
def job(snakemake: Any = None) -> Iterator[Any]:
    """Yield Snakemake's description of the job. Log records, warnings and errors go to the job's log."""
    snakemake = snakemake or sys.modules["__main__"].snakemake
    logging.basicConfig(filename=snakemake.log[0], filemode="w", format="%(message)s", encoding="utf-8")
    logging.getLogger("rulomics").setLevel(logging.INFO)
    logging.captureWarnings(True)
    OUTAGES.addHandler(logging.FileHandler(_outage_file(snakemake.log[0]), encoding="utf-8", delay=True))
    try:
        yield snakemake
    except Exception as error:
        if isinstance(error, InputError | OSError):
            message = str(error)
        else:
            logging.error(traceback.format_exc())
            message = f"rulomics has a fault: {error!r}. Please report it, with {snakemake.log[0]}."
        logging.error("%s%s", _ERROR, message)
        if isinstance(error, OSError):  # the log may be on the disk that is full
            print(error, file=sys.stderr)
        sys.exit(1)


def run_stage(snakemake: Any) -> None:
    """Run the stage that the job's rule is named after, on the files of its data set."""
    from rulomics.result_files import ResultFiles, Stored, write_files

    stage = next(stage for stage in STAGES if stage.name == snakemake.rule)
    wildcards = dict(snakemake.wildcards.items())
    folder = Path("results", wildcards.pop("dataset"))
    files: dict[str, Stored] = {}
    for path in map(Path, snakemake.input.results):
        inside = sorted(path.iterdir()) if path.is_dir() and path.name != "data" else [path]
        files |= {os.path.relpath(file, folder): file for file in inside}
    for made in stage.makes:
        if made.endswith("/"):
            (folder / made.format(**wildcards)).mkdir(exist_ok=True)
    write_files(stage.run(ResultFiles(files, snakemake.params.settings), wildcards), folder)


def outages(log: str) -> int:
    """How much a job has recorded of hosts' failures. As a parameter this changes after each failure and
    after no success, so only then is the job run again."""
    return _outage_file(log).stat().st_size if _outage_file(log).exists() else 0


def _outage_file(log: str) -> Path:
    return Path(log).with_suffix(".outages.txt")


def job_errors(logs: str | Path, since: float) -> list[str]:
    """The plain messages with which jobs ended."""
    recent = [log for log in sorted(Path(logs).rglob("*.log")) if log.stat().st_mtime >= since]
    endings = (f"\n{log.read_text(encoding='utf-8')}".partition(f"\n{_ERROR}")[2] for log in recent)
    return [f"{_ERROR}{message.strip()}" for message in dict.fromkeys(filter(None, endings))]
