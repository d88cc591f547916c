"""Each sample's class, from one of its fields."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from rulomics.data.dataset import Dataset, Fields, Roles
from rulomics.errors import InputError
from rulomics.names import find_name, folded, nearest
from rulomics.words import listed, tallied

_CONTROL = re.compile(
    r"\b(normal|controls?|ctrl|healthy|non|not|untreated|uninfected|mock|vehicle|wt|wild|benign|adjacent"
    r"|negative|baseline)\b|^(no|0|false|neg)$|^non",
    re.IGNORECASE,
)
# What R, Excel, TCGA and people write for a missing value; and any cell of dashes, dots or question marks.
_UNKNOWN = re.compile(
    r"'?[-–—.?]+"
    r"|[\[<(]?(#?n/?a|nan|null|unk(nown)?|missing|not[ _](available|applicable|reported|known))[]>)]?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?")  # `001` is an id
_FEW_SAMPLES = 5


def field_overview(fields: Fields) -> str:
    """Every field with its commonest values, a line each."""
    return "".join(f"\n  {name}: {tallied(cells, 6)}" for name, cells in fields.items()) or " none"


def field_named(data: Dataset, name: str | None, key: str) -> str:
    """The field that the config's `key` names, in any letter case."""
    if name and (found := find_name(name, data.fields)):
        return found
    problem = f"no field is named {name!r}" if name else "no field is known to hold the classes"
    if not data.fields:
        raise InputError(f"{problem}. Name a sample sheet with `samples`, and its column with `{key}`.")
    raise InputError(f"{problem}. Set `{key}` to one of these:{field_overview(data.fields)}")


def named_fields(spec: Mapping[str, Any]) -> list[str]:
    """The fields that a data set's keys name."""
    named = [spec.get(key) or [] for key in (*asdict(Roles()), "keep")]
    return [field for names in named for field in ([names] if isinstance(names, str) else names)]


def is_unknown(cell: str) -> bool:
    return _UNKNOWN.fullmatch(cell) is not None


def without_unknown(cells: list[str]) -> list[str]:
    """`cells` with the words for a missing value made blank, if two other values remain."""
    unknown = set(filter(is_unknown, set(cells))) - ({"-"} if {"+", "++"} & set(cells) else set())
    known = ["" if cell in unknown else cell for cell in cells]
    return known if len(set(map(folded, known)) - {""}) >= 2 else cells


def keep_samples(data: Dataset, keep: Mapping[str, Any]) -> Dataset:
    """The samples that match all of `keep`: a field's name → a value, several or a pattern."""
    chosen = np.ones(len(data.samples), bool)
    for name, rule in keep.items():
        field = field_named(data, name, "keep")
        cells = [" ".join(cell.split()) for cell in data.fields[field]]
        exact = set() if isinstance(rule, Mapping) else set(_values(rule))
        found = _matching(rule, set(cells) - {""}, exact, f"in {field!r}. Correct `keep`", data)
        chosen &= [cell in found for cell in cells]
    if not chosen.any():
        raise InputError(f"no sample matches all of `keep`. The fields are:{field_overview(data.fields)}")
    if chosen.all():
        return data
    data = data.noted(f"Samples left out by `keep` ({(~chosen).sum()}): {listed(data.samples[~chosen], 20)}.")
    return data.take(chosen, overwrite=True)


def exclude_samples(data: Dataset, names: Sequence[str], elsewhere: Collection[str] = ()) -> Dataset:
    """Leave out the samples with these ids. Each must be one of the data's, or be listed `elsewhere`."""
    own = set(data.samples)
    spellings = {folded(sample): sample for sample in (*elsewhere, *data.samples)}
    if absent := [name for name in names if folded(name) not in spellings]:
        close = nearest(absent[0], data.samples)
        hint = f"Did you mean {close!r}?" if close else f"The ids are {listed(data.samples, 3)}."
        raise InputError(f"`exclude` names {listed(absent)}, but no sample has that id. {hint}")
    unwanted = own & {name if name in own else spellings[folded(name)] for name in names}
    if unwanted == own:
        raise InputError("`exclude` names every sample.")
    if not unwanted:
        return data
    data = data.noted(f"Samples left out by `exclude` ({len(unwanted)}): {listed(sorted(unwanted), 20)}.")
    return data.take([sample not in unwanted for sample in data.samples], overwrite=True)


def typed_sheet(data: Dataset) -> Dataset:
    """Make numbers of the columns that hold nothing else, unless they name classes, patients or the like."""
    roles, columns = data.roles, {}
    names = {roles.class_from, roles.group_from, roles.cohort_from, *roles.batch_from}
    for name, cells in data.fields.items():
        known = without_unknown(cells)
        if name not in names and any(known) and all(map(_NUMBER.fullmatch, filter(None, known))):
            columns[name] = pd.to_numeric([cell or None for cell in known])
        elif (
            name in names
            or name in roles.covariates
            or list(map(folded, cells)) != list(map(folded, data.samples))
        ):
            columns[name] = cells
    return replace(data, sheet=pd.DataFrame(columns, data.sheet.index))


def classes_in(data: Dataset, field: str, classes: Mapping[str, Any] | None) -> tuple[list[str], list[str]]:
    """Each sample's class, blank if it has none; and warnings."""
    cells = [" ".join(cell.split()) for cell in data.fields[field]]
    return _mapped(data, field, cells, classes) if classes else one_spelling(field, without_unknown(cells))


def assign_classes(data: Dataset, spec: Mapping[str, Any]) -> tuple[Dataset, list[str]]:
    """The samples that have a class, and their classes. The field keeps its text, which may name patients."""
    field = field_named(data, spec.get("class_from") or data.roles.class_from, "class_from")
    labels, warnings = classes_in(data, field, spec.get("classes"))
    rows = zip(data.samples, data.fields[field], labels, strict=True)
    left_out = [(sample, cell.strip()) for sample, cell, label in rows if not label]
    if blank := [sample for sample, cell in left_out if not cell]:
        warnings.append(f"Samples left out because {field!r} is blank ({len(blank)}): {listed(blank, 20)}.")
    if other := [cell for _, cell in left_out if cell]:
        said = f"Samples left out because {field!r} is in no class ({len(other)}): {tallied(other)}."
        if spec.get("classes"):
            data = data.noted(said)
        else:
            warnings.append(f"{said} If that does not mean unknown, list it in `classes`.")
    doubtful = sorted(set(filter(is_unknown, labels)) - ({"-"} if "+" in labels else set()))
    if doubtful and not spec.get("classes"):
        warnings.append(
            f"In {field!r}, {doubtful[0]!r} counts as a class, as there is only one other. If it means "
            "unknown, the rules only tell which samples have a label."
        )
    data = data.take(list(map(bool, labels)), overwrite=True).warned(*warnings)
    labels = list(filter(None, labels))
    roles = replace(data.roles, class_from=field)
    if spec.get("is_cohort") and labels and "expect" not in spec:  # its classes are checked with the others'
        return replace(data, roles=roles, case=min(labels)), labels
    data = _check_classes(data, field, labels, spec.get("expect"))
    return replace(data, roles=roles, case=_choose_case(labels, spec.get("case"))), labels


def one_spelling(field: str, cells: list[str]) -> tuple[list[str], list[str]]:
    """`cells`, with those that differ only in letter case spelt as most of them are; and warnings."""
    usual: dict[str, str] = {}
    warnings = []
    for cell, _ in Counter(sorted(cells)).most_common():
        if usual.setdefault(folded(cell), cell) != cell:
            warnings.append(f"In {field!r}, {cell!r} is taken to mean {usual[folded(cell)]!r}.")
    return [usual[folded(cell)] for cell in cells], warnings


def _mapped(
    data: Dataset, field: str, cells: list[str], classes: Mapping[str, Any]
) -> tuple[list[str], list[str]]:
    present, warnings = set(cells) - {""}, []
    exact = {value for rule in classes.values() if not isinstance(rule, Mapping) for value in _values(rule)}
    class_of: dict[str, str] = {}
    for name, rule in classes.items():
        where = f"of the class {name!r}. Correct `classes` or `class_from`"
        for cell in sorted(_matching(rule, present, exact, where, data)):
            if class_of.setdefault(cell, name) != name:
                raise InputError(
                    f"{data.samples[cells.index(cell)]} ({cell!r}) matches both {class_of[cell]!r} and "
                    f"{name!r} in `classes`. Narrow one of them."
                )
            if not isinstance(rule, Mapping) and cell not in exact:
                warnings.append(f"In {field!r}, {cell!r} is taken as {name!r}, ignoring letter case.")
    return [class_of.get(cell, "") for cell in cells], warnings


def _values(rule: str | Sequence[str]) -> list[str]:
    return [" ".join(value.split()) for value in ([rule] if isinstance(rule, str) else rule)]


def _matching(rule: Any, present: set[str], exact: set[str], where: str, data: Dataset) -> set[str]:
    """The cells that a rule takes. Letter case counts only between values that the config lists."""
    if isinstance(rule, Mapping):
        found = {
            rule["pattern"]: {cell for cell in present if re.search(rule["pattern"], cell, re.IGNORECASE)}
        }
    else:
        found = {
            value: {cell for cell in present - (exact - {value}) if folded(cell) == folded(value)}
            for value in _values(rule)
        }
    for text, cells in found.items():
        if not cells:
            raise InputError(
                f"no sample matches {text!r} {where}; the fields are:{field_overview(data.fields)}"
            )
    return set().union(*found.values())


def _check_classes(data: Dataset, field: str, labels: list[str], expect: Mapping[str, int] | None) -> Dataset:
    sizes = Counter(labels)
    if expect and sizes != expect:
        raise InputError(
            f"`expect` says {tallied(Counter(expect).elements())}, but {field!r} gives {tallied(labels)}. "
            f"Correct `class_from`, `classes` or `expect`; the fields are:{field_overview(data.fields)}"
        )
    if len(sizes) < 2:
        raise InputError(
            f"two classes are needed, but {field!r} gives {tallied(labels) or 'none'}. "
            f"Set `class_from` to a field that tells the samples apart:{field_overview(data.fields)}"
        )
    if alone := [name for name, size in sizes.items() if size == 1]:
        raise InputError(
            f"in {field!r}, only one sample is {listed(map(repr, alone), 3)}, too few to learn and test. "
            f"The values are {tallied(labels)}. With `classes`, join the spellings of one class "
            "(`NAME: [value, value]`), match part of a value (`NAME: {pattern: text}`), or leave values out."
        )
    if small := [label for label in labels if sizes[label] < _FEW_SAMPLES]:
        data = data.warned(f"With so few samples in {tallied(small)}, every estimate is very uncertain.")
    if max(sizes.values()) >= 4 * min(sizes.values()):
        data = data.noted(
            f"The classes are unbalanced. Always answering the largest is "
            f"{max(sizes.values()) / len(labels):.0%} accurate, so read the balanced accuracy."
        )
    return data


def _choose_case(labels: list[str], case: str | None) -> str:
    """The positive class: the one asked for, or else the smallest of those not named like a control."""
    sizes = Counter(labels)
    if case is None:
        is_control = {name: bool(_CONTROL.search(name.replace("_", " "))) for name in sizes}
        return min(sizes, key=lambda name: (is_unknown(name), is_control[name], sizes[name], name))
    alike = [case] if case in sizes else [name for name in sizes if folded(name) == folded(case)]
    if not alike:
        raise InputError(f"`case` is {case!r}, which is not a class. Set it to one of {tallied(labels)}.")
    return alike[0]
