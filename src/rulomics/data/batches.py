"""What may differ between samples besides their class: batches, cohorts and covariates."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rulomics.arrays import Ints
from rulomics.data.confounding import (
    as_ordered,
    class_links,
    combined,
    confounding_warning,
    field_link,
    in_mixed_levels,
    units,
)
from rulomics.data.dataset import Dataset
from rulomics.data.labels import field_named, one_spelling, without_unknown
from rulomics.errors import InputError
from rulomics.names import plain
from rulomics.words import joined, listed

_ALWAYS = re.compile("batch|flowcell|sentrix|platform|scanner|sequencer|technician")
# These words are technical only among their like: `scan date` and `study site`, but not `tumour site`.
_THINGS = (
    "site|study|cohort|series|dataset|project|cent(?:er|re)|lab(?:oratory)?|hospital|clinic|institut(?:e|ion)"
    "|run|lane|plate|chip|slide|lot|kit|pool|date|instrument|machine|operator|protocol|facility|gpl|gse"
)
_THEIR_LIKE = (
    "scan(?:ning)?|hyb(?:ridi[sz]ation)?|seq(?:uencing)?|process(?:ing|ed)?|extraction|isolation|submission"
    "|collection|recruit(?:ment|ing)|enroll?ment|experiment|prep(?:aration)?|library|rna|dna|pcr|array|bead"
    "|sample|sampling|tissuesource|source|origin|clinical|medical|reagent|of|id|no|nr|num(?:ber)?|name|code"
    r"|barcode|model|core|order|time|day|month|year|ch\d|\d"
)
_TECHNICAL = re.compile(
    rf"(?:{_THEIR_LIKE})*(?:{_THINGS})(?:{_THINGS}|{_THEIR_LIKE})*"
    r"|(?:scan|hyb|seq|sequencing|processing|extraction)(?:day|month|year|time|order)"
)
_DAYS_TO_SUBMIT = 31


def assign_nuisances(data: Dataset, spec: Mapping[str, Any]) -> Dataset:
    """Give their roles to the fields that `batch_from`, `cohort_from` and `covariates` name, and to others
    whose own names are technical."""
    named = {}
    for key in ("batch_from", "cohort_from", "covariates"):
        names = [spec[key]] if isinstance(spec.get(key), str) else spec.get(key) or []
        named[key] = tuple(dict.fromkeys(field_named(data, name, key) for name in names))
        for field in named[key]:
            if field == data.roles.class_from:
                raise InputError(f"{field!r} holds the classes, so it cannot be in `{key}` too.")
            known = without_unknown([" ".join(cell.split()) for cell in data.fields[field]])
            cells, respelt = one_spelling(field, known)
            if key == "cohort_from" and (blank := data.samples[np.equal(cells, "")]).size:
                raise InputError(f"{listed(blank)} have no {field!r}. Give every sample its cohort.")
            data = replace(data, sheet=data.sheet.assign(**{field: cells})).warned(*respelt)
    roles = named | {"cohort_from": next(iter(named["cohort_from"]), None)}
    data = replace(data, roles=replace(data.roles, **roles))  # type: ignore[arg-type]
    return data if spec.get("batch_from", ()) is None else _with_technical_fields(data)


def is_technical(field: str) -> bool:
    """Whether a name, in any spelling, says where, when or with what the samples were measured."""
    return bool(_ALWAYS.search(plain(field)) or _TECHNICAL.fullmatch(plain(field)[:60]))


def warn_of_confounding(data: Dataset) -> Dataset:
    said = [confounding_warning(link) for link in class_links(data) if link.technical and link.follows]
    return replace(data, warnings=[*said, *data.warnings])


def _with_technical_fields(data: Dataset) -> Dataset:
    """Make batches of the fields that are named like one. Dates of single samples give an order instead."""
    roles = data.roles
    taken = (roles.class_from, roles.group_from, roles.cohort_from, *roles.batch_from)
    found = [name for name in data.fields if is_technical(name) and name not in taken and _varies(data, name)]
    ordered = [
        name
        for name in (*roles.batch_from, *found)
        if _is_fine(data, name) and as_ordered(data.sheet[name]) is not None
    ]
    batches = [name for name in roles.batch_from if name not in ordered]
    links = [field_link(data, name, technical=True) for name in found if name not in ordered]
    for link in sorted(links, key=lambda link: link.p_value):
        # Crossing many fields would leave no two samples in one batch.
        is_harmless = _comparable(data, [*batches, link.field]) >= 0.75 * _comparable(data, batches)
        is_free = not roles.batch_from and link.field not in roles.covariates
        if link.follows or (is_harmless and is_free and not _is_fine(data, link.field)):
            batches.append(link.field)
    if added := [repr(name) for name in (*batches, *ordered) if name in found]:
        data = data.noted(f"Taken to be technical, by name: {joined(added)}; `batch_from: null` stops that.")
    return replace(data, roles=replace(roles, batch_from=tuple(batches), order_from=tuple(ordered)))


def _varies(data: Dataset, field: str) -> bool:
    """Submitting one batch to GEO can take days, class by class."""
    days = as_ordered(data.sheet[field]) if plain(field) == "submissiondate" else None
    return len(set(data.fields[field])) > 1 and (days is None or bool(np.nanmax(days) > _DAYS_TO_SUBMIT))


def _levels(data: Dataset, field: str) -> Ints:
    return np.unique(data.fields[field], return_inverse=True)[1]


def _is_fine(data: Dataset, field: str) -> bool:
    """Whether a field's levels hold fewer than three samples on average, repeated measurements aside.

    Two are enough where the levels pair patients of different classes, as in a blocked experiment.
    """
    levels, patients = _levels(data, field), units(data)
    count = len(set(levels))
    are_blocks = 2 * count <= len(set(patients)) and _comparable(data, [field]) >= 0.75 * len(levels)
    return not are_blocks and 3 * count > len(set(combined(levels, data.labels, patients)))


def _comparable(data: Dataset, fields: list[str]) -> int:
    """How many samples share their level of all `fields` with a sample of another class."""
    levels = combined(np.zeros_like(data.labels), *(_levels(data, field) for field in fields))
    return int(in_mixed_levels(data.labels, levels).sum())
