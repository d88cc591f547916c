"""Running commands as a user would, and measuring them."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import MIRROR

RULOMICS = str(Path(sys.executable).with_name("rulomics"))


@dataclass(frozen=True)
class Usage:
    seconds: float
    busy_cores: float
    peak_mb: float  #: of the largest single process, mapped files included

    @property
    def note(self) -> str:
        return f"{self.busy_cores:.1f} cores busy; largest process {self.peak_mb:,.0f} MB"


def measured(*command: str | Path, env: dict[str, str] | None = None) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    printed = process.stderr.read() if process.stderr else ""
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise RuntimeError(printed[-3000:])
    return Usage(seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss / 1000)


def workflow(folder: Path, *arguments: str | Path, env: dict[str, str] | None = None) -> Usage:
    return measured(RULOMICS, "run", *arguments, "--directory", folder, "--mirror", MIRROR, env=env)
