"""Where the product's own files are, and a digest of its code."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
# The Snakefile, config and resources lie inside an installed wheel, and at the top of a checkout.
WORKFLOW = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]


@cache
def package_digest() -> str:
    """A digest of every file of the package and of the workflow's scripts, so that no edit can be missed."""
    digest = hashlib.sha256()
    for file in sorted([*PACKAGE.rglob("[!.]*"), *(WORKFLOW / "scripts").iterdir()]):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]
