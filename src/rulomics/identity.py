"""Which gene an id stands for: the one resolver of reading, cohorts, prediction and enrichment.

A gene is known by its current symbol. What kind of ids a list holds is judged by the bulk of them, since
`7157` alone may be TP53 or a row's number. A name that fits several genes is never given to one of them.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rulomics.arrays import Texts
from rulomics.gene_info import ENSEMBL, HUMAN, MOUSE, RAT, REFSEQ, SPECIES, GeneTable, shipped_table, spelling
from rulomics.names import are_symbols, clean_symbols, gene_key
from rulomics.words import counted, listed

Names = Sequence[str] | Texts

JOINT = " /// "  #: between the symbols of a probe that measures several genes

_ENTREZ = re.compile(r"X?([1-9]\d{0,9})(?:_at|\.0)?")  # also as R's names, Brainarray's probes and floats
_ACCESSION = re.compile(rf"(?:{ENSEMBL.pattern}|ENS[A-Z]*T\d+|(?:[A-Z]{{1,2}}_?)?\d{{5,}}|\d+)(?:[._]\w+)*")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"(\d\d?[-. ]+{_MONTH}[a-z]*([-. ]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d\b.*|\d\d?/\d\d?/\d\d.*)",
    re.IGNORECASE,
)
_DATE_SERIAL = re.compile(r"(3[5-9]|4\d)\d{3}(\.0)?")  # a spreadsheet's days, from 1995 to 2036
_CAPITALISED = re.compile(r"[A-Z][^A-Z]*[a-z][^A-Z]*")  # as rodents' symbols are
_ONLY_IN = {MOUSE: re.compile(r".*\dRik\d?|Gm\d{3,}"), RAT: re.compile(r"RGD\d+|AABR\d+\.\d|RT1-.+")}
_SEPARATORS = ("|", " (", "_", ":", ";", " ")
_SURPRISE = 5  # numbers that are no Entrez ids pass for them with a chance under exp(-5)


@dataclass(frozen=True)
class Resolution:
    """The symbols of a list of ids, and what became of the names that needed more than copying."""

    symbols: list[str]
    renamed: dict[str, str]  #: an old name or another spelling → the current symbol
    ambiguous: list[str]  #: names that fit several genes, and so stay as they are
    dates: list[str]  #: names that a spreadsheet has turned into dates
    known: int | None  #: how many ids are of a gene in the table; None without a table

    def summary(self, organism: str) -> str:
        """How many ids resolved, for the report."""
        named, total = list(filter(None, self.symbols)), len(self.symbols)
        if not named:
            remedy = "`symbols` can name a map of them" + ("" if organism else ", and `organism` the species")
            return f"None of the {total:,} ids has a symbol; {remedy}."
        text = f"{len(named):,} of {total:,} ids ({len(named) / total:.0%}) have a symbol"
        text += f": {counted(count_genes(named), 'gene')}" + (f" of {organism}." if organism else ".")
        if self.known is not None and (unknown := len(named) - self.known):
            text += f" Symbols that NCBI does not list as current stay as written ({unknown:,})."
        if self.ambiguous:
            text += f" Some may mean more than one gene: {listed(self.ambiguous, 3)}."
        if self.renamed:
            changes = listed((f"{old} → {new}" for old, new in self.renamed.items()), 3)
            text += f" Old names were updated: {changes}."
        if shared := sum(JOINT in symbol for symbol in named):
            text += f" Probes that stand for several genes keep all their symbols ({shared:,})."
        return text


def resolve(ids: Names, given: Names, table: GeneTable) -> Resolution:
    """Find each id's gene.

    Parameters
    ----------
    ids : sequence of str
        Symbols, old names, Entrez, Ensembl or RefSeq ids, joined ids such as `TP53|7157`, or probes.
    given : sequence of str
        What the file or its platform says that each id is, of any of those kinds; blank where it is silent.
        It counts before the id, unless it is an old name.
    table : GeneTable
        The genes of the species.
    """
    lookup = _Lookup(table)
    ids, given = [clean_symbols([name])[0] if "///" in name else name for name in ids], list(given)
    symbols = lookup.column(given, is_annotation=True)
    is_annotated, doubted = any(given), {*lookup.renamed, *lookup.ambiguous}
    is_open = [not symbol or name in doubted for name, symbol in zip(given, symbols, strict=True)]
    for column in _gene_columns(ids, table) if any(is_open) else []:
        for at, symbol in enumerate(lookup.column(column, is_only_name=not is_annotated)):
            if symbol and is_open[at]:
                symbols[at], is_open[at] = symbol, symbol in lookup.ambiguous
    found = set(_parts(set(symbols)))
    renamed = {old: new for old, new in lookup.renamed.items() if new in found}
    current = table.current
    known = sum(name in current or not current.isdisjoint(name.split(JOINT)) for name in symbols if name)
    ambiguous = sorted(lookup.ambiguous & found)
    return Resolution(symbols, renamed, ambiguous, sorted(lookup.dates), known if table.current else None)


def current_symbols(names: Names, organism: str | None = None) -> list[str]:
    """The current symbol of each name, without the network: names of species other than the human stay.

    A symbol that is unknown or ambiguous stays as it is written, and an unknown id gives a blank.
    Without `organism`, the names tell it.

    Examples
    --------
    >>> current_symbols(["IL8", "ENSG00000141510.17", "SEPT9 /// CYR61"])
    ['CXCL8', 'TP53', 'SEPTIN9 /// CCN1']
    """
    table = shipped_table(organism or organism_of(names))
    columns = _joined_columns(list(names), table)
    return resolve(names, [""] * len(names) if columns else names, table).symbols


def organism_of(ids: Names, symbols: Names = (), stated: str = "") -> str:
    """The species' Latin name: by Ensembl ids, or as `stated` by GEO, or by the names. Blank if in doubt."""
    columns = [_parts(_spread(names)) for names in (symbols, ids)]
    for names in columns:
        prefixes = Counter(found[0].rstrip("0123456789") for found in map(ENSEMBL.search, names) if found)
        for latin, species in SPECIES.items():
            if 2 * prefixes[species.prefix] > len(names):
                return latin
    if stated and "," not in stated:
        return stated
    human = shipped_table(HUMAN)
    for names in [columns[0], *map(_parts, _gene_columns(columns[1], human))]:
        if _mostly(_CAPITALISED.fullmatch, names):
            rodents = [latin for latin, own in _ONLY_IN.items() if any(map(own.fullmatch, [*symbols, *ids]))]
            return rodents[0] if len(rodents) == 1 else ""
        if _are_known(names, human) or _are_entrez(names, human):
            return HUMAN
    return ""


def is_human_gene(name: str) -> bool:
    """Whether a name is a current symbol, in any letter case. Old names don't count: SEX and PSA are some."""
    current = shipped_table(HUMAN).current
    return name in current or name.upper().replace("ORF", "orf") in current or name.upper() in current


def may_be_human_gene(name: str) -> bool:
    """Whether a name is, or joins, symbols of today or of the past: `MLL`, `ERCC6-PGBD3`."""
    table = shipped_table(HUMAN)
    if name in table.by_old_name or "///" in name:
        return True
    return name.isupper() and (spelling(name) in table.by_spelling or table.current >= set(name.split("-")))


def is_gene_id(name: str) -> bool:
    """Whether a name is a number or a database's accession, and so no symbol."""
    return bool(_ACCESSION.fullmatch(name) or ENSEMBL.search(name))


def are_genes(ids: Names) -> bool:
    """Whether the ids are symbols or Ensembl ids, and so need no platform's table."""
    return are_symbols(ids) or _mostly(ENSEMBL.search, _spread(ids))


def symbol_keys(symbols: str) -> frozenset[str]:
    """The `gene_key` of each of a probe's symbols."""
    return frozenset(map(gene_key, filter(None, symbols.split(JOINT))))


def find_genes(wanted: Names, genes: Names, symbols: Names, *, shared: bool = False) -> list[list[int]]:
    """The columns that measure each of the genes that a user names; none for a gene that is absent.

    Parameters
    ----------
    wanted : sequence of str
        Ids of `genes`, or names of any kind that `resolve` takes.
    genes, symbols : sequence of str
        A data set's.
    shared : bool
        Include the probes that a gene shares with others even if it has probes of its own.
    """
    by_id, by_symbol = defaultdict(list), defaultdict(list)
    for at, (gene, symbol) in enumerate(zip(genes, symbols, strict=True)):
        by_id[gene_key(str(gene))].append(at)
        for key in symbol_keys(symbol):
            by_symbol[key].append(at)
    table = shipped_table(organism_of(list(map(str, genes)), symbols))
    lookup = _Lookup(table)

    def columns(name: str) -> list[int]:
        own, probes = by_id.get(gene_key(name), []), by_symbol.get(gene_key(name), [])
        if not own and not probes:
            symbol = table.by_entrez.get(name) or lookup.symbol(name)
            probes = by_symbol.get(gene_key(symbol), [])
        pure = [at for at in probes if shared or JOINT not in symbols[at]]
        return sorted({*own, *(pure or probes)})

    return [columns(str(name).strip()) for name in wanted]


def count_genes(symbols: Iterable[str]) -> int:
    """The probes of a gene count once, a probe of several genes as its first, one of no known gene as one."""
    firsts = [symbol.partition(JOINT)[0] for symbol in symbols]
    return len(set(firsts) - {""}) + firsts.count("")


def measured(genes: Names, symbols: Names) -> str:
    """`3,051 genes` or, where genes have several columns, `54,675 probes of 22,837 known genes`."""
    named = list(filter(None, symbols))
    count = count_genes(named)
    # A few rows share a symbol even in a table of genes.
    if count >= 0.99 * len(named) or _mostly(ENSEMBL.search, list(map(str, _spread(genes)))):
        return counted(len(genes), "gene")
    return f"{len(genes):,} probes of {counted(count, 'gene' if len(named) == len(genes) else 'known gene')}"


class _Lookup:
    """Looks names up in a table, and remembers those that a user should hear of."""

    def __init__(self, table: GeneTable) -> None:
        self.table = table
        self.renamed: dict[str, str] = {}
        self.ambiguous: set[str] = set()
        self.dates: set[str] = set()

    def column(
        self, cells: list[str], *, is_annotation: bool = False, is_only_name: bool = False
    ) -> list[str]:
        """The symbols of cells that hold names of one kind.

        A symbol that the table lacks is kept if it is annotation or the only name, as else it may be a probe.
        """
        names = _parts(cells)
        some = _spread(names)
        if _are_entrez(some, self.table):
            found = {name: self.table.by_entrez.get(_number(name), "") for name in names}
        elif _mostly(is_gene_id, some):
            found = {name: self._by_accession(name) or "" for name in names}
        elif is_annotation or _are_symbols(some, self.table):
            found = self._of_symbols(names, is_annotation or is_only_name, one_row_each=is_only_name)
        else:
            self.dates.update(filter(_DATE.fullmatch, names))
            return [""] * len(cells)
        found[""] = ""
        return [
            found[cell] if cell in found else JOINT.join(_parts(map(found.__getitem__, cell.split(JOINT))))
            for cell in cells
        ]

    def symbol(self, name: str) -> str:
        """The current symbol of a name that is no number; blank if it is unknown or ambiguous."""
        table = self.table
        if name in table.current:
            return name
        symbol = self._by_accession(name)
        if symbol is None and name.startswith("LOC"):  # NCBI's name for a gene that had none yet
            symbol = table.by_entrez.get(name[3:])
        if symbol is None:
            symbol = table.by_old_name.get(name)
        if symbol is None:
            symbol = table.by_spelling.get(spelling(name))
        if symbol == "":
            self.ambiguous.add(name)
        return symbol or ""

    def _of_symbols(self, names: list[str], keep_unknown: bool, one_row_each: bool) -> dict[str, str]:
        found = dict(zip(names, names, strict=True))
        for name in [name for name in names if name not in self.table.current]:
            if _DATE.fullmatch(name) or _DATE_SERIAL.fullmatch(name):
                self.dates.add(name)
                found[name] = ""
            elif name.isdecimal() or ENSEMBL.match(name) or REFSEQ.match(name):
                found[name] = self._by_accession(name) or ""
            elif not (symbol := self.symbol(name)):
                found[name] = name if keep_unknown else ""
            elif one_row_each and symbol in found:  # the file has that gene already, so this may be another
                self.ambiguous.add(name)
            else:
                found[name] = self.renamed[name] = symbol
        return found

    def _by_accession(self, name: str) -> str | None:
        if found := ENSEMBL.search(name):
            return self.table.by_ensembl.get(found[0])
        return self.table.by_refseq.get(found[0]) if (found := REFSEQ.match(name)) else None


def _gene_columns(ids: list[str], table: GeneTable) -> list[list[str]]:
    return _joined_columns(ids, table) or [ids]


def _joined_columns(ids: list[str], table: GeneTable) -> list[list[str]]:
    """The parts of ids such as `TP53|7157`, symbols first; none if the ids are not joined ones."""
    some = [name for name in _spread(ids) if JOINT not in name]
    separator = next((sign for sign in _SEPARATORS if 2 * sum(sign in name for name in some) > len(some)), "")
    if not separator or _mostly(REFSEQ.match, some):
        return []
    width = Counter(name.count(separator) + 1 for name in some).most_common(1)[0][0]

    def split(names: list[str]) -> list[list[str]]:
        rows = (name.split(separator) for name in names)
        whole = [row if len(row) == width else [""] * width for row in rows]
        return [[cell.strip("?) ") for cell in column] for column in zip(*whole, strict=True)]

    parts = [_parts(column) for column in split(some)]
    has_id = any(_mostly(is_gene_id, names) for names in parts)
    varied = [at for at, names in enumerate(parts) if len(names) > len(some) / 4]  # unlike an ending `_at`
    named = [at for at in varied if _are_symbols(parts[at], table)]
    named = [at for at in named if _are_known(parts[at], table)] or (named if has_id else [])
    if len(named) != 1:
        return []
    columns = split(ids)
    return [columns.pop(named[0]), *(c for c in columns if _are_entrez(_parts(_spread(c)), table)), ids]


def _are_entrez(names: list[str], table: GeneTable) -> bool:
    """Whether far fewer of the numbers are unknown than of the numbers around them.

    That most are known says little: so are three in four of the numbers up to 10,000.
    """
    if not _mostly(_ENTREZ.fullmatch, names):
        return False
    numbers = [int(number) for number in map(_number, names) if number]
    nearby = [number + step for number in numbers for step in (-89, -55, -34, 34, 55, 89) if number > -step]
    seen, chance = (
        sum(str(n) not in table.by_entrez for n in some) / len(some) for some in (numbers, nearby)
    )
    if seen >= chance / 2:
        return False
    chance = min(chance, 0.99)
    # Chernoff's bound on the binomial tail.
    divergence = sum(p * math.log(p / q) for p, q in ((seen, chance), (1 - seen, 1 - chance)) if p)
    return len(numbers) * divergence > _SURPRISE


def _are_symbols(names: list[str], table: GeneTable) -> bool:
    """One family, such as S100A8 and S100A9, is too alike to be told from probes without the table."""
    return are_symbols(names) or (bool(names) and table.current.issuperset(names))


def _are_known(names: list[str], table: GeneTable) -> bool:
    if 2 * len(table.current.intersection(names)) >= len(names) > 0:
        return True
    if _mostly(REFSEQ.match, names):
        return _mostly(_Lookup(table).symbol, names)
    is_worded = len(names) == 1 or are_symbols(names)  # P1, P2, P3 and their like are old names too
    return is_worded and _mostly(lambda name: name in table.current or name in table.by_old_name, names)


def _number(name: str) -> str:
    return found[1] if (found := _ENTREZ.fullmatch(name)) else ""


def _mostly(holds: Callable[[str], object], names: list[str]) -> bool:
    return 2 * sum(map(bool, map(holds, names))) > len(names)


def _parts(cells: Iterable[str]) -> list[str]:
    """The distinct names in cells that may hold several, in their order."""
    return list(filter(None, dict.fromkeys(JOINT.join(cells).split(JOINT))))


def _spread(names: Names) -> list[str]:
    """Enough of the names to judge their kind."""
    return list(names[:: max(1, len(names) // 1000)])
