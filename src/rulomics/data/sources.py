"""What reading a data set depends on. The Snakefile imports this, so it stays light."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rulomics.config import FILE_KEYS, Spec, dataset_keys


def local_files(spec: Mapping[str, Any]) -> list[Path]:
    """The user's files that the data set is read from."""
    return [Path(spec[key]) for key in FILE_KEYS if key in spec]


def is_remote(spec: Mapping[str, Any]) -> bool:
    """Whether reading may need a download: the data, or the symbols of a GEO file's platform."""
    name = Path(spec.get("matrix", "")).name.lower()
    is_from_geo = "series_matrix" in name or ".soft" in name
    needs_symbols = "symbols" not in spec and ("platform" in spec or is_from_geo)
    return needs_symbols or any(key in spec for key in ("geo", "url", "also_on"))


def source_spec(spec: Mapping[str, Any]) -> Spec:
    """Only the keys that reading uses, so that changing any other does not read the data again."""
    own = {key: spec[key] for key in ("name", "file", *dataset_keys()) if key in spec}
    return own | {key: spec[key] if is_remote(spec) else None for key in ("mirror", "cache")}
