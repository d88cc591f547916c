"""Where the product's own files are, and digests of its code."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
# The Snakefile, config and resources lie inside an installed wheel, and at the top of a checkout.
WORKFLOW = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]

_IMPORT = re.compile(r"^\s*from (rulomics[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_PROGRAM = re.compile(r'__file__\)\.with_name\("(\w+\.java)"\)')
# What `config` decides reaches a job as its parameters, which Snakemake tracks by value.
_NOT_FOLLOWED = {"rulomics", "rulomics.config"}


def module_file(module: str) -> Path:
    """The file of one of the package's modules, found without importing it."""
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def code_digest(*files: Path) -> str:
    """A digest of `files` and of every module of the package that they import, however indirectly."""
    reached = set(files)
    waiting = list(files)
    while waiting:
        new = _scan(waiting.pop())[1] - reached
        reached |= new
        waiting += new
    return hashlib.sha256(b"".join(sorted(_scan(file)[0] for file in reached))).hexdigest()[:16]


@cache
def _scan(file: Path) -> tuple[bytes, frozenset[Path]]:
    """A file's own digest, and the modules that it imports and the programs that it runs."""
    text = file.read_text(encoding="utf-8")
    modules = {
        module
        for parent, names in _IMPORT.findall(text)
        for module in (parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names)))
    }
    imported = frozenset(filter(Path.is_file, map(module_file, modules - _NOT_FOLLOWED)))
    programs = frozenset(file.with_name(name) for name in _PROGRAM.findall(text))
    return hashlib.sha256(text.encode()).digest(), imported | programs
