"""Sets of samples as rows of 64-bit words: sample `i` is bit `i % 64` of word `i // 64`."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from rulomics.arrays import Bools, Words

intrinsic: Any = extending.intrinsic  # its own annotation does not describe how kernels call the result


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


@intrinsic
def packed_word(_context: Any, cells: Any, _start: Any) -> Any:
    """Inside a kernel: as a word, the 64 booleans from position `start` of an array in C order."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        octets = ir.VectorType(ir.IntType(8), 64)
        first = builder.gep(context.make_array(cells)(context, builder, arguments[0]).data, [arguments[1]])
        loaded = builder.load(builder.bitcast(first, octets.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", loaded, ir.Constant(octets, None)), ir.IntType(64))

    return types.uint64(cells, types.intp), generate
