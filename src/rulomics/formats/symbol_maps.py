"""Gene symbols: from a platform's table, from a user's map, or from the ids themselves."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np

from rulomics.arrays import Texts
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.formats.delimited import split_line
from rulomics.formats.lines import Line, open_lines
from rulomics.formats.sheet import read_sheet
from rulomics.names import SYMBOL_COLUMN, clean_symbols, gene_key, plain

SymbolMap = dict[str, str]  #: a probe's id in lower case, as GEO ignores case there → its symbols


def platform_symbols(lines: Iterator[Line]) -> SymbolMap:
    """The symbols in the lines of a platform's table, header first. Empty if it has no such column."""
    names = [plain(name) for name in split_line(next(lines, (0, " "))[1], "\t")]
    found = [at for at, name in enumerate(names) if SYMBOL_COLUMN.fullmatch(name)]
    if not found:
        return {}
    at = min(found, key=lambda at: "symbol" not in names[at])  # Agilent's GENE_NAME is a description
    rows = [(row[0], row[at]) for _, text in lines if len(row := text.split("\t", at + 1)) > at]
    symbols = clean_symbols(cell.strip('"') for _, cell in rows)
    return {probe.strip('"').lower(): symbol for (probe, _), symbol in zip(rows, symbols, strict=True)}


def read_symbols(file: Path, genes: Collection[str]) -> SymbolMap:
    """Read a GEO platform file, or a table with a column of the `genes` and one of their symbols."""
    with open_lines(file, errors="replace") as lines:
        if next(lines, (0, ""))[1].startswith(("^", "!")):
            any(text.startswith("!platform_table_begin") for _, text in lines)
            return platform_symbols(lines)
    sheet = read_sheet(file, "symbol")
    ids = sheet.id_field(genes)
    others = [name for name in sheet.fields if name != ids]
    named = others if len(others) == 1 else [name for name in others if SYMBOL_COLUMN.fullmatch(plain(name))]
    if not named:
        raise InputError(
            f"{file} has no column of symbols. Name one `symbol`, beside the column of probe ids."
        )
    column = min(named, key=lambda name: "symbol" not in plain(name))
    symbols: SymbolMap = {}
    for probe, symbol in zip(
        map(str.lower, sheet.fields[ids]), clean_symbols(sheet.fields[column]), strict=True
    ):
        symbols[probe] = clean_symbols([f"{symbols[probe]}///{symbol}"])[0] if probe in symbols else symbol
    return symbols


def look_up(symbols: SymbolMap, genes: Iterable[str]) -> Texts:
    return np.array([symbols.get(gene.lower(), "") for gene in genes], dtype=object)


def keep_shared(data: Dataset, annotation: Path, platform: str) -> Dataset:
    """Keep the genes that have a symbol in another platform's `annotation`."""
    theirs = {part for text in read_symbols(annotation, ()).values() for part in symbol_keys(text)}
    keep = np.array([not theirs.isdisjoint(symbol_keys(symbol)) for symbol in data.symbols])
    if not keep.any():
        raise InputError(
            f"no gene has a symbol that is also on {platform}. Correct `also_on`, or give the genes their "
            "symbols with `symbols` or `platform`."
        )
    data = data.noted(f"Only genes that are also on {platform} are used: {keep.sum():,} of {len(keep):,}.")
    return data.take(columns=keep, overwrite=True)


def symbol_keys(symbols: str) -> frozenset[str]:
    """The `gene_key` of each of a probe's symbols."""
    return frozenset(map(gene_key, filter(None, symbols.split(" /// "))))
