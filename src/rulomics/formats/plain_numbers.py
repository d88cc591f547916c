"""A compiled parser for the plain numbers that fill most large tables."""

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Floats, Ints
from rulomics.kernels import kernel, unsigned

_LINE_END, _QUOTE, _MINUS, _ZERO = b'\n"-0'
_MOST_DIGITS = 15  # such a whole number is exact as a float, so one division rounds it correctly
_TENS = np.array([float(10**power) for power in range(_MOST_DIGITS + 1)])


@kernel
def parse_plain(text: NDArray[np.uint8], delimiter: int, mark: int, place: Ints, values: Floats) -> bool:
    """Fill `values` from lines of `text`, and say whether all were even and all their numbers plain.

    `place` has each column's place in a row of `values`, or -1 for a column of text. `mark` is the decimal
    mark. The text ends with a line end.
    """
    at = 0
    for row in range(len(values)):
        for column in range(len(place)):
            if place[column] < 0:
                quotes = 0
                while text[unsigned(at)] != delimiter and text[unsigned(at)] != _LINE_END:
                    quotes += text[unsigned(at)] == _QUOTE
                    at += 1
                if quotes % 2:
                    return False
            else:
                is_negative = text[unsigned(at)] == _MINUS
                at += is_negative
                start, number, decimals = at, 0, 0
                while _ZERO <= text[unsigned(at)] <= _ZERO + 9:
                    number = 10 * number + text[unsigned(at)] - _ZERO
                    at += 1
                digits = at - start
                if text[unsigned(at)] == mark and mark != delimiter:
                    at += 1
                    while _ZERO <= text[unsigned(at)] <= _ZERO + 9:
                        number = 10 * number + text[unsigned(at)] - _ZERO
                        at += 1
                        decimals += 1
                if digits == 0 or digits + decimals > _MOST_DIGITS:
                    return False
                value = number / _TENS[decimals] if decimals else float(number)
                values[row, unsigned(place[column])] = -value if is_negative else value
            if text[unsigned(at)] != (delimiter if column < len(place) - 1 else _LINE_END):
                return False
            at += 1
    return True
