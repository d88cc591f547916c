"""Compiling functions with numba, with a disk cache that cannot go stale."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs

from rulomics.source import code_digest

Function = TypeVar("Function", bound=Callable[..., Any])
#: For an index in a kernel. Numba then makes no check for negative positions, so loops over it vectorise.
unsigned: Any = np.uint64


def kernel(function: Function) -> Function:
    """Compile `function` on first use and keep the machine code for later runs."""
    return _compile(function)


def inlined(function: Function) -> Function:
    """A small helper that numba pastes into the kernels that call it."""
    return _compile(function, inline="always")


def allocation_free(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references to those it hands around."""
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    # numba notices a change only in the function's own file, not in its callees', so the folder
    # is named after all the code that the file imports. It reads the setting while decorating.
    setting = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = _cache_folder(function.__code__.co_filename)  # type: ignore[attr-defined]
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = setting  # type: ignore[attr-defined]


@cache
def _cache_folder(file: str) -> str:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("rulomics") / "kernels"
    return str(Path(root) / code_digest(Path(file)))
