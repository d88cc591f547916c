"""Which genes of a data set a network predicts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rulomics.arrays import Ints
from rulomics.data.dataset import Dataset
from rulomics.errors import InputError
from rulomics.network.edges import Targets
from rulomics.stats.ranking import best_genes

_CANDIDATES_PER_TARGET = 20


def best_targets(data: Dataset, count: int, once: bool = False) -> Targets:
    """The genes that best separate the classes and have a cut, with one probe for each symbol."""
    candidates = best_genes(data.values, data.labels, _CANDIDATES_PER_TARGET * count)
    cut = Targets.of(data.values, data.labels, candidates, once)
    return cut.take(np.flatnonzero(~pd.Index(data.gene_names[cut.columns]).duplicated())[:count])


def named_columns(data: Dataset, names: Sequence[str]) -> Ints:
    """The columns of gene ids or symbols. A symbol stands for all its probes."""
    symbols = pd.Series(data.symbols).str.split(" /// ").explode()
    known = pd.concat([pd.Series(data.genes), symbols[symbols != ""]])
    known = known[known.isin(names)]
    if absent := [name for name in names if name not in set(known)]:
        raise InputError(
            f"{data.name}: network.targets: no gene has the id or symbol {', '.join(absent)}. "
            "Spell them as the columns gene and symbol of genes.tsv do."
        )
    return pd.unique(np.concatenate([known.index[known == name] for name in names]))
