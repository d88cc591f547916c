"""What a platform's table or a user's map says that each id is. `identity` makes current symbols of that."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from rulomics.arrays import Texts
from rulomics.errors import InputError
from rulomics.formats.delimited import split_line
from rulomics.formats.lines import Line, open_lines
from rulomics.formats.sheet import read_sheet
from rulomics.identity import JOINT, current_symbols, is_gene_id
from rulomics.names import SYMBOL_COLUMN, are_symbols, clean_symbols, plain

SymbolMap = dict[str, str]  #: a probe's id in lower case, as GEO ignores case there → the names of its genes

# Where GEO's platforms without a column of symbols name their genes.
_OTHER_COLUMN = re.compile(
    r"(entrez|ensembl)?gene(id)?|(entrez|ensembl)(id)?|orf(list)?|refseq\w*|gb(acc|list)|spotid\d*"
)
# As in `NM_000546 // RefSeq // Homo sapiens tumor protein p53 (TP53), transcript variant 1, mRNA. // chr17`.
_REFSEQ_TITLE = re.compile(r"// RefSeq // (?:(?!//).)*\(([^\s()]+)\), ")


def platform_symbols(lines: Iterator[Line]) -> SymbolMap:
    """The genes in the lines of a platform's table, header first. Empty if no column names them."""
    names = [plain(name) for name in split_line(next(lines, (0, " "))[1], "\t")]
    found = [at for at, name in enumerate(names) if SYMBOL_COLUMN.fullmatch(name)]
    if found:  # Agilent's GENE_NAME is a description
        wanted = [min(found, key=lambda at: "symbol" not in names[at])]
    else:
        wanted = [at for at, name in enumerate(names) if _OTHER_COLUMN.fullmatch(name)]
    if not wanted:
        return {}
    probes: list[str] = []
    columns: dict[int, list[str]] = {at: [] for at in wanted}
    for _, text in takewhile(lambda line: not line[1].startswith("!platform_table_end"), lines):
        row = text.split("\t", wanted[-1] + 1)
        probes.append(row[0].strip('"').lower())
        for at, cells in columns.items():
            cell = row[at].strip('"') if at < len(row) else ""
            cells.append(cell if found or "//" not in cell else _in_records(cell))
    options = [clean_symbols(cells) for cells in columns.values()]
    if not found:
        options = sorted(filter(_names_genes, options), key=_merit, reverse=True)
    return dict(zip(probes, options[0], strict=True)) if options else {}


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
        named = [name for name in others if are_symbols(list(filter(None, sheet.fields[name])))]
        if len(named) != 1:
            problem = f"may have its symbols in {' or '.join(named)}" if named else "has no column of symbols"
            raise InputError(f"{file} {problem}. Name one `symbol`, beside the column of probe ids.")
    column = min(named, key=lambda name: "symbol" not in plain(name))
    symbols: SymbolMap = {}
    for probe, symbol in zip(
        map(str.lower, sheet.fields[ids]), clean_symbols(sheet.fields[column]), strict=True
    ):
        symbols[probe] = clean_symbols([f"{symbols[probe]}///{symbol}"])[0] if probe in symbols else symbol
    return symbols


def look_up(symbols: SymbolMap, genes: Iterable[str]) -> Texts:
    return np.array([symbols.get(gene.lower(), "") for gene in genes], dtype=object)


def _in_records(cell: str) -> str:
    """The symbols in a cell of Clariom's records. A mere list of names stays as it is."""
    return JOINT.join(_REFSEQ_TITLE.findall(cell)) if " // " in cell else cell


def _names_genes(cells: list[str]) -> bool:
    """Whether a column holds symbols or ids of genes, and not positions or words such as `control`."""
    filled = list(filter(None, cells))
    return are_symbols(filled) or 2 * sum(map(is_gene_id, filled)) > len(filled)


def _merit(cells: list[str]) -> tuple[int, bool]:
    """The genes that a column names offline. Entrez ids come next, as each species' table has them."""
    return len(set(current_symbols(cells)) - {""}), "".join(cells[:1000]).isdecimal()
