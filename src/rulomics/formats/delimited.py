"""Delimited text: its delimiter and header, and its cells as text and numbers.

A block's cells are one flat Arrow array, so wide tables are as fast as long ones, and no type is guessed.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, repeat, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulomics.arrays import Floats, Ints
from rulomics.data.transforms import LAST_CYCLE, UNDETECTED
from rulomics.data.validate import MOST_GENES, check_size
from rulomics.errors import InputError
from rulomics.formats.lines import Line
from rulomics.progress import progress

Block = tuple[list[list[str]], Floats]  #: some lines' columns of text, and their numbers

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?")
_BLOCK_CHARACTERS = 1_000_000
_LARGE_FILE = 20_000_000  # bytes; a smaller one is read before a compiled kernel would be loaded
_THREADS = 2
_PADDING = " \t\u00a0\u200b\"'"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"

# Thousands separators are certain only before a decimal mark. `!` is a point among decimal commas.
_THOUSANDS = "[,!' \u00a0\u202f]"
_GROUPED = rf"^-?[1-9]\d{{0,2}}({_THOUSANDS}\d{{3}})+\.\d+$"


@dataclass(frozen=True)
class Columns:
    """A table's column names, and how its lines are split."""

    file: Path
    names: Sequence[str]
    delimiter: str = "\t"
    ct: bool = False  #: whether the numbers are Ct values, among which `Undetermined` is the last cycle


def split_line(text: str, delimiter: str) -> list[str]:
    """One line's cells, trimmed, without the empty ones at its end."""
    return _trimmed(next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)))


def split_lines(columns: Columns, lines: Sequence[Line], *, pad: bool = False) -> list[tuple[int, list[str]]]:
    """Each row's line number and cells. With `pad`, a row may leave out its last cells."""
    texts = (text + "\n" for _, text in lines)
    reader = csv.reader(texts, delimiter=columns.delimiter, skipinitialspace=True)
    width = len(columns.names)
    rows, start = [], 0
    for row in reader:
        number, cells = lines[start][0], _trimmed(row)
        unclosed = any(cell.count(columns.delimiter) >= width - 1 for cell in cells if "\n" in cell)
        if unclosed or len(cells) > width or (len(row) < width and not pad):
            first = "".join(row[:1])[:40]
            raise InputError(
                f"{columns.file}, line {number} ({first!r}) has {len(row)} cells for {width} columns. "
                "Look for a missing or extra cell, an unclosed quote, or a file that is cut short."
            )
        rows.append((number, cells + [""] * (width - len(cells))))
        start = reader.line_num
    return rows


def read_cells(
    columns: Columns,
    lines: Iterable[Line],
    texts: Sequence[int],
    numbers: Sequence[int],
    *,
    genes_in_rows: bool,
) -> tuple[list[list[str]], Floats]:
    """The columns at `texts`, and the columns at `numbers` as a samples × genes matrix."""
    words: list[list[str]] = [[] for _ in texts]
    parts: list[Floats] = []
    rows, mark = 0, None
    is_large = columns.file.stat().st_size > _LARGE_FILE

    def parse(block: list[Line]) -> Block | None:
        return _plain_block(columns, block, texts, numbers, mark)

    with ThreadPoolExecutor(_THREADS) as pool:
        blocks = progress(_blocks(lines, is_large), f"{columns.file.name}, blocks read")
        for block, plain in _meanwhile(pool, parse, blocks) if is_large else zip(blocks, repeat(None)):
            if is_large and (plain := plain or parse(block)):  # the decimal mark may be known only now
                cells, values = plain
            else:
                cells, values, mark = _any_block(columns, block, texts, numbers, mark)
            rows += len(values)
            genes, samples = (rows, len(numbers)) if genes_in_rows else (len(numbers), rows)
            check_size(columns.file, genes=genes, samples=samples)
            for column, more in zip(words, cells, strict=True):
                column += more
            parts.append(values)
        matrix = np.empty((len(numbers), rows) if genes_in_rows else (rows, len(numbers)))
        by_line = matrix.T if genes_in_rows else matrix

        def fill(some: slice) -> None:
            np.concatenate([part[:, some] for part in parts], out=by_line[:, some])

        half = len(numbers) // 2
        if parts:
            list(pool.map(fill, [slice(half), slice(half, None)]) if is_large else map(fill, [slice(None)]))
    parts.clear()
    pa.default_memory_pool().release_unused()
    return words, matrix


def _meanwhile(
    pool: Executor, parse: Callable[[list[Line]], Block | None], blocks: Iterable[list[Line]]
) -> Iterator[tuple[list[Line], Block | None]]:
    """Each block and what `parse` makes of it while the next ones are read."""
    waiting: deque[tuple[list[Line], Future[Block | None]]] = deque()
    for block in blocks:
        waiting.append((block, pool.submit(parse, block)))
        if len(waiting) > _THREADS:
            done, parsed = waiting.popleft()
            yield done, parsed.result()
    yield from ((done, parsed.result()) for done, parsed in waiting)


def _plain_block(
    columns: Columns, block: list[Line], texts: Sequence[int], numbers: Sequence[int], mark: str | None
) -> Block | None:
    """The cells of a block that has nothing but short, plain numbers where numbers belong; or else None."""
    from rulomics.formats.plain_numbers import parse_plain

    cells = parse_plain(
        [text for _, text in block], len(columns.names), texts, numbers, columns.delimiter, mark
    )
    return cells and ([_unquoted(pa.array(column, pa.string())) for column in cells[0]], cells[1])


def _any_block(
    columns: Columns, block: list[Line], texts: Sequence[int], numbers: Sequence[int], mark: str | None
) -> tuple[list[list[str]], Floats, str | None]:
    """The cells of a block, and the decimal mark so far."""
    line_numbers, cells = _flat_cells(columns, block)
    starts = np.arange(len(line_numbers)) * len(columns.names)
    places = (starts[:, None] + np.array(numbers, dtype=np.intp)).ravel()
    chosen = cells.take(places)
    if columns.ct:
        is_undetected = pc.is_in(pc.ascii_lower(pc.utf8_trim(chosen, _PADDING)), pa.array(UNDETECTED))
        chosen = pc.if_else(is_undetected, str(LAST_CYCLE), chosen)
    mark = mark or _decimal_mark(chosen, columns.file)
    values = _numbers(chosen, mark)
    _check_finite(values, cells, places, columns, line_numbers)
    words = [_unquoted(cells.take(starts + at)) for at in texts]
    return words, values.reshape(len(line_numbers), len(numbers)), mark


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip().strip("\u200b") for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _blocks(lines: Iterable[Line], is_large: bool) -> Iterator[list[Line]]:
    """A large file's blocks grow after the first, since numpy gets large arrays from the system faster."""
    block, size, full = [], 0, _BLOCK_CHARACTERS
    for line in lines:
        block.append(line)
        size += len(line[1])
        if size > full:
            yield block
            block, size, full = [], 0, _BLOCK_CHARACTERS * (4 if is_large else 1)
    if block:
        yield block


def _flat_cells(columns: Columns, block: list[Line]) -> tuple[list[int], pa.Array]:
    """Line numbers, and all cells row by row. Only uneven rows need a parser that knows about quotes."""
    rows = pc.split_pattern(pa.array([text for _, text in block], pa.string()), columns.delimiter)
    if (pc.list_value_length(rows).to_numpy() == len(columns.names)).all():
        return [number for number, _ in block], rows.flatten()
    split = split_lines(columns, block)
    cells = pa.array([cell for _, row in split for cell in row], pa.string())
    return [number for number, _ in split], pc.replace_substring(cells, '"', '""')


def _unquoted(cells: pa.Array) -> list[str]:
    bare = pc.replace_substring_regex(pc.utf8_trim_whitespace(cells), '^"((?:[^"]|"")*)"$', r"\1")
    return pc.utf8_trim(pc.replace_substring(bare, '""', '"'), " \u00a0\u200b").to_pylist()


def _decimal_mark(cells: pa.Array, file: Path) -> str | None:
    """The mark that these cells use, if any. `1,234` beside `56`, or `1.234` beside `567`, is in doubt."""
    trimmed = pc.utf8_trim(cells, _PADDING)
    marked = {mark: trimmed.filter(pc.match_substring(trimmed, mark)) for mark in ".,"}
    mark = max(marked, key=lambda mark: len(marked[mark]))
    if not len(marked[mark]):
        return None
    in_thousands = rf"^-?[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+$"
    whole = r"^-?[1-9]\d\d?$" if mark == "," else r"^-?\d{3}$"
    if _matches(marked[mark], in_thousands).all() and _matches(trimmed, whole).any():
        raise InputError(
            f"{file}: {marked[mark][0].as_py()!r} could be a decimal or have a thousands separator. "
            "Save the numbers without thousands separators."
        )
    return mark


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _numbers(cells: pa.Array, mark: str | None) -> Floats:
    """The cells as numbers: NaN where one is missing, and infinite where one is neither."""
    if mark == ",":  # a point is then no part of a number
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "!"), ",", ".")
    try:
        cells[:100].cast(pa.float64())  # a cast that fails everywhere is slow
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        cells = pc.ascii_lower(pc.utf8_trim(cells, _PADDING))
    cells = pc.if_else(pc.is_in(cells, pa.array(MISSING)), "nan", cells)
    try:
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        cells = pc.replace_substring(cells, "−", "-")
    cells = pc.if_else(_matches(cells, _GROUPED), pc.replace_substring_regex(cells, _THOUSANDS, ""), cells)
    return pc.if_else(_matches(cells, f"{_NUMBER}|^nan$"), cells, "inf").cast(pa.float64()).to_numpy()


def _check_finite(values: Floats, cells: pa.Array, places: Ints, columns: Columns, lines: list[int]) -> None:
    bad = places[np.isinf(values)]
    if len(bad):
        row, column = divmod(int(bad[0]), len(columns.names))
        first, cell = (cells[at].as_py().strip(_PADDING)[:40] for at in (bad[0] - column, bad[0]))
        remedy = (
            "If the values are Ct values, set `transform: ct`."
            if cell.lower() in UNDETECTED
            else "If this row describes the samples, move it to the sheet or to just below the header."
            if 2 * np.sum(bad // len(columns.names) == row) > len(places) / len(lines) > 2
            else "Correct it, or leave the cell empty if the value is missing. A file takes one kind of "
            "decimal mark."
        )
        raise InputError(
            f"{columns.file}, line {lines[row]} ({first!r}), column {columns.names[column]!r}: {cell!r} "
            f"is not a finite number. {remedy}"
        )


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
        cells = self.column(at)
        if "".join(cells).replace(".", "").isdigit():
            return False
        cells = [cell for cell in cells if cell.lower() not in MISSING + UNDETECTED]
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
    at = _header(rows, is_header)
    if at is None or at == len(rows) - 1:
        raise _no_table(file)
    names, preview = rows[at], rows[at + 1 :]
    if sum(len(row) == len(names) + 1 for row in preview) > len(preview) / 2:
        names = ["", *names]  # R gives the column of row names no header cell
    return Table(Columns(file, names, delimiter), preview, chain(head[at + 1 :], filter(is_row, lines)))


def _header(rows: list[list[str]], is_header: Callable[[list[str]], bool]) -> int | None:
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    full = [
        at for at, row in enumerate(rows) if len(row) >= width - 1 and 2 * (len(row) - row.count("")) >= width
    ]
    # One line that starts with `#` may be the header. Several describe the columns, as at cBioPortal.
    marked = list(takewhile(lambda at: rows[at][0].startswith("#"), full))
    others = full[len(marked) :]
    if len(marked) > 1 and others and not any(map(is_numeric, rows[others[0]])):
        full = [*others, marked[-1]]
    wide = [at for at in full if len(rows[at]) > 1]
    known = next((at for at in (*wide, *full) if is_header(rows[at])), None)
    if known is not None or not wide:
        return known
    # Above rows of two cells, one cell is R's header if no header follows it, and otherwise a title.
    is_short = wide[0] - 1 in full and width == 2 and is_numeric(rows[wide[0]][-1])
    return wide[0] - is_short


def _first_lines(lines: Iterator[Line]) -> list[Line]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line[1])
        if len(head) >= 200 or (len(head) >= 10 and size > 100_000) or size > 50_000_000:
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
        is_even = len(set(counts)) == 1
        return sum(count > 0 for count in counts) + (usual[0][1] > len(counts) / 2) + is_even if usual else 0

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
