"""A data set's results under the names of their files, whether they lie in memory or in a folder."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset
from rulomics.tables import read_table, write_table

#: A file's bytes or where they are. A data set, which is a folder, stays an object while it is in memory.
Stored = bytes | Path | Dataset


@dataclass(eq=False, repr=False)
class ResultFiles:
    """Indexed by a path within `results/<dataset>/`, it gives a table, a model, notes, or a data set.

    In memory too a result is kept as the bytes of its file, so `analyse` and the workflow cannot differ.
    """

    files: dict[str, Stored]
    settings: Mapping[str, Any] = field(default_factory=dict)
    _parsed: dict[str, Any] = field(default_factory=dict, init=False)

    @property
    def data(self) -> Dataset:
        return self["data"]

    def __contains__(self, file: str) -> bool:
        return file in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __getitem__(self, file: str) -> Any:
        if file not in self._parsed:
            self._parsed[file] = self._parse(file)
        found = self._parsed[file]
        return found.copy() if isinstance(found, pd.DataFrame) else found

    def content(self, file: str) -> bytes:
        stored: Any = self.files[file]
        return stored.read_bytes() if isinstance(stored, Path) else stored

    def _parse(self, file: str) -> Any:
        path, stored = Path(file), self.files[file]
        if isinstance(stored, Dataset):
            return stored
        if isinstance(stored, Path) and stored.is_dir():
            return Dataset.load(stored)
        content = self.content(file)
        if path.name == "model.json":
            from rulomics.rules.frozen import FrozenModel  # most jobs are spared its imports

            return FrozenModel.from_json(content.decode())
        match path.suffix:
            case ".tsv":
                return read_table(BytesIO(content), text=["library"])
            case ".txt":
                return content.decode().splitlines()
            case ".json":
                return json.loads(content)
            case ".npz":
                return dict(np.load(BytesIO(content)))
        return content.decode()


def encoded(file: str, result: Any) -> bytes:
    """The bytes of a table, of notes, of JSON values, of named arrays or of text, as `file` holds them."""
    if isinstance(result, bytes | str):
        return result.encode() if isinstance(result, str) else result
    match Path(file).suffix:
        case ".tsv":
            write_table(result, text := StringIO())
            return text.getvalue().encode()
        case ".txt":
            return "".join(f"{' '.join(note.split())}\n" for note in result).encode()
        case ".npz":
            np.savez_compressed(arrays := BytesIO(), allow_pickle=False, **result)
            return arrays.getvalue()
    return (json.dumps(result, ensure_ascii=False, indent=1) + "\n").encode()


def write_files(files: Mapping[str, Stored], folder: Path) -> None:
    """On an error none of them stays. Snakemake would remove them, but on a full disk it fails first."""
    try:
        for file, stored in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(stored, Dataset):
                stored.save(folder / file)
            else:
                (folder / file).write_bytes(stored.read_bytes() if isinstance(stored, Path) else stored)
    except OSError:
        for file in files:
            with suppress(OSError):
                (folder / file).unlink()
        raise
