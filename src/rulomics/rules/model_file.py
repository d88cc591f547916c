"""The records of `model.json`: rules and profiles as JSON values, and back again with checks."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rulomics.arrays import Floats
from rulomics.rules.conditions import NO_GENE, Conditions
from rulomics.rules.model import VOTING, RuleModel, membership
from rulomics.rules.reference import Profile
from rulomics.rules.text import Rule

# What a condition means where its record leaves a key out.
_UNSAID = {"gene": None, "minus": NO_GENE, "low": -np.inf, "high": np.inf, "strict": False, "unit": 1.0}

_LONG = 1000  # characters, beyond which a mapping gets a line for each key

Record = dict[str, Any]


def numbers(values: Floats) -> list[float | None]:
    """JSON has no NaN, so a missing number is null."""
    return [None if np.isnan(value) else value for value in values.tolist()]


def json_text(document: Record) -> str:
    """Strict JSON with a line for each key, and for each record of a list."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def lines(value: Any, indent: str) -> str:
        inner = indent + "  "
        if isinstance(value, dict) and (not indent or len(line(value)) > _LONG):
            rows = [f"{inner}{line(key)}: {lines(entry, inner)}" for key, entry in value.items()]
            return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(inner + line(record) for record in value) + f"\n{indent}]"
        return line(value)

    return lines(document, "") + "\n"


def model_records(model: RuleModel, rules: Sequence[Rule]) -> Record:
    """The keys of `model.json` that hold `model`, whose rules in words are `rules`."""
    columns = [getattr(model.conditions, key).tolist() for key in _UNSAID]
    return {
        "voting": model.voting,
        "parameters": model.parameters,
        "priors": model.priors.tolist(),
        "rules": [
            {"text": str(rule), "class": rule.label, "weight": rule.weight}
            | ({} if model.short is None else {"short": _row(model.short, at)})
            | {"conditions": _row(model.members, at)}
            for at, rule in enumerate(rules)
        ],
        "conditions": [
            {key: value for key, value in zip(_UNSAID, row, strict=True) if value != _UNSAID[key]}
            for row in zip(*columns, strict=True)
        ],
    }


def model_from_records(document: Mapping[str, Any], genes: int, classes: list[str]) -> RuleModel:
    """The inverse of `model_records`. Records that contradict each other raise `ValueError`."""
    rules = document["rules"]
    conditions = _conditions(document["conditions"], genes)
    model = RuleModel(
        conditions=conditions,
        members=_members(rules, "conditions", len(conditions)),
        labels=np.array([classes.index(rule["class"]) for rule in rules], dtype=np.intp),
        weights=np.array([float(rule["weight"]) for rule in rules]),
        priors=np.array([float(prior) for prior in document["priors"]]),
        voting=document["voting"],
        parameters=dict(document["parameters"]),
        short=_members(rules, "short", len(conditions)) if rules and "short" in rules[0] else None,
    )
    require(model.voting in VOTING, f"its voting, {model.voting!r}, is unknown")
    require(len(model.priors) == len(classes), "it needs one prior for each class")
    if threshold := model.parameters.get("threshold"):
        is_possible = len(classes) == 2 and threshold["label"] in (0, 1) and 0 <= threshold["score"] <= 1
        require(
            is_possible and threshold["target"] and 0 < threshold["value"] <= 1, "its threshold is impossible"
        )
    return model


def _row(members: csr_array, rule: int) -> list[int]:
    return members.indices[members.indptr[rule] : members.indptr[rule + 1]].tolist()


def _conditions(records: list[Record], genes: int) -> Conditions:
    columns: Record = {key: [(_UNSAID | record)[key] for record in records] for key in _UNSAID}
    table = Conditions.of(**columns)
    known = (table.gene >= 0) & (table.gene < genes) & (table.minus >= NO_GENE) & (table.minus < genes)
    require(known.all(), "a condition names a gene that is not listed")
    require(((table.low <= table.high) & (table.unit > 0)).all(), "a condition has impossible bounds")
    return table


def _members(rules: list[Record], key: str, conditions: int) -> csr_array:
    members = membership([rule[key] for rule in rules], conditions)
    known = (members.indices >= 0) & (members.indices < conditions)
    require(known.all(), "a rule names a condition that is not listed")
    require(np.diff(members.indptr).all(), "a rule has no conditions")
    return members


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def profile_record(profile: Profile | None) -> Record | None:
    if profile is None:
        return None
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else value
        for name, value in vars(profile).items()
    }


def profile_from_record(record: Record | None) -> Profile | None:
    if record is None:
        return None
    parts: Record = {key: np.array(list(map(str, record[key])), dtype=object) for key in ("genes", "symbols")}
    parts |= {key: np.array(record[key], np.float64) for key in ("level", "spread", "weight", "probe_weight")}
    parts |= {key: list(map(float, record[key])) for key in ("distance", "correlation")}
    return Profile(**parts)
