"""Run the named speed benchmarks, or all of them, and print one Markdown table for each."""

import pkgutil
import sys
from importlib import import_module

from threadpoolctl import threadpool_limits

from benchmarks import speed
from benchmarks.harness import Timing


def row(timing: Timing) -> str:
    peer = timing.peer_seconds
    against = ["", ""] if peer is None else [f"{peer:.3g}", f"{peer / timing.seconds:,.1f}x"]
    cells = [timing.job, timing.case, f"{timing.seconds:.3g}", timing.peer, *against, timing.note]
    return f"| {' | '.join(cells)} |"


for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(speed.__path__)]:
    module = import_module(f"benchmarks.speed.{name}")
    print(
        f"\n## {name}\n\n| job | case | rulomics (s) | peer | peer (s) | ratio | note |\n|-|-|-:|-|-:|-:|-|"
    )
    with threadpool_limits(1):
        for timing in module.run():
            print(row(timing), flush=True)
