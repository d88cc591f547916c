"""Which samples come from one patient, and so must stay in one fold."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from rulomics.data.dataset import Dataset, Fields
from rulomics.data.labels import field_named, one_spelling, without_unknown
from rulomics.errors import InputError
from rulomics.names import plain
from rulomics.words import listed

_PATIENT = re.compile(r"(patient|subject|individual|donor|participant)(id|no|number|code)?")
_PAIRED = r"^(.*\d)[ _.-]?([A-Za-z])$"
_FEWEST_GENES = 20  # with fewer, two samples can be equal by chance


def assign_groups(data: Dataset, labels: list[str], spec: Mapping[str, Any]) -> Dataset:
    """Give each sample its patient, unless all samples are independent."""
    groups = [""] * len(labels)
    if spec.get("group_from"):
        data, groups = _patients(
            data, field_named(data, spec["group_from"], "group_from"), spec.get("group_pattern")
        )
    elif "group_from" not in spec and (field := patient_field(data.fields, labels)):
        data, groups = _patients(data, field, None)
        data = data.noted(
            f"Samples with the same {field!r} are kept together; `group_from: null` stops that."
        )
    elif "group_from" not in spec and (field := _paired_field(data.fields, labels)):
        data, groups = _patients(data, field, _PAIRED)
        data = data.noted(
            f"Samples whose {field!r} differs only in its last letter are taken to be one patient's, and "
            "are kept together; `group_from: null` stops that."
        )
    taken = set(groups)  # a sample with no patient is a group of its own
    groups = [
        group or (f"sample {sample}" if sample in taken else sample)
        for group, sample in zip(groups, data.samples, strict=True)
    ]
    data, groups = _join_copies(data, groups)
    if len(set(groups)) == len(groups):
        if spec.get("group_from"):
            data = data.warned(
                f"No two samples share a {spec['group_from']!r}, so they count as independent. "
                "If only part of it names the patient, set `group_pattern`."
            )
        return data
    if lone := _classes_of_one_group(labels, groups):
        raise InputError(
            f"all samples of {lone[0]!r} come from one patient or are copies, so no fold can both learn and "
            "test that class. Check `group_from`, or leave the class out with `classes`."
        )
    return data.with_labels(groups=groups)


def patient_field(fields: Fields, labels: list[str]) -> str | None:
    """A field that is named like a patient's id and has repeats, but is no category (`patient: yes`)."""
    for name, cells in fields.items():
        known = list(filter(None, without_unknown(cells)))
        is_id = _PATIENT.fullmatch(plain(name)) and 3 <= len(set(known)) < len(known)
        if is_id and not _classes_of_one_group(labels, cells):
            return name
    return None


def _paired_field(fields: Fields, labels: list[str]) -> str | None:
    """A field of ids such as `P07T` and `P07N`: each class has its own last letter, and the rest repeats."""
    for name, cells in fields.items():
        matches = [match for cell in cells if (match := re.search(_PAIRED, cell))]
        if len(matches) == len(set(cells)) == len(cells):
            letters = {(match[2], label) for match, label in zip(matches, labels, strict=True)}
            is_by_class = len(letters) == len(dict(letters)) == len(set(labels))
            if is_by_class and len({match[1] for match in matches}) < len(cells):
                return name
    return None


def _classes_of_one_group(labels: list[str], groups: list[str]) -> list[str]:
    counts = Counter(label for label, _ in set(zip(labels, groups, strict=True)))
    return sorted(label for label, count in counts.items() if count == 1)


def _patients(data: Dataset, field: str, pattern: str | None) -> tuple[Dataset, list[str]]:
    cells = without_unknown(data.fields[field])
    if pattern:
        matches = [re.search(pattern, cell, re.IGNORECASE) for cell in cells]
        if failed := [repr(cell) for cell, match in zip(cells, matches, strict=True) if cell and not match]:
            raise InputError(f"`group_pattern` does not match {listed(failed, 3)} in {field!r}. Widen it.")
        cells = [(match[1 if match.re.groups else 0] or "") if match else "" for match in matches]
    if blank := [sample for sample, cell in zip(data.samples, cells, strict=True) if not cell]:
        data = data.warned(f"Samples with no {field!r} count as patients of their own: {listed(blank)}.")
    if padded := sorted(
        cell for cell in set(cells) if cell.startswith("0") and (cell.lstrip("0") or "!") in cells
    ):
        data = data.warned(
            f"In {field!r}, {padded[0]!r} and {padded[0].lstrip('0')!r} count as two patients."
        )
    cells, respelt = one_spelling(field, cells)
    return data.warned(*respelt), cells


def _join_copies(data: Dataset, groups: list[str]) -> tuple[Dataset, list[str]]:
    """A sample's copy in the training folds would give its class away, so copies share a group."""
    if len(data.genes) < _FEWEST_GENES:
        return data, groups
    alike: dict[bytes, list[int]] = defaultdict(list)
    for at, row in enumerate(data.values):
        alike[hashlib.sha256(row.data).digest()].append(at)
    for copies in (rows for rows in alike.values() if len(rows) > 1):
        joined = {groups[at] for at in copies}
        groups = [min(joined) if group in joined else group for group in groups]
        names = listed(data.samples[at] for at in copies)
        data = data.warned(f"The samples {names} have identical values. They are kept in one fold.")
    return data, groups
