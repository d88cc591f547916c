"""What counting programs write: a file for each sample, or featureCounts' table of alignment files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from rulomics.config import matrix_files
from rulomics.data.dataset import Dataset
from rulomics.data.scale import READ_COUNTS
from rulomics.data.validate import check_size
from rulomics.errors import InputError
from rulomics.formats.delimited import Columns, Table, is_numeric, read_cells
from rulomics.formats.lines import open_lines
from rulomics.formats.sheet import Sheet
from rulomics.formats.tabular import Hints, genes_in_rows, lacks_header, measures_of_one_sample, open_matrix
from rulomics.names import (
    SYMBOL_COLUMN,
    are_symbols,
    clean_symbols,
    find_name,
    folded,
    numbered,
    plain,
    repeated,
)
from rulomics.progress import progress
from rulomics.words import listed


@dataclass(frozen=True)
class Layout:
    """The columns by which a program's file of one sample is known."""

    columns: tuple[str, ...]
    counts: tuple[str, ...]  #: the columns of read counts, the default first
    has_header: bool = True


_STRANDS = ("unstranded", "stranded_first", "stranded_second")
LAYOUTS = {
    "GDC counts": Layout(("gene_id", *_STRANDS), _STRANDS),
    "salmon counts": Layout(("Name", "EffectiveLength", "TPM", "NumReads"), ("NumReads",)),
    "kallisto counts": Layout(("target_id", "eff_length", "est_counts"), ("est_counts",)),
    "RSEM counts": Layout(("effective_length", "expected_count"), ("expected_count",)),
    "STAR counts": Layout(("gene", *_STRANDS), _STRANDS, has_header=False),
    "HTSeq counts": Layout(("gene", "count"), ("count",), has_header=False),
}
FEATURE_COUNTS = "featureCounts"
_MEASURES = "measures"  # another program's file, whose column the user names
_FEATURES = ["geneid", "chr", "start", "end", "strand", "length"]
_ENDING = re.compile(r"[._-]?(ReadsPerGene|Aligned)\..*|(\.[A-Za-z_-]+)+$")


def layout_of(table: Table, hints: Hints) -> str | None:
    """The program that wrote a table, if its header or its first row shows that."""
    names, words = list(table.columns.names), list(map(plain, table.columns.names))
    if words[: len(_FEATURES)] == _FEATURES:
        return FEATURE_COUNTS
    for name, layout in LAYOUTS.items():
        if layout.has_header and set(map(plain, layout.columns)) <= set(words) and not repeated(names):
            return name
    if (
        len(names) == 4
        and (names[0] == "N_unmapped" or is_numeric(names[1]))
        and "N_ambiguous" in table.column(0)
    ):
        return "STAR counts"
    has_one_count = names[-1].isdigit() and all(map(table.is_text, range(1, len(names) - 1)))
    if len(names) > 1 and has_one_count and lacks_header(table, hints):
        return "HTSeq counts"
    return _MEASURES if hints.values_from and find_name(hints.values_from, numbered(names)) else None


def read_count_file(file: Path, hints: Hints) -> Dataset:
    """One sample's file, or featureCounts' table."""
    data, layout = _read(file, hints)
    paths = data.samples.tolist() if layout == FEATURE_COUNTS else [str(file.resolve())]
    return _named(data, paths, hints.sheet)


def read_count_files(source: Path, hints: Hints) -> Dataset:
    """A folder or a pattern of files with one sample each, as one matrix."""
    files = [file for file in matrix_files(source) if not hints.sheet or file != hints.sheet.file]
    kinds = {file: _kind(file, hints) for file in files}
    stated = [file for file in files if kinds[file] not in (None, "table")]
    chosen = stated or [file for file in files if kinds[file]]
    if not chosen:
        raise InputError(
            f"{source} has no file of one sample's values. Name the files, as in `counts/*.tsv`, or a matrix."
        )
    first, layout = _read(chosen[0], hints)
    ids = pd.Index(numbered(first.genes.tolist()))
    check_size(source, genes=len(ids), samples=len(chosen))
    values = np.empty((len(chosen), len(ids)))
    for row, file in zip(values, progress(chosen, "Files read"), strict=True):
        one, own = (first, layout) if file == chosen[0] else _read(file, hints)
        is_same = np.array_equal(one.genes, first.genes)
        order = np.arange(len(ids)) if is_same else pd.Index(numbered(one.genes.tolist())).get_indexer(ids)
        if len(one.samples) != 1:
            raise InputError(
                f"{file} holds {len(one.samples)} samples. Name files of one sample each, or one matrix."
            )
        if own != layout or len(one.genes) != len(ids) or (order < 0).any():
            raise InputError(
                f"{file} ({own}, {len(one.genes):,} rows) does not have the genes of {chosen[0]} ({layout}, "
                f"{len(ids):,} rows). Check that it is whole, or name fewer files with a pattern such as "
                "`*/quant.sf`."
            )
        row[:] = one.values[0, order]
    data = Dataset.of(source, values, first.genes, list(map(str, chosen)), first.symbols, about=first.about)
    data = data.noted(f"{len(chosen):,} files were read as one matrix.", *first.notes[-1:])
    if others := [file.name for file in files if file not in chosen]:
        data = data.noted(
            f"Files not read as samples ({len(others):,}): {listed(dict.fromkeys(others), 20)}."
        )
    return _named(data, list(map(str, chosen)), hints.sheet)


def _kind(file: Path, hints: Hints) -> str | None:
    """A file's layout; `table` for other genes with values; None for a log, a manifest or the like."""
    try:
        with open_lines(file) as lines:
            table = open_matrix(file, islice(lines, 200), hints)
    except InputError:
        return None
    rows = [row for row in table.preview if " " not in row[0] and is_numeric(row[-1])]
    is_narrow = len(table.columns.names) <= 3 or measures_of_one_sample(table)
    is_table = is_narrow and len(rows) > 0.8 * len(table.preview)
    return layout_of(table, hints) or ("table" if is_table else None)


def _read(file: Path, hints: Hints) -> tuple[Dataset, str]:
    with open_lines(file) as lines:
        table = open_matrix(file, lines, hints)
        name = layout_of(table, hints)
        if name is None or name == FEATURE_COUNTS:
            data = genes_in_rows(table, hints)
            return replace(data, about={"unit": READ_COUNTS} if name else {}), name or "table"
        layout, rows = LAYOUTS.get(name, Layout((), ())), table.lines
        names = list(table.columns.names if layout.has_header else layout.columns)
        if not layout.has_header:
            # HTSeq puts the attributes that it is asked for, as a rule the symbol, before the count.
            names[1:1] = [
                "symbol" if are_symbols(table.column(at)) else "attribute"
                for at in range(1, 1 + len(table.columns.names) - len(names))
            ]
            rows = chain([(1, table.columns.delimiter.join(table.columns.names))], rows)
        column = find_name(hints.values_from or layout.counts[0], names)
        if not column:
            raise InputError(
                f"{file} has no {hints.values_from!r}. Set `values_from` to one of {listed(names[1:])}."
            )
        ids = [
            at for at, own in enumerate(names) if plain(own) in ("geneid", "name", "targetid", "transcriptid")
        ]
        texts = [
            min(ids, default=0),
            *(at for at, own in enumerate(names) if SYMBOL_COLUMN.fullmatch(plain(own))),
        ][:2]
        columns = Columns(file, names, table.columns.delimiter)
        words, values = read_cells(columns, rows, texts, [names.index(column)], genes_in_rows=True)
    symbols = clean_symbols(words[1]) if len(words) > 1 else None
    about = {"unit": READ_COUNTS} if find_name(column, layout.counts) else {}
    data = Dataset.of(file, values, words[0], [file.name], symbols, about=about)
    choice = "; `values_from` names another" if len(names) > 2 and name != "HTSeq counts" else ""
    return data.noted(f"Each file of {name} is one sample, read from its column {column!r}{choice}."), name


def _named(data: Dataset, paths: Sequence[str], sheet: Sheet | None) -> Dataset:
    """Name the samples after their files or folders, as the sheet does if it does."""
    parts = [path.replace("\\", "/").split("/") for path in paths]
    names = _short_names(parts)
    spellings = [
        [path, *_beginnings(own[-1]), name, *own[-2::-1]]
        for path, own, name in zip(paths, parts, names, strict=True)
    ]
    fields = sheet.fields if sheet else {}
    most = 0
    for cells in [fields[sheet.id_field(())]] if sheet and sheet.id_from else fields.values():
        keys = {folded(cell): cell for cell in cells if cell}
        found = [next((keys[key] for key in map(folded, own) if key in keys), "") for own in spellings]
        matched = list(filter(None, found))
        if len(matched) > most and not repeated(matched):
            most, names = (
                len(matched),
                [cell or name for cell, name in zip(found, _short_names(parts), strict=True)],
            )
    return replace(data, sheet=data.sheet.set_axis(pd.Index(names, name="sample")))


def _beginnings(name: str) -> list[str]:
    """`name`, and all that stands before one of its dots, dashes or underscores; the longest first."""
    return [
        name,
        *(name[: mark.start()] for mark in reversed(list(re.finditer(r"[._-]|ReadsPerGene", name)))),
    ]


def _short_names(parts: list[list[str]]) -> list[str]:
    """The files' names without their endings or, where those are alike, the nearest folders that differ."""
    stems = [_ENDING.sub("", own[-1]) for own in parts]
    if all(stems) and not repeated(stems) and set(stems).isdisjoint(("quant", "abundance")):
        return stems
    for up in range(2, min(map(len, parts)) + 1):
        if not repeated(folders := [own[-up] for own in parts]):
            return folders
    return ["/".join(own[-2:]) for own in parts]
