"""From the arguments of `rulomics run` to Snakemake's."""

import json
import os
import re
import sys
from itertools import pairwise
from pathlib import Path

from rulomics.errors import InputError
from rulomics.source import WORKFLOW

_TAKE_YAML = ("--configfile", "--configfiles", "--profile", "--workflow-profile", "--directory", "-d")


def snakemake_command(arguments: list[str], mirror: str | None = None) -> list[str]:
    """Data sets and `mirror` become config. Snakemake keeps only its last `--config`, so all are joined."""
    datasets: list[str] = []
    settings = [f"mirror={mirror}"] if mirror else []
    rest, option = [], ""
    for word in _with_config_apart(arguments):
        if word.startswith("-"):
            option = word
            rest += [word] * (word != "--config")
        elif option == "--config" and "=" in word:
            settings.append(word)
        elif option not in _TAKE_YAML and (dataset := _dataset(word)):
            datasets.append(dataset)
        elif option == "--profile" and not Path(word).exists() and (WORKFLOW / word).is_dir():
            rest.append(str(WORKFLOW / word))
        else:
            rest.append(word)
        if not word.startswith("-") and option != "--config":
            option = ""
    settings += [f"datasets={json.dumps(datasets)}"] if datasets else []
    config = ["--config", *settings] if settings else []
    return [
        sys.executable,
        "-m",
        "snakemake",
        *_profiles(rest),
        *rest,
        *config,
        "--snakefile",
        str(WORKFLOW / "Snakefile"),
    ]


def _profiles(arguments: list[str]) -> list[str]:
    """All cores, unless the user's profile or options say otherwise."""
    if ("--profile", "none") in pairwise(arguments) or "--profile=none" in arguments:
        return ["--cores=all"]  # Snakemake allows no other profile beside `none`
    has_own = any(word.partition("=")[0] == "--profile" for word in arguments)
    usual = None if has_own else os.getenv("SNAKEMAKE_PROFILE")
    return [f"--profile={profile}" for profile in (WORKFLOW / "profiles" / "all_cores", usual) if profile]


def _with_config_apart(arguments: list[str]) -> list[str]:
    """`--config=a=1` and `-Ca=1` as `--config a=1`."""
    words: list[str] = []
    for word in arguments:
        joined = re.fullmatch(r"(?:--config=|-C)(.*)", word)
        words += ["--config", *filter(None, joined.groups())] if joined else [word]
    return words


def _dataset(word: str) -> str | None:
    if word.lower().endswith((".yaml", ".yml")):
        return str(Path(word).absolute())
    if (WORKFLOW / "config" / "datasets" / f"{word}.yaml").is_file():
        return word
    if re.fullmatch(r"(GSE|GDS)\d+", word, re.IGNORECASE):
        raise InputError(
            f"{word} needs a YAML file that names its classes. `rulomics inspect {word}` prints one."
        )
    return None
