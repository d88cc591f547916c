"""A library of gene sets, and its GMT file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array, csr_array

from rulomics.arrays import Ints, Texts
from rulomics.data.files import open_lines
from rulomics.errors import InputError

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
    symbols: pd.Index
    members: csc_array  #: terms × symbols, true where the term holds the gene

    def widened(self, symbols: set[str]) -> "Library":
        """The same terms, with further genes that none of them holds."""
        members = self.members.copy()
        members.resize(len(self.terms), len(self.symbols) + len(symbols))
        return replace(self, symbols=self.symbols.append(pd.Index(sorted(symbols), object)), members=members)


def read_gmt(path: str | Path) -> Library:
    """Read a GMT file, plain or gzipped. The library is named after the file."""
    path = Path(path)
    with open_lines(path) as lines:
        numbered = dict(lines)
    rows = pc.split_pattern(pa.array(numbered.values(), pa.string()), "\t")
    lengths = rows.value_lengths().to_numpy()
    if (lengths == 1).any():
        raise InputError(
            f"{path}, line {list(numbered)[lengths.argmin()]} has no tabs. A GMT line holds a term, a "
            "description and symbols, separated by tabs."
        )
    if not (lengths > 2).any():
        raise InputError(f"{path} holds no gene sets. Give a GMT file with one set on each line.")

    starts = rows.offsets.to_numpy()[:-1]
    terms, names = _terms_and_names(rows.values.take(starts), rows.values.take(starts + 1))
    return Library(library_name(path), terms, names, *_members(rows, starts))


def write_gmt(sets: Iterable[GeneSet], path: str | Path) -> None:
    lines = ["\t".join([term, description, *sorted(genes)]) + "\n" for term, description, genes in sets]
    Path(path).write_text("".join(lines), encoding="utf-8")


def library_name(path: str | Path) -> str:
    return Path(path).name.removesuffix(".gz").removesuffix(".gmt")


def _members(rows: pa.ListArray, starts: Ints) -> tuple[pd.Index, csc_array]:
    """The symbols in the cells of `rows`, from the third on, and rows × those symbols."""
    is_gene = np.ones(len(rows.values), dtype=bool)
    is_gene[starts] = is_gene[starts + 1] = False
    coded = rows.values.filter(is_gene).dictionary_encode()
    trimmed = pc.ascii_trim_whitespace(coded.dictionary).dictionary_encode()
    genes = trimmed.indices.to_numpy()[coded.indices.to_numpy()]
    offsets = rows.offsets.to_numpy() - 2 * np.arange(len(rows) + 1, dtype=np.int32)
    members = csr_array((np.ones(len(genes), dtype=bool), genes, offsets)).tocsc()
    members.sum_duplicates()
    return pd.Index(trimmed.dictionary.to_numpy(zero_copy_only=False), object), members


def _terms_and_names(first: pa.Array, second: pa.Array) -> tuple[Texts, Texts]:
    """GO's files start with the accession, Reactome's with the name, and MSigDB's have only a name."""
    leads, follows = (pc.match_substring_regex(column, _ACCESSION) for column in (first, second))
    terms = pc.if_else(pc.and_not(follows, leads), second, first)
    names = pc.if_else(pc.and_(leads, pc.not_equal(second, "")), second, first)
    return terms.to_numpy(zero_copy_only=False), names.to_numpy(zero_copy_only=False)
