"""Writes weka_cfs.tsv: the columns, from 0, that Weka 3.6.14's CFS selects on the DQB paper's data sets.

Run `python -m tests.dqb.reference.make` in the repository. It takes about eight minutes.
"""

from pathlib import Path

import pandas as pd

from benchmarks.speed.cfs import paper_dataset, weka_genes
from rulomics.papers.catalogue import PAPERS
from rulomics.tables import write_table

rows = [
    (data.name, " ".join(map(str, weka_genes(data.values, data.labels))))
    for data in map(paper_dataset, PAPERS["dqb"].datasets)
]
write_table(pd.DataFrame(rows, columns=["dataset", "columns"]), Path(__file__).with_name("weka_cfs.tsv"))
