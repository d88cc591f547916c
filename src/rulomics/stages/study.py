"""What is to be done with one data set."""

from collections.abc import Mapping
from typing import Any

from rulomics.errors import InputError
from rulomics.evaluate.weka_install import weka_or_reason
from rulomics.methods import METHODS, RULE_METHODS, SIGNATURE

_MINING_KEYS = ("max_genes", "max_rules", "min_support", "vote")


class Study(dict[str, Any]):
    """A data set's checked settings, with what they leave open decided.

    The keys that link to other data sets hold those data sets' names. It has these keys of its own:
    `learners`, the rule learners that run; `classifiers`, those and all their rivals; `selection`, those of
    StatBicRM's settings that select genes; and `left_out`, sentences on what is skipped unasked.
    """

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings, left_out=[])
        cv = self["cv"]
        protocols = list(dict.fromkeys(["nested", *cv["protocols"]]))
        self["cv"] = cv | {"protocols": protocols}
        self["learners"] = [method for method in RULE_METHODS if method in self["analyses"]]
        self["comparators"] = self._comparators()
        self["classifiers"] = self["learners"] + self["comparators"] + self._baselines()
        self["selection"] = {
            key: self["statbicrm"][key] for key in self["statbicrm"] if key not in _MINING_KEYS
        }

    def _comparators(self) -> list[str]:
        """Those asked for; else all that are installed, if there are rules to compare them with."""
        asked, weka = self["comparators"], weka_or_reason(self["weka"])
        if isinstance(weka, str) and ("weka" in (asked or []) or self["weka"]["jar"]):
            raise InputError(weka)
        if asked is not None or not self["learners"]:
            return asked or []
        usual = [method for method in METHODS if method not in RULE_METHODS]
        if isinstance(weka, str):
            self["left_out"].append(f"Weka was left out. {weka}")
            return usual
        return [*usual, "weka"]

    def _baselines(self) -> list[str]:
        """The covariates, alone and with the panel, and the published signatures."""
        has_covariates = bool(self.get("covariates") and self["learners"])
        both = has_covariates and "panel" in self["learners"]
        signatures = [SIGNATURE + name for name in self["signatures"]]
        return ["clinical"] * has_covariates + ["panel_clinical"] * both + signatures

    def linked(self, key: str) -> list[str]:
        """The paths, from this data set's results, of the data sets that `key` names."""
        names = self.get(key) or []
        return [f"../{name}/data" for name in dict.fromkeys([names] if isinstance(names, str) else names)]

    def models(self) -> list[str]:
        return [f"{learner}/model.json" for learner in self["learners"]]
