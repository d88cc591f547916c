"""Boolean matrices whose rows are packed into words, as `discretise.bitsets` packs them."""

import numpy as np

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import lowest_bit
from rulomics.kernels import inlined, kernel

ONE = np.uint64(1)


def sizes(sets: Words) -> Ints:
    """The number of members of each set."""
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.intp)


def listed(sets: Words) -> Ints:
    """The members of the first set, then those of the second, and so on."""
    members = np.empty(sizes(sets).sum(), np.intp)
    _list(sets, members)
    return members


def distinct(sets: Words) -> Ints:
    """The position of one of each distinct set, in an order that depends only on their members."""
    return np.unique(sets.view(f"V{8 * sets.shape[1]}").ravel(), return_index=True)[1]


def everything(size: int) -> Words:
    """The set of all `size` members."""
    words = np.full(max(1, -(-size // 64)), ~np.uint64(0))
    words[-1] >>= np.uint64(64 * len(words) - size)
    return words


def transposed(rows: Words, width: int) -> Words:
    """For each of the `width` columns, the set of rows that have it."""
    columns = np.zeros((width, max(1, -(-len(rows) // 64))), dtype=np.uint64)
    _transpose(rows, columns)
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


@kernel
def _list(sets: Words, members: Ints) -> None:
    count = 0
    for at in range(len(sets)):
        for word in range(sets.shape[1]):
            bits = sets[at, word]
            while bits:
                members[count] = 64 * word + lowest_bit(bits)
                bits &= bits - ONE
                count += 1


@kernel
def _transpose(rows: Words, columns: Words) -> None:
    for row in range(len(rows)):
        for word in range(rows.shape[1]):
            bits = rows[row, word]
            while bits:
                columns[64 * word + lowest_bit(bits), row >> 6] |= bit(row)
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
