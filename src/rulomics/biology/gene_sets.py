"""A library of gene sets, and its GMT file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array

from rulomics.arrays import Texts
from rulomics.errors import InputError
from rulomics.formats.lines import open_lines

# Such as GO:0007049, R-HSA-164843 or hsa04120.
_ACCESSION = r"^[A-Za-z-]+[:-]?\d{4,}$"

#: One line of a GMT file: the term, its description, and its genes' symbols.
GeneSet = tuple[str, str, Iterable[str]]


@dataclass(frozen=True, eq=False)
class Library:
    """Terms and their genes."""

    name: str
    terms: Texts
    names: Texts  #: each term in words
    symbols: pa.StringArray
    members: csc_array  #: terms × symbols, true where the term holds the gene

    def renamed(self, symbols: list[str]) -> "Library":
        """The same terms, with a new name for each gene. Genes that get the same name become one."""
        names = pa.array(symbols, pa.string()).dictionary_encode()
        cells = (np.arange(len(symbols)), names.indices.to_numpy())
        merging = csc_array((np.ones(len(symbols), dtype=bool), cells))
        return replace(self, symbols=names.dictionary, members=self.members @ merging)

    def widened(self, symbols: set[str]) -> "Library":
        """The same terms, with further genes that none of them holds."""
        members = self.members.copy()
        members.resize(len(self.terms), len(self.symbols) + len(symbols))
        return replace(
            self,
            symbols=pa.concat_arrays([self.symbols, pa.array(sorted(symbols), pa.string())]),
            members=members,
        )


def read_gmt(path: str | Path) -> Library:
    """Read a GMT file, plain or gzipped. The library is named after the file."""
    path = Path(path)
    with open_lines(path) as lines:
        numbered = dict(lines)
    rows = pc.split_pattern(pa.array(numbered.values(), pa.string()), "\t")
    if (short := rows.value_lengths().to_numpy() < 2).any():
        raise InputError(
            f"{path}, line {list(numbered)[short.argmax()]} has no tabs. A GMT line holds a term, a "
            "description and symbols, separated by tabs."
        )
    lists = pc.list_slice(rows, 2)
    symbols = pc.ascii_trim_whitespace(lists.flatten()).dictionary_encode()
    if not len(symbols):
        raise InputError(f"{path} holds no gene sets. Give a GMT file with one set on each line.")
    cells = (lists.value_parent_indices().to_numpy(), symbols.indices.to_numpy())
    members = csc_array((np.ones(len(symbols), dtype=bool), cells), (len(rows), len(symbols.dictionary)))
    terms, names = _terms_and_names(pc.list_element(rows, 0), pc.list_element(rows, 1))
    return Library(library_name(path), terms, names, symbols.dictionary, members)


def write_gmt(sets: Iterable[GeneSet], path: str | Path) -> None:
    lines = ["\t".join([term, description, *sorted(genes)]) + "\n" for term, description, genes in sets]
    Path(path).write_text("".join(lines), encoding="utf-8")


def library_name(path: str | Path) -> str:
    return Path(path).name.removesuffix(".gz").removesuffix(".gmt")


def _terms_and_names(first: pa.Array, second: pa.Array) -> tuple[Texts, Texts]:
    """GO's files start with the accession, Reactome's with the name, and MSigDB's have only a name."""
    leads, follows = (pc.match_substring_regex(column, _ACCESSION) for column in (first, second))
    terms = pc.if_else(pc.and_not(follows, leads), second, first)
    names = pc.if_else(pc.and_(leads, pc.not_equal(second, "")), second, first)
    return terms.to_numpy(zero_copy_only=False), names.to_numpy(zero_copy_only=False)
