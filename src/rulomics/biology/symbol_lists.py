"""Numbering the symbols in lists of genes, without making a string of each of a library's million cells."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rulomics.arrays import Ints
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
