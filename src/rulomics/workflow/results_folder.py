"""Keeping `results/<dataset>/` the results of one study, as its inputs are now."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from rulomics.errors import InputError
from rulomics.source import WORKFLOW
from rulomics.stages import stage_of
from rulomics.stages.stage import Stage
from rulomics.stages.study import OWNER, Study

_DIGESTS = Path(".snakemake/rulomics/digests")
_FIRST_SEEN = Path(".snakemake/rulomics/first_seen")
_SNAKEMAKES_MARK = ".snakemake_timestamp"  #: in each folder that is a job's output


def contents(paths: Iterable[str | Path]) -> list[str]:
    """A digest of each of the user's files. As a parameter, it reruns a job whatever the files' dates."""
    return [_digest(Path(path).resolve()) for path in paths]


def _digest(file: Path) -> str:
    """A file is read again only if its status has changed, the time of which no program can set back."""
    status = file.stat()
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    note = _DIGESTS / hashlib.sha256(bytes(file)).hexdigest()
    with suppress(FileNotFoundError):
        noted, _, digest = note.read_text().partition("\n")
        if noted == stamp and digest.endswith("\n"):
            return digest.strip()
    digest = _sha256(file)
    _DIGESTS.mkdir(parents=True, exist_ok=True)
    note.write_text(f"{stamp}\n{digest}\n")
    return digest


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def first_seen(name: str) -> str:
    """A file as old as Snakemake's records of a data set. As an input, it reruns results that are older.

    Without its records, as when `results/` was copied alone, Snakemake would take any result for current.
    """
    _FIRST_SEEN.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (_FIRST_SEEN / name).touch(exist_ok=False)
    return str(_FIRST_SEEN / name)


def check_owner(folder: Path, file: Path) -> None:
    """Refuse to replace another YAML file's results. The project, or the unchanged file, may have moved."""
    try:
        owner = json.loads((folder / OWNER).read_bytes())
    except (FileNotFoundError, ValueError):
        if (folder / "data/dataset.json").exists() and not (folder / "data" / _SNAKEMAKES_MARK).exists():
            raise InputError(
                f"{folder} holds results that were saved from Python, which {file} would replace. Move "
                "them, or run in another folder."
            ) from None
        return
    own = _identity(file)
    has_moved = owner["sha256"] == own["sha256"] and not Path(owner["path"]).exists()
    if not (has_moved or owner["path"] == own["path"] or owner["relative"] == own["relative"]):
        raise InputError(
            f"{folder} holds the results of {owner['path']}, which {file} would replace. Rename one of the "
            f"files, run in another folder, or delete {folder}."
        )


def _identity(file: Path) -> dict[str, str]:
    is_shipped = file.parent == (WORKFLOW / "config" / "datasets").resolve()
    return {
        "path": str(file),
        "relative": file.stem if is_shipped else os.path.relpath(file),
        "sha256": _sha256(file),
    }


def start_afresh(folder: Path, file: Path) -> None:
    """Once new data has been read, remove the results of the old, and note whose the folder is."""
    _remove(folder, [*_results(folder), *_retired_figures(folder)])
    folder.mkdir(exist_ok=True)
    (folder / OWNER).write_text(json.dumps(_identity(file)), encoding="utf-8")


def remove_outdated(folder: Path, study: Study, coming: Collection[str], current: Collection[str]) -> None:
    """Remove what the study no longer makes, and what depends on a file that is `coming` to be made again.

    Snakemake would leave the first for good, and the second if the run fails or has other targets.
    `current` are files that the run counts on. All paths count from `folder`.
    """
    wanted: set[tuple[str, ...]] = set()

    @cache
    def is_outdated(file: str) -> bool:
        if not (found := stage_of(file)):
            return file in coming
        stage, wildcards = found
        wanted.add((stage.name, *wildcards.values()))
        needs = list(map(is_outdated, stage.needed(study, wildcards)))
        return file.rstrip("/") in coming or any(needs)

    def is_stale(stage: Stage, wildcards: dict[str, str]) -> bool:
        outputs = [path.format(**wildcards) for path in stage.makes]
        if outputs[0].rstrip("/") in current:
            return False
        return (stage.name, *wildcards.values()) not in wanted or is_outdated(outputs[0])

    is_outdated("report.html")
    _remove(folder, [file for file, maker in _results(folder).items() if is_stale(*maker)])


def _results(folder: Path) -> dict[str, tuple[Stage, dict[str, str]]]:
    """The files in `folder` that a stage makes, each with that stage and its wildcards."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: maker for name in names if (maker := stage_of(name))}


def _retired_figures(folder: Path) -> list[str]:
    """Those that an earlier version drew beside the report, of the results that are being replaced."""
    topics = [mark.parent for mark in folder.glob(f"figures/*/{_SNAKEMAKES_MARK}")]
    files = [
        file
        for topic in topics
        for file in (*topic.glob("*.pdf"), topic / _SNAKEMAKES_MARK, topic.with_suffix(".json"))
    ]
    return [file.relative_to(folder).as_posix() for file in files if file.is_file()]


def _remove(folder: Path, results: Collection[str]) -> None:
    for name in results:
        (folder / name).unlink()
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # it holds other results, or the user's files
                (folder / parent).rmdir()
    if "report.html" in results:
        (folder.parent / "report.html").unlink(missing_ok=True)
