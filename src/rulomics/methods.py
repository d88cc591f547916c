"""The table of classifiers. A line here gives an estimator CV, saving, prediction and the report."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Method:
    title: str
    module: str
    estimator: str
    size: str = ""  #: the estimator's parameter that bounds how many genes it uses
    sizes: tuple[int, ...] = ()  #: that parameter's values in the plot of accuracy against size


#: Rule learners, in the order of the report.
RULE_METHODS = {
    "panel": Method(
        "Rule panel", "rulomics.panel.rule_panel", "RulePanel", "max_genes", (2, 4, 6, 10, 20, 40)
    ),
    "statbicrm": Method("StatBicRM", "rulomics.statbicrm.statbicrm", "StatBicRM", "max_genes", (4, 10, 40)),
    "dqb": Method("DQB", "rulomics.dqb.dqb", "DQB", "items", (1, 2, 3)),
}
METHODS = RULE_METHODS | {
    "svm": Method("Linear SVM", "rulomics.evaluate.comparators", "LinearSVM"),
    "forest": Method("Random forest", "rulomics.evaluate.comparators", "Forest"),
    "lasso": Method("Lasso", "rulomics.evaluate.comparators", "Lasso"),
    "ktsp": Method("k-TSP", "rulomics.evaluate.comparators", "TopScoringPairs"),
}
SIZE_REPEATS = 2  #: how many repeats of the CV each of a method's `sizes` gets
WEKA_LEARNERS = ("ConjunctiveRule", "DecisionTable", "JRip", "OneR", "PART", "Ridor")
CLASSIFIERS = (*METHODS, "weka")  #: all that a config can name
#: Those that `covariates` bring.
CLINICAL = {"clinical": "Covariates alone", "panel_clinical": "Panel and covariates"}
#: The panel without its target sensitivity or specificity, which would hide how well it parts the classes.
BALANCED = "panel_balanced"
SIGNATURE = "signature_"  #: before the name of each of `signatures`


def make_estimator(name: str, settings: Mapping[str, Any], seed: int) -> Any:
    """An unfitted estimator; `settings` is its section of the config."""
    method = METHODS[name]
    return getattr(import_module(method.module), method.estimator)(**settings, random_state=seed)


def title(name: str) -> str:
    """A method's name for readers."""
    if name == BALANCED:
        return "Rule panel without its target"
    if name.startswith(SIGNATURE):
        return f"Signature {name.removeprefix(SIGNATURE)}"
    return METHODS[name].title if name in METHODS else CLINICAL.get(name, name.replace("weka_", "Weka "))
