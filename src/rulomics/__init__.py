"""Short gene rules that classify samples, with an honest estimate of their accuracy."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use: the Snakefile and the command must start without numpy or scikit-learn.
_HOMES = {
    "CFS": "dqb.cfs",
    "DQB": "dqb.estimator",
    "Dataset": "data.dataset",
    "InputError": "errors",
    "RulePanel": "panel.estimator",
    "StatBicRM": "statbicrm.estimator",
    "closed_itemsets": "statbicrm.itemsets",
    "differential_genes": "stats.differential",
    "infer_network": "network.infer",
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
