"""Compiling functions with numba, with a disk cache that cannot go stale."""

import ast
import gc
import hashlib
import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event
from numba.extending import register_jitable

from rulomics.errors import InputError
from rulomics.source import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])
#: For an index in a kernel. Numba then makes no check for negative positions, so loops over it vectorise.
unsigned: Any = np.uint64


def kernel(function: Function) -> Function:
    """Compile `function` on first use and keep the machine code for later runs.

    A first run waits for the compiler. So a kernel is always called with the same types, is handed its
    arrays rather than making them, and calls only `inlined` helpers, which call few others.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("rulomics") / "kernels"
    folder = str(Path(root) / cache_key(Path(function.__code__.co_filename)))
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:  # numba would fall back on a cache that can go stale
        raise InputError(
            f"Compiled code cannot be kept in {root} ({error.strerror}). Set XDG_CACHE_HOME to a folder that "
            "you can write to."
        ) from None
    # numba reads this setting while it decorates a function.
    setting = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = setting  # type: ignore[attr-defined]


def inlined(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it, and not for calls from Python."""
    return cast(Function, register_jitable(forceinline=True, error_model="numpy")(function))


def start_compiler() -> None:
    """Have numba set itself up, as it does for the first kernel of each process."""
    kernel(_nothing)()


def _nothing() -> None:
    pass


class _PausedCollector(event.Listener):
    """The compiler's many small objects would have the garbage collector search all libraries, repeatedly."""

    _paused_for: Any = None

    def on_start(self, compiling: event.Event) -> None:
        function = compiling.data["dispatcher"]
        if gc.isenabled() and (function.__module__ or "").startswith(PACKAGE.name):
            self._paused_for = function
            gc.disable()

    def on_end(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"] is self._paused_for:
            self._paused_for = None
            gc.enable()


event.register("numba:compile", _PausedCollector())


@cache
def cache_key(file: Path, package: Path = PACKAGE) -> str:
    """A digest of `file` and of all the code in `package` that it imports, however indirectly.

    numba notices an edit only in a kernel's own file, though the machine code also holds the kernels that it
    calls and the constants that it reads. All of those come through an import, so this names the cache.
    """
    reached, waiting = {file}, [file]
    while waiting:
        new = _imported_files(waiting.pop(), package) - reached
        reached |= new
        waiting += new
    return hashlib.sha256(b"\0".join(each.read_bytes() for each in sorted(reached))).hexdigest()[:16]


@cache
def _imported_files(file: Path, package: Path) -> set[Path]:
    files: set[Path] = set()
    for node in _statements(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import) and any(n.name.split(".")[0] == package.name for n in node.names):
            files.update(package.rglob("*.py"))  # `import package.x` gives access to the whole package
        elif isinstance(node, ast.ImportFrom):
            top = file.parents[node.level - 1] if node.level else package.parent
            source = top.joinpath(*(node.module or "").split("."))
            for name in node.names if source.is_relative_to(package) else ():
                modules = [each.with_suffix(".py") for each in (source / name.name, source)]
                files.update([each for each in modules if each.is_file()] or source.rglob("*.py"))
    return files


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every start of a program pays for this, and expressions, which hold no import, are most of a file."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)
