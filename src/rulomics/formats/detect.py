"""Telling a file's format from its first lines, and reading it."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path

from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.formats.arff import read_arff
from rulomics.formats.geo_files import (
    about_series_matrix,
    about_soft,
    check_platform,
    read_family,
    read_gds,
    read_series_matrix,
)
from rulomics.formats.lines import open_lines
from rulomics.formats.sheet import Sheet
from rulomics.formats.tabular import read_table_matrix

_OPENINGS = {
    "!series_": "series matrix",
    "!sample_": "series matrix",
    "^dataset": "GDS",
    "^series": "family",
    "@relation": "ARFF",
    "@attribute": "ARFF",
    "<!doctype": "HTML",
    "<html": "HTML",
}


def read_file(
    file: Path,
    *,
    platform: str | None = None,
    sheet: Sheet | None = None,
    fields: Collection[str] = (),
    genes: Collection[str] = (),
    ct: bool = False,
) -> Dataset:
    """Read a matrix in any format. `sheet`, `fields` and `genes` tell which way round a table is."""
    match _format(file):
        case "series matrix":
            data = read_series_matrix(file)
        case "family":
            data = read_family(file, platform)
        case "GDS":
            data = read_gds(file)
        case "ARFF":
            data = read_arff(file, fields)
        case "HTML":
            raise InputError(f"{file} is a web page, not data. Download the file that the page links to.")
        case _:
            data = read_table_matrix(file, sheet, fields, genes, ct)
    if own := data.about.get("platform"):
        check_platform(file.name, platform, [own])
    return data


def about_file(file: Path) -> dict[str, str]:
    """The platform, organism and so on that a GEO file names, without reading its values."""
    match _format(file):
        case "series matrix":
            return about_series_matrix(file)
        case "GDS" | "family":
            return about_soft(file)
    return {}


def _format(file: Path) -> str:
    with open_lines(file, errors="replace") as lines:
        starts = (text[:100].lstrip().lower() for _, text in islice(lines, 1000))
        opening = next(
            (start for start in starts if not start.startswith(("%", "^database", "!database"))), ""
        )
    return next((name for start, name in _OPENINGS.items() if opening.startswith(start)), "table")
