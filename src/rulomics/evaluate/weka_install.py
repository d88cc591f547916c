"""Finding Weka, which is optional."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulomics.errors import InputError
from rulomics.source import WORKFLOW

JARS = (WORKFLOW / "envs" / "weka.jar", Path("/usr/share/java/weka.jar"))
_REMEDY = (
    "Install it with `sudo apt-get install weka`; or install Java 11 or later (envs/weka.yaml has it) "
    "and name Weka 3.6's jar in the config, as `weka: {jar: /path/to/weka.jar}`."
)


@dataclass(frozen=True)
class Weka:
    jar: str
    java: str


def find_weka(jar: str | None = None, java: str = "java", **_others: object) -> Weka:
    """The jar named, else `envs/weka.jar`, else Debian's. Raises `InputError` if it or Java is missing."""
    places = [Path(jar)] if jar else JARS
    found = next(filter(Path.is_file, places), None)
    if found is None:
        raise InputError(f"Weka was not found at {' or '.join(map(str, places))}. {_REMEDY}")
    program = shutil.which(java)
    if program is None:
        raise InputError(f"Weka needs Java, and the program {java!r} was not found. {_REMEDY}")
    return Weka(str(found), program)


def weka_or_reason(settings: Mapping[str, Any]) -> Weka | str:
    """For the config's `weka` section: where Weka is, or why it cannot run."""
    try:
        return find_weka(**settings)
    except InputError as error:
        return str(error)
