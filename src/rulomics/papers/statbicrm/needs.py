"""The data sets of Maulik et al. 2015, and the gene sets that its Tables 12 to 15 use."""

from typing import Any

DATASETS: dict[str, dict[str, Any]] = {
    "gse10245": {},
    "gse31699_expression": {},
    "gse31699_methylation": {"transform": "none"},
    "ds4": {},
}
LIBRARIES = ("kegg", "go_bp", "go_cc", "go_mf")
