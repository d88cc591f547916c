"""Which data sets a run has, and what it does with each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rulomics.config import Spec, check_config, find_dataset, load_spec, local_files
from rulomics.errors import InputError
from rulomics.evaluate.weka_install import Weka, weka_or_reason
from rulomics.methods import METHODS, RULE_METHODS

_MINING_KEYS = ("max_genes", "max_rules", "min_support", "vote")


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
        self._specs: dict[str, Spec] = {}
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
        if known := self._specs.get(file.stem):
            if known["file"] != str(file):
                raise InputError(
                    f"{known['file']} and {file} would both write results/{file.stem}. Rename one of them."
                )
            return file.stem
        spec = load_spec(source, self.config)
        _check(spec)
        self._specs[spec["name"]] = spec
        for other in filter(None, [spec.get("methylation"), *(spec.get("validate_on") or [])]):
            self.add(other)
        return spec["name"]

    def spec(self, name: str) -> Spec:
        """A data set's settings. A shipped one need not be listed, so that its files can be targets."""
        if name in self.errors:
            raise InputError(self.errors[name])
        return self._specs[name if name in self._specs else self.add(name)]

    def rule_methods(self, name: str) -> list[str]:
        return [method for method in RULE_METHODS if method in self.spec(name)["analyses"]]

    def comparators(self, name: str) -> list[str]:
        """Those asked for; else all that are installed, if there are rules to compare them with."""
        asked = self.spec(name)["comparators"]
        if asked is not None:
            return asked
        usual = [method for method in METHODS if method not in RULE_METHODS]
        return [*usual, *(["weka"] if self.has_weka(name) else [])] if self.rule_methods(name) else []

    def classifiers(self, name: str) -> list[str]:
        return self.rule_methods(name) + self.comparators(name)

    def cv(self, name: str) -> dict[str, Any]:
        """The CV's settings. `nested` always runs, and no job is left without a repeat."""
        cv = self.spec(name)["cv"]
        protocols = list(dict.fromkeys(["nested", *cv["protocols"]]))
        return {**cv, "protocols": protocols, "jobs": min(cv["jobs"], cv["repeats"])}

    def shuffle_jobs(self, name: str, method: str) -> int:
        """How many jobs share a classifier's shuffles; none is left without one."""
        spec = self.spec(name)
        return max(min(spec["cv"]["jobs"], spec["permutations"].get(method, 0)), 1)

    def selection(self, name: str) -> dict[str, Any]:
        """Those of StatBicRM's settings that select genes."""
        return {key: value for key, value in self.spec(name)["statbicrm"].items() if key not in _MINING_KEYS}

    def method_settings(self, name: str, method: str) -> dict[str, Any]:
        """Weka's learners take the genes that StatBicRM mines, and so those of its settings."""
        spec = self.spec(name)
        if method == "weka":
            return self.selection(name) | {"max_genes": spec["statbicrm"]["max_genes"]}
        return spec.get(method, {})

    def has_weka(self, name: str) -> bool:
        return isinstance(weka_or_reason(self.spec(name)["weka"]), Weka)

    def notes(self, name: str) -> list[str]:
        """What the run leaves out of its own accord."""
        spec = self.spec(name)
        if spec["comparators"] is None and self.rule_methods(name) and not self.has_weka(name):
            return [f"Weka was left out. {weka_or_reason(spec['weka'])}"]
        return []


def _check(spec: Spec) -> None:
    """What would otherwise surface as a Snakemake error, or only after long work."""
    if spec["name"] in ("papers", "report.html") or set(spec["name"]) & set("{}"):
        raise InputError(f"{spec['file']}: results/{spec['name']} cannot hold a data set. Rename the file.")
    for file in local_files(spec):
        if not file.is_file():
            raise InputError(f"{spec['file']}: there is no file {file}. Paths count from the YAML file.")
    asked = "weka" in (spec["comparators"] or []) or spec["weka"]["jar"]
    if asked and isinstance(reason := weka_or_reason(spec["weka"]), str):
        raise InputError(f"{spec['file']}: {reason}")
