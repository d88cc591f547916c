"""GEO's series matrix files."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rulomics.data.cells import Columns, read_cells, split_line
from rulomics.data.files import Line, open_lines
from rulomics.data.geo.records import Record, describe, first, table_lines
from rulomics.data.matrix import Matrix
from rulomics.errors import InputError


def read_series_matrix(file: Path) -> Matrix:
    """Read one. The table of a sequencing series is empty, which gives a matrix without genes."""
    with open_lines(file, errors="replace") as lines:  # submitters' free text is not always UTF-8
        series, samples = _records(file, lines)
        table = table_lines(file, lines, "!series_matrix_table_end")
        ids = [first(sample, "geo_accession") for sample in samples]
        header = next(table, None)
        names = split_line(header[1], "\t") if header else ["ID_REF", *ids]
        if not ids or sorted(names[1:]) != sorted(ids):
            raise InputError(
                f"{file}: the table's columns are not the samples of `!Sample_geo_accession`. Download the "
                "file again, and leave samples out with `classes` instead of editing it."
            )
        (genes,), values = read_cells(
            Columns(file, names), table, [0], range(1, len(names)), genes_in_rows=True
        )
    matrix = Matrix(file, values, genes, names[1:])
    by_id = dict(zip(ids, samples, strict=True))
    describe(matrix, series, [by_id[sample] for sample in matrix.samples])
    return matrix


def platform_of(file: Path) -> str:
    """The samples' platform, from the header alone."""
    with open_lines(file, errors="replace") as lines:
        samples = _records(file, lines)[1]
    return first(samples[0], "platform_id") if samples else ""


def _records(file: Path, lines: Iterator[Line]) -> tuple[Record, list[Record]]:
    texts: list[str] = []
    for _, text in table_lines(file, lines, "!series_matrix_table_begin"):
        if text.lower().startswith(("!series_", "!sample_")) or not texts:
            texts.append(text)
        else:  # a line break within a cell
            texts[-1] += f" {text}"
    series: dict[str, list[str]] = defaultdict(list)
    rows: dict[str, list[list[str]]] = defaultdict(list)
    for text in texts:
        tag, *cells = (cell.strip().removeprefix('"').removesuffix('"').strip() for cell in text.split("\t"))
        if tag.startswith("!Sample_"):
            rows[tag.removeprefix("!Sample_")].append(cells)
        else:
            series[tag.removeprefix("!Series_")] += cells[:1]
    count = sum(map(bool, rows["geo_accession"][0])) if rows["geo_accession"] else 0
    for tag, same_tag in rows.items():
        is_label = tag.startswith(("title", "source", "characteristics"))
        if is_label and any(len(cells) < count or any(cells[count:]) for cells in same_tag):
            raise InputError(f"{file}: `!Sample_{tag}` does not have one cell per sample. Download it again.")
    return series, [
        {tag: [cells[at] for cells in same_tag if at < len(cells)] or [""] for tag, same_tag in rows.items()}
        for at in range(count)
    ]
