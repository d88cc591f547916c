"""Reading YAML so that labels stay text.

YAML would turn the labels `yes`, `001` and `1E5` into true, 1 and 100000. So every value is read as
text, and only those that the schema wants as something else are converted.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from rulomics.errors import InputError

_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "false": False,
    "no": False,
    "off": False,
    "null": None,
    "~": None,
}
_MOST_BYTES = 1_000_000
_MOST_VALUES = 100_000  # with every alias written out
_DEEPEST = 20


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is set twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _check_size(file: Path, text: str) -> None:
    """Count the values and the depth with every alias written out, which a few lines can make endless."""
    opened: list[list[Any]] = [
        [None, 0, 0]
    ]  # the anchor, values and depth of each unfinished list or mapping
    anchored: dict[str, tuple[int, int]] = {}
    for event in yaml.parse(text, yaml.BaseLoader):
        anchor, values, depth = None, 0, 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, 1, 0])
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values, inner = opened.pop()
            depth = inner + 1
        elif isinstance(event, yaml.AliasEvent):
            values, depth = anchored.get(str(event.anchor), (1, 0))
        elif isinstance(event, yaml.ScalarEvent):
            values = 1
        if anchor:
            anchored[anchor] = values, depth
        opened[-1][1:] = opened[-1][1] + values, max(opened[-1][2], depth)
        where = f"{file}, line {event.start_mark.line + 1 if event.start_mark else 1}"
        if len(opened) + depth > _DEEPEST:
            raise InputError(
                f"{where}: lists or mappings are nested over {_DEEPEST} deep, which no key needs."
            )
        if opened[-1][1] > _MOST_VALUES:
            raise InputError(
                f"{where}: with its aliases (*name) written out, it has over {_MOST_VALUES:,} values."
            )


def read_yaml(file: Path) -> Any:
    """A YAML file's mappings and lists, with every value as text."""
    if file.stat().st_size > _MOST_BYTES:
        raise InputError(f"{file} is over {_MOST_BYTES:,} bytes, too large for a config. Name the YAML file.")
    try:
        text = file.read_text(encoding="utf-8-sig")
        _check_size(file, text)
        return yaml.load(text, _TextLoader)
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise InputError(f"{file} is not UTF-8 text. It must be a YAML file, saved as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{file}{line}: {error.problem}. Write each `key: value` once, indent with spaces, and put "
            "text that has a colon, a bracket or a backslash in single quotes."
        ) from None


def typed(value: Any, schema: Mapping[str, Any]) -> Any:
    """`value` with its text converted to numbers, booleans and null wherever `schema` does not want text."""
    if isinstance(value, Mapping):
        other = schema.get("additionalProperties")
        properties, other = schema.get("properties", {}), other if isinstance(other, Mapping) else {}
        return {key: typed(item, properties.get(key, other)) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item, schema.get("items", {})) for item in value]
    if not isinstance(value, str):
        return value
    types = schema.get("type", [])
    if not value:
        return {} if types == "object" else None
    is_null = "null" in types and value.lower() in ("null", "~")
    if "string" in types and not is_null and "integer" not in types and "number" not in types:
        return value
    if re.fullmatch(r"[-+]?\d+(_\d+)*", value):
        return int(value)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
        return int(float(value)) if "integer" in types and float(value).is_integer() else float(value)
    return _WORDS.get(value.lower(), value)
