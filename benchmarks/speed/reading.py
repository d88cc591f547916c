"""Reading GEO's series matrix files, against R's GEOquery."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import MIRROR, Timing, timed
from rulomics.reading.geo import fetch_accession
from rulomics.reading.read import read_matrix

# The best of three, without R's start-up, and without the symbols that rulomics also reads.
GEOQUERY = """
suppressMessages(library(GEOquery))
read <- function() suppressMessages(getGEO(filename = commandArgs(TRUE), getGPL = FALSE))
seconds <- min(replicate(3, system.time(series <<- read())[["elapsed"]]))
values <- exprs(series)
cat(seconds, dim(values), format(colSums(values * seq_len(nrow(values))), digits = 15))
"""


def run() -> Iterator[Timing]:
    for accession in ("GSE42872", "GSE10245"):
        file = fetch_accession(accession, None, mirror=MIRROR, cache=None)
        seconds, matrix = timed(partial(read_matrix, file, mirror=MIRROR))
        peer_seconds, genes, samples, *sums = _geoquery(file)
        assert matrix.values.shape == (samples, genes)
        np.testing.assert_allclose(matrix.values @ np.arange(1, genes + 1), sums, rtol=1e-10)
        case = f"{accession}, {genes:,.0f} probes × {samples:.0f} samples"
        yield Timing(
            "Read a series matrix",
            case,
            seconds,
            "GEOquery",
            peer_seconds,
            "ours reads the symbols too",
            aim=3 if accession == "GSE10245" else None,
        )


def _geoquery(file: Path) -> list[float]:
    result = subprocess.run(["Rscript", "-e", GEOQUERY, file], capture_output=True, text=True, check=True)
    return [float(word) for word in result.stdout.split()]
