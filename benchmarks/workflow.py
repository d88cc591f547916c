"""Running commands as a user would, and measuring them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import psutil

from benchmarks.harness import MIRROR

_LOOK_EVERY = 0.5  # seconds


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float  #: of all the command's processes together; what they share counts once

    @property
    def note(self) -> str:
        return f"{self.peak_mb:,.0f} MB" if self.peak_mb else ""


@dataclass(frozen=True)
class Installed:
    """One version of rulomics, with a folder of its own for its caches and results."""

    python: Path
    folder: Path
    env: dict[str, str]

    @classmethod
    def of(cls, folder: Path, checkout: Path | None = None) -> Self:
        """This one, or that of another `checkout`. Its Python code is byte-compiled, as by an installer."""
        unset = {"PYTHONDONTWRITEBYTECODE", *["PYTHONPATH"] * bool(checkout)}
        env = {name: value for name, value in os.environ.items() if name not in unset}
        python = checkout.absolute() / ".venv/bin/python" if checkout else Path(sys.executable)
        folder.mkdir(exist_ok=True)
        made = cls(python, folder, env).unused()
        made.program("import compileall, rulomics; compileall.compile_dir(rulomics.__path__[0])")
        return made

    def unused(self) -> Self:
        """With no kernel compiled, and no font indexed."""
        empty = tempfile.mkdtemp(dir=self.folder)
        return replace(self, env=self.env | {"NUMBA_CACHE_DIR": empty, "MPLCONFIGDIR": empty})

    def program(self, code: str) -> Usage:
        return self._measured(self.python, "-c", code)

    def command(self, *arguments: str | Path) -> Usage:
        return self._measured(self.python.with_name("rulomics"), *arguments)

    def workflow(self, name: str, *arguments: str | Path) -> Usage:
        """A run in the working directory `name`."""
        return self.command("run", *arguments, "--directory", self.folder / name, "--mirror", MIRROR)

    def _measured(self, *command: str | Path) -> Usage:
        start, peak = time.perf_counter(), 0.0
        with tempfile.TemporaryFile("w+") as printed:
            process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=printed, stderr=printed)
            while process.returncode is None:
                try:
                    process.wait(_LOOK_EVERY)
                except subprocess.TimeoutExpired:
                    peak = max(peak, _megabytes())
            seconds = time.perf_counter() - start
            if process.returncode:
                printed.seek(0)
                raise RuntimeError(printed.read()[-3000:])
        return Usage(seconds, peak)


def _megabytes() -> float:
    """What all child processes hold. Only Linux divides shared pages among them."""
    held = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            held += process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss
    return held / 1e6
