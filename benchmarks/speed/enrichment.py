"""Enrichment beside gseapy's `enrich`, from the same GMT file and on the same background."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import gseapy
import numpy as np
import pandas as pd

from benchmarks.harness import MIRROR, Timing, timed
from rulomics import read_dataset
from rulomics.biology.gene_sets import read_gmt
from rulomics.biology.libraries import gather_libraries
from rulomics.biology.overrepresentation import Background
from rulomics.stats.ranking import best_genes


def run() -> Iterator[Timing]:
    data = read_dataset("gse10245", mirror=MIRROR)
    best = data.symbols[best_genes(data.values, data.labels, 2000)]
    with tempfile.TemporaryDirectory() as folder:
        for name in gather_libraries(["reactome", "go_bp"], Path(folder), mirror=MIRROR)[0]["library"]:
            file = Path(folder) / f"{name}.gmt"
            measured = (
                pd.Index(data.symbols)
                .intersection(read_gmt(file).symbols.to_pylist())
                .drop("", errors="ignore")
            )
            genes = pd.Index(best).intersection(measured, sort=False)
            yield _compare(file, measured, [genes[:30]], "30 genes")
            yield _compare(file, measured, [genes[:500]], "500 genes")
            yield _compare(
                file, measured, [genes[at : at + 50] for at in range(0, 500, 50)], "10 lists of 50"
            )


def _compare(file: Path, measured: pd.Index, lists: list[pd.Index], case: str) -> Timing:
    def ours() -> list[pd.DataFrame]:
        background = Background.of(read_gmt(file), measured, min_size=1, max_size=None)
        return [background.test(measured.get_indexer(genes)) for genes in lists]

    def theirs() -> list[pd.DataFrame]:
        sets, background = gseapy.read_gmt(str(file)), measured.tolist()
        return [gseapy.enrich(genes.tolist(), sets, background=background).results for genes in lists]

    (seconds, tables), (peer_seconds, peers) = timed(ours), timed(theirs)
    for table, peer in zip(tables, peers, strict=True):
        np.testing.assert_allclose(np.sort(table["p_value"]), np.sort(peer["P-value"]), rtol=1e-8)
    return Timing(
        "enrichment",
        f"{file.stem}: {case}",
        seconds,
        "gseapy",
        peer_seconds,
        "reading the GMT included",
        aim=5,
    )
