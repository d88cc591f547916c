"""Sample sheets, read as text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from rulomics.data.dataset import Fields
from rulomics.data.joining import sheet_keys
from rulomics.errors import InputError
from rulomics.formats.delimited import open_table, split_lines
from rulomics.formats.lines import open_lines
from rulomics.names import find_name, folded, numbered, plain
from rulomics.words import joined, listed

SAMPLE_ID = re.compile(r"(sample|array|gsm|geoaccession)s?(id|name|no|number|barcode)?|id")
_UNNAMED = re.compile(r"|x|1|unnamed0")  # row names, as R and pandas write them and read them back


@dataclass(frozen=True)
class Sheet:
    """Columns of text, with a row for each sample."""

    file: Path
    fields: Fields
    id_from: str | None = None  #: the column of ids, if the user named it

    def id_field(self, ids: Collection[str]) -> str:
        """The column that is likeliest to hold `ids`."""
        return self._id_fields(ids)[0]

    def sample_ids(self, samples: Collection[str]) -> list[str]:
        """Each row's id. Two columns that would give the samples different rows are an error."""
        names, keys = self._id_fields(samples), set(sheet_keys(samples, self._all_keys))
        readings = {tuple(key * (key in keys) for key in map(folded, self.fields[name])) for name in names}
        if len(readings) > 1:
            raise InputError(
                f"in {self.file}, the columns {joined(map(repr, names))} each hold the samples' ids, in "
                "different rows. Name the right one with `id_from`."
            )
        ids = self.fields[names[0]]
        if not self.id_from and _UNNAMED.fullmatch(plain(names[0])) and counts_rows(ids):
            self._check_no_other_numbering(ids)
        return ids

    def _check_no_other_numbering(self, rows: list[str]) -> None:
        """Only the row numbers match the samples, but `M05` or `5.0` may be what sample 5 is called here."""
        for name, cells in self.fields.items():
            numbers = [re.sub(r"^\D*0*(\d+)(\.0)?$", r"\1", cell) for cell in cells]
            if (
                numbers != rows
                and len(set(numbers) & set(rows)) >= max(3, len(rows) - 1)
                and not counts_rows(numbers)
            ):
                raise InputError(
                    f"in {self.file}, the samples' ids match the row numbers, but {name!r} numbers the rows "
                    "differently. Write the ids as the matrix does, in a column named `sample`."
                )

    def found_among(self, ids: Collection[str]) -> set[str]:
        """Those of `ids` that the sheet lists, in any letter case."""
        keys, own = self._keys[self.id_field(ids)], sheet_keys(ids, self._all_keys)
        return {sample for sample, key in zip(ids, own, strict=True) if key in keys}

    def _id_fields(self, ids: Collection[str]) -> list[str]:
        names = list(self.fields)
        if self.id_from:
            if not (name := find_name(self.id_from, names)):
                raise InputError(
                    f"{self.file} has no {self.id_from!r}. Set `id_from` to one of {listed(names, 20)}."
                )
            return [name]
        keys = set(sheet_keys(ids, self._all_keys))
        found = [len(keys & self._keys[name]) for name in names]
        return [names[at] for at in id_columns(names, list(self.fields.values()), found)]

    @cached_property
    def _keys(self) -> dict[str, set[str]]:
        return {name: set(map(folded, cells)) - {""} for name, cells in self.fields.items()}

    @cached_property
    def _all_keys(self) -> set[str]:
        return set().union(*self._keys.values())


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column only numbers its rows."""
    return any(all(cell == str(row) for row, cell in enumerate(cells, start)) for start in (0, 1))


def id_columns(names: Sequence[str], columns: Sequence[Sequence[str]], found: Sequence[int]) -> list[int]:
    """The columns that may be the ids, given how many of the ids are `found` in each; the likeliest first.

    Row numbers match any samples that are called 1, 2, 3, so they never win by the number of their matches.
    """
    most = max(found)
    named = [at for at, name in enumerate(names) if SAMPLE_ID.fullmatch(plain(name))]
    if not most:
        return named[:1] or [0]
    rivals = [at for at, count in enumerate(found) if count == most]
    counters = [at for at in rivals if counts_rows(columns[at])]
    if counters == rivals:
        is_unique = [len(set(cells)) > 0.9 * len(cells) for cells in columns]
        rivals = [
            at for at, count in enumerate(found) if at in counters or (2 * count > most and is_unique[at])
        ]
    rivals = [at for at in rivals if at not in counters or not _UNNAMED.fullmatch(plain(names[at]))] or rivals
    named = [at for at in named if at in rivals and not (at in counters and plain(names[at]) == "id")]
    return named or rivals


def read_sheet(file: Path, has_column: str | None = None, id_from: str | None = None) -> Sheet:
    """Read a sheet. `has_column` tells its header from a title above it."""
    with open_lines(file) as lines:
        table = open_table(file, lines, lambda row: plain(has_column or "sample") in map(plain, row))
        rows = [cells for _, cells in split_lines(table.columns, list(table.lines), pad=True)]
    names = table.columns.names
    if has_column and names.count(has_column) > 1:
        raise InputError(f"{file} has two columns named {has_column!r}. Rename or remove one.")
    columns = {name: [normalize("NFC", row[at]) for row in rows] for at, name in enumerate(numbered(names))}
    return Sheet(file, {name: cells for name, cells in columns.items() if any(cells) or plain(name)}, id_from)
