"""Running commands as a user would, and measuring them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.harness import MIRROR

RULOMICS = str(Path(sys.executable).with_name("rulomics"))


@dataclass(frozen=True)
class Usage:
    seconds: float
    busy_cores: float
    peak_mb: float  #: of all the command's processes together; what they map from disk counts once
    jobs: dict[str, tuple[float, float]]  #: by the name of a job's log: its CPU seconds and its peak MB

    @property
    def note(self) -> str:
        memory = f"; {self.peak_mb:,.0f} MB" if self.peak_mb else ""
        return f"{self.busy_cores:.1f} cores busy{memory}"


def measured(*command: str | Path, env: dict[str, str] | None = None) -> Usage:
    """Memory is looked at five times a second, so a command that ends sooner has none."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    peak, jobs = 0.0, dict[str, tuple[float, float]]()
    with tempfile.TemporaryFile("w+") as printed:
        process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=printed)
        while process.returncode is None:
            try:
                process.wait(0.2)
            except subprocess.TimeoutExpired:
                peak = max(peak, _look(jobs))
        seconds = time.perf_counter() - start
        if process.returncode:
            printed.seek(0)
            raise RuntimeError(printed.read()[-3000:])
    return Usage(seconds, (sum(os.times()[2:4]) - before) / seconds, peak, jobs)


def _look(jobs: dict[str, tuple[float, float]]) -> float:
    """Bring `jobs` up to date, and return the megabytes that all child processes hold."""
    own, mapped = 0.0, 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            memory = process.memory_info()
            held, shared = memory.rss / 1e6, getattr(memory, "shared", 0) / 1e6  # only Linux tells
            own, mapped = own + held - shared, max(mapped, shared)
            for log in (Path(file.path) for file in process.open_files()):
                if log.parent.parent.name == "logs":
                    jobs[log.stem] = sum(process.cpu_times()[:4]), max(held, jobs.get(log.stem, (0, 0))[1])
    return own + mapped


def workflow(folder: Path, *arguments: str | Path, env: dict[str, str] | None = None) -> Usage:
    return measured(RULOMICS, "run", *arguments, "--directory", folder, "--mirror", MIRROR, env=env)
