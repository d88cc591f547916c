"""Finding a table's delimiter and header from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from rulomics.data.cells import MISSING, Columns, split_line
from rulomics.data.files import Line
from rulomics.data.limits import MOST_GENES, check_size
from rulomics.errors import InputError

_DELIMITERS = "\t;,| "  # in order of preference: a European table has commas in its numbers
_QUOTED = re.compile(r'"[^"]*"')
# Anything meant as a number, even a broken one, so that its column is reported and not passed over.
_NUMERIC = re.compile(r"[-+−<>$(]?[\d.,][\d.,' \u00a0]*(e[-+]?\d+)?[%)]?|[-+]?inf|#.*", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """A table whose header has been read."""

    columns: Columns
    preview: list[list[str]]  #: the first rows' cells
    lines: Iterator[Line]  #: all lines below the header

    def column(self, at: int) -> list[str]:
        """The first cells of a column."""
        return [row[at] for row in self.preview if at < len(row)]

    def is_text(self, at: int) -> bool:
        cells = [cell for cell in self.column(at) if cell.lower() not in MISSING]
        return 2 * sum(map(is_numeric, cells)) < len(cells)

    def is_whole(self, at: int) -> bool:
        """Whether a column holds whole numbers that differ."""
        cells = {cell for cell in self.column(at) if cell.lower() not in MISSING}
        return len(cells) > 1 and all(re.fullmatch(r"-?\d+([.,]0)?", cell) for cell in cells)


def is_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def open_table(file: Path, lines: Iterator[Line], is_header: Callable[[list[str]], bool]) -> Table:
    """The header is the first row that `is_header` knows, or else the first about as full as the rest."""
    head = _first_lines(lines)
    delimiter = _delimiter(file, [text for _, text in head])

    def is_row(line: Line) -> bool:
        return not line[1].startswith("#") or delimiter in line[1]

    head = list(filter(is_row, head))
    rows = [split_line(text, delimiter) for _, text in head]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    full = [at for at, row in enumerate(rows) if len(row) >= max(2, width - 1) and _filled(row) >= width / 2]
    at = next((at for at in full if is_header(rows[at])), full[0] if full else None)
    if at is None or at == len(rows) - 1:
        raise _no_table(file)
    names, preview = rows[at], rows[at + 1 :]
    if sum(len(row) == len(names) + 1 for row in preview) > len(preview) / 2:
        names = ["", *names]  # R gives the column of row names no header cell
    return Table(Columns(file, names, delimiter), preview, chain(head[at + 1 :], filter(is_row, lines)))


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _first_lines(lines: Iterator[Line]) -> list[Line]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line[1])
        if len(head) >= 200 or (len(head) >= 10 and size > 300_000) or size > 50_000_000:
            break
    return head


def _delimiter(file: Path, texts: list[str]) -> str:
    """The one that is in the most lines, and evenly; a space only if no other will do."""
    bare = [_QUOTED.sub("q", text) for text in texts if not text.startswith("#")]

    def agreement(delimiter: str) -> int:
        counts = [text.count(delimiter) for text in bare]
        if 2 * counts.count(0) > len(counts):
            return 0
        usual = Counter(filter(None, counts)).most_common(1)
        return sum(count > 0 for count in counts) + (usual[0][1] > len(counts) / 2) if usual else 0

    best = max(_DELIMITERS[:-1], key=agreement)
    best = best if agreement(best) else " "
    if not agreement(best):
        raise _no_table(file)
    if (width := max(text.count(best) for text in bare)) > 2 * MOST_GENES:
        check_size(file, genes=width, samples=1)
    return best


def _no_table(file: Path) -> InputError:
    return InputError(
        f"{file} holds no table. It needs a header and rows, with at least two columns that are "
        "separated by tabs, commas or semicolons."
    )
