"""What each paper's `regenerate(datasets, setup)` is given.

`datasets` holds those of the paper's `needs.DATASETS`, or for each a sentence on why it cannot be had.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rulomics.biology.gene_sets import Library
from rulomics.data.dataset import Dataset
from rulomics.evaluate.weka_install import Weka


@dataclass(frozen=True)
class Setup:
    reduced: bool = False  #: far less effort than the paper, for testing
    seed: int = 0
    weka: Weka | str = "Weka was not given."  #: or why there is none
    libraries: Sequence[Library] = ()  #: those of `needs.LIBRARIES` that can be had


def two_classes(data: Dataset | str) -> Dataset | str:
    """The data, or why a paper on two classes cannot use it."""
    if isinstance(data, str) or len(data.class_names) == 2:
        return data
    return f"The paper compares two classes and {data.name} has {len(data.class_names)}; set `classes`."
