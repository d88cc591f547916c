"""Timing, and the rows that benchmarks yield."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rulomics.source import WORKFLOW

Result = TypeVar("Result")

MIRROR = Path(os.environ.get("RULOMICS_TEST_MIRROR", WORKFLOW.parent / "shared" / "data"))


@dataclass(frozen=True)
class Timing:
    """One job, done by rulomics and, where there is one, by its fastest peer."""

    job: str
    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The shortest of `repeats` runs, and the result. Work that takes over 10 s is run once."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
        if best > 10:
            break
    return best, result
