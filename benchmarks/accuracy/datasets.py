"""The real data sets that accuracy is measured on: all at hand with 8 or more samples a class."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import MIRROR
from rulomics.data.dataset import Dataset
from rulomics.reading.read import build_dataset, read_dataset

SHIPPED = ("golub", "colon", "leukaemia1", "leukaemia2", "lung", "lymphoma", "srbct", "mll", "gse10245")

_MATCHED = MIRROR / "matched"
# The cell lines' microsatellite status is model-labelled.
_CELL_LINES = {"samples": str(_MATCHED / "crc_samples.tsv"), "class_from": "class", "case": "MSI"}
OTHERS: dict[str, dict[str, Any]] = {
    "gse55235": {
        "geo": "GSE55235",
        "class_from": "disease state",
        "classes": {"healthy": "healthy control", "RA": "rheumatoid arthritis", "OA": {"pattern": "osteo"}},
        "case": "RA",
    },
    "gse14520": {
        "geo": "GSE14520",
        "platform": "GPL571",
        "class_from": "tissue",
        "classes": {"tumour": "Liver Tumor Tissue", "non-tumour": "Liver Non-Tumor Tissue"},
        "group_from": "source",
        "group_pattern": r"LCS-\d+",
    },
    # The two halves of one study, each as 17 samples without their pairing.
    "gds507": {"geo": "GDS507", "class_from": "disease state", "group_from": None},
    "gse781": {
        "geo": "GSE781",
        "platform": "GPL96",
        "class_from": "source",
        "classes": {"RCC": {"pattern": "Carcinoma tissue"}, "normal": {"pattern": "normal tissue"}},
    },
    "crc_expression": {"matrix": str(_MATCHED / "crc_expression.csv.gz"), **_CELL_LINES},
    "crc_methylation": {
        "matrix": str(_MATCHED / "crc_methylation.csv.gz"),
        "kind": "methylation",
        **_CELL_LINES,
    },
}


def real_dataset(name: str) -> Dataset:
    if name in SHIPPED:
        return read_dataset(name, MIRROR)
    return build_dataset({"name": name, "file": name, "mirror": MIRROR, **OTHERS[name]})


def real_datasets() -> Iterator[Dataset]:
    return map(real_dataset, [*SHIPPED, *OTHERS])
