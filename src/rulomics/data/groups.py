"""Which samples come from one patient, and so must stay in one fold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from rulomics.arrays import Ints
from rulomics.data.batches import is_technical
from rulomics.data.dataset import Dataset, Fields
from rulomics.data.labels import field_named, one_spelling, without_unknown
from rulomics.data.likeness import near_duplicates
from rulomics.errors import InputError
from rulomics.names import is_patient_field, plain
from rulomics.words import listed, tallied

_PAIRED = r"^(.*\d)[ _.-]?([A-Za-z])$"
_TCGA = r"^(TCGA[-._]\w\w[-._]\w{4})"
_REPLICATE = re.compile(
    r"(.+?)(?:[ _.,-]+|(?<=\d))(?:tech(?:nical)?[ _.-]?)?rep(?:licate)?[ _.-]?\d+", re.IGNORECASE
)
_BIOLOGICAL = re.compile(r"bio(l(ogical)?)?$", re.IGNORECASE)
_MOST_REPLICATES = 6  # more that are numbered so are animals or patients
_DOZENS = 24
_STOPS = "`group_from: null` stops that."


def assign_groups(data: Dataset, labels: list[str], spec: Mapping[str, Any]) -> Dataset:
    """Give each sample its patient, unless all samples are independent."""
    groups = [""] * len(labels)
    if spec.get("group_from"):
        field = field_named(data, spec["group_from"], "group_from")
        data, groups = _patients(data, field, spec.get("group_pattern"))
    elif "group_from" not in spec:
        data, groups = _found_patients(data, labels)
    taken = set(groups)  # a sample with no patient is a group of its own
    groups = [
        group or (f"sample {sample}" if sample in taken else sample)
        for group, sample in zip(groups, data.samples, strict=True)
    ]
    if crowds := [group for group, size in Counter(groups).items() if size >= _DOZENS]:
        data = data.warned(
            f"These count as one patient each, yet have dozens of samples: "
            f"{tallied(group for group in groups if group in crowds)}. If they are studies or batches, name "
            "their field with `cohort_from` or `batch_from`, and the patients' with `group_from`."
        )
    if spec.get("group_from") and len(set(groups)) == len(groups):
        data = data.warned(
            f"No two samples share a {spec['group_from']!r}, so they count as independent. "
            "If only part of it names the patient, set `group_pattern`."
        )
    data, groups = _join_replicates(data, labels, groups, spec)
    if len(set(groups)) == len(groups):
        return data
    if lone := _classes_of_one_group(labels, groups):
        raise InputError(
            f"all samples of {lone[0]!r} come from one patient or are copies, so no fold can both learn and "
            "test that class. Check `group_from`, or leave the class out with `classes`."
        )
    return data.with_labels(groups=groups)


def _found_patients(data: Dataset, labels: list[str]) -> tuple[Dataset, list[str]]:
    """The patients that the sheet or the samples' ids show; blank where they show none."""
    if field := patient_field(data.fields, labels):
        return _patients(
            data.noted(f"Samples with the same {field!r} are kept together; {_STOPS}"), field, None
        )
    if field := _paired_field(data.fields, labels):
        said = f"Samples whose {field!r} differs only in its last letter are taken to be one patient's"
        return _patients(data.noted(f"{said}, and are kept together; {_STOPS}"), field, _PAIRED)
    for cells in (data.samples.tolist(), *data.fields.values()):
        barcodes = [match[1] if (match := re.match(_TCGA, cell, re.IGNORECASE)) else "" for cell in cells]
        if _has_repeats(barcodes):
            return data.noted(f"Samples with one TCGA patient barcode are kept together; {_STOPS}"), barcodes
    return data, [""] * len(labels)


def patient_field(fields: Fields, labels: list[str]) -> str | None:
    """Of the fields that are named like a patient's id and have repeats, that with the fewest patients.

    A category such as `patient: yes` is none.
    """
    found = {}
    for name in filter(is_patient_field, fields):
        cells = without_unknown(fields[name])
        patients = [cell or f"row {at}" for at, cell in enumerate(cells)]
        if (
            len(set(cells) - {""}) >= 3
            and _has_repeats(cells)
            and not _classes_of_one_group(labels, patients)
        ):
            found[name] = len(set(patients))
    return min(found, key=found.__getitem__, default=None)


def _has_repeats(cells: list[str]) -> bool:
    return len(set(cells) - {""}) < len(cells) - cells.count("")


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


def _join_replicates(
    data: Dataset, labels: list[str], groups: list[str], spec: Mapping[str, Any]
) -> tuple[Dataset, list[str]]:
    """A sample's replicate in the training folds would give its class away, so replicates share a group."""
    designed, only_copies = conditions(data.fields, labels), spec.get("group_from", "") is None
    declared = list(map(plain, np.ravel(spec.get("batch_from") or [])))
    batches = [
        np.unique(cells, return_inverse=True)[1]
        for name, cells in data.fields.items()
        if (is_technical(name) or plain(name) in declared) and len(set(cells)) > 1
    ]
    if not only_copies and (named := _apart(groups, _named_replicates(data, labels, designed))):
        groups = _joined(groups, named)
        said = f"Samples that are named as replicates are kept together: {named_sets(data, named)}."
        data = data.noted(f"{said} If each is a patient of its own, {_STOPS}")
    found = near_duplicates(data.values, designed, batches)
    if copies := _apart(groups, found.copies):
        groups = _joined(groups, copies)
        data = data.warned(
            f"The samples {named_sets(data, copies)} have identical values. They are kept in one fold."
        )
    if not only_copies and (alike := _apart(groups, found.replicates)):
        groups = _joined(groups, alike)
        data = data.warned(
            f"Some samples are so alike that they may be one patient's, and each set is kept in one fold and "
            f"counted once: {named_sets(data, alike)}. If they are not, {_STOPS}"
        )
    return data, groups


def conditions(fields: Fields, labels: list[str]) -> list[Ints]:
    """The sets of rows that an experiment treated alike: a class, a level of a field that is crossed with
    the classes, and a class at such a level."""
    classes = np.array(labels)
    masks = [classes == name for name in set(labels)]
    found = list(masks)
    for cells in fields.values():
        sizes, levels = Counter(zip(cells, labels, strict=True)), set(cells)
        if len(sizes) == len(levels) * len(masks) and min(sizes.values()) > 1:
            for level in map(np.array(cells).__eq__, levels):
                found += [level, *(level & mask for mask in masks)]
    return list(map(np.flatnonzero, found))


def named_sets(data: Dataset, sets: Iterable[Ints]) -> str:
    return listed((" = ".join(data.samples[rows]) for rows in sets), 6)


def _named_replicates(data: Dataset, labels: list[str], designed: list[Ints]) -> Iterator[Ints]:
    """Samples whose names differ only in a suffix such as `_rep1`, unless they are a whole condition."""
    whole = {rows.tobytes() for rows in designed}
    for cells in (data.samples.tolist(), *data.fields.values()):
        stems = np.array([match[1] if (match := _REPLICATE.fullmatch(cell)) else "" for cell in cells])
        if not _has_repeats(cells):
            sets = [
                np.flatnonzero(stems == stem)
                for stem in np.unique(stems)
                if stem and not _BIOLOGICAL.search(stem)
            ]
            sets = [rows for rows in sets if len(rows) <= _MOST_REPLICATES]
            yield from (
                rows for rows in sets if rows.tobytes() not in whole and not _holds_a_class(rows, labels)
            )


def _holds_a_class(rows: Ints, labels: list[str]) -> bool:
    return len(set(np.delete(labels, rows))) < len(set(labels))


def _apart(groups: list[str], sets: Iterable[Ints]) -> list[Ints]:
    """The distinct `sets` that are not yet within one group."""
    return list({rows.tobytes(): rows for rows in sets if len({groups[at] for at in rows}) > 1}.values())


def _joined(groups: list[str], sets: list[Ints]) -> list[str]:
    for rows in sets:
        joined = {groups[at] for at in rows}
        groups = [min(joined) if group in joined else group for group in groups]
    return groups
