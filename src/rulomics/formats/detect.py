"""Telling a file's kind from its first lines, and reading it."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path

from rulomics.config import is_many_files
from rulomics.data.build import anndata_parts
from rulomics.data.dataset import Dataset, as_fields
from rulomics.data.non_genes import set_aside_non_genes
from rulomics.data.validate import as_numbers
from rulomics.errors import InputError
from rulomics.formats.arff import read_arff
from rulomics.formats.count_files import layout_of, read_count_file, read_count_files
from rulomics.formats.geo_files import (
    about_series_matrix,
    about_soft,
    check_platform,
    read_family,
    read_gds,
    read_series_matrix,
)
from rulomics.formats.lines import open_lines, starts_with
from rulomics.formats.sheet import Sheet
from rulomics.formats.tabular import (
    Hints,
    check_one_measure,
    is_sheet,
    open_matrix,
    read_gct,
    read_table_matrix,
)
from rulomics.names import clean_symbols

SHEET = "sample sheet"
_OPENINGS = {
    "!series_": "series matrix",
    "!sample_": "series matrix",
    "^dataset": "GDS",
    "^series": "family",
    "@relation": "ARFF",
    "@attribute": "ARFF",
    "#1.2": "GCT",
    "#1.3": "GCT",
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
    values_from: str | None = None,
    ct: bool = False,
) -> Dataset:
    """Read a matrix in any format. `sheet`, `fields` and `genes` tell which way round a table is."""
    hints = Hints(sheet, fields, genes, values_from, ct)
    kind = _kind(file, hints)
    if kind in _OPENINGS.values() and kind != "HTML":
        check_one_measure(file, hints)
    match kind:
        case "series matrix":
            data = read_series_matrix(file)
        case "family":
            data = read_family(file, platform)
        case "GDS":
            data = read_gds(file)
        case "ARFF":
            data = read_arff(file, fields)
        case "GCT":
            data = read_gct(file, hints)
        case "h5ad":
            data = _read_h5ad(file, values_from)
        case "HTML":
            raise InputError(f"{file} is a web page, not data. Download the file that the page links to.")
        case "per-sample files":
            data = read_count_files(file, hints)
        case "matrix":
            data = read_table_matrix(file, hints)
        case _:
            data = read_count_file(file, hints)
    if own := data.about.get("platform"):
        check_platform(file.name, platform, [own])
    return data if "type" in data.about else set_aside_non_genes(data, genes)  # GEO's rows are all probes


def file_kind(file: Path) -> str:
    """What a file, a folder or a pattern is: a format, a counting program, `matrix` or `SHEET`."""
    if (kind := _kind(file, Hints())) != "matrix":
        return kind
    with open_lines(file) as lines:
        return SHEET if is_sheet(open_matrix(file, lines, Hints())) else kind


def _kind(file: Path, hints: Hints) -> str:
    if (stated := _format(file)) != "table":
        return stated
    with open_lines(file) as lines:
        table = open_matrix(file, lines, hints)
    return layout_of(table, hints) or "matrix"


def _read_h5ad(file: Path, layer: str | None) -> Dataset:
    try:
        import anndata
    except ImportError:
        raise InputError(f"{file} is an h5ad file, which needs `pip install 'rulomics[anndata]'`.") from None
    try:
        adata = anndata.read_h5ad(file)
    except Exception as error:  # anndata and h5py raise a dozen kinds
        raise InputError(f"{file} is cut short, or is an HDF5 file but no h5ad file ({error}).") from None
    table, symbols = anndata_parts(adata, layer, None, str(file), "values_from")
    values = as_numbers(table, str(file)).copy(order="C")
    named = symbols and clean_symbols(symbols)
    return Dataset.of(file, values, table.columns, table.index, named, as_fields(adata.obs))


def about_file(file: Path) -> dict[str, str]:
    """The platform, organism and so on that a GEO file names, without reading its values."""
    match _format(file):
        case "series matrix":
            return about_series_matrix(file)
        case "GDS" | "family":
            return about_soft(file)
    return {}


def _format(file: Path) -> str:
    if is_many_files(file):
        return "per-sample files"
    with open_lines(file, errors="replace") as lines:
        if starts_with(file, b"\x89HDF"):
            return "h5ad"
        starts = (text[:100].lstrip().lower() for _, text in islice(lines, 1000))
        opening = next(
            (start for start in starts if not start.startswith(("%", "^database", "!database"))), ""
        )
    return next((name for start, name in _OPENINGS.items() if opening.startswith(start)), "table")
