"""Run the named speed benchmarks, or all of them, and rewrite their parts of docs/speed.md."""

import os
import pkgutil
import platform
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import speed
from benchmarks.harness import Timing
from rulomics.source import WORKFLOW

PAGE = WORKFLOW / "docs" / "speed.md"
INTRODUCTION = """# Speed

`uv run --group peers python -m benchmarks` wrote this page, on {cores} cores of {processor}, Python {python}.
Each job is timed beside its peer in the same run, on one core, after a check that their answers agree.
Simulated inputs are drawn anew in each run. An aim is the least ratio, or the most seconds.
[Benchmarks](benchmarks.md) says what the figures amount to.
"""


def lines(name: str) -> Iterator[str]:
    """A benchmark's part of the page."""
    module = import_module(f"benchmarks.speed.{name}")
    yield f"\n## {name}\n\n{(module.__doc__ or '').strip()}\n"
    yield "| job | case | rulomics (s) | peer | peer (s) | ratio | aim | note |\n|-|-|-:|-|-:|-:|-:|-|"
    with threadpool_limits(1):
        yield from map(row, module.run())


def row(timing: Timing) -> str:
    peer = timing.peer_seconds
    against = ["", ""] if peer is None else [f"{peer:.3g}", f"{peer / timing.seconds:,.1f}x"]
    cells = [
        timing.job,
        timing.case,
        f"{timing.seconds:.3g}",
        timing.peer,
        *against,
        timing.verdict,
        timing.note,
    ]
    return f"| {' | '.join(cells)} |"


def processor() -> str:
    described = Path("/proc/cpuinfo")
    model = described.exists() and re.search(r"model name\s*: (.*)", described.read_text())
    return model[1] if model else platform.machine()


parts = {part.split()[1]: part for part in re.split(r"(?=\n## )", PAGE.read_text(encoding="utf-8"))[1:]}
for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(speed.__path__)]:
    parts[name] = ""
    for line in lines(name):
        print(line, flush=True)
        parts[name] += f"{line}\n"
    opening = INTRODUCTION.format(
        cores=os.cpu_count(), processor=processor(), python=platform.python_version()
    )
    PAGE.write_text(opening + "".join(parts[key] for key in sorted(parts)), encoding="utf-8")
