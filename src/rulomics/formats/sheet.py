"""Sample sheets: reading them as text, and joining them to a matrix by id."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import numpy as np

from rulomics.data.matrix import Fields, Matrix
from rulomics.errors import InputError
from rulomics.formats.delimited import is_numeric, open_table, split_lines
from rulomics.formats.lines import open_lines
from rulomics.names import folded, nearest, numbered, plain, repeated
from rulomics.words import listed

SAMPLE_ID = re.compile(r"(sample|array|gsm|geoaccession)s?(id|name)?|id")


@dataclass(frozen=True)
class Sheet:
    """Columns of text, with a row for each sample."""

    file: Path
    fields: Fields

    def id_field(self, ids: Collection[str]) -> str:
        """The column that holds most of `ids`; of equals, one named like a sample id, or the first."""
        keys = set(map(folded, ids))
        return max(
            self.fields,
            key=lambda name: (len(keys & self._keys[name]), bool(SAMPLE_ID.fullmatch(plain(name)))),
        )

    def found_among(self, ids: Collection[str]) -> set[str]:
        """Those of `ids` that the sheet lists, in any letter case."""
        keys = self._keys[self.id_field(ids)]
        return {sample for sample in ids if folded(sample) in keys}

    def is_about_samples(self) -> bool:
        """Whether it looks like a sheet and not like a matrix: few columns are numbers, and one has ids."""
        columns = list(self.fields.values())
        numeric = sum(is_numeric(cells[0]) for cells in columns)
        has_id = any(SAMPLE_ID.fullmatch(plain(name)) for name in self.fields)
        return numeric == 0 or (has_id and numeric < min(10, len(columns) - 1))

    @cached_property
    def _keys(self) -> dict[str, set[str]]:
        return {name: set(map(folded, cells)) - {""} for name, cells in self.fields.items()}


def read_sheet(file: Path, has_column: str | None = None) -> Sheet:
    """Read a sheet. `has_column` tells its header from a title above it."""
    with open_lines(file) as lines:
        table = open_table(file, lines, lambda row: plain(has_column or "sample") in map(plain, row))
        rows = [cells for _, cells in split_lines(table.columns, list(table.lines), pad=True)]
    names = table.columns.names
    if has_column and names.count(has_column) > 1:
        raise InputError(f"{file} has two columns named {has_column!r}. Rename or remove one.")
    columns = {name: [normalize("NFC", row[at]) for row in rows] for at, name in enumerate(numbered(names))}
    return Sheet(file, {name: cells for name, cells in columns.items() if any(cells) or plain(name)})


def join_sheet(matrix: Matrix, sheet: Sheet, *, drop_unmatched: bool) -> None:
    """Add the sheet's columns to the matrix's fields. Samples keep the matrix's order and spelling."""
    id_field = sheet.id_field(matrix.samples)
    ids = sheet.fields[id_field]
    if not repeated(map(folded, matrix.samples)):
        spelling = {folded(sample): sample for sample in matrix.samples}
        ids = [spelling.get(folded(sample), sample) for sample in ids]
    if twice := repeated(filter(None, ids)):
        raise InputError(
            f"{sheet.file} lists {listed(twice)} more than once in {id_field!r}. Keep one row each."
        )
    row_of = {sample: row for row, sample in enumerate(ids) if sample}
    in_matrix = set(matrix.samples)
    only_matrix = [sample for sample in matrix.samples if sample not in row_of]
    only_sheet = [sample for sample in row_of if sample not in in_matrix]
    if only_matrix or only_sheet:
        problem = _unmatched(matrix.file, only_matrix, sheet.file, only_sheet)
        if not drop_unmatched or len(only_matrix) == len(matrix.samples):
            raise InputError(
                f"{problem} Correct the ids, or leave such samples out with `drop_unmatched: true`."
            )
        matrix.warnings.append(f"{problem} They were left out.")
        matrix.keep_samples(np.array([sample in row_of for sample in matrix.samples]))
    for name, cells in (sheet.fields | {id_field: ids}).items():
        matrix.fields[name] = [cells[row_of[sample]] for sample in matrix.samples]
    matrix.sources.append(sheet.file)


def _unmatched(matrix: Path, only_matrix: list[str], sheet: Path, only_sheet: list[str]) -> str:
    sides = [(matrix, only_matrix), (sheet, only_sheet)]
    sentences = [f"Samples only in {file.name}: {listed(ids)}." for file, ids in sides if ids]
    pairs = [(sample, nearest(sample, only_sheet)) for sample in only_matrix[:5]]
    if near := [f"{sample!r} and {other!r}" for sample, other in pairs if other]:
        sentences.append(f"Nearly the same: {'; '.join(near)}.")
    return " ".join(sentences)
