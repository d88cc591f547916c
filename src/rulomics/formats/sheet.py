"""Sample sheets, read as text."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from rulomics.data.dataset import Fields
from rulomics.errors import InputError
from rulomics.formats.delimited import is_numeric, open_table, split_lines
from rulomics.formats.lines import open_lines
from rulomics.names import folded, numbered, plain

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
