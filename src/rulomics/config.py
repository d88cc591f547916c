"""The run's config and the data sets' YAML files, checked against their schemas."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from rulomics.errors import InputError
from rulomics.source import WORKFLOW

CONFIG = WORKFLOW / "config"
_RUN_KEYS = ("datasets", "papers")
_PATH_KEYS = ("matrix", "samples")

Spec = dict[str, Any]


def load_defaults() -> dict[str, Any]:
    """The shipped `config/config.yaml`."""
    return _read_yaml(CONFIG / "config.yaml")


def check_config(config: Mapping[str, Any]) -> None:
    """Raise `InputError` unless the run's config fits its schema."""
    _check(config, "config", "the config")


def find_dataset(name: str | Path) -> Path:
    """The YAML file of a shipped data set, or the path given."""
    shipped = CONFIG / "datasets" / f"{name}.yaml"
    return shipped if shipped.is_file() else Path(name)


def load_spec(name: str | Path, config: Mapping[str, Any] | None = None) -> Spec:
    """A data set's YAML laid over the run's settings, with its `name`, its `file` and absolute paths."""
    file = find_dataset(name).resolve()
    own = _read_yaml(file)
    _check(own, "dataset", str(file))
    own |= {key: str(file.parent / own[key]) for key in _PATH_KEYS if key in own}
    settings = _merge(load_defaults(), config or {})
    shared = {key: value for key, value in settings.items() if key not in _RUN_KEYS}
    return _merge(shared, own) | {"name": file.stem, "file": str(file)}


def _merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both else value
    return merged


def _read_yaml(file: Path) -> dict[str, Any]:
    return yaml.safe_load(file.read_bytes())


@cache
def _schema(name: str) -> dict[str, Any]:
    """A file's own keys, the settings that both files may hold, and one section per analysis."""
    schema = _read_yaml(CONFIG / "schemas" / f"{name}.yaml")
    schema["properties"] |= _read_yaml(CONFIG / "schemas" / "settings.yaml")["properties"]
    sections = sorted((CONFIG / "schemas" / "sections").glob("*.yaml"))
    schema["properties"] |= {file.stem: _read_yaml(file) for file in sections}
    return schema


def _check(values: Mapping[str, Any], schema: str, where: str) -> None:
    for error in jsonschema.Draft202012Validator(_schema(schema)).iter_errors(values):
        raise InputError(f"{where}: {error.json_path}: {error.message}")
