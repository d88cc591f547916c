"""One species' genes, from a table in the layout of NCBI's `gene_info` files. The human one is shipped."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from rulomics.errors import InputError
from rulomics.source import WORKFLOW

HUMAN, MOUSE, RAT = "Homo sapiens", "Mus musculus", "Rattus norvegicus"


@dataclass(frozen=True)
class Species:
    common_name: str
    folder: str  #: at NCBI
    prefix: str  #: of its genes' ids in Ensembl


SPECIES = {
    HUMAN: Species("human", "Mammalia", "ENSG"),
    MOUSE: Species("mouse", "Mammalia", "ENSMUSG"),
    RAT: Species("rat", "Mammalia", "ENSRNOG"),
    "Sus scrofa": Species("pig", "Mammalia", "ENSSSCG"),
    "Bos taurus": Species("cow", "Mammalia", "ENSBTAG"),
    "Gallus gallus": Species("chicken", "Non-mammalian_vertebrates", "ENSGALG"),
    "Danio rerio": Species("zebrafish", "Non-mammalian_vertebrates", "ENSDARG"),
    "Drosophila melanogaster": Species("fly", "Invertebrates", "FBgn"),
    "Caenorhabditis elegans": Species("worm", "Invertebrates", "WBGene"),
}
ENSEMBL = re.compile(r"ENS[A-Z]*G\d{11}|FBgn\d{7}|WBGene\d{8}")
REFSEQ = re.compile(r"[NX][MR]_\d{6,}")
_COLUMNS = ["GeneID", "Symbol", "Symbol_from_nomenclature_authority", "Synonyms", "dbXrefs"]


class GeneTable:
    """Maps from each kind of name to the current symbol, which is blank where several genes share the name.

    Each is made when first used, as a file seldom has more than one kind. Without a file all are empty.
    """

    def __init__(self, file: Path | None = None) -> None:
        self._cells = _read_columns(file) if file else {name: [] for name in _COLUMNS}
        both = zip(self._cells["Symbol_from_nomenclature_authority"], self._cells["Symbol"], strict=True)
        self._symbols = [own if official == "-" else official for official, own in both]

    @cached_property
    def current(self) -> frozenset[str]:
        return frozenset(self._symbols)

    @cached_property
    def by_entrez(self) -> dict[str, str]:
        return dict(zip(self._cells["GeneID"], self._symbols, strict=True))

    @cached_property
    def by_ensembl(self) -> dict[str, str]:
        return self._by(map(ENSEMBL.findall, self._cells["dbXrefs"]))

    @cached_property
    def by_refseq(self) -> dict[str, str]:
        return self._by(map(REFSEQ.findall, self._cells["dbXrefs"]))

    @cached_property
    def by_old_name(self) -> dict[str, str]:
        rows = zip(self._cells["Synonyms"], self._cells["Symbol"], self._symbols, strict=True)
        return self._by(
            [*(cell.split("|") if cell != "-" else ()), *([own] if own != symbol else ())]
            for cell, own, symbol in rows
        )

    @cached_property
    def by_spelling(self) -> dict[str, str]:
        """By `spelling`. Current symbols count before old names."""
        old = _unless_shared((spelling(name), symbol) for name, symbol in self.by_old_name.items())
        return old | _unless_shared((spelling(symbol), symbol) for symbol in self.current)

    def _by(self, names: Iterable[list[str]]) -> dict[str, str]:
        genes = zip(names, self._symbols, strict=True)
        return _unless_shared((name, symbol) for own, symbol in genes for name in own)


@cache
def shipped_table(organism: str) -> GeneTable:
    """The table that needs no download, which is empty for all species but the human."""
    file = WORKFLOW / "resources" / "genes" / "Homo_sapiens.gene_info.gz"
    return GeneTable(file if organism == HUMAN else None)


def spelling(name: str) -> str:
    """What stays of a symbol when a program changes its letter case, or its hyphens, as R does."""
    return name.upper().replace("-", ".").replace("_", ".")


def latin_name(organism: str) -> str:
    """`Mus musculus` for `mouse` or `mus_musculus`."""
    name = " ".join(organism.replace("_", " ").split()).capitalize()
    return next((latin for latin, species in SPECIES.items() if species.common_name == name.lower()), name)


def _unless_shared(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    symbols: dict[str, str] = {}
    for name, symbol in pairs:
        if symbols.setdefault(name, symbol) != symbol:
            symbols[name] = ""
    return symbols


def _read_columns(file: Path) -> dict[str, list[str]]:
    import pyarrow as pa
    from pyarrow import csv

    try:
        table = csv.read_csv(
            file,
            csv.ReadOptions(use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(include_columns=_COLUMNS, column_types=dict.fromkeys(_COLUMNS, pa.string())),
        )
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file} is not a whole gene_info file of NCBI's ({error}). Replace it.") from None
    return {name: table[name].to_numpy().tolist() for name in _COLUMNS}
