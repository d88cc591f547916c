"""A compiled parser for the plain numbers that fill most large tables."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Floats, Ints
from rulomics.kernels import kernel, unsigned

_LINE_END, _QUOTE, _MINUS, _ZERO = b'\n"-0'
_MOST_DIGITS = 15  # such a whole number is exact as a float, so one division rounds it correctly
_TENS = np.array([float(10**power) for power in range(_MOST_DIGITS + 1)])
_NONE = 256  # no byte


def parse_plain(
    lines: list[str],
    width: int,
    texts: Sequence[int],
    numbers: Sequence[int],
    delimiter: str,
    mark: str | None,
) -> tuple[list[list[str]], Floats] | None:
    """The columns at `texts` and at `numbers`, whose decimal mark is `mark`.

    None if a line is uneven, or has anything but a short number of digits where a number belongs.
    """
    text = "\n".join([*lines, ""]).encode()
    place = np.full(width, -1)
    place[np.asarray(numbers)] = np.arange(len(numbers))
    others = np.flatnonzero(place < 0)
    spans = np.empty((len(lines), len(others), 2), np.intp)
    given = np.frombuffer(text, np.uint8), ord(delimiter), ord(mark) if mark and mark != delimiter else _NONE
    for exact, kind in [(2**24, np.float32), (2**53, np.float64)][mark is not None :]:
        values = np.empty((len(lines), len(numbers)), kind)  # counts take half the memory
        if 0 <= _parse(*given, place, values, spans) < exact:
            found = (spans[:, others.searchsorted(at)].tolist() for at in texts)
            return [[text[start:end].decode() for start, end in column] for column in found], values
    return None


@kernel
def _parse(
    text: NDArray[np.uint8], delimiter: int, mark: int, place: Ints, values: Floats, spans: Ints
) -> int:
    """Fill `values`, and `spans` with where the other cells start and end. Return the largest digits, or -1.

    `place` has each column's place in a row of `values`, or -1. The text ends with a line end.
    """
    at, largest, last = 0, 0, len(place) - 1
    for row in range(len(values)):
        other, out = 0, values[row]
        for column in range(last + 1):
            start, to = at, place[column]
            end = delimiter if column < last else _LINE_END
            digit = text[unsigned(at)] - _ZERO
            if to < 0:
                quotes = 0
                while text[unsigned(at)] != delimiter and text[unsigned(at)] != _LINE_END:
                    quotes += text[unsigned(at)] == _QUOTE
                    at += 1
                if quotes % 2:
                    return -1
                spans[row, other, 0], spans[row, other, 1] = start, at
                other += 1
            elif 0 <= digit < 10 and text[unsigned(at + 1)] == end:  # most counts are one digit
                out[unsigned(to)] = digit
                at += 2
                continue
            else:
                is_negative = text[unsigned(at)] == _MINUS
                at += is_negative
                start, number, decimals = at, 0, 0
                while _ZERO <= text[unsigned(at)] <= _ZERO + 9:
                    number = 10 * number + text[unsigned(at)] - _ZERO
                    at += 1
                digits = at - start
                if text[unsigned(at)] == mark:
                    at += 1
                    while _ZERO <= text[unsigned(at)] <= _ZERO + 9:
                        number = 10 * number + text[unsigned(at)] - _ZERO
                        at += 1
                        decimals += 1
                if digits == 0 or digits + decimals > _MOST_DIGITS:
                    return -1
                largest = max(largest, number)
                value = number / _TENS[decimals] if decimals else float(number)
                out[unsigned(to)] = -value if is_negative else value
            if text[unsigned(at)] != end:
                return -1
            at += 1
    return largest
