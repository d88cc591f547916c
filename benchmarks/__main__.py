"""Run the named speed benchmarks, or all of them, and print a table for each."""

import argparse
import os
import pkgutil
import platform
import re
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import speed
from benchmarks.harness import Timing


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    known = [module.name for module in pkgutil.iter_modules(speed.__path__)]
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument(
        "--beside", type=Path, metavar="FOLDER", help="for `waiting`: another checkout, with its own .venv"
    )
    given = parser.parse_args()
    if unknown := set(given.names) - set(known):
        parser.error(f"there is no benchmark {min(unknown)!r}")
    if given.beside and not (given.beside / ".venv").is_dir():
        parser.error(f"{given.beside} has no .venv; run `uv sync` there")
    print(f"{os.cpu_count()} cores of {processor()}, Python {platform.python_version()}")
    for name in given.names or known:
        module = import_module(f"benchmarks.speed.{name}")
        print(f"\n## {name}\n\n{(module.__doc__ or '').strip()}\n")
        print("| job | case | rulomics (s) | peer | peer (s) | ratio | aim | note |\n|-|-|-:|-|-:|-:|-:|-|")
        with threadpool_limits(1):
            for timing in module.run(given.beside) if name == "waiting" else module.run():
                print(row(timing), flush=True)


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


main()
