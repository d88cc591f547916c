"""Timing, and the rows that benchmarks yield."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rulomics.source import WORKFLOW

Result = TypeVar("Result")

MIRROR = Path(os.environ.get("RULOMICS_TEST_MIRROR", WORKFLOW.parent / "shared" / "data")).absolute()


@dataclass(frozen=True)
class Timing:
    """One job, done by rulomics and, where there is one, by its fastest peer."""

    job: str
    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""
    aim: float | None = None  #: with a peer the least ratio, which is otherwise 2; without, the most seconds

    @property
    def verdict(self) -> str:
        """The aim in words, marked if it is missed. A job that nobody waits for has none."""
        if self.seconds < 0.05:
            return ""
        if self.peer_seconds is not None:
            words, met = f"{self.aim or 2:g}x", self.peer_seconds >= (self.aim or 2) * self.seconds
        elif self.aim is not None:
            words, met = f"{self.aim:.3g} s", self.seconds <= self.aim
        else:
            return ""
        return words if met else f"**{words}, missed**"


def timed(
    work: Callable[[], Result], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Result]:
    """The shortest of `repeats` runs, and the result.

    Work that takes over 10 s is run once, and quick work as often as fits in a tenth of a second.
    """
    times: list[float] = []
    began = clock()
    while len(times) < repeats or clock() - began < 0.1:
        start = clock()
        result = work()
        times.append(clock() - start)
        if times[0] > 10:
            break
    return min(times), result
