"""What is to be done with one data set."""

from collections.abc import Mapping
from typing import Any

from rulomics.evaluate.weka_install import find_weka, weka_or_reason
from rulomics.methods import BALANCED, METHODS, RULE_METHODS, SIGNATURE, title
from rulomics.words import joined

USABLE = ("cv/usable_genes.tsv", "cv/usable_genes.txt")
_POOLED = (
    "statbicrm",
    "dqb",
    "weka",
)  # these would take a difference between cohorts for one between classes
_MINING_KEYS = ("max_genes", "max_rules", "min_support", "vote")

OWNER = ".study.json"  #: in a folder of results, it says which YAML file the workflow made them of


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
        if self.has_cohorts:
            self._leave_out_pooled()
        self["learners"] = [method for method in RULE_METHODS if method in self["analyses"]]
        self["comparators"] = self._comparators()
        self["classifiers"] = self["learners"] + self["comparators"] + self._baselines()
        if "panel" in self["learners"] and (self["panel"]["sensitivity"] or self["panel"]["specificity"]):
            self["classifiers"].insert(len(self["learners"]), BALANCED)
            self["permutations"] = self["permutations"] | {
                "panel": 0,
                BALANCED: self["permutations"]["panel"],
            }
        self["selection"] = {
            key: self["statbicrm"][key] for key in self["statbicrm"] if key not in _MINING_KEYS
        }

    @property
    def has_cohorts(self) -> bool:
        return bool(self.get("cohorts") or self.get("cohort_from"))

    def _leave_out_pooled(self) -> None:
        asked = [*self["analyses"], *(self["comparators"] or []), *["dqb"] * self["loocv"]["enabled"]]
        if pooled := [title(name) for name in _POOLED if name in asked]:
            self["left_out"].append(
                f"Left out, for they cannot allow for cohorts: {joined(pooled)}. Run them on one cohort."
            )
        self["analyses"] = [name for name in self["analyses"] if name not in _POOLED]
        self["comparators"] = self["comparators"] and [
            name for name in self["comparators"] if name not in _POOLED
        ]
        self["loocv"], self["cv"] = self["loocv"] | {"enabled": False}, self["cv"] | {"repeats": 1}

    def _comparators(self) -> list[str]:
        """Those asked for; else all that are installed, if there are rules to compare them with."""
        asked, usual = self["comparators"], [method for method in METHODS if method not in RULE_METHODS]
        if "weka" in (asked or []) or self["weka"]["jar"]:
            find_weka(**self["weka"])
        if asked is not None or not self["learners"]:
            return asked or []
        if self.has_cohorts:
            return usual
        if isinstance(weka := weka_or_reason(self["weka"]), str):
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

    def usable_genes(self) -> list[str]:
        """The files that say which genes classifiers may use; none if they may use all."""
        is_limited = self.get("validate_on") or any(names is not None for names in self["genes"].values())
        return list(USABLE) if is_limited else []

    def models(self) -> list[str]:
        return [f"{learner}/model.json" for learner in self["learners"]]
