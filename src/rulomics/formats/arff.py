"""Weka's ARFF files: a row for each sample, with the class in the last nominal attribute."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from rulomics.data.dataset import Dataset, Roles
from rulomics.data.non_genes import with_covariates
from rulomics.data.validate import check_size
from rulomics.errors import InputError
from rulomics.formats.delimited import Columns
from rulomics.formats.lines import Line, open_lines
from rulomics.formats.sheet import SAMPLE_ID
from rulomics.formats.tabular import read_sample_rows
from rulomics.names import ABOUT_SAMPLES, plain
from rulomics.words import listed

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(numeric|real|integer|string|date.*|\{{.*\}})\s*(?:%.*)?",
    re.IGNORECASE,
)
_NUMBERS = ("numeric", "real", "integer")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")


def read_arff(file: Path, fields: Collection[str] = ()) -> Dataset:
    """Numeric attributes are genes, unless they are named in `fields`, or like a sample id or a covariate."""
    with open_lines(file) as all_lines:
        lines = ((number, text.strip()) for number, text in all_lines if not text.lstrip().startswith("%"))
        names, types = _attributes(file, lines)
        named = set(map(plain, fields))
        id_at = next((at for at, name in enumerate(names) if SAMPLE_ID.fullmatch(plain(name))), None)
        known = {
            at
            for at, (name, kind) in enumerate(zip(names, types, strict=True))
            if kind.lower() not in _NUMBERS
            or plain(name) in named
            or ABOUT_SAMPLES.fullmatch(name)
            or at == id_at
        }
        texts = sorted(with_covariates(names, known))
        data = read_sample_rows(Columns(file, names, ","), _rows(file, lines), texts, id_at)
    data, class_field = replace(data, sheet=data.sheet.replace("?", "")), None
    for name, at in zip(data.fields, texts, strict=True):
        if types[at].startswith("{") and at != id_at:
            _check_declared(file, name, data.fields[name], types[at])
            class_field = class_field if plain(class_field or "") == "class" else name
    if numeric := [repr(names[at]) for at in texts if types[at].lower() in _NUMBERS]:
        data = data.noted(f"Numeric attributes not read as genes: {listed(numeric, 40)}.")
    return replace(data, roles=Roles(class_field))


def _attributes(file: Path, lines: Iterator[Line]) -> tuple[list[str], list[str]]:
    names: list[str] = []
    types: list[str] = []
    for number, text in lines:
        if text.lower().startswith("@data"):
            return names, types
        if attribute := _ATTRIBUTE.fullmatch(text):
            names.append(_unquoted(attribute[1]))
            types.append(attribute[2])
            if len(names) % 10_000 == 0:
                check_size(file, genes=len(names) - 20, samples=1)
        elif not text.lower().startswith("@relation"):
            raise InputError(
                f"{file}, line {number}: {text[:60]!r} is not `@attribute NAME TYPE` or `@data`. "
                "Put a name that has spaces in quotes."
            )
    raise InputError(f"{file} has no `@data` line, so it is cut short. Copy or download it again.")


def _rows(file: Path, lines: Iterator[Line]) -> Iterator[Line]:
    """The data as comma-separated lines with CSV's quoting."""
    for number, text in lines:
        if text.startswith("{"):
            raise InputError(
                f"{file}, line {number} is sparse. Convert it with Weka's SparseToNonSparse filter."
            )
        if "," not in text or any(sign in text for sign in "'\"%"):
            values = _VALUE.findall(re.sub(rf"({_QUOTED})|%.*", r"\1", text))
            text = ",".join('"' + _unquoted(value).replace('"', '""') + '"' for value in values)
        yield number, text


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]).strip() if text[0] in "'\"" else text


def _check_declared(file: Path, name: str, cells: list[str], declaration: str) -> None:
    declared = {_unquoted(value) for value in _VALUE.findall(declaration[1:-1])}
    if unknown := sorted(set(cells) - declared - {""}):
        raise InputError(
            f"{file}: {name!r} has the value {listed(map(repr, unknown))}, which its `@attribute` line "
            f"does not declare ({declaration[:80]}). Correct the one or the other."
        )
