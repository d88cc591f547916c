"""Finding a model's genes among those of another file: by id, then by which gene an id stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rulomics.arrays import Bools, Floats, Ints, Texts
from rulomics.identity import current_symbols, symbol_keys
from rulomics.names import gene_key
from rulomics.rules.conditions import NO_GENE
from rulomics.rules.frozen import FrozenModel
from rulomics.words import listed

Names = Sequence[str] | Texts

_ROW_NUMBER = re.compile(r"([a-z]{0,7}[_. -]?)(\d{1,6})")  # 17, g17, gene_17: each file counts its own


@dataclass(frozen=True, eq=False)
class Matches:
    """Which of a file's columns measure each of some genes."""

    columns: list[list[int]]
    by_id: Bools
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def found(self) -> Bools:
        return np.array(list(map(bool, self.columns)), dtype=bool)

    @cached_property
    def _flat(self) -> tuple[Ints, Ints]:
        """All the columns in a row, and where each gene's start. An absent gene reads the first column."""
        probes = [found or [0] for found in self.columns]
        starts = np.cumsum([0, *map(len, probes)])[:-1]
        return np.array([at for found in probes for at in found], dtype=np.intp), starts

    def read(self, sample: Floats) -> Floats:
        """The genes' values in one sample. Of several probes the highest counts, as a dead one reads low."""
        columns, starts = self._flat
        return np.where(self.found, np.fmax.reduceat(sample[columns], starts), np.nan)


@dataclass(frozen=True, eq=False)
class FileGenes:
    """The ids and symbols of a file's columns. Spelling counts as in `gene_key`."""

    genes: Names
    symbols: Names

    def match_model(self, frozen: FrozenModel) -> Matches:
        """The columns of the model's genes, with what the user should know of how they were found."""
        matches = self.match(frozen.genes, frozen.symbols, frozen.sample_statistics.genes, frozen.by_gene)
        columns, by_id, warnings = matches.columns, matches.by_id, matches.warnings
        table = frozen.model.conditions
        for gene, minus in zip(table.gene.tolist(), table.minus.tolist(), strict=True):
            if minus != NO_GENE and columns[gene] == columns[minus]:  # two probes of a gene, now one value
                columns[gene if by_id[minus] else minus] = []

        names, total = frozen.gene_names, len(columns)
        moved = [name for name, same, found in zip(names, by_id, columns, strict=True) if found and not same]
        if moved and not frozen.recalibrations:
            warnings.append(
                f"{len(moved)} of the model's {total} genes were matched by symbol, not by id: "
                f"{listed(moved, 40)}. Another platform's probes can read higher or lower, so check the "
                "model on samples of known class."
            )
        if absent := [_with_id(frozen, at) for at, found in enumerate(columns) if not found]:
            warnings.append(f"{len(absent)} of the model's {total} genes are missing: {listed(absent, 40)}.")
        return Matches(columns, by_id, warnings)

    def match(self, ids: Texts, symbols: Texts, trained_on: int, by_gene: bool) -> Matches:
        """The columns of some of the `trained_on` genes that a model learnt from.

        If it learnt `by_gene`, an id stands for all of a gene's rows, and not for the first that bears it.
        """
        are_positions = _are_row_numbers(ids, trained_on)
        names = [symbol or ("" if are_positions else gene) for gene, symbol in zip(ids, symbols, strict=True)]
        columns = [self._with_id(gene) for gene in ids]
        stated = [self.symbols[found[0]] if found else "" for found in columns]
        pairs = zip(symbols, stated, columns, strict=True)
        if all(found and (own == other or not own or not other) for own, other, found in pairs):
            keys = [symbol_keys(name) for name in names]
        else:  # a saved model may hold old names, or ids alone
            current = current_symbols(names)
            keys = [symbol_keys(name) | symbol_keys(now) for name, now in zip(names, current, strict=True)]

        agree = {
            at: bool(keys[at] & symbol_keys(other))
            for at, other in enumerate(stated)
            if other and symbols[at]
        }
        are_others = 2 * sum(agree.values()) < len(agree)
        warnings, wrong = [], []
        for at, gene in enumerate(ids):
            # A probe keeps its id when its annotation changes, but a number names a gene only by agreement.
            is_number = are_positions or gene.isdecimal() or self._is_repeated(gene)
            if columns[at] and not agree.get(at, not are_others) and (is_number or are_others):
                columns[at] = []
                wrong.append(gene)
        if wrong:
            warnings.append(f"The ids {listed(wrong, 3)} have other symbols here, so they were not matched.")
        unconfirmed = [gene for at, gene in enumerate(ids) if columns[at] and at not in agree and not by_gene]
        if twice := sorted({gene.partition("#")[0] for gene in unconfirmed if self._is_repeated(gene)}):
            warnings.append(
                f"Several rows have the id {listed(twice, 40)}. They were taken in the file's order, which "
                "must be that of the training file."
            )
        is_same_size = len(self.genes) <= len(ids) or abs(len(self.genes) - trained_on) <= 0.1 * trained_on
        if are_positions and unconfirmed and not agree and not is_same_size:
            warnings.append(
                f"Ids such as {ids[0]!r} may be row numbers, and there are {len(self.genes):,} genes here "
                f"against {trained_on:,} in training. The calls hold only if the ids mean the same genes."
            )
        by_id = np.array(list(map(bool, columns)), dtype=bool)
        for at, own in enumerate(keys):
            if by_gene or not columns[at]:
                columns[at] = self._with_symbol(own) or columns[at]
        return Matches(columns, by_id, warnings)

    def _with_id(self, gene: str) -> list[int]:
        at = self._by_id[gene] if gene in self._by_id else self._by_spelling.get(gene_key(gene))
        return [] if at is None else [at]

    def _with_symbol(self, own: frozenset[str]) -> list[int]:
        """Probes that measure nothing but the gene; failing those, probes that it shares with other genes."""
        probes = dict(sorted(probe for key in own for probe in self._by_symbol.get(key, [])))
        return [at for at, keys in probes.items() if keys <= own] or list(probes)

    def _is_repeated(self, gene: str) -> bool:
        """Whether reading has numbered the rows of this id, here or in training."""
        return "#" in gene or f"{gene}#2" in self._by_id

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {gene: at for at, gene in enumerate(self.genes)}

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {gene_key(gene): at for at, gene in enumerate(self.genes)}

    @cached_property
    def _by_symbol(self) -> dict[str, list[tuple[int, frozenset[str]]]]:
        """Each symbol's columns, with all their symbols. An id stands in for an unknown symbol."""
        index = defaultdict(list)
        for at, (gene, symbol) in enumerate(zip(self.genes, self.symbols, strict=True)):
            for key in (keys := symbol_keys(symbol or gene)):
                index[key].append((at, keys))
        return index


def _are_row_numbers(genes: Texts, rows: int) -> bool:
    """Empty rows may have been dropped, so the numbers can run somewhat past `rows`."""
    found = [match for gene in genes if (match := _ROW_NUMBER.fullmatch(gene.casefold()))]
    is_numbered = len(found) == len(genes) and len({match[1] for match in found}) == 1
    return is_numbered and max(int(match[2]) for match in found) <= 3 * rows


def _with_id(frozen: FrozenModel, at: int) -> str:
    gene, symbol = frozen.genes[at], frozen.symbols[at]
    return gene if symbol in ("", gene) else f"{symbol} [{gene}]"
