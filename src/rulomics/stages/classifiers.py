"""Making the classifier that a config names. Here alone do some differ from a plain estimator.

StatBicRM's CV, its runs at other sizes and Weka's learners all start from the genes that StatBicRM's tests
select in each fold, so one stage selects them for all three.
"""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rulomics.methods import CLINICAL, SIGNATURE, make_estimator
from rulomics.stages.study import Study

if TYPE_CHECKING:
    from rulomics.evaluate.cross_validation import Classifier
    from rulomics.result_files import ResultFiles

SELECTED = "cv/parts/selected.{part}.npz"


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
    return {"own": study.get(method.removesuffix("_clinical"), {})}


def make_classifier(given: "ResultFiles", method: str) -> "Classifier":
    """From the settings of `classifier_settings` and the seed, and the files of `classifier_needs`."""

    from rulomics.evaluate.cross_validation import Classifier

    settings, seed = given.settings, given.settings["seed"]
    if "estimator" in settings:
        return Classifier.of(settings["estimator"], method, seed)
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
