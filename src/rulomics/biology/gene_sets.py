"""A library of gene sets, and its GMT file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from rulomics.arrays import Texts
from rulomics.data.files import open_lines
from rulomics.errors import InputError

# Such as GO:0007049, R-HSA-164843 or hsa04120.
_ACCESSION = re.compile(r"[A-Za-z-]+[:-]?\d{4,}")

#: One line of a GMT file: the term, its description, and its genes' symbols.
GeneSet = tuple[str, str, Iterable[str]]


@dataclass(frozen=True, eq=False)
class Library:
    """Terms and their genes."""

    name: str
    terms: Texts
    names: Texts  #: each term in words
    symbols: pd.Index
    members: csr_array  #: terms × symbols, true where the term holds the gene

    def widened(self, symbols: set[str]) -> "Library":
        """The same terms, with further genes that none of them holds."""
        members = self.members.copy()
        members.resize(len(self.terms), len(self.symbols) + len(symbols))
        return replace(self, symbols=self.symbols.append(pd.Index(sorted(symbols), object)), members=members)


def read_gmt(path: str | Path) -> Library:
    """Read a GMT file, plain or gzipped. The library is named after the file."""
    path = Path(path)
    with open_lines(path) as lines:
        numbered = {number: line.split("\t", 2) for number, line in lines}
    if tabless := [number for number, row in numbered.items() if len(row) == 1]:
        raise InputError(
            f"{path}, line {tabless[0]} has no tabs. A GMT line holds a term, a description and symbols, "
            "separated by tabs."
        )
    rows = [row for row in numbered.values() if len(row) == 3]
    if not rows:
        raise InputError(f"{path} holds no gene sets. Give a GMT file with one set on each line.")

    lists = pc.split_pattern(pa.array([row[2] for row in rows]), "\t")
    coded = pc.ascii_trim_whitespace(lists.flatten()).dictionary_encode()
    cells = (np.ones(len(coded), dtype=bool), coded.indices.to_numpy(), lists.offsets.to_numpy())
    terms, names = np.array([_term_and_name(*row[:2]) for row in rows], dtype=object).T
    members = csr_array(cells, shape=(len(rows), len(coded.dictionary)), copy=True)
    members.sum_duplicates()
    return Library(library_name(path), terms, names, pd.Index(coded.dictionary.to_pylist(), object), members)


def write_gmt(sets: Iterable[GeneSet], path: str | Path) -> None:
    lines = ["\t".join([term, description, *sorted(genes)]) + "\n" for term, description, genes in sets]
    Path(path).write_text("".join(lines), encoding="utf-8")


def library_name(path: str | Path) -> str:
    return Path(path).name.removesuffix(".gz").removesuffix(".gmt")


def _term_and_name(first: str, second: str) -> tuple[str, str]:
    """GO's files start with the accession, Reactome's with the name, and MSigDB's have only a name."""
    if _ACCESSION.fullmatch(first):
        return first, second or first
    return second if _ACCESSION.fullmatch(second) else first, first
