"""Finding a model's genes among those of another file: by id, then by symbol."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
from rulomics.formats.symbol_maps import symbol_keys
from rulomics.names import gene_key
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.frozen import FrozenModel
from rulomics.words import listed

_ROW_NUMBER = re.compile(r"([a-z]{0,7}[_. -]?)\d{1,6}")  # 17, g17, gene_17: each file counts its own


@dataclass(frozen=True, eq=False)
class Matches:
    """Which of a file's columns measure each of the model's genes."""

    columns: Ints  #: the model's genes × probes; a gene with fewer probes repeats them
    found: Bools
    warnings: list[str]

    @classmethod
    def of(cls, columns: list[list[int]], warnings: list[str]) -> "Matches":
        width = max(map(len, columns), default=0) or 1
        table = np.array([np.resize(probes, width) for probes in columns], dtype=np.intp).reshape(-1, width)
        return cls(table, np.array(list(map(bool, columns)), dtype=bool), warnings)

    def read(self, sample: Floats) -> Floats:
        """The model's genes in one sample. Of several probes the highest counts, as a dead one reads low."""
        return np.where(self.found, np.fmax.reduce(sample[self.columns], axis=1), np.nan)


def match_genes(frozen: FrozenModel, genes: Sequence[str], symbols: Sequence[str]) -> Matches:
    """`symbols` has one text for each of the file's `genes`. Spelling counts as in `gene_key`."""
    unnamed = [""] * len(frozen.genes) if _are_row_numbers(frozen.genes.tolist()) else frozen.genes
    own = [symbol_keys(symbol or gene) for symbol, gene in zip(frozen.symbols, unnamed, strict=True)]
    by_id, warnings = _match_ids(frozen, genes, symbols)
    by_symbol = _index_symbols(genes, symbols, set().union(*own)) if not all(by_id) else {}
    columns = [found or _best_probes(parts, by_symbol) for found, parts in zip(by_id, own, strict=True)]

    table = frozen.model.conditions
    for gene, minus in zip(table.gene.tolist(), table.minus.tolist(), strict=True):
        if minus != NO_GENE and columns[gene] == columns[minus]:  # two probes of a gene, now one value
            columns[gene if by_id[minus] else minus] = []

    names, total = frozen.gene_names, len(columns)
    if moved := [name for name, old, new in zip(names, by_id, columns, strict=True) if new and not old]:
        warnings.append(
            f"{len(moved)} of the model's {total} genes were matched by symbol, not by id: "
            f"{listed(moved, 40)}. Another platform's probes can read higher or lower, so check the model "
            "on samples of known class."
        )
    if twice := sorted({gene.partition("#")[0] for gene in frozen.genes} & _repeated_ids(genes)):
        warnings.append(
            f"Several rows have the id {listed(twice, 40)}. They were taken in the file's order, which must "
            "be that of the training file."
        )
    if absent := [_with_id(frozen, at) for at, found in enumerate(columns) if not found]:
        warnings.append(f"{len(absent)} of the model's {total} genes are missing: {listed(absent, 40)}.")
    return Matches.of(columns, warnings)


def _match_ids(
    frozen: FrozenModel, genes: Sequence[str], symbols: Sequence[str]
) -> tuple[list[list[int]], list[str]]:
    """Ids that are mere row numbers count only if the symbols do not speak against them."""
    exact = {gene: at for at, gene in enumerate(genes)}
    if any(gene not in exact for gene in frozen.genes):
        keys = {gene_key(gene): at for gene, at in exact.items()}
        exact = {gene: keys[gene_key(gene)] for gene in frozen.genes if gene_key(gene) in keys} | exact
    columns = [[exact[gene]] if gene in exact else [] for gene in frozen.genes]
    if not any(columns) or not _are_row_numbers(frozen.genes.tolist()):
        return columns, []

    both = [(own, symbols[found[0]]) for own, found in zip(frozen.symbols, columns, strict=True) if found]
    agree = [bool(symbol_keys(own) & symbol_keys(other)) for own, other in both if own and other]
    if 2 * sum(agree) < len(agree):
        return [[] for _ in columns], [
            f"Ids such as {frozen.genes[0]!r} have other symbols here, so they were not matched."
        ]
    trained_on = frozen.sample_statistics.genes
    if agree or len(genes) <= len(columns) or abs(len(genes) - trained_on) <= 0.1 * trained_on:
        return columns, []
    return columns, [
        f"Ids such as {frozen.genes[0]!r} may be row numbers, and there are {len(genes):,} genes here "
        f"against {trained_on:,} in training. The predictions hold only if the ids mean the same genes."
    ]


def _repeated_ids(genes: Sequence[str]) -> set[str]:
    """Those that reading has numbered."""
    return {gene.removesuffix("#2") for gene in genes if gene.endswith("#2")}


def _are_row_numbers(genes: list[str]) -> bool:
    found = [_ROW_NUMBER.fullmatch(gene.casefold()) for gene in genes]
    return all(found) and len({match[1] for match in found if match}) == 1


def _index_symbols(
    genes: Sequence[str], symbols: Sequence[str], wanted: set[str]
) -> dict[frozenset[str], list[int]]:
    """The columns that have any `wanted` symbol, by their symbols. An id stands in for an unknown symbol."""
    index = defaultdict(list)
    for at, (gene, symbol) in enumerate(zip(genes, symbols, strict=True)):
        if (parts := symbol_keys(symbol or gene)) & wanted:
            index[parts].append(at)
    return index


def _best_probes(own: frozenset[str], index: dict[frozenset[str], list[int]]) -> list[int]:
    """Probes that measure nothing but the gene; failing those, probes that it shares with other genes."""
    pure = [at for parts, columns in index.items() if parts <= own for at in columns]
    return pure or [at for parts, columns in index.items() if parts & own for at in columns]


def _with_id(frozen: FrozenModel, at: int) -> str:
    gene, symbol = frozen.genes[at], frozen.symbols[at]
    return gene if symbol in ("", gene) else f"{symbol} [{gene}]"
