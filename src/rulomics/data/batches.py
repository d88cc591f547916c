"""What may differ between samples besides their class: batches, cohorts and covariates."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.data.labels import field_named, one_spelling, without_unknown
from rulomics.errors import InputError
from rulomics.words import listed

_BATCH = re.compile(
    r"(?<![a-z])(batch|plate|chip|slide|sentrix|run|lane|flowcell|lot|date|cent(er|re)|lab|hospital)(?![a-z])",
    re.IGNORECASE,
)
_CONFOUNDED = 0.5  # Cramér's V


def assign_nuisances(data: Dataset, spec: Mapping[str, Any]) -> Dataset:
    """Give their roles to the fields that `batch_from`, `cohort_from` and `covariates` name."""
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
    return _warn_of_confounding(replace(data, roles=replace(data.roles, **roles)))  # type: ignore[arg-type]


def is_batch(field: str) -> bool:
    return _BATCH.search(field) is not None


def _warn_of_confounding(data: Dataset) -> Dataset:
    for name, cells in data.fields.items():
        is_suspect = name != data.roles.class_from and (is_batch(name) or name in data.roles.batch_from)
        if is_suspect and (strength := association(cells, data.classes.tolist())) > _CONFOUNDED:
            warning = (
                f"The classes are confounded with {name!r} (Cramér's V = {strength:.2f}). Rules may be "
                "telling batches apart, not classes, and cross-validation cannot show which."
            )
            data = replace(data, warnings=[warning, *data.warnings])
    return data


def association(first: list[str], second: list[str]) -> float:
    """Cramér's V with Bergsma's correction, so that a field with many values does not score by chance."""
    count, rows, columns = len(first), Counter(first), Counter(second)
    pairs = Counter(zip(first, second, strict=True))
    phi_squared = sum(size**2 / (rows[a] * columns[b]) for (a, b), size in pairs.items()) - 1
    excess = phi_squared - (len(rows) - 1) * (len(columns) - 1) / (count - 1)
    most = min(levels - 1 - (levels - 1) ** 2 / (count - 1) for levels in (len(rows), len(columns)))
    return float(np.sqrt(max(excess, 0) / most)) if most > 0 else 0.0
