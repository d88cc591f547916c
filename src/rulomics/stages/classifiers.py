"""Making the classifier that a config names. Here alone do some differ from a plain estimator.

StatBicRM's CV, its runs at other sizes and Weka's learners all start from the genes that StatBicRM's tests
select in each fold, so one stage selects them for all three.
"""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulomics.methods import BALANCED, CLINICAL, SIGNATURE, make_estimator
from rulomics.stages.stage import Made, stage
from rulomics.stages.study import USABLE, Study

if TYPE_CHECKING:
    from rulomics.data.dataset import Dataset
    from rulomics.evaluate.cross_validation import Classifier
    from rulomics.result_files import ResultFiles

SELECTED = "cv/parts/selected.{part}.npz"


@stage(
    *USABLE,
    needs=lambda study: study.linked("validate_on"),
    reads=lambda study: [
        names for names in study["genes"].values() if isinstance(names, str) and Path(names).is_file()
    ],
    settings=["genes"],
    priority=3,
    matrices=0,
)
def usable_genes(given: "ResultFiles") -> Made:
    from rulomics.data.usable_genes import usable_genes
    from rulomics.formats.gene_lists import read_gene_list

    lists = {
        key: read_gene_list(Path(names)) if isinstance(names, str) else names
        for key, names in given.settings["genes"].items()
    }
    cohorts = [given[file] for file in given if file.endswith("/data")]
    columns, notes = usable_genes(given.data, lists["only"], lists["exclude"], cohorts)
    return dict(zip(USABLE, (given.data.gene_table.iloc[columns].reset_index(), notes), strict=True))


def classifiers_data(given: "ResultFiles", method: str = "") -> "Dataset":
    """The data set on the genes that classifiers may use. A published signature keeps its own."""
    if USABLE[0] not in given or method.startswith(SIGNATURE):
        return given.data
    return given.data.take(columns=given.data.gene_table.index.get_indexer(given[USABLE[0]]["gene"]))


def classifier_needs(method: str, parts: Iterable[int]) -> list[str]:
    """What the classifier reads for the folds of some `parts` of the CV."""
    return [SELECTED.format(part=part) for part in parts if method in ("statbicrm", "weka")]


def classifier_settings(study: Study, method: str) -> dict[str, Any]:
    if method == "weka":
        return {
            "own": study["selection"] | {"max_genes": study["statbicrm"]["max_genes"]},
            "weka": study["weka"],
        }
    if method in study.get("estimators", {}):
        return {"estimator": study["estimators"][method]}
    if method.startswith(SIGNATURE):
        return {"own": study["signatures"][method.removeprefix(SIGNATURE)]}
    if method in (BALANCED, "panel_clinical"):
        return {"own": study["panel"] | {"sensitivity": None, "specificity": None}}
    return {"own": study.get(method, {})}


def make_classifier(given: "ResultFiles", method: str) -> "Classifier":
    """From the settings of `classifier_settings` and the seed, and the files of `classifier_needs`."""

    from rulomics.evaluate.cross_validation import Classifier

    settings, seed = given.settings, given.settings["seed"]
    if "estimator" in settings:
        return Classifier.of(settings["estimator"], method, seed)
    if method == BALANCED:
        return Classifier(method, make_estimator("panel", settings["own"], seed))
    if method in CLINICAL or method.startswith(SIGNATURE):
        from rulomics.evaluate.baselines import Clinical, Signature

        if method in CLINICAL:
            panel = make_estimator("panel", settings["own"], seed) if method == "panel_clinical" else None
            return Clinical(method, panel, seed=seed)
        return Signature(method, None, genes=settings["own"])
    if method == "weka":
        from rulomics.evaluate.weka_install import find_weka
        from rulomics.evaluate.weka_rules import WekaRules

        made: Classifier = WekaRules.on(
            find_weka(**settings["weka"]),
            settings["own"],
            seed,
            settings["weka"]["genes"],
            settings["weka"]["balanced"],
        )
    else:
        made = Classifier.named(method, settings["own"], seed)
    selected = ChainMap(*(given[file] for file in given if file.endswith(".npz")))
    return replace(made, prepared={fold: {"select": columns} for fold, columns in selected.items()})
