"""Sets of samples or items as rows of 64-bit words: member `i` is bit `i % 64` of word `i // 64`."""

from typing import Any

import numpy as np
from numba import extending, types
from numpy.typing import NDArray

from rulomics.arrays import Bools, Ints, Words
from rulomics.kernels import inlined, kernel, unsigned

intrinsic: Any = extending.intrinsic  # its own annotation does not describe how kernels call the result
ONE = np.uint64(1)


def pack(members: Bools) -> Words:
    """Pack the last axis of a boolean array into words. There is always at least one word."""
    packed = np.packbits(members, axis=-1, bitorder="little")
    padded = np.zeros((*packed.shape[:-1], 8 * max(1, -(-packed.shape[-1] // 8))), dtype=np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def unpack(words: Words, size: int) -> Bools:
    """The inverse of `pack`, for sets over `size` samples."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


def everything(size: int) -> Words:
    """The set of all `size` members."""
    return pack(np.ones(size, np.bool_))


def sizes(sets: Words) -> Ints:
    """The number of members of each set."""
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.intp)


def distinct(sets: Words) -> Ints:
    """The position of one of each distinct set, in an order that depends only on their members."""
    return np.unique(sets.view(f"V{8 * sets.shape[1]}").ravel(), return_index=True)[1]


@kernel
def list_members(sets: Words, members: NDArray[np.int32]) -> None:
    """Write the members of each set in turn into `members`."""
    end = 0
    for at in range(len(sets)):
        for word in range(sets.shape[1]):
            bits = sets[at, word]
            while bits:
                members[end], end, bits = 64 * word + lowest_bit(bits), end + 1, bits & (bits - ONE)


def transposed(rows: Words, width: int) -> Words:
    """For each of the `width` columns, the set of rows that have it."""
    columns = np.zeros((width, max(1, -(-len(rows) // 64))), np.uint64)
    _transpose(rows, columns)
    return columns


@kernel
def _transpose(rows: Words, columns: Words) -> None:
    for row in range(len(rows)):
        for word in range(rows.shape[1]):
            bits = rows[row, word]
            while bits:
                columns[unsigned(64 * word + lowest_bit(bits)), unsigned(row >> 6)] |= bit(row)
                bits &= bits - ONE


def shared(sets: Words, rows: Words, width: int) -> Words:
    """For each set of rows, those of the `width` columns that all of them have."""
    common = np.tile(everything(width), (len(sets), 1))
    _intersect(sets, rows, common)
    return common


@kernel
def _intersect(sets: Words, rows: Words, common: Words) -> None:
    for at in range(len(sets)):
        left = ONE
        for word in range(sets.shape[1]):
            bits = sets[at, word]
            while bits and left:
                row = unsigned(64 * word + lowest_bit(bits))
                bits &= bits - ONE
                left = np.uint64(0)
                for column in range(rows.shape[1]):
                    common[at, column] &= rows[row, column]
                    left |= common[at, column]


@inlined
def bit(position: int) -> np.uint64:
    """The word in which only `position`, modulo 64, is set."""
    return ONE << np.uint64(position & 63)


@intrinsic
def popcount(_context: Any, _word: Any) -> Any:
    """Inside a kernel: the number of set bits in a word."""
    return types.int64(types.uint64), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


@intrinsic
def lowest_bit(_context: Any, _word: Any) -> Any:
    """Inside a kernel: the position of a word's lowest set bit, or 64 if it has none."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate
