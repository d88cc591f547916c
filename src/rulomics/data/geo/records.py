"""What GEO's formats share: the records of a series and its samples, and tables between markers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rulomics.data.files import Line
from rulomics.data.matrix import Fields, Matrix
from rulomics.data.names import listed, numbered
from rulomics.errors import InputError

Record = Mapping[str, list[str]]  #: a tag without its `!Sample_` or `!Series_` → its values

_PLAIN_FIELDS = {
    "title": "title",
    "source_name_ch1": "source",
    "source_name_ch2": "source (ch2)",
    "description": "description",
    "submission_date": "submission date",
}


def table_lines(file: Path, lines: Iterator[Line], end: str) -> Iterator[Line]:
    """The lines up to the marker `end`, which must come."""
    for line in lines:
        if line[1].startswith(end):
            return
        yield line
    raise InputError(f"{file} has no `{end}` line, so it is cut short. Copy or download it again.")


def first(record: Record, tag: str) -> str:
    return record.get(tag, [""])[0]


def describe(matrix: Matrix, series: Record, samples: Sequence[Record]) -> None:
    """Give a matrix its samples' fields and what the series says of itself."""
    matrix.fields = _fields(samples)
    relations = [relation.partition(": ") for relation in series.get("relation", [])]
    matrix.about = {
        "title": first(series, "title"),
        "type": "; ".join(series.get("type", [])),
        "organism": _all_of(samples, "organism_ch1"),
        "molecule": _all_of(samples, "molecule_ch1"),
        "platform": first(samples[0], "platform_id"),
        "subseries": ", ".join(child for kind, _, child in relations if kind == "SuperSeries of"),
    }
    if children := matrix.about["subseries"]:
        matrix.warnings.append(
            f"This is a SuperSeries, which can mix experiments. Consider one of its parts: {children}."
        )
    warn_of_channels(matrix, _all_of(samples, "channel_count"))


def warn_of_channels(matrix: Matrix, count: str) -> None:
    if "2" in count:
        matrix.warnings.append(
            "These are two-channel arrays. Their values are usually log ratios, whose base varies between "
            "studies and whose sign a dye swap reverses. Fields of the second channel end in (ch2)."
        )


def check_complete(file: Path, series: Record, samples: Sequence[str]) -> None:
    """A file that is cut between two samples looks whole, but for the series' own list of them."""
    if lost := sorted(set(" ".join(series.get("sample_id", [])).split()) - set(samples)):
        raise InputError(f"{file} lacks the samples {listed(lost)}, so it is cut short. Download it again.")


def _all_of(samples: Sequence[Record], tag: str) -> str:
    return ", ".join(sorted({first(sample, tag) for sample in samples} - {""}))


def _fields(samples: Sequence[Record]) -> Fields:
    fields: Fields = {}
    spellings: dict[str, str] = {}
    for at, sample in enumerate(samples):
        pairs = [(name, "; ".join(filter(None, sample.get(tag, [])))) for tag, name in _PLAIN_FIELDS.items()]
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
