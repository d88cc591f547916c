"""Finding Weka, which is optional."""

import re
import shutil
import subprocess
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rulomics.errors import InputError
from rulomics.methods import WEKA_LEARNERS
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
    """The jar named, else `envs/weka.jar`, else Debian's. Raises `InputError` if it or Java won't do."""
    places = [Path(jar)] if jar else JARS
    found = next(filter(Path.is_file, places), None)
    if found is None:
        raise InputError(f"Weka was not found at {' or '.join(map(str, places))}. {_REMEDY}")
    program = shutil.which(java)
    if program is None:
        raise InputError(f"Weka needs Java, and the program {java!r} was not found. {_REMEDY}")
    if fault := _unsuitable(found, program):
        raise InputError(f"{fault} {_REMEDY}")
    return Weka(str(found), program)


@cache
def _unsuitable(jar: Path, java: str) -> str:
    """Why the learners would not run, so that this is known before any work is done."""
    try:
        with zipfile.ZipFile(jar) as archive:
            classes = set(archive.namelist())
    except zipfile.BadZipFile:
        return f"{jar} is not a jar file."
    if absent := [name for name in WEKA_LEARNERS if f"weka/classifiers/rules/{name}.class" not in classes]:
        return f"{jar} lacks {', '.join(absent)}, which Weka 3.6 has and later versions do not."
    modules = subprocess.run([java, "--list-modules"], capture_output=True, check=False).stdout
    compiler = re.search(rb"^jdk\.compiler@(\d+)", modules, re.MULTILINE)
    return "" if compiler and int(compiler[1]) >= 11 else f"{java} is not Java 11 or later with its compiler."


def weka_or_reason(settings: Mapping[str, Any]) -> Weka | str:
    """For the config's `weka` section: where Weka is, or why it cannot run."""
    try:
        return find_weka(**settings)
    except InputError as error:
        return str(error)
