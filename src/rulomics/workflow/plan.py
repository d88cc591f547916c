"""Which data sets a run has, and what it does with each."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from rulomics.biology.library_names import LIBRARIES
from rulomics.config import (
    LINK_KEYS,
    Spec,
    check_config,
    find_dataset,
    is_remote,
    load_spec,
    local_files,
    source_spec,
)
from rulomics.errors import InputError
from rulomics.stages.reporting import CHAPTER
from rulomics.stages.stage import Stage
from rulomics.stages.study import Study
from rulomics.workflow.results_folder import check_owner, contents, remove_outdated


class Plan:
    """The checked settings of the listed data sets and of those that they name.

    Bad settings raise `InputError` at once. If other data sets are sound, the error is kept in `errors`
    instead. That data set's first job ends with it, so `--keep-going` decides what becomes of the others.
    """

    def __init__(self, config: Mapping[str, Any], started_in: str | Path) -> None:
        config = check_config(config)
        self._started_in = Path(started_in)
        jar = config["weka"]["jar"] and self.locate(config["weka"]["jar"])
        self.config = {
            **config,
            "mirror": self._mirror(config["mirror"]),
            "weka": config["weka"] | {"jar": jar},
        }
        self._studies: dict[str, Study] = {}
        self.errors: dict[str, str] = {}
        self.listed: list[str] = []
        for source in config["datasets"]:
            try:
                name = self.add(self.locate(source))
            except InputError as error:
                name = Path(source).stem
                self.errors[name] = str(error)
            if name not in self.listed:
                self.listed.append(name)
        if len(self.errors) == len(self.listed):
            raise InputError("\n".join(self.errors.values()))

    def locate(self, path: str) -> str:
        """A path counts from the working directory or, failing that, from where Snakemake was started."""
        outside = self._started_in / path
        return str(outside) if not Path(path).exists() and outside.exists() else path

    def _mirror(self, mirror: str | None) -> str | None:
        if not mirror or "://" in mirror:
            return mirror
        folder = Path(self.locate(mirror)).expanduser().resolve()
        if not folder.is_dir():
            raise InputError(f"The mirror {folder} is not a folder. Correct `mirror`, or leave it out.")
        return str(folder)

    def add(self, source: str) -> str:
        """Take in a shipped name or a YAML file, and return the data set's name."""
        file = find_dataset(source).resolve()
        if known := self._studies.get(file.stem):
            if known["file"] != str(file):
                raise InputError(
                    f"{known['file']} and {file} would both write results/{file.stem}. Rename one of them."
                )
            return file.stem
        spec = load_spec(source, self.config)
        _check(spec)
        check_owner(Path("results", spec["name"]), file)
        if wanted := spec["enrichment"]["gene_sets"]:
            located = [entry if entry in LIBRARIES else self.locate(entry) for entry in wanted]
            spec["enrichment"] = spec["enrichment"] | {"gene_sets": located}
        try:
            study = self._studies[spec["name"]] = Study(spec)
        except InputError as error:
            raise InputError(f"{spec['file']}: {error}") from None
        for key in filter(spec.get, LINK_KEYS):
            study[key] = self.add(spec[key]) if isinstance(spec[key], str) else list(map(self.add, spec[key]))
        return spec["name"]

    def study(self, name: str) -> Study:
        """A data set's settings. A shipped one need not be listed, so that its files can be targets."""
        if name in self.errors:
            raise InputError(self.errors[name])
        return self._studies[name if name in self._studies else self.add(name)]

    def source(self, name: str) -> dict[str, Any]:
        """The settings that reading depends on, or the error that keeps the data set from being read."""
        return {"error": self.errors[name]} if name in self.errors else source_spec(self.study(name))

    def source_files(self, name: str) -> list[str]:
        """The user's files that the data set is read from."""
        return [] if name in self.errors else list(map(str, local_files(self.study(name))))

    def downloads(self, name: str) -> list[str]:
        return [f"results/{name}/.fetched"] if name not in self.errors and is_remote(self.study(name)) else []

    def needed(self, stage: Stage, dataset: str, **wildcards: str) -> list[str]:
        """The results that one of a stage's jobs reads."""
        files = stage.needed(self.study(dataset), wildcards)
        return [os.path.normpath(f"results/{dataset}/{file}") for file in files]

    def own_contents(self, stage: Stage, dataset: str, **wildcards: str) -> list[str]:
        """Digests of the user's files that it reads."""
        return contents(stage.reads(self.study(dataset), **wildcards))

    def settings(self, stage: Stage, dataset: str, **wildcards: str) -> dict[str, Any]:
        return stage.own_settings(self.study(dataset), wildcards)

    def remove_outdated(self, coming: Collection[str], current: Collection[str]) -> None:
        """Before a run makes the files `coming`. A job that reads the data again does this on success."""
        for name, study in self._studies.items():
            folder = Path("results", name)
            if f"{folder}/data" in current:
                within = ({os.path.relpath(file, folder) for file in files} for files in (coming, current))
                remove_outdated(folder, study, *within)

    def sections(self) -> list[str]:
        """Of the report. A data set with bad settings has none; its first job, which says why, stands in."""
        return [
            f"results/{name}/{file}"
            for name in self.listed
            for file in (["data"] if name in self.errors else [CHAPTER])
        ]


def _check(spec: Spec) -> None:
    """What would otherwise surface as a Snakemake error, or only after long work."""
    if spec["name"] in ("papers", "report.html") or set(spec["name"]) & set("{}"):
        raise InputError(f"{spec['file']}: results/{spec['name']} cannot hold a data set. Rename the file.")
    for file in local_files(spec):
        if not file.is_file():
            raise InputError(f"{spec['file']}: there is no file {file}. Paths count from the YAML file.")
