"""A whole analysis in one call."""

import html
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from rulomics.config import LINK_KEYS, analysis_settings
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.methods import CLASSIFIERS
from rulomics.names import numbered
from rulomics.reading.read import read_dataset
from rulomics.result_files import ResultFiles, Stored, write_files
from rulomics.rules.frozen import FrozenModel
from rulomics.stages import stage_of
from rulomics.stages.reporting import shown_files
from rulomics.stages.study import OWNER, Study
from rulomics.stats.blocks import one_thread
from rulomics.verdict import Verdict


class Results(ResultFiles):
    """What `analyse` found. In a notebook it shows itself as the report.

    Index it with the path of any output for that table or those notes, as in `results["cv/anova.tsv"]`.

    Attributes
    ----------
    data : Dataset
        The data set as analysed.
    verdict : Verdict or None
        Whether the rules can be relied on, and why. None if no rule learner ran.
    summary : pandas.DataFrame or None
        The metrics of each classifier, as in `cv/summary.tsv`. None if none ran.
    genes : pandas.DataFrame
        Each gene's test, as in `genes.tsv`.
    models : dict of str to FrozenModel
        Each rule learner's model, learnt on all samples.
    """

    settings: Study

    @property
    def verdict(self) -> Verdict | None:
        return Verdict(**self["verdict.json"]) if "verdict.json" in self else None

    @property
    def summary(self) -> pd.DataFrame | None:
        return self["cv/summary.tsv"] if self.settings["classifiers"] else None

    @property
    def genes(self) -> pd.DataFrame:
        return self["genes.tsv"]

    @property
    def models(self) -> dict[str, FrozenModel]:
        return {learner: self[f"{learner}/model.json"] for learner in self.settings["learners"]}

    @property
    def report(self) -> str:
        """The report's HTML, which is drawn when it is first asked for."""
        self.make("report.html")
        return self["report.html"]

    def save(self, folder: str | Path) -> None:
        """Write what the workflow writes to `results/<dataset>/`, with `report.html`.

        Results that were saved in `folder` before are replaced. Any other file in it is left alone.
        """
        folder = Path(folder)
        if (folder / OWNER).exists():
            raise InputError(
                f"{folder} belongs to `rulomics run`, which would take these results for its own. Choose "
                "another folder."
            )
        self.make("report.html")
        earlier = [file for file in folder.rglob("*") if _is_output(file.relative_to(folder).as_posix())]
        if any(map(Path.is_file, earlier)) and not (folder / "data" / "dataset.json").exists():
            raise InputError(
                f"Saving would replace {earlier[0]}, which no analysis wrote. Choose another folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as draft:  # a full disk leaves the folder as it was
            write_files({file: self.files[file] for file in self if not file.startswith("../")}, Path(draft))
            for file in filter(Path.is_file, earlier):
                file.unlink()
            for file in list(filter(Path.is_file, Path(draft).rglob("*"))):
                (folder / file.relative_to(draft)).parent.mkdir(parents=True, exist_ok=True)
                file.replace(folder / file.relative_to(draft))

    def make(self, file: str) -> None:
        """Run the stage that makes `file`, after those that it needs, unless that has been done."""
        if self._under(file):
            return
        stage, wildcards = next(filter(None, [stage_of(file)]))
        needed = stage.needed(self.settings, wildcards)
        for need in needed:
            self.make(need)
        files = {name: self.files[name] for need in needed for name in self._under(need)}
        given = ResultFiles(files, stage.own_settings(self.settings, wildcards))
        with one_thread():
            self.files |= stage.run(given, wildcards)

    def _under(self, path: str) -> list[str]:
        return [file for file in self if file == path or (path.endswith("/") and file.startswith(path))]

    def __repr__(self) -> str:
        return f"Results of {self.data.name}" + (f". {self.verdict}" if self.verdict else "")

    def _repr_html_(self) -> str:
        frame = 'style="width: 100%; height: 45rem; border: 0" title="rulomics report"'
        return f'<iframe {frame} srcdoc="{html.escape(self.report)}"></iframe>'


def analyse(data: Dataset | str | Path, **settings: Any) -> Results:
    """Do in this process what the workflow does with a data set.

    Parameters
    ----------
    data : Dataset, str or path
        A data set, its YAML file, or the name of a shipped one. The settings of a YAML file hold, also for
        a data set that `read_dataset` made of it.
    **settings
        Any setting of a data set's YAML, and `mirror` and `cache`. `validate_on` and `methylation` also
        take data sets, and `comparators` any scikit-learn classifier or `Pipeline`, alone or as a pair of
        a name and itself.

    Returns
    -------
    Results

    Examples
    --------
    >>> results = analyse("golub", analyses=["panel"], cv={"repeats": 2})
    >>> print(results.verdict, results.models["panel"])
    >>> results.save("out")
    """
    if not isinstance(data, Dataset | str | Path):
        raise InputError("`analyse` needs a data set. Make one with `Dataset.from_frames` or `from_anndata`.")
    mirror = settings.get("mirror")
    data = data if isinstance(data, Dataset) else read_dataset(data, mirror)
    links = {key: settings.pop(key, data.settings.get(key)) for key in LINK_KEYS}
    comparators, estimators = _named_estimators(settings.get("comparators"))
    named: dict[str, Any] = (
        {"comparators": [name for name in comparators if name not in estimators]} if estimators else {}
    )
    asked = settings.get("permutations")  # the schema reports one that is no mapping
    shuffles = (
        {name: asked[name] for name in estimators if name in asked} if isinstance(asked, Mapping) else {}
    )
    if shuffles:
        named["permutations"] = {
            name: n for name, n in settings["permutations"].items() if name not in shuffles
        }
    checked = analysis_settings(data.settings, settings | named)
    if estimators:
        checked |= {"comparators": comparators, "permutations": checked["permutations"] | shuffles}
    files: dict[str, Stored] = {"data": data}
    for key, given in links.items():
        others = _linked(given, checked["mirror"], taken=[Path(file).parent.name for file in files])
        files |= {f"../{other.name}/data": other for other in others}
        names = [other.name for other in others]
        checked[key] = names[0] if key == "methylation" and names else names
    roles = {"covariates": data.roles.covariates, "cohort_from": data.roles.cohort_from}
    study = Study(checked | roles | {"name": data.name, "estimators": estimators})
    results = Results(files, study)
    for file in shown_files(study):
        results.make(file)
    return results


def _named_estimators(comparators: Any) -> tuple[list[str], Mapping[str, Any]]:
    """The comparators' names, and the estimators among them."""
    if not isinstance(comparators, list | tuple):
        return [], {}
    pairs = [
        (entry, None)
        if isinstance(entry, str)
        else entry
        if isinstance(entry, tuple)
        else (type(entry).__name__, entry)
        for entry in comparators
    ]
    names = [name for name, _ in pairs]
    for name, estimator in pairs:
        if estimator is not None and (
            names.count(name) > 1 or name in CLASSIFIERS or not name.isidentifier()
        ):
            raise InputError(
                f"The comparator {name!r} needs a name of its own, in letters, digits and underscores. "
                "Give it as a pair, such as ('logistic', LogisticRegression())."
            )
    return names, {name: estimator for name, estimator in pairs if estimator is not None}


def _linked(given: Any, mirror: str | None, taken: list[str]) -> list[Dataset]:
    """One data set or several, read if need be, under names that are not `taken`."""
    entries = given if isinstance(given, list | tuple) else [] if given is None else [given]
    others = [entry if isinstance(entry, Dataset) else read_dataset(entry, mirror) for entry in entries]
    names = numbered([*taken, *(other.name for other in others)])[len(taken) :]
    return [replace(other, name=name) for other, name in zip(others, names, strict=True)]


def _is_output(file: str) -> bool:
    return file in ("data/values.npy", "data/dataset.json") or stage_of(file) is not None
