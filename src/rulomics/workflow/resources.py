"""What a job asks a cluster for, from the size of its matrix."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

_BASE_MB = 2000  # the interpreter, its libraries and a compiler at work
_BASE_MINUTES = 10


def memory(copies: float, base_mb: int = _BASE_MB) -> Callable[..., int]:
    """Megabytes for a job that holds its largest input `copies` times; doubled at each retry."""
    return lambda wildcards, input, attempt: int(base_mb + copies * _megabytes(input)) * 2 ** (attempt - 1)


def minutes(per_100_mb: float, base: int = _BASE_MINUTES) -> Callable[..., int]:
    """Minutes for a job that takes `per_100_mb` on a matrix of 100 MB; doubled at each retry."""
    return lambda wildcards, input, attempt: (
        int(base + per_100_mb * _megabytes(input) / 100) * 2 ** (attempt - 1)
    )


def _megabytes(inputs: Any) -> float:
    """The largest input. One that is not there yet raises, which makes Snakemake ask again later."""
    files = [file for path in map(Path, inputs) for file in (path.iterdir() if path.is_dir() else [path])]
    return max((file.stat().st_size for file in files), default=0) / 1e6
