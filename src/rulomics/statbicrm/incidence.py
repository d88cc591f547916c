"""Boolean matrices whose rows are packed into words, as `discretise.bitsets` packs them."""

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Ints, Words
from rulomics.discretise.bitsets import lowest_bit, packed_word, popcount
from rulomics.kernels import allocation_free, inlined, kernel

Positions = NDArray[np.int32]
ONE = np.uint64(1)
_EAGER = 3  # members of a word that are written whether or not it has them; a list needs this much slack


@kernel
def sizes(sets: Words) -> Ints:
    """The number of members of each set."""
    counts = np.empty(len(sets), np.intp)
    for at in range(len(sets)):
        count = 0
        for word in range(sets.shape[1]):
            count += popcount(sets[at, word])
        counts[at] = count
    return counts


def listed(sets: Words) -> tuple[Ints, Positions]:
    """Where each set starts and the last one ends, in a list of all the sets' members; and that list."""
    total = sizes(sets).sum()
    starts, members = np.empty(len(sets) + 1, np.intp), np.empty(total + _EAGER, np.int32)
    _list(sets, starts, members)
    return starts, members[:total]


def distinct(sets: Words) -> Ints:
    """The position of one of each distinct set, in an order that depends only on their members."""
    return np.unique(sets.view(f"V{8 * sets.shape[1]}").ravel(), return_index=True)[1]


def everything(size: int) -> Words:
    """The set of all `size` members."""
    words = np.empty(max(1, -(-size // 64)), np.uint64)
    fill(words, size)
    return words


@allocation_free
def fill(words: Words, size: int) -> None:
    for word in range(len(words)):
        words[word] = ~np.uint64(0) if size >= 64 * (word + 1) else bit(size) - ONE


@kernel
def transposed(rows: Words, width: int) -> Words:
    """For each of the `width` columns, the set of rows that have it."""
    columns = np.zeros((width, max(1, -(-len(rows) // 64))), np.uint64)
    for row in range(len(rows)):
        for word in range(rows.shape[1]):
            _deal(rows[row, word], row, 64 * word, columns)
    return columns


@kernel
def packed_columns(cells: Bools) -> Words:
    """For each column of a matrix in C order, the set of rows that have it."""
    height, width = cells.shape
    columns, whole = np.zeros((width, max(1, -(-height // 64))), np.uint64), width & ~63
    for row in range(height):
        for start in range(0, whole, 64):
            _deal(packed_word(cells, row * width + start), row, start, columns)
        if row * width + whole + 64 <= cells.size:  # a word may run into the next row, but not past the end
            _deal(packed_word(cells, row * width + whole) & (bit(width) - ONE), row, whole, columns)
        else:
            for column in range(whole, width):
                columns[column, row >> 6] |= bit(row) * np.uint64(cells[row, column])
    return columns


def shared(sets: Words, rows: Words, width: int) -> Words:
    """For each set of rows, those of the `width` columns that all of them have."""
    common = np.tile(everything(width), (len(sets), 1))
    _intersect(sets, rows, common)
    return common


@inlined
def bit(position: int) -> np.uint64:
    """The word in which only `position`, modulo 64, is set."""
    return ONE << np.uint64(position & 63)


@inlined
def _append(sets: Words, at: int, members: Positions, end: int) -> int:
    """Write a set's members from `end` on. In sparse words, spare writes cost less than branches."""
    for word in range(sets.shape[1]):
        bits = sets[at, word]
        place, end = end, end + popcount(bits)
        for step in range(_EAGER):
            members[np.uint64(place + step)], bits = 64 * word + lowest_bit(bits), bits & (bits - ONE)
        while bits:
            members[np.uint64(place + _EAGER)], bits = 64 * word + lowest_bit(bits), bits & (bits - ONE)
            place += 1
    return end


@kernel
def _list(sets: Words, starts: Ints, members: Positions) -> None:
    starts[0] = 0
    for at in range(len(sets)):
        starts[at + 1] = _append(sets, at, members, starts[at])


@inlined
def _deal(bits: np.uint64, row: int, start: int, columns: Words) -> None:
    """Add `row` to those of the columns from `start` on that `bits` names."""
    while bits:
        columns[np.uint64(start + lowest_bit(bits)), np.uint64(row >> 6)] |= bit(row)
        bits &= bits - ONE


@kernel
def _intersect(sets: Words, rows: Words, common: Words) -> None:
    for at in range(len(sets)):
        left = ONE
        for word in range(sets.shape[1]):
            bits = sets[at, word]
            while bits and left:
                row = np.uint64(64 * word + lowest_bit(bits))
                bits &= bits - ONE
                left = np.uint64(0)
                for column in range(rows.shape[1]):
                    common[at, column] &= rows[row, column]
                    left |= common[at, column]
