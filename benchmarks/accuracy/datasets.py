"""The real data sets that accuracy is measured on: all at hand with 8 or more samples a class."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchmarks.harness import MIRROR
from rulomics.data.cohorts import join_cohorts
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


#: Every task with two one-colour cohorts or more: its positive class, and those cohorts.
TASKS = {
    "tb_active_latent": (
        "active",
        "GSE101705 GSE107991 GSE107992 GSE112104 GSE19439 GSE41055 GSE69581 GSE84076",
    ),
    "bladder_stage": ("invasive", "GSE37317 GSE89 stransky_u95a stransky_u95av2"),
    "breast_er": ("ER_positive", "GSE3143 expo maqc_training maqc_validation oslo2 tcga vdx"),
    "prostate_tumour": ("tumour", "welsh yu"),
    "aml_karyotype": ("inv16", "GSE13159 GSE17855 GSE6891"),
    "lcl_sex": ("male", "cheung huang montgomery pickrell"),
}


def joined_task(task: str) -> Dataset:
    case, cohorts = TASKS[task]
    folders = (MIRROR / "cohorts" / task / cohort for cohort in cohorts.split())
    parts = (
        read_dataset(
            matrix=str(folder / "matrix.tsv.gz"), samples=str(folder / "samples.tsv"), class_from="class"
        )
        for folder in folders
    )
    named = (replace(part, name=cohort) for part, cohort in zip(parts, cohorts.split(), strict=True))
    return join_cohorts(named, task, case=case)
