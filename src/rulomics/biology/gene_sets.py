"""A library of gene sets, and its GMT file."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from rulomics.arrays import Ints, Texts
from rulomics.errors import InputError
from rulomics.formats.lines import open_lines
from rulomics.kernels import allocation_free
from rulomics.kernels import unsigned as _at

Bytes = NDArray[np.uint8]
Codes = NDArray[np.int32]
_TAB = 9
_EXACT = 7  # up to this many bytes, no two symbols have the same key
_BASE, _MIXER = np.uint64(257), np.uint64(0x9E3779B97F4A7C15)


def numbered_symbols(lists: pa.StringArray) -> tuple[pa.StringArray, Codes, Ints]:
    """From lists in which a tab ends each symbol: the distinct symbols, tabs and all; each cell's position
    among those; and where each list's cells start and the last one's end."""
    _, bounds, text = lists.buffers()
    bounds, text = (
        np.frombuffer(bounds, np.int32, len(lists) + 1, 4 * lists.offset),
        np.frombuffer(text, np.uint8),
    )
    cells = np.count_nonzero(text == _TAB)
    table = np.zeros(2 << int(cells).bit_length(), np.int32)
    keys, spelt, ends = (
        np.empty(cells + 1, np.uint64),
        np.empty(len(text), np.uint8),
        np.zeros(cells + 1, np.int32),
    )
    codes, starts = np.empty(cells, np.int32), np.zeros(len(bounds), np.intp)
    count = _number(text, bounds, table, keys, spelt, ends, codes, starts)
    return (
        pa.StringArray.from_buffers(count, pa.py_buffer(ends), pa.py_buffer(spelt)),
        codes[: starts[-1]],
        starts,
    )


@allocation_free
def _number(
    text: Bytes,
    bounds: Codes,
    table: Codes,
    keys: NDArray[np.uint64],
    spelt: Bytes,
    ends: Codes,
    codes: Codes,
    starts: Ints,
) -> int:
    """`table` is a hash table of symbols, counted from 1; symbol `n` is `spelt[ends[n - 1] : ends[n]]`."""
    count, cell = 0, 0
    for row in range(len(bounds) - 1):
        start = np.intp(bounds[row])
        while start < bounds[row + 1]:
            key, length = np.uint64(0), 0
            while text[_at(start + length)] != _TAB:
                key, length = key * _BASE + np.uint64(text[_at(start + length)]), length + 1
            slot = np.intp(key * _MIXER >> np.uint64(32)) & (len(table) - 1)
            while table[_at(slot)]:
                number = table[_at(slot)]
                known = ends[_at(number - 1)]
                same = keys[_at(number)] == key and ends[_at(number)] - known == length + 1
                for at in range(length if same and length > _EXACT else 0):
                    same &= spelt[_at(known + at)] == text[_at(start + at)]
                if same:
                    break
                slot = (slot + 1) & (len(table) - 1)
            if not table[_at(slot)]:
                end, count = ends[count], count + 1
                table[slot], keys[count], ends[count] = count, key, end + length + 1
                for at in range(length + 1):
                    spelt[end + at] = text[start + at]
            codes[_at(cell)] = table[_at(slot)] - 1
            cell, start = cell + 1, start + length + 1
        starts[row + 1] = cell
    return count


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
    # The added tab gives every line with a tab three parts, and ends the last symbol as the others end.
    texts = pc.binary_join_element_wise(pa.array(numbered.values(), pa.string()), "", "\t")
    rows = pc.split_pattern(texts, "\t", max_splits=2)
    if (short := rows.value_lengths().to_numpy() < 3).any():
        raise InputError(
            f"{path}, line {list(numbered)[short.argmax()]} has no tabs. A GMT line holds a term, a "
            "description and symbols, separated by tabs."
        )
    first, second, lists = (pc.list_element(rows, at) for at in range(3))
    spelt, codes, starts = numbered_symbols(lists)
    if not len(codes):
        raise InputError(f"{path} holds no gene sets. Give a GMT file with one set on each line.")

    trimmed = pc.ascii_trim_whitespace(spelt).dictionary_encode()
    genes = trimmed.indices.to_numpy().take(codes)
    members = csr_array((np.ones(len(genes), dtype=bool), genes, starts.astype(np.int32))).tocsc()
    members.sum_duplicates()
    return Library(library_name(path), *_terms_and_names(first, second), trimmed.dictionary, members)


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
