"""A data set, parsed once and stored so that later jobs load it in milliseconds."""

import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints, Texts

_TEXT_ARRAYS = ("genes", "symbols", "samples", "classes", "groups")


def symbol_or_id(symbols: Texts | pd.Series, genes: Texts | pd.Series) -> Texts:
    """What people call each gene: its symbol, or else its id."""
    return np.where(symbols == "", genes, symbols)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled samples, on the scale on which they are analysed."""

    name: str
    values: Floats  #: samples × genes, after `transform`; NaN where missing
    genes: Texts  #: unique ids of the columns, such as probes
    symbols: Texts  #: each gene's symbol; empty if unknown, several joined by " /// "
    samples: Texts  #: unique ids of the rows
    classes: Texts  #: each sample's class name
    case: str  #: the positive class
    groups: Texts | None = None  #: each sample's patient
    kind: str = "expression"  #: or "methylation"
    transform: str = "none"  #: the name in `data.scale` of what was done to the file's values
    #: Other things known of the samples (batch, sex, ...): column name → one text per sample.
    attributes: dict[str, list[str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  #: sentences that the report shows first
    notes: list[str] = field(default_factory=list)  #: sentences on what was decided or dropped, and why
    sources: dict[str, str] = field(default_factory=dict)  #: file name → SHA-256

    @cached_property
    def X(self) -> pd.DataFrame:
        """The values, samples × genes."""
        rows, columns = pd.Index(self.samples, name="sample"), pd.Index(self.genes, name="gene")
        return pd.DataFrame(self.values, index=rows, columns=columns, copy=False)

    @cached_property
    def y(self) -> pd.Series:
        """The class names, by sample."""
        return pd.Series(self.classes, index=pd.Index(self.samples, name="sample"), name="class")

    @cached_property
    def class_names(self) -> list[str]:
        """The classes in sorted order, which is the order of an estimator's `classes_`."""
        return sorted(set(self.classes))

    @cached_property
    def labels(self) -> Ints:
        """Each sample's position in `class_names`."""
        return np.unique(self.classes, return_inverse=True)[1]

    @cached_property
    def patients(self) -> Ints | None:
        """`groups` as numbers from 0."""
        return None if self.groups is None else np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def gene_names(self) -> Texts:
        return symbol_or_id(self.symbols, self.genes)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "values.npy", np.ascontiguousarray(self.values))
        rest = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "values"}
        (folder / "dataset.json").write_text(json.dumps(rest, default=list), encoding="utf-8")

    @classmethod
    def load(cls, folder: str | Path) -> "Dataset":
        """Open a saved data set. Its values are mapped from disk, read-only."""
        rest: dict[str, Any] = json.loads((Path(folder) / "dataset.json").read_bytes())
        rest |= {key: np.array(rest[key], dtype=object) for key in _TEXT_ARRAYS if rest[key] is not None}
        return cls(values=np.asarray(np.load(Path(folder) / "values.npy", mmap_mode="r")), **rest)
