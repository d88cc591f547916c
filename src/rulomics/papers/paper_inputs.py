"""Gathering what a paper needs. What cannot be had is replaced by the reason, never by other data."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulomics.biology.gene_sets import Library, read_gmt
from rulomics.biology.libraries import gather_libraries
from rulomics.config import Spec
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.evaluate.weka_install import Weka
from rulomics.reading.read import build_dataset


@dataclass(frozen=True)
class Setup:
    """What each paper's `regenerate` is given besides its data sets."""

    reduced: bool = False  #: far less effort than the paper, for testing
    seed: int = 0
    weka: Weka | str = "Weka was not given."  #: or why there is none
    libraries: Sequence[Library] = ()  #: those of the paper's gene sets that can be had


def gather_datasets(specs: Mapping[str, Spec | str], folder: Path) -> None:
    """Store each data set in `folder`, or why it cannot be had. A fault in a user's own file is an error."""
    for name, spec in specs.items():
        if reason := spec if isinstance(spec, str) else _store(spec, folder / name):
            (folder / f"{name}.txt").write_text(reason, encoding="utf-8")


def _store(spec: Spec, folder: Path) -> str | None:
    try:
        build_dataset(spec).save(folder)
    except InputError as error:
        if "matrix" in spec:
            raise
        logging.getLogger(__name__).warning("%s: %s", spec["name"], error)
        print(f"Warning: the tables that need {spec['name']} are not run. {error}", file=sys.stderr)
        return f"The data set {spec['name']} could not be had; the log of paper_inputs says why."
    return None


def gather_gene_sets(names: Iterable[str], folder: Path, **sources: Any) -> None:
    for name in names:
        try:
            gather_libraries([name], folder, **sources)
        except InputError as error:  # the tables that need it point to the log
            logging.getLogger(__name__).warning("%s: %s", name, error)


def load_dataset(folder: Path, name: str) -> Dataset | str:
    reason = folder / f"{name}.txt"
    return reason.read_text(encoding="utf-8") if reason.exists() else Dataset.load(folder / name)


def load_gene_sets(folder: Path) -> list[Library]:
    return [read_gmt(file) for file in sorted(folder.glob("*.gmt"))]


def two_classes(data: Dataset | str) -> Dataset | str:
    """The data, or why a paper on two classes cannot use it."""
    if isinstance(data, str) or len(data.class_names) == 2:
        return data
    return f"The paper compares two classes and {data.name} has {len(data.class_names)}; set `classes`."
