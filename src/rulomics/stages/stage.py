"""What a stage declares: the files that it needs and makes, its settings, and what it costs."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from rulomics.methods import RULE_METHODS
from rulomics.stages.study import Study

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles, Stored

#: What the `{names}` in a stage's files stand for.
WILDCARDS = {"method": "[^/.]+", "learner": "|".join(RULE_METHODS), "part": r"\d+"}

Made = Mapping[str, Any]  #: a path within the data set's results → what `result_files.encoded` takes


def _nothing(study: Study, **wildcards: str) -> list[str]:
    return []


@dataclass(frozen=True)
class Stage:
    """A function from some of a data set's results, and the wildcards of its files, to further results.

    It sees only the files and the settings that it declares, so a change to any that it uses reruns it.
    """

    function: Callable[..., Made]
    makes: Sequence[str]  #: paths within the data set's results; a folder ends in `/`
    needs: Callable[..., Iterable[str]] = _nothing  #: from the `Study` and the wildcards; `data` is implied
    settings: Sequence[str] | Callable[..., dict[str, Any]] = ()  #: the study's keys, or as `needs`
    reads: Callable[..., Iterable[str]] = _nothing  #: files from outside the results
    log: str = ""  #: if it has wildcards
    priority: int = 0  #: long stages with many after them go first
    local: bool = False  #: a cluster runs it on the submitting host, which has the internet
    matrices: float = 3  #: how many times it holds the matrix, for a cluster's memory
    minutes: float = 2  #: on a matrix of 100 MB

    @property
    def name(self) -> str:
        return self.function.__name__

    def wildcards(self, file: str) -> dict[str, str] | None:
        """Those with which the stage makes `file`, or None if it does not."""
        for made in self.makes:
            pattern = re.sub(r"\\{(\w+)\\}", lambda at: f"(?P<{at[1]}>{WILDCARDS[at[1]]})", re.escape(made))
            if found := re.fullmatch(pattern + ".*" * made.endswith("/"), file):
                return found.groupdict()
        return None

    def needed(self, study: Study, wildcards: Mapping[str, str]) -> list[str]:
        return list(dict.fromkeys(["data", *self.needs(study, **wildcards)]))

    def own_settings(self, study: Study, wildcards: Mapping[str, str]) -> dict[str, Any]:
        if callable(self.settings):
            return self.settings(study, **wildcards)
        return {key: study[key] for key in self.settings}

    def run(self, given: "ResultFiles", wildcards: Mapping[str, str]) -> dict[str, "Stored"]:
        from rulomics.result_files import encoded

        return {file: encoded(file, result) for file, result in self.function(given, **wildcards).items()}


def stage(*makes: str, **declared: Any) -> Callable[[Callable[..., Made]], Stage]:
    """Declare a function as the stage that `makes` some files; `declared` are fields of `Stage`."""
    return partial(Stage, makes=makes, **declared)


def within(folder: str, *files: str) -> list[str]:
    return [f"{folder}/{file}" for file in files]


def tables_and_notes(folder: str, tables: Mapping[str, Any], notes: Iterable[str]) -> dict[str, Any]:
    """The files of an analysis that has a folder of its own."""
    return {f"{folder}/{name}.tsv": table for name, table in tables.items()} | {f"{folder}/notes.txt": notes}
