"""Matrices in delimited text or a workbook, with samples in columns or in rows."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.data.validate import check_size
from rulomics.errors import InputError
from rulomics.formats.delimited import Columns, Table, is_numeric, open_table, read_cells
from rulomics.formats.lines import Line, open_lines
from rulomics.formats.sheet import SAMPLE_ID, Sheet
from rulomics.names import ABOUT_SAMPLES, SYMBOL_COLUMN, are_symbols, clean_symbols, gene_key, numbered, plain
from rulomics.words import listed

# Columns of numbers that are not samples, and columns of numbers that are not genes.
_ABOUT_GENES = re.compile(
    r"chr(om(osome)?)?|start|end|stop|strand|pos(ition)?|mapinfo|width|(gene|effective|transcript)?length|gc"
    r"|description|(gene)?(title|(bio)?type)|total|sum|mean|average|median|sd|basemean|aveexpr|gweight"
    r"|log2?(fc|foldchange)|padj|fdr|notes?|comments?|.*pval(ue)?\d*"
)
_GENE_ID = re.compile(r"(gene|probe(set)?|feature|entrez(gene)?|ensembl(gene)?)?(id)?|idref")


def read_table_matrix(
    file: Path,
    sheet: Sheet | None = None,
    fields: Collection[str] = (),
    genes: Collection[str] = (),
    ct: bool = False,
) -> Dataset:
    """Read a table. The `sheet`'s ids, or else names of `fields` or `genes` in its header, orient it."""
    genes = set(map(gene_key, genes))

    def names_samples(row: list[str]) -> bool:
        return sheet is not None and len(sheet.found_among([c for c in row if c and not is_numeric(c)])) > 1

    with open_lines(file) as lines:
        table = open_table(file, lines, names_samples)
        table = replace(table, columns=replace(table.columns, ct=ct))
        names = table.columns.names
        known = sheet.found_among(names) if sheet else set()
        if not known and sum(bool(re.fullmatch(r"-?\d*[.,]\d+", name)) for name in names) >= len(names) / 2:
            raise InputError(f"{file} starts with numbers. Add a header row that names the samples.")
        if not _has_samples_in_rows(table, sheet, fields, genes):
            return _genes_in_rows(table, known)
        return _samples_in_rows(table, sheet, fields, genes)


def read_sample_rows(
    columns: Columns, lines: Iterable[Line], texts: Sequence[int], id_at: int | None
) -> Dataset:
    """Rows of samples: the columns at `texts` become fields, and the rest genes. Ids default to s1, s2, …"""
    names = columns.names
    numbers = sorted(set(range(len(names))) - set(texts))
    words, values = read_cells(columns, lines, texts, numbers, genes_in_rows=False)
    samples = [f"s{row + 1}" for row in range(len(values))] if id_at is None else words[texts.index(id_at)]
    fields = dict(zip(numbered([names[at] for at in texts]), words, strict=True))
    return Dataset.of(columns.file, values, [names[at] for at in numbers], samples, fields=fields)


def _has_samples_in_rows(
    table: Table, sheet: Sheet | None, fields: Collection[str], genes: Collection[str]
) -> bool:
    names = table.columns.names
    if sheet:
        count = len(next(iter(sheet.fields.values())))
        across = len(sheet.found_among(names)) / min(count, len(names) - 1)
        down = len(sheet.found_among(table.column(_id_column(table, sheet)))) / min(count, len(table.preview))
        if across or down:
            return down > across or (down == across and bool(SAMPLE_ID.fullmatch(plain(names[0]))))
    if genes:
        across, down = (sum(gene_key(cell) in genes for cell in line) for line in (names, table.column(0)))
        if across or down:
            return across > down
    if not {"class", "label", *map(plain, fields)}.isdisjoint(map(plain, names)):
        return True
    # UCSC Xena heads its column of genes with `sample`.
    return plain(names[0]).startswith("sample") and (
        are_symbols(names[1:]) or not are_symbols(table.column(0))
    )


def _id_column(table: Table, sheet: Sheet) -> int:
    """Of the first few columns and the last, the one with most of the sheet's ids."""
    width = len(table.columns.names)
    return max([*range(min(3, width)), width - 1], key=lambda at: len(sheet.found_among(table.column(at))))


def _samples_in_rows(
    table: Table, sheet: Sheet | None, fields: Collection[str], genes: Collection[str]
) -> Dataset:
    names = [plain(name) for name in table.columns.names]
    labels = {plain(name) for name in fields}
    named = labels | {plain(name) for name in (sheet.fields if sheet else ())} | {""}
    known = {
        at
        for at, name in enumerate(names)
        if name in named or SAMPLE_ID.fullmatch(name) or ABOUT_SAMPLES.fullmatch(name) or table.is_text(at)
    }
    odd = with_covariates(table.columns.names, known, table.is_whole)
    texts = sorted(at for at in odd if at in known or gene_key(table.columns.names[at]) not in genes)
    id_at = next((at for at in texts if SAMPLE_ID.fullmatch(names[at])), None)
    if sheet:
        id_at = _id_column(table, sheet)
        texts = sorted({*texts, id_at})
    elif id_at is None and 0 in known and names[0] not in labels and not ABOUT_SAMPLES.fullmatch(names[0]):
        id_at = 0
    data = read_sample_rows(table.columns, table.lines, texts, id_at)
    return data.noted(
        f"{table.columns.file.name} has samples in rows and genes in columns. "
        f"Columns not read as genes: {listed(map(repr, data.fields), 40) or 'none'}."
    )


def _genes_in_rows(table: Table, known: set[str]) -> Dataset:
    file, names = table.columns.file, table.columns.names
    check_size(file, genes=1, samples=len(names) - 20)  # a few of the columns may be annotation
    others = [at for at, name in enumerate(names) if name not in known and _describes_genes(table, at)]
    samples = sorted(set(range(len(names))) - set(others))
    if not others or not samples:
        raise InputError(
            f"{file} needs a column of gene ids and a column of numbers for each sample, but its columns "
            f"are {listed(map(repr, names))}. If its samples are in rows, give it a sheet or a class column."
        )
    id_at = min(others, key=lambda at: _unlike_ids(table, at))
    symbols_at = [at for at in others if SYMBOL_COLUMN.fullmatch(plain(names[at]))][:1]
    words, values = read_cells(table.columns, table.lines, [id_at, *symbols_at], samples, genes_in_rows=True)
    symbols = clean_symbols(words[1]) if symbols_at else None
    data = Dataset.of(file, values, words[0], [names[at] for at in samples], symbols)
    ignored = [repr(names[at]) for at in others if at != id_at and names[at]]
    return data.noted(f"Columns of {file.name} not read as samples: {listed(ignored)}.") if ignored else data


def _describes_genes(table: Table, at: int) -> bool:
    name = plain(table.columns.names[at])
    if at > 0 and not name:
        return table.is_text(at) or not any(table.column(at)) or not any(table.column(0))
    patterns = (_ABOUT_GENES, _GENE_ID, SYMBOL_COLUMN)
    if table.is_text(at) or any(pattern.fullmatch(name) for pattern in patterns):
        return True
    if at > 0:
        return False
    # The first column holds the ids, unless it holds fractions and another column has text.
    return not name or table.is_whole(0) or not any(map(table.is_text, range(len(table.columns.names))))


def _unlike_ids(table: Table, at: int) -> tuple[bool, ...]:
    """Sorts the column of gene ids first: it is not empty, annotation, row numbers or, by choice, symbols."""
    name, cells = plain(table.columns.names[at]), table.column(at)
    is_row_number = any(cells == [str(row + start) for row in range(len(cells))] for start in (0, 1))
    is_id = bool(_GENE_ID.fullmatch(name))
    return (
        not any(cells),
        bool(_ABOUT_GENES.fullmatch(name)),
        is_row_number and not (name and is_id),
        not is_id and at > 0,
        bool(SYMBOL_COLUMN.fullmatch(name)),
    )


_NAME_TRAITS = (r"(?!orf)[a-z]{3}", r"^\D*$", r"[ _(]", r"^[a-z]")
_PROBE_ENDINGS = ("_at", "_st")  # Affymetrix names its control probes in words
_RARE = 0.05
_FEWEST = 10  # genes in the middle, to show what genes look like
_MOST = 200  # columns that are looked at: at each end, and in the middle
_LONGEST_GAP = 4


def with_covariates(
    names: Sequence[str], known: Collection[int], is_whole: Callable[[int], bool] = lambda at: False
) -> set[int]:
    """The columns that are `known` to be no genes, and those that stand with them at the table's ends.

    A column joins them if it lies between two of them, or if it has a trait that the genes in the middle
    of the table lack: a name in words or without a digit, or whole numbers as its values.
    """
    width = len(names)
    reach = min(width // 3, _MOST)
    middle = range(reach, width - reach, max(1, width // _MOST))

    def traits(at: int) -> list[bool]:
        return [is_whole(at), *(re.search(trait, names[at]) is not None for trait in _NAME_TRAITS)]

    is_rare = np.mean(list(map(traits, middle)), axis=0) <= _RARE if len(middle) >= _FEWEST else False

    def is_odd(at: int) -> bool:
        return not names[at].endswith(_PROBE_ENDINGS) and bool(np.logical_and(traits(at), is_rare).any())

    found = set(known)
    for end in (range(reach), range(width - 1, width - 1 - reach, -1)):
        for step, at in enumerate(end):
            if not (is_odd(at) or any(further in known for further in end[step : step + 1 + _LONGEST_GAP])):
                break
            found.add(at)
    return found
