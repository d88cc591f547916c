"""GEO's formats: series matrices, and the SOFT files of a series' family or a curated data set (GDS).

GEOparse reads the records. The tables are read here, since it guesses their types (the probe `001`
becomes 1, and `NA` nothing) and does not notice that a file is cut short.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.data.dataset import Dataset, Fields
from rulomics.data.validate import check_size
from rulomics.errors import InputError
from rulomics.formats.delimited import Columns, read_cells, split_line
from rulomics.formats.lines import Line, open_lines
from rulomics.formats.symbol_maps import SymbolMap, look_up, platform_symbols
from rulomics.names import are_symbols, clean_symbols, numbered
from rulomics.words import listed

Record = Mapping[str, list[str]]  #: a tag without its `!Sample_` or `!Series_` → its values

_PLAIN_FIELDS = {
    "title": "title",
    "source_name_ch1": "source",
    "source_name_ch2": "source (ch2)",
    "description": "description",
    "submission_date": "submission date",
}


class SeveralPlatformsError(InputError):
    """A series was measured on several platforms, and none was chosen."""

    def __init__(self, source: object, platforms: Sequence[str]) -> None:
        super().__init__(
            f"{source} is split by platform ({', '.join(platforms)}), since platforms cannot be analysed "
            f"together. Choose one, for instance `platform: {platforms[0]}`."
        )
        self.platforms = platforms


def check_platform(source: object, chosen: str | None, platforms: Sequence[str]) -> None:
    if chosen and platforms and chosen not in platforms:
        raise InputError(f"{source} has no platform {chosen}. Set `platform` to {' or '.join(platforms)}.")


def table_lines(file: Path, lines: Iterator[Line], end: str) -> Iterator[Line]:
    """The lines up to the marker `end`, which must come."""
    for line in lines:
        if line[1].startswith(end):
            return
        yield line
    raise InputError(f"{file} has no `{end}` line, so it is cut short. Copy or download it again.")


def first(record: Record, tag: str) -> str:
    return record.get(tag, [""])[0]


def describe(data: Dataset, series: Record, samples: Sequence[Record]) -> Dataset:
    """Add the samples' fields, and what the series says of itself."""
    about = _about(series, samples)
    if children := about["subseries"]:
        data = data.warned(
            f"This is a SuperSeries, which can mix experiments. Consider one of its parts: {children}."
        )
    return _with_record(data, _fields(samples), about, _all_of(samples, "channel_count"))


def _about(series: Record, samples: Sequence[Record]) -> dict[str, str]:
    relations = [relation.partition(": ") for relation in series.get("relation", [])]
    files = [url.rpartition("/")[2] for url in series.get("supplementary_file", []) if "/" in url]
    return {
        "title": first(series, "title"),
        "type": "; ".join(series.get("type", [])),
        "organism": _all_of(samples, "organism_ch1"),
        "molecule": _all_of(samples, "molecule_ch1"),
        "sequencing": _all_of(samples, "library_strategy"),
        "platform": first(samples[0], "platform_id") if samples else "",
        "subseries": ", ".join(child for kind, _, child in relations if kind == "SuperSeries of"),
        "supplementary files": ", ".join(files),
    }


def _with_record(data: Dataset, fields: Fields, about: dict[str, str], channels: str) -> Dataset:
    if "2" in channels:
        data = data.warned(
            "These are two-channel arrays. Their values are usually log ratios, whose base varies between "
            "studies and whose sign a dye swap reverses. Fields of the second channel end in (ch2)."
        )
    said = about["type"].lower()
    is_methylation = "methylation" in said and (
        "DNA" in about.get("molecule", "") or "expression" not in said
    )
    kind = "methylation" if is_methylation else "expression"
    return replace(data, sheet=pd.DataFrame(fields, data.sheet.index), about=about, kind=kind)


def check_complete(file: Path, series: Record, samples: Sequence[str]) -> None:
    """A file that is cut between two samples looks whole, but for the series' own list of them."""
    if lost := sorted(set(" ".join(series.get("sample_id", [])).split()) - set(samples)):
        raise InputError(f"{file} lacks the samples {listed(lost)}, so it is cut short. Download it again.")


def _all_of(samples: Sequence[Record], tag: str) -> str:
    return ", ".join(sorted({first(sample, tag) for sample in samples} - {""}))


def _fields(samples: Sequence[Record]) -> Fields:
    fields: Fields = {}
    spellings: dict[str, str] = {}
    mixes_assays = "," in _all_of(samples, "library_strategy")
    tags = _PLAIN_FIELDS | ({"library_strategy": "library strategy"} if mixes_assays else {})
    for at, sample in enumerate(samples):
        pairs = [(name, "; ".join(filter(None, sample.get(tag, [])))) for tag, name in tags.items()]
        pairs = [(name, value) for name, value in pairs if value] + _characteristics(sample)
        names = numbered([spellings.setdefault(name.casefold(), name) for name, _ in pairs])
        for name, (_, value) in zip(names, pairs, strict=True):
            if name not in fields:
                fields[name] = [""] * len(samples)
            fields[name][at] = value
    return fields


def _characteristics(sample: Record) -> list[tuple[str, str]]:
    """Each cell names its own key, since a matrix's cells shift where a sample lacks one."""
    pairs = []
    for tag, suffix in (("characteristics_ch1", ""), ("characteristics_ch2", " (ch2)")):
        for cell in filter(None, sample.get(tag, [])):
            key, value = cell.split(":", 1) if ":" in cell else ("characteristics", cell)
            pairs.append((key.strip() + suffix, value.strip()))
    return pairs


def read_series_matrix(file: Path) -> Dataset:
    """Read one. The table of a sequencing series is empty, which gives a matrix without genes."""
    with open_lines(file, errors="replace") as lines:  # submitters' free text is not always UTF-8
        series, samples = _records(file, lines)
        table = table_lines(file, lines, "!series_matrix_table_end")
        ids = [first(sample, "geo_accession") for sample in samples]
        header = next(table, None)
        names = split_line(header[1], "\t") if header else ["ID_REF", *ids]
        if not ids or sorted(names[1:]) != sorted(ids):
            raise InputError(
                f"{file}: the table's columns are not the samples of `!Sample_geo_accession`. Download the "
                "file again, and leave samples out with `classes` instead of editing it."
            )
        (genes,), values = read_cells(
            Columns(file, names), table, [0], range(1, len(names)), genes_in_rows=True
        )
    by_id = dict(zip(ids, samples, strict=True))
    return describe(
        Dataset.of(file, values, genes, names[1:]), series, [by_id[sample] for sample in names[1:]]
    )


def about_series_matrix(file: Path) -> dict[str, str]:
    """A data set's `about`, from the header alone."""
    with open_lines(file, errors="replace") as lines:
        return _about(*_records(file, lines))


def _records(file: Path, lines: Iterator[Line]) -> tuple[Record, list[Record]]:
    texts: list[str] = []
    for _, text in table_lines(file, lines, "!series_matrix_table_begin"):
        if text.lower().startswith(("!series_", "!sample_")) or not texts:
            texts.append(text)
        else:  # a line break within a cell
            texts[-1] += f" {text}"
    series: dict[str, list[str]] = defaultdict(list)
    rows: dict[str, list[list[str]]] = defaultdict(list)
    for text in texts:
        tag, *cells = (cell.strip().removeprefix('"').removesuffix('"').strip() for cell in text.split("\t"))
        if tag.startswith("!Sample_"):
            rows[tag.removeprefix("!Sample_")].append(cells)
        else:
            series[tag.removeprefix("!Series_")] += cells[:1]
    count = sum(map(bool, rows["geo_accession"][0])) if rows["geo_accession"] else 0
    for tag, same_tag in rows.items():
        is_label = tag.startswith(("title", "source", "characteristics"))
        if is_label and any(len(cells) < count or any(cells[count:]) for cells in same_tag):
            raise InputError(f"{file}: `!Sample_{tag}` does not have one cell per sample. Download it again.")
    return series, [
        {tag: [cells[at] for cells in same_tag if at < len(cells)] or [""] for tag, same_tag in rows.items()}
        for at in range(count)
    ]


_NO_GENE = re.compile(r"[A-Z]{1,2}_?\d{5,}(\.\d+)?|--.*|control|chr\w+:.*|\d+")


@dataclass(frozen=True)
class _Entity:
    """What follows a line such as `^SAMPLE = GSM1`. Its table can be read until the next one is asked for."""

    kind: str
    name: str
    record: Record
    table: Iterator[Line] | None


def read_family(file: Path, platform: str | None = None) -> Dataset:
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
    data = Dataset.of(
        file, columns.values(), columns.genes, list(columns.by_sample), look_up(symbols, columns.genes)
    )
    return describe(data, series, [samples[sample] for sample in data.samples])


def read_gds(file: Path) -> Dataset:
    """A GDS, whose subsets become fields."""
    record: dict[str, list[str]] = {}
    subsets, data = [], None
    with open_lines(file, errors="replace") as lines:
        for entity in _entities(file, lines):
            if entity.kind == "SUBSET":
                subsets.append(entity.record)
            elif entity.kind == "DATASET":
                record |= entity.record
                data = _gds_table(file, entity.table) if entity.table else data
    if data is None:
        raise InputError(f"{file} has no table, so it is cut short. Copy or download it again.")
    fields: Fields = {}
    for subset in subsets:
        members = set(",".join(subset.get("sample_id", [])).replace(",", " ").split())
        cells = fields.setdefault(first(subset, "type"), [""] * len(data.samples))
        for at, sample in enumerate(data.samples):
            if sample in members:
                cells[at] = "; ".join(filter(None, [cells[at], first(subset, "description")]))
    return _with_record(data, fields, _about_gds(record), first(record, "channel_count"))


def about_soft(file: Path) -> dict[str, str]:
    """What a GDS, or a family's first sample, says of itself."""
    with open_lines(file, errors="replace") as lines:
        for entity in _entities(file, lines):
            if entity.kind == "DATASET":
                return _about_gds(entity.record)
            if entity.kind == "SAMPLE":
                return _about({}, [entity.record]) | {"platform": ""}  # a family holds its platforms' tables
    return {}


def _about_gds(record: Record) -> dict[str, str]:
    tags = {"title": "title", "type": "type", "organism": "sample_organism", "platform": "platform"}
    return {name: first(record, tag) for name, tag in tags.items()}


def _gds_table(file: Path, table: Iterator[Line]) -> Dataset:
    names = split_line(next(table, (0, "ID_REF\tIDENTIFIER"))[1], "\t")
    samples = [at for at, name in enumerate(names) if name.startswith("GSM")]
    (genes, identifiers), values = read_cells(
        Columns(file, names), table, [0, 1], samples, genes_in_rows=True
    )
    # A probe with no gene has an accession or the like for its identifier; in old files, every probe has.
    symbols = ["" if _NO_GENE.fullmatch(text) else text for text in clean_symbols(identifiers)]
    symbols = ["" if symbol == gene else symbol for symbol, gene in zip(symbols, genes, strict=True)]
    return Dataset.of(
        file, values, genes, [names[at] for at in samples], symbols if are_symbols(symbols) else None
    )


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

    def values(self) -> Floats:
        values = np.full((len(self.by_sample), len(self.genes)), np.nan)
        for row, column in zip(values, self.by_sample.values(), strict=True):
            row[: len(column)] = column
        return values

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
