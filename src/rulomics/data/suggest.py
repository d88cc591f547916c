"""A guess at the settings that a matrix needs, for people to check."""

import re
from collections import Counter
from typing import Any

from rulomics.data.checks import is_batch
from rulomics.data.groups import patient_field
from rulomics.data.labels import without_unknown
from rulomics.data.matrix import Fields
from rulomics.data.names import plain

_CLASS_LIKE = re.compile(r"class|label|disease|diagnosis|group|condition|status|treatment|agent|infection")
_NO_CLASS = re.compile(r"age|sex|gender|time|patient|subject|individual|donor|description")
_MOST_CLASSES = 8


def suggest_labels(fields: Fields) -> dict[str, Any]:
    """`class_from`, and `classes` and `group_from` where they are needed; nothing if no field fits."""
    fields = {field: without_unknown(cells) for field, cells in fields.items()}
    options = [
        (field, classes)
        for field, cells in fields.items()
        if not is_batch(field)
        for classes in (_by_value(cells), _by_stem(cells))
        if 2 <= len(classes) <= _MOST_CLASSES
    ]
    if not options:
        return {}
    field, classes = max(options, key=lambda option: _merit(option[0], option[1], len(fields[option[0]])))
    settings: dict[str, Any] = {"class_from": field}
    if set(classes) != set(fields[field]) - {""}:
        settings["classes"] = {name: rule for name, (rule, _) in classes.items()}
    if patient := patient_field(fields, fields[field]):
        settings["group_from"] = patient
    return settings


Classes = dict[str, tuple[Any, int]]  #: a class's name → its entry in `classes`, and its size


def _by_value(cells: list[str]) -> Classes:
    return {cell: (cell, count) for cell, count in Counter(cells).items() if cell and count > 1}


def _by_stem(cells: list[str]) -> Classes:
    """Titles such as `control rep 1` and `control rep 2` share what is left without their numbers."""
    stems = Counter(tuple(re.split(r"\d+", cell.casefold())) for cell in cells if cell)
    words = {parts: re.findall(r"[^\W_]+", " ".join(parts)) for parts in stems}
    shared = {
        word for word in next(iter(words.values()), []) if all(word in other for other in words.values())
    }
    classes = {}
    for parts, count in stems.items():
        name = " ".join(word for word in words[parts] if word not in shared) or " ".join(words[parts])
        pattern = r"\d+".join(re.escape(part).replace(r"\ ", " ") for part in parts)
        if count > 1 and name:
            classes[name] = ({"pattern": f"^{pattern}$"}, count)
    return classes


def _merit(field: str, classes: Classes, samples: int) -> tuple[Any, ...]:
    """Best are fields that are no covariate, label most samples, and do so by their values as they are."""
    name = plain(field)
    is_plain = all(isinstance(rule, str) for rule, _ in classes.values())
    share = sum(size for _, size in classes.values()) / samples
    is_class, is_tissue = bool(_CLASS_LIKE.search(name)), "tissue" in name
    return not _NO_CLASS.fullmatch(name), min(share, 0.9), is_plain, share, is_class, is_tissue, -len(classes)
