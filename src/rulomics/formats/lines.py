"""Opening input files as numbered lines, whether text, gzip or Excel workbooks, within the limits of size."""

import csv
import hashlib
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from isal import igzip, isal_zlib

from rulomics.errors import InputError

Line = tuple[int, str]  #: a line's number in its file, and its text without the line end

#: What unpacking a damaged file raises. isal unpacks three times as fast as the standard library.
DAMAGED: tuple[type[Exception], ...] = (EOFError, isal_zlib.error, igzip.BadGzipFile)  # type: ignore[assignment]

_LONGEST_LINE = 100_000_000
_MOST_IDLE = 2_000_000  # blank lines and comments; a spreadsheet can export a million empty rows
_BLANK = ' \t\n\f\u00a0,;"'  # spreadsheets write an empty row as its delimiters
_AS_TEXT = "Save it as UTF-8 text (in Excel: CSV UTF-8) or as an .xlsx workbook."


def open_bytes(path: Path) -> IO[bytes]:
    """The file's content, unpacked if it is gzip. Names don't tell: browsers unpack and keep the `.gz`."""
    return cast(IO[bytes], igzip.open(path)) if starts_with(path, b"\x1f\x8b") else path.open("rb", 1 << 20)


def is_workbook(path: Path) -> bool:
    return starts_with(path, b"PK\x03\x04")


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def open_lines(path: Path, errors: str = "strict") -> Iterator[Iterator[Line]]:
    """The lines that are not blank. A failure to read them becomes an `InputError`."""
    try:
        if is_workbook(path):
            yield _workbook_lines(path)
        else:
            with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", errors=errors) as stream:
                yield _text_lines(stream, path)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. {_AS_TEXT}") from None
    except DAMAGED as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Copy or download it again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Look for a quote that is never closed.") from None
    except MemoryError:
        raise InputError(f"{path} does not fit in memory. Allow 24 bytes a value, or filter it.") from None


def starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(magic)) == magic


def _text_lines(stream: IO[str], path: Path) -> Iterator[Line]:
    idle = 0
    for number, text in enumerate(iter(partial(stream.readline, _LONGEST_LINE), ""), 1):
        if "\0" in text:
            raise InputError(f"{path} is not UTF-8 text. {_AS_TEXT}")
        if len(text) == _LONGEST_LINE:
            raise InputError(
                f"{path}, line {number} is over {_LONGEST_LINE:,} characters, too long for a row."
            )
        is_blank = text[0] in _BLANK and not text.lstrip(_BLANK)
        if is_blank or text[0] in "#%":
            idle += 1 + len(text) // 1000
            if idle > _MOST_IDLE:
                raise InputError(
                    f"{path} has too many blank or comment lines by line {number:,} (the limit is "
                    f"{_MOST_IDLE:,}). Remove them."
                )
        if not is_blank:
            yield number, text.rstrip("\n")


def _has_columns(row: tuple[object, ...]) -> bool:
    return sum(cell not in (None, "") for cell in row) > 1


def _workbook_lines(path: Path) -> Iterator[Line]:
    """The rows of the one worksheet that has a table, and not just lines of notes, as tab-separated lines."""
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, NotImplementedError, SyntaxError):
        raise InputError(f"{path} is a zip archive or a damaged workbook. Unpack it. {_AS_TEXT}") from None
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record too small a size
    filled = [sheet for sheet in book.worksheets if any(map(_has_columns, sheet.values))]
    if len(filled) > 1:
        names = ", ".join(sheet.title for sheet in filled)
        raise InputError(f"{path} has several worksheets ({names}). Save the one to read as its own file.")
    width = 0  # a row's last empty cells are not stored
    for number, row in enumerate(filled[0].values if filled else (), 1):
        cells = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
        width = max(width, len(cells))
        if any(cells):
            yield number, "\t".join(cells + [""] * (width - len(cells)))
