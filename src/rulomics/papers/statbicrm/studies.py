"""The paper's four data sets, and how it analyses each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulomics.data.dataset import Dataset
from rulomics.papers.setup import two_classes


@dataclass(frozen=True)
class Study:
    label: str
    settings: dict[str, Any]
    genes_table: str
    accuracy_table: str
    rules_table: str = ""  #: none for artificial data, whose genes mean nothing
    terms_file: str = ""

    @property
    def literal(self) -> dict[str, Any]:
        """The settings with the paper's Pearson test."""
        return {**self.settings, "pearson": "classes"}


# The paper's counts of DS2 to DS4 leave no room for a variance filter.
_UNFILTERED = {"p_value": 0.05, "variance_filter": 0.0}
STUDIES = {
    "gse10245": Study("DS1", {"p_value": 1e-4}, "table_02", "table_06", "table_13", "file_S1"),
    "gse31699_expression": Study("DS2", _UNFILTERED, "table_03", "table_07", "table_14", "file_S2"),
    "gse31699_methylation": Study("DS3", _UNFILTERED, "table_04", "table_08", "table_15", "file_S3"),
    "ds4": Study("DS4", _UNFILTERED, "table_05", "table_09"),
}
HALVES = ("gse31699_expression", "gse31699_methylation")


def prepared(datasets: Mapping[str, Dataset | str]) -> dict[str, Dataset | str]:
    """Each study's data, or why there is none. DS2 and DS3 are cut down to the genes that both have."""
    ready = {name: two_classes(datasets[name]) for name in STUDIES}
    first, second = (ready[name] for name in HALVES)
    if isinstance(first, Dataset) and isinstance(second, Dataset):
        shared = np.intersect1d(first.gene_names, second.gene_names)
        for name, data in zip(HALVES, (first, second), strict=True):
            means = data.X.T.groupby(data.gene_names).mean().loc[shared].T.to_numpy()
            on_shared = replace(data, values=means, genes=shared, symbols=shared)
            ready[name] = on_shared if len(shared) else "The two halves of GSE31699 share no gene symbol."
    return ready
