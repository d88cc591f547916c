"""Matrices in delimited text or a workbook, with samples in columns or in rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path

from rulomics.data.dataset import Dataset, Fields
from rulomics.data.non_genes import PROBE_ENDINGS, with_covariates
from rulomics.data.transforms import UNDETECTED
from rulomics.data.validate import check_size
from rulomics.errors import InputError
from rulomics.formats.delimited import MISSING, Columns, Table, is_numeric, open_table, read_cells, split_line
from rulomics.formats.lines import Line, open_lines
from rulomics.formats.sheet import SAMPLE_ID, Sheet, counts_rows, id_columns
from rulomics.gene_info import ENSEMBL
from rulomics.identity import is_human_gene
from rulomics.names import (
    ABOUT_SAMPLES,
    SYMBOL_COLUMN,
    are_symbols,
    clean_symbols,
    find_name,
    gene_key,
    numbered,
    plain,
    repeated,
)
from rulomics.words import joined, listed

# Columns of numbers that are not samples: by their name if the numbers are whole, and whatever they are.
_PLACE = re.compile(r"chr(om(osome)?)?|start|end|stop|strand|pos(ition)?|mapinfo|width|(genomic)?coordinate")
_ABOUT_GENES = re.compile(
    r"(gene|effective|transcript)?length|gc|description|(gene)?(title|(bio)?type)|total|sum|mean|average|median"
    r"|sd|basemean|aveexpr|gweight|log2?(fc|foldchange)|padj|fdr|notes?|comments?|.*pval(ue)?\d*"
)
GENE_ID = re.compile(r"(gene|probe(set)?|feature|entrez(gene)?|ensembl(gene)?)?(id)?|idref")
_MEASURE = re.compile(r"^\D*?(tpm|[fr]pkm|cpm|count|reads|coverage|estimate)\D*$", re.IGNORECASE)
_NO_ID = {"", "0", "0.0", "NA", "#N/A", "-", "---"}
_GCT_VERSIONS = {"#1.2": 2, "#1.3": 4}  # each with the number of sizes on its second line


@dataclass(frozen=True)
class Hints:
    """What a config or a model says of a file."""

    sheet: Sheet | None = None
    fields: Collection[str] = ()  #: the names of what is known of the samples
    genes: Collection[str] = ()  #: genes that it should hold
    values_from: str | None = None  #: the measure to read, where each sample has several
    ct: bool = False


def open_matrix(file: Path, lines: Iterable[Line], hints: Hints) -> Table:
    """The table, whose header is the row that has the sheet's ids if any does."""

    def names_samples(row: list[str]) -> bool:
        words = (cell for cell in row if cell and not is_numeric(cell))
        return hints.sheet is not None and len(hints.sheet.found_among(list(words))) > 1

    table = open_table(file, iter(lines), names_samples)
    return replace(table, columns=replace(table.columns, ct=hints.ct))


def read_table_matrix(file: Path, hints: Hints) -> Dataset:
    """Read a table. The sheet's ids, or else names of fields or genes in its header, orient it."""
    hints = replace(hints, genes=set(map(gene_key, hints.genes)))
    with open_lines(file) as lines:
        table = open_matrix(file, lines, hints)
        if lacks_header(table, hints):
            raise InputError(f"{file} starts with numbers. Add a header row that names the samples.")
        if _has_samples_in_rows(table, hints.sheet, hints.fields, hints.genes):
            check_one_measure(file, hints)
            return _samples_in_rows(table, hints.sheet, hints.fields, hints.genes)
        return genes_in_rows(table, hints)


def check_one_measure(file: Path, hints: Hints) -> None:
    """For a file that turns out to have one value for each gene and sample."""
    if hints.values_from:
        raise InputError(
            f"{file} has no column or layer {hints.values_from!r} to choose. Leave `values_from` out."
        )


def lacks_header(table: Table, hints: Hints) -> bool:
    """Whether the first row is a gene's: numbers, and not samples that are called 1, 2, 3."""
    names = table.columns.names
    if hints.sheet and 2 * len(hints.sheet.found_among(names)) >= len(names) > 2:
        return False
    if 2 * sum(bool(re.fullmatch(r"-?\d*[.,]\d+", name)) for name in names) >= len(names):
        return True
    first, ids = names[0], table.column(0)
    words = [
        at for at, name in enumerate(names) if at and not is_numeric(name) and name.lower() not in MISSING
    ]
    if (
        len(words) == len(names) - 1
        or not all(map(table.is_text, words))
        or GENE_ID.fullmatch(plain(first))
        or SYMBOL_COLUMN.fullmatch(plain(first))
    ):
        return False
    is_like_ids = re.sub(r"\d+", "0", first) in {re.sub(r"\d+", "0", cell) for cell in ids}
    if words:  # columns of text stand beside the ids
        return is_like_ids or is_human_gene(first)
    is_symbol = are_symbols(ids) and (first.isupper() or not first.isalpha()) and first.lower() != "name"
    return is_like_ids or is_symbol or gene_key(first) in hints.genes or len(names) == 2


def is_sheet(table: Table) -> bool:
    """Whether a table is about samples alone.

    Its rows are no genes, and its columns of numbers are few or named in words, as `age` and `os_months` are.
    """
    names = table.columns.names
    numbers = [at for at in range(1, len(names)) if not table.is_text(at) and any(table.column(at))]
    if not numbers:
        return True
    first, ids = plain(names[0]), table.column(0)
    is_gene_column = first not in ("", "id") and (GENE_ID.fullmatch(first) or SYMBOL_COLUMN.fullmatch(first))
    if is_gene_column or _holds_symbols(ids) or ids[-1].startswith("ENS") or ids[-1].endswith(PROBE_ENDINGS):
        return False
    texts = len(names) - 1 - len(numbers)
    worded = [
        at
        for at in numbers
        if re.fullmatch(r"\D*[A-Za-z]{3}\D*", names[at]) and not re.fullmatch(r"[A-Z]+", names[at])
    ]
    is_about_samples = texts > 0 or any(ABOUT_SAMPLES.fullmatch(names[at]) for at in numbers)
    return is_about_samples and (2 * len(worded) >= len(numbers) or len(numbers) <= min(texts, 9))


def read_gct(file: Path, hints: Hints) -> Dataset:
    """GenePattern's format, whose second line counts the genes, the samples and the annotations of each."""
    with open_lines(file) as lines:
        version, second = [*(text for _, text in islice(lines, 2)), ""][:2]
        sizes = list(map(int, re.findall(r"\d{1,9}", second)))
        if len(sizes) != _GCT_VERSIONS.get(version[:4]):
            raise InputError(
                f"{file}, line 2: {second[:40]!r} is not the sizes that GCT {version[1:4]} puts there."
            )
        genes, samples, about_genes, about_samples = [*sizes, 1, 0][:4]
        table = open_matrix(file, lines, replace(hints, sheet=None))
        columns = range(1 + about_genes, len(table.columns.names))
        data = _read_gene_rows(table, columns, about_samples, id_at=0)
    if (samples, genes) != data.values.shape:
        return data.warned(
            f"{file.name} states {genes:,} genes and {samples:,} samples, but holds {len(data.genes):,} and "
            f"{len(data.samples):,}. Check that it is whole."
        )
    return data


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
        down = len(sheet.found_among(table.column(_id_columns(table, sheet)[0]))) / min(
            count, len(table.preview)
        )
        if across or down:
            return down > across or (down == across and bool(SAMPLE_ID.fullmatch(plain(names[0]))))
    if genes:
        across, down = (sum(gene_key(cell) in genes for cell in line) for line in (names, table.column(0)))
        if across or down:
            return across > down
    if not {"class", "label", *map(plain, fields)}.isdisjoint(map(plain, names)):
        return True
    if _are_known_genes(names[1:]) and not _are_known_genes(table.column(0)):
        return True
    # UCSC Xena heads its column of genes with `sample`.
    return plain(names[0]).startswith("sample") and (
        are_symbols(names[1:]) or not are_symbols(table.column(0))
    )


def _are_known_genes(cells: Sequence[str]) -> bool:
    """Samples called C2, C3 and C5 are symbols too, but are all alike."""
    some = cells[:200]
    is_known = is_human_gene if are_symbols(some) else ENSEMBL.match
    return 2 * sum(bool(is_known(cell)) for cell in some) > len(some)


def _id_columns(table: Table, sheet: Sheet) -> list[int]:
    """Of the first few columns and the last, those that may hold the sheet's ids."""
    names = table.columns.names
    places = sorted({*range(min(3, len(names))), len(names) - 1})
    columns = [table.column(at) for at in places]
    found = [len(sheet.found_among(cells)) for cells in columns]
    return [places[at] for at in id_columns([names[at] for at in places], columns, found)]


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
        id_at, *rivals = _id_columns(table, sheet)
        if rivals := [
            at for at in rivals if table.column(at) != table.column(id_at) and not table.is_text(at)
        ]:
            both = joined(repr(table.columns.names[at]) for at in (id_at, *rivals))
            raise InputError(
                f"in {table.columns.file}, {both} each hold the sheet's ids. Name the right one `sample`."
            )
        texts = sorted({*texts, id_at})
    elif id_at is None and 0 in known and names[0] not in labels and not ABOUT_SAMPLES.fullmatch(names[0]):
        id_at = 0
    data = read_sample_rows(table.columns, table.lines, texts, id_at)
    return data.noted(
        f"{table.columns.file.name} has samples in rows and genes in columns. "
        f"Columns not read as genes: {listed(map(repr, data.fields), 40) or 'none'}."
    )


def genes_in_rows(table: Table, hints: Hints) -> Dataset:
    """Read a table with a column for each sample, and name the columns that are none."""
    file, names = table.columns.file, table.columns.names
    if repeated(names[1:]) and _is_words(table.preview[0][1:]) and len(table.preview) > 1:
        return _one_measure(table, hints.values_from)
    check_one_measure(file, hints)
    check_size(file, genes=1, samples=len(names) - 20)  # a few of the columns may be annotation
    known = hints.sheet.found_among(names) if hints.sheet else set()
    others = {at for at in _annotation(table) if names[at] not in known}
    samples = [at for at in range(len(names)) if at not in others]
    if not others or not samples:
        raise InputError(
            f"{file} needs a column of gene ids and a column of numbers for each sample, but its columns "
            f"are {listed(map(repr, names))}. If its samples are in rows, give it a sheet or a class column."
        )
    described = takewhile(lambda row: _is_words([row[at] for at in samples if at < len(row)]), table.preview)
    data = _read_gene_rows(table, samples, len(list(described)))
    if not known and (measures := measures_of_one_sample(table)):
        raise InputError(
            f"{file} holds several measures of one sample. In a YAML file, set `values_from` to one of "
            f"{listed(measures)}."
        )
    doubtful = [
        repr(names[at])
        for at in sorted(others - {0})
        if (
            len(set(table.column(at))) == 1 and samples[0] < at
            if table.is_text(at)
            else _has_fractions(table, at)
        )
    ]
    if doubtful and not hints.sheet:
        return data.warned(
            f"In {file.name}, {listed(doubtful, 40)} were not read. If one is a sample, rename it or give it "
            "numbers."
        )
    return data


def measures_of_one_sample(table: Table) -> list[str]:
    """The columns of numbers, if they are such as `count` and `TPM`, or `FPKM` and `FPKM_conf_lo`."""
    numbers = (name for at, name in enumerate(table.columns.names) if not _describes_genes(table, at))
    found = [(name, _MEASURE.search(name)) for name in numbers]
    units = {match[1].lower() for _, match in found if match}
    is_several = len(units) > 1 or (len(found) > 1 and any(name.lower() in units for name, _ in found))
    return [name for name, _ in found] if is_several and all(match for _, match in found) else []


def _has_fractions(table: Table, at: int) -> bool:
    return any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*(e.*)?", cell, re.IGNORECASE) for cell in table.column(at))


def _is_words(cells: Sequence[str]) -> bool:
    words = [cell for cell in cells if cell.lower() not in MISSING + UNDETECTED and not is_numeric(cell)]
    return 2 * len(words) > len(cells)


def _one_measure(table: Table, wanted: str | None) -> Dataset:
    """MAGE-TAB repeats each sample's name over several columns, whose measures a second header names."""
    file, names = table.columns.file, table.columns.names
    measures = [*table.preview[0], *[""] * len(names)][: len(names)]
    body = replace(table, columns=replace(table.columns, names=measures), preview=table.preview[1:])
    choices = list(dict.fromkeys(measures[at] for at in range(len(names)) if not _describes_genes(body, at)))
    chosen = find_name(wanted, choices) if wanted else choices[0] if len(choices) == 1 else None
    if not chosen:
        raise InputError(
            f"{file} has several measures of each sample. Set `values_from` to one of {listed(choices)}."
        )
    samples = [at for at, measure in enumerate(measures) if measure == chosen]
    renamed = [name if measure == chosen else measure for name, measure in zip(names, measures, strict=True)]
    return _read_gene_rows(replace(table, columns=replace(table.columns, names=renamed)), samples, 1, id_at=0)


def _read_gene_rows(
    table: Table, samples: Sequence[int], described: int, id_at: int | None = None
) -> Dataset:
    """Read the columns `samples`, whose first `described` rows say what is known of them."""
    file, names = table.columns.file, table.columns.names
    top = [
        split_line(text, table.columns.delimiter) + [""] * len(names)
        for _, text in islice(table.lines, described)
    ]
    fields: Fields = {
        name: [row[at] for at in samples]
        for name, row in zip(numbered([row[0] or "second header" for row in top]), top, strict=True)
    }
    table = replace(table, preview=table.preview[described:])
    others = sorted(set(range(len(names))) - set(samples))
    id_at = min(others, key=lambda at: _unlike_ids(table, at)) if id_at is None else id_at
    named = [at for at in others if SYMBOL_COLUMN.fullmatch(plain(names[at]))]
    symbols_at = (named or [at for at in others if at != id_at and _holds_symbols(table.column(at))])[:1]
    words, values = read_cells(table.columns, table.lines, [id_at, *symbols_at], samples, genes_in_rows=True)
    genes, symbols = words[0], clean_symbols(words[1]) if symbols_at else None
    if symbols:  # as where cBioPortal has no Entrez id
        genes = [
            symbol or gene if gene in _NO_ID else gene for gene, symbol in zip(genes, symbols, strict=True)
        ]
    data = Dataset.of(file, values, genes, [names[at] for at in samples], symbols, fields)
    if ignored := dict.fromkeys(
        repr(names[at]) for at in others if at not in (id_at, *symbols_at) and names[at]
    ):
        data = data.noted(f"Columns of {file.name} not read as samples: {listed(ignored, 40)}.")
    return (
        data.noted(f"Rows of {file.name} not read as genes: {listed(map(repr, fields), 40)}.")
        if fields
        else data
    )


def _holds_symbols(cells: list[str]) -> bool:
    return 2 * len(set(cells)) > len(cells) and are_symbols(cells)


def _annotation(table: Table) -> set[int]:
    """The columns that describe the genes.

    At the start of the table, that includes columns of numbers before its last column of varied text, and
    columns of whole numbers where the samples have fractions.
    """
    width = len(table.columns.names)
    found = {at for at in range(width) if _describes_genes(table, at)}
    start = [at for at in found if at < width / 2 and table.is_text(at) and len(set(table.column(at))) > 1]
    found.update(range(max(start, default=0)))
    rest = [at for at in range(width) if at not in found]
    fractional = len(list(takewhile(lambda at: _has_fractions(table, at), reversed(rest))))
    if len(table.preview) >= 20 and 2 * fractional > len(rest):
        found.update(takewhile(table.is_whole, rest[:-fractional]))
    return found


def _describes_genes(table: Table, at: int) -> bool:
    name = plain(table.columns.names[at])
    if at > 0 and not name:
        return table.is_text(at) or not any(table.column(at)) or not any(table.column(0))
    if table.is_text(at) or any(
        pattern.fullmatch(name) for pattern in (_ABOUT_GENES, GENE_ID, SYMBOL_COLUMN)
    ):
        return True
    if _PLACE.fullmatch(name) and not _has_fractions(table, at):
        return True
    if at > 0:
        return False
    # The first column holds the ids, unless it holds fractions and another column has text.
    return not name or table.is_whole(0) or not any(map(table.is_text, range(len(table.columns.names))))


def _unlike_ids(table: Table, at: int) -> tuple[bool, ...]:
    """Sorts the column of gene ids first: it is not empty, annotation, row numbers or, by choice, symbols."""
    name, cells = plain(table.columns.names[at]), table.column(at)
    is_id = bool(GENE_ID.fullmatch(name))
    return (
        not any(cells),
        bool(_ABOUT_GENES.fullmatch(name) or _PLACE.fullmatch(name)),
        counts_rows(cells) and not (name and is_id),
        not is_id and at > 0,
        bool(SYMBOL_COLUMN.fullmatch(name)),
    )
