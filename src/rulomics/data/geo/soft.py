"""GEO's SOFT files: a series' family, or a curated data set (GDS).

GEOparse reads the records. The tables are read here, since it guesses their types (the probe `001`
becomes 1, and `NA` nothing) and does not notice that a file is cut short.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rulomics.arrays import Floats
from rulomics.data.cells import Columns, read_cells, split_line
from rulomics.data.files import Line, open_lines
from rulomics.data.geo.locate import SeveralPlatformsError, check_platform
from rulomics.data.geo.records import Record, check_complete, describe, first, table_lines, warn_of_channels
from rulomics.data.limits import check_size
from rulomics.data.matrix import Matrix
from rulomics.data.names import numbered
from rulomics.data.symbols import SymbolMap, are_symbols, clean_symbols, look_up, platform_symbols
from rulomics.errors import InputError

_NO_GENE = re.compile(r"[A-Z]{1,2}_?\d{5,}(\.\d+)?|--.*|control|chr\w+:.*|\d+")


@dataclass(frozen=True)
class _Entity:
    """What follows a line such as `^SAMPLE = GSM1`. Its table can be read until the next one is asked for."""

    kind: str
    name: str
    record: Record
    table: Iterator[Line] | None


def read_family(file: Path, platform: str | None = None) -> Matrix:
    """The samples of one platform, aligned by probe id."""
    series: Record = {}
    symbols: SymbolMap = {}
    samples: dict[str, Record] = {}
    columns = _Columns(file)
    with open_lines(file, errors="replace") as lines:
        for entity in _entities(file, lines):
            if entity.kind == "SERIES":
                series = entity.record
                platform = _only_platform(file, platform, list(filter(None, series.get("platform_id", []))))
            elif entity.kind == "PLATFORM" and entity.name == platform and entity.table:
                symbols = platform_symbols(entity.table)
            elif entity.kind == "SAMPLE":
                if entity.table is None and first(entity.record, "data_row_count") != "0":
                    raise InputError(
                        f"{file} lacks {entity.name}'s table, so it is cut short. Download it again."
                    )
                samples[entity.name] = entity.record
                if first(entity.record, "platform_id") == platform:
                    columns.add(entity)
    check_complete(file, series, list(samples))
    if not columns.by_sample:
        raise InputError(
            f"{file} holds no samples. Use a series' family or matrix file, or a GDS's SOFT file."
        )
    matrix = columns.matrix()
    matrix.symbols = look_up(symbols, matrix.genes)
    describe(matrix, series, [samples[sample] for sample in matrix.samples])
    return matrix


def read_gds(file: Path) -> Matrix:
    """A GDS, whose subsets become fields."""
    record: dict[str, list[str]] = {}
    subsets, matrix = [], None
    with open_lines(file, errors="replace") as lines:
        for entity in _entities(file, lines):
            if entity.kind == "SUBSET":
                subsets.append(entity.record)
            elif entity.kind == "DATASET":
                record |= entity.record
                matrix = _gds_table(file, entity.table) if entity.table else matrix
    if matrix is None:
        raise InputError(f"{file} has no table, so it is cut short. Copy or download it again.")
    for subset in subsets:
        members = set(",".join(subset.get("sample_id", [])).replace(",", " ").split())
        cells = matrix.fields.setdefault(first(subset, "type"), [""] * len(matrix.samples))
        for at, sample in enumerate(matrix.samples):
            if sample in members:
                cells[at] = "; ".join(filter(None, [cells[at], first(subset, "description")]))
    tags = {"title": "title", "type": "type", "organism": "sample_organism", "platform": "platform"}
    matrix.about = {name: first(record, tag) for name, tag in tags.items()}
    warn_of_channels(matrix, first(record, "channel_count"))
    return matrix


def gds_platform(file: Path) -> str:
    with open_lines(file, errors="replace") as lines:
        records = (entity.record for entity in _entities(file, lines) if entity.kind == "DATASET")
        return first(next(records, {}), "platform")


def _gds_table(file: Path, table: Iterator[Line]) -> Matrix:
    names = split_line(next(table, (0, "ID_REF\tIDENTIFIER"))[1], "\t")
    samples = [at for at, name in enumerate(names) if name.startswith("GSM")]
    (genes, identifiers), values = read_cells(
        Columns(file, names), table, [0, 1], samples, genes_in_rows=True
    )
    # A probe with no gene has an accession or the like for its identifier; in old files, every probe has.
    symbols = ["" if _NO_GENE.fullmatch(text) else text for text in clean_symbols(identifiers)]
    symbols = ["" if symbol == gene else symbol for symbol, gene in zip(symbols, genes, strict=True)]
    return Matrix(file, values, genes, [names[at] for at in samples], symbols if are_symbols(symbols) else [])


def _only_platform(file: Path, chosen: str | None, platforms: list[str]) -> str | None:
    check_platform(file.name, chosen, platforms)
    if not chosen and len(platforms) > 1:
        raise SeveralPlatformsError(file.name, platforms)
    return chosen or next(iter(platforms), None)


def _entities(file: Path, lines: Iterator[Line]) -> Iterator[_Entity]:
    from GEOparse.GEOparse import parse_entry_name, parse_metadata

    texts: list[str] = []

    def entity(table: Iterator[Line] | None) -> _Entity:
        kind = texts[0][1:].partition("=")[0].strip().upper()
        return _Entity(kind, parse_entry_name(texts[0]), parse_metadata(texts), table)

    for _, text in lines:
        if text.startswith("^"):
            if texts:
                yield entity(None)
            texts = [text]
        elif texts and text.startswith("!") and text.rstrip().endswith("_table_begin"):
            table = table_lines(file, lines, text.rstrip().replace("_begin", "_end"))
            yield entity(table)
            for _ in table:
                pass
            texts = []
        elif texts:
            texts.append(text)
    if texts:
        yield entity(None)


class _Columns:
    """Samples' tables, which may list different probes in different orders."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.places: dict[str, int] = {}  #: a probe's id in lower case → its place
        self.genes: list[str] = []
        self.by_sample: dict[str, Floats] = {}

    def add(self, sample: _Entity) -> None:
        probes, values = self._read(sample)
        if probes != self.genes:
            probes = numbered(probes)
            for probe in probes:
                if self.places.setdefault(probe.lower(), len(self.genes)) == len(self.genes):
                    self.genes.append(probe)
            aligned = np.full(len(self.genes), np.nan)
            aligned[[self.places[probe.lower()] for probe in probes]] = values
            values = aligned
        self.by_sample[sample.name] = values
        check_size(self.file, genes=len(self.genes), samples=len(self.by_sample))

    def matrix(self) -> Matrix:
        samples = list(self.by_sample)
        values = np.full((len(samples), len(self.genes)), np.nan)
        for row, column in zip(values, self.by_sample.values(), strict=True):
            row[: len(column)] = column
        return Matrix(self.file, values, self.genes, samples)

    def _read(self, sample: _Entity) -> tuple[list[str], Floats]:
        if sample.table is None:
            return [], np.empty(0)
        names = split_line(next(sample.table, (0, "ID_REF\tVALUE"))[1], "\t")
        upper = [name.upper() for name in names]
        if not {"ID_REF", "VALUE"} <= set(upper):
            raise InputError(
                f"{self.file}: {sample.name} has no ID_REF and VALUE columns. Use the matrix file."
            )
        ids, numbers = [upper.index("ID_REF")], [upper.index("VALUE")]
        (probes,), values = read_cells(
            Columns(self.file, names), sample.table, ids, numbers, genes_in_rows=True
        )
        return probes, values[0]
