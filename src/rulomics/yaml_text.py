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


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for at, (key, _) in enumerate(node.value):
            if key.value in keys[:at]:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is set twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(file: Path) -> Any:
    """A YAML file's mappings and lists, with every value as text."""
    try:
        return yaml.load(file.read_text(encoding="utf-8-sig"), _TextLoader)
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
