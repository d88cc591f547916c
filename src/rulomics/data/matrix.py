"""What every reader returns: a file's values as they are, with no classes chosen yet."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rulomics.arrays import Bools, Floats

Fields = dict[str, list[str]]  #: what is known of the samples: a name → one text per sample


@dataclass(eq=False)
class Matrix:
    """Raw values with their ids. The steps that make a data set of it change it in place."""

    file: Path
    values: Floats  #: samples × genes; NaN where missing
    genes: list[str]
    samples: list[str]
    symbols: list[str] = field(default_factory=list)  #: one per gene, once they have been looked for
    fields: Fields = field(default_factory=dict)
    class_field: str | None = None  #: the field that the file itself calls the class
    about: dict[str, str] = field(default_factory=dict)  #: GEO's title, type, organism and platform
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)  #: other files that were read for it

    @property
    def kind(self) -> str:
        """What GEO says was measured; expression unless it speaks of methylation."""
        said = self.about.get("type", "").lower()
        is_dna = "DNA" in self.about.get("molecule", "")
        return (
            "methylation" if "methylation" in said and (is_dna or "expression" not in said) else "expression"
        )

    @property
    def is_array(self) -> bool:
        said = self.about.get("type", "")
        return "array" in said and "sequencing" not in said

    def count_missing(self) -> int:
        return sum(int(np.isnan(row).sum()) for row in self.values)

    def keep_samples(self, keep: Bools) -> None:
        if not keep.all():
            for to, at in enumerate(np.flatnonzero(keep)):  # in place, since the matrix may fill the memory
                self.values[to] = self.values[at]
            self.values = self.values[: keep.sum()]
            self.samples = _kept(self.samples, keep)
            self.fields = {name: _kept(texts, keep) for name, texts in self.fields.items()}

    def keep_genes(self, keep: Bools) -> None:
        if not keep.all():
            shape = (len(self.values), int(keep.sum()))
            kept = self.values.reshape(-1)[: shape[0] * shape[1]].reshape(shape)
            for to, row in zip(kept, self.values, strict=True):  # in place too
                to[:] = row[keep]
            self.values = kept
            self.genes, self.symbols = _kept(self.genes, keep), _kept(self.symbols, keep)


def _kept(texts: list[str], keep: Bools) -> list[str]:
    return [text for text, kept in zip(texts, keep.tolist(), strict=False) if kept]
