"""Joining a sample sheet to the values, and choosing the samples to analyse."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from rulomics.data.dataset import Dataset, Fields
from rulomics.data.labels import exclude_samples, keep_samples, named_fields
from rulomics.data.non_genes import set_aside_fields
from rulomics.errors import InputError
from rulomics.names import find_name, folded, nearest, repeated
from rulomics.words import listed, tallied

_BARCODE = re.compile(r"tcga[-.]\w\w[-.]\w{4}[-.](\d\d)", re.IGNORECASE)
_BARCODE_LENGTHS = (None, 16, 15, 12)  # whole; up to the vial, the sample type, the patient
_SAMPLE_TYPES = {
    "01": "primary tumour",
    "02": "recurrent tumour",
    "03": "primary blood cancer",
    "06": "metastasis",
    "10": "normal blood",
    "11": "normal tissue",
}


def sheet_keys(samples: Iterable[str], known: Collection[str]) -> list[str]:
    """The samples' ids in lower case, as a sheet with the `known` ones has them: TCGA's may be shortened."""
    keys = list(map(folded, samples))
    if not any(key in known for key in keys) and any(map(_BARCODE.match, keys)):
        for length in _BARCODE_LENGTHS:
            short = [key.replace(".", "-")[:length] if _BARCODE.match(key) else key for key in keys]
            if any(key in known for key in short):
                return short
    return keys


def choose_samples(data: Dataset, spec: Mapping[str, Any]) -> Dataset:
    """The samples that `exclude` and `keep` leave, where there is no sheet to join."""
    return _kept(exclude_samples(data, spec.get("exclude", ())), spec)


def _kept(data: Dataset, spec: Mapping[str, Any]) -> Dataset:
    if "type" not in data.about:  # GEO's rows are all probes
        data = set_aside_fields(data, named_fields(spec), find_name(spec.get("class_from", ""), data.fields))
    return keep_samples(_with_sample_types(data), spec.get("keep", {}))


def join_sheet(data: Dataset, name: str, ids: list[str], fields: Fields, spec: Mapping[str, Any]) -> Dataset:
    """Add the `fields` of the sheet `name`, whose rows have `ids`, and obey `exclude` and `keep`.

    Samples keep their order and spelling. One that is excluded need not be on both sides.
    """
    data = exclude_samples(data, spec.get("exclude", ()), ids)
    excluded = set(map(folded, spec.get("exclude", ())))
    if repeated(map(folded, data.samples)):  # letter case then tells samples apart
        keys, own = ids, data.samples.tolist()
    else:
        keys = list(map(folded, ids))
        own = sheet_keys(data.samples, set(keys))
    row_of, known = {key: row for row, key in enumerate(keys) if key}, set(own)
    if twice := [ids[row_of[key]] for key in repeated(keys) if key and folded(key) not in excluded]:
        raise InputError(f"{name} lists {listed(twice)} more than once. Keep one row each.")
    only_data = [sample for sample, key in zip(data.samples, own, strict=True) if key not in row_of]
    only_sheet = [ids[row] for key, row in row_of.items() if key not in known and folded(key) not in excluded]
    if only_data or only_sheet:
        problem = _mismatch(data.name, only_data, name, only_sheet)
        if len(only_data) == len(own):
            raise InputError(f"{problem} No id is in both, so correct them.")
        if not spec.get("drop_unmatched"):
            raise InputError(
                f"{problem} Correct the ids, or leave such samples out with `drop_unmatched: true`."
            )
        data = data.warned(f"{problem} They were left out.").take(
            [key in row_of for key in own], overwrite=True
        )
    rows = [row_of[key] for key in own if key in row_of]
    joined = {column: [cells[row] for row in rows] for column, cells in fields.items()}
    data = replace(data, sheet=pd.DataFrame(data.fields | joined, data.sheet.index))
    data = _kept(data, spec)
    is_by_patient = any(_BARCODE.match(sample) for sample in data.samples) and not any(
        map(_BARCODE.match, ids)
    )
    return _check_one_tissue(data, name, spec) if is_by_patient else data


def _mismatch(matrix: str, only_data: list[str], sheet: str, only_sheet: list[str]) -> str:
    sides = [(matrix, only_data), (sheet, only_sheet)]
    problem = " ".join(f"Samples only in {Path(side).name}: {listed(own)}." for side, own in sides if own)
    pairs = [(sample, nearest(sample, only_sheet)) for sample in only_data[:5]]
    if near := [f"{sample!r} and {other!r}" for sample, other in pairs if other]:
        return f"{problem} Nearly the same: {'; '.join(near)}."
    for sample in only_data[:5]:
        for short, long in (sorted((sample, other), key=len) for other in only_sheet):
            if folded(long).startswith(folded(short)) and not long[len(short) :][:1].isdigit():
                return f"{problem} Some are the beginnings of others, as {short!r} is of {long!r}."
    return problem


def _with_sample_types(data: Dataset) -> Dataset:
    """TCGA's barcodes say whether a sample is of the tumour."""
    codes = [match[1] if (match := _BARCODE.match(sample)) else "" for sample in data.samples]
    if not any(codes) or "sample_type" in data.fields:
        return data
    return replace(
        data, sheet=data.sheet.assign(sample_type=[_SAMPLE_TYPES.get(code, code) for code in codes])
    )


def _check_one_tissue(data: Dataset, name: str, spec: Mapping[str, Any]) -> Dataset:
    """What a sheet says of a patient is mostly true of the tumour only."""
    is_normal = {int(match[1]) >= 10 for sample in data.samples if (match := _BARCODE.match(sample))}
    if len(is_normal) > 1 and "sample_type" not in (spec.get("class_from"), *spec.get("keep", {})):
        raise InputError(
            f"{Path(name).name} has a row for each patient, but the samples are "
            f"{tallied(data.fields['sample_type'])}, so normal tissue would get its tumour's class. "
            "Choose the samples with `keep: {sample_type: [...]}`, or compare them with "
            "`class_from: sample_type`."
        )
    return data.noted(f"Each sample has its patient's row of {Path(name).name}, by the start of its barcode.")
