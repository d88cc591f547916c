"""Short gene rules that classify samples, with an honest estimate of their accuracy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rulomics.analysis import Results as Results
    from rulomics.analysis import analyse as analyse
    from rulomics.data.cohorts import join_cohorts as join_cohorts
    from rulomics.data.dataset import Dataset as Dataset
    from rulomics.dqb.cfs import CFS as CFS
    from rulomics.dqb.dqb import DQB as DQB
    from rulomics.errors import InputError as InputError
    from rulomics.evaluate.cross_validation import Evaluation as Evaluation
    from rulomics.network.infer import infer_network as infer_network
    from rulomics.panel.rule_panel import RulePanel as RulePanel
    from rulomics.reading.read import read_dataset as read_dataset
    from rulomics.rules.frozen import load_model as load_model
    from rulomics.statbicrm.itemsets import closed_itemsets as closed_itemsets
    from rulomics.statbicrm.statbicrm import StatBicRM as StatBicRM
    from rulomics.stats.differential import differential_genes as differential_genes
    from rulomics.unified.framework import unified_genes as unified_genes

# Imported on first use: the Snakefile and the command must start without numpy or scikit-learn.
_HOMES = {
    "CFS": "dqb.cfs",
    "DQB": "dqb.dqb",
    "Dataset": "data.dataset",
    "Evaluation": "evaluate.cross_validation",
    "InputError": "errors",
    "Results": "analysis",
    "RulePanel": "panel.rule_panel",
    "StatBicRM": "statbicrm.statbicrm",
    "analyse": "analysis",
    "closed_itemsets": "statbicrm.itemsets",
    "differential_genes": "stats.differential",
    "infer_network": "network.infer",
    "join_cohorts": "data.cohorts",
    "load_model": "rules.frozen",
    "read_dataset": "reading.read",
    "unified_genes": "unified.framework",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulomics' has no attribute {name!r}")
    return getattr(import_module(f"rulomics.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
