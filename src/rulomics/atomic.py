"""Writing one output file so that it is whole or absent, and never in place of an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rulomics.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft to write, which becomes `path` once the block ends without an error."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            yield path
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path} is write-protected. Name another file.")
        with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            yield (draft := Path(folder, path.name))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


def check_not_input(output: Path | None, inputs: Iterable[Path]) -> None:
    """Links and other spellings of a path count as that path."""
    if output and output.is_file() and any(file.is_file() and file.samefile(output) for file in inputs):
        raise InputError(
            f"{output} is an input of this command, and would be lost. Name another file with -o."
        )
