"""Reading GEO's series matrix files, against R's GEOquery; and a large table of counts, against pandas."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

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
    yield counts_table()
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


def counts_table(genes: int = 60_000, samples: int = 1000) -> Timing:
    with TemporaryDirectory() as folder:
        file = write_counts(Path(folder) / "counts.tsv", genes, samples)
        seconds, matrix = timed(partial(read_matrix, file))
        peer_seconds, frame = timed(partial(pd.read_csv, file, sep="\t", index_col=0))
    np.testing.assert_array_equal(matrix.values.T, frame)
    note = f"ours also finds the symbols of {np.mean(matrix.symbols != ''):.0%} of the ids"
    case = f"{genes:,} Ensembl ids × {samples:,} samples"
    return Timing("Read a table of counts", case, seconds, "pandas", peer_seconds, note)


def write_counts(file: Path, genes: int, samples: int) -> Path:
    """Real rows of a sequencing study, with its samples repeated."""
    real = pd.read_csv(MIRROR / "cohorts/single/GSE70072/matrix.tsv.gz", sep="\t", index_col=0, dtype=str)
    real = real.drop(columns="symbol", errors="ignore")[:genes]
    columns = np.random.default_rng(0).integers(real.shape[1], size=samples)
    with file.open("w") as stream:
        print("gene", *(f"S{at}" for at in range(samples)), sep="\t", file=stream)
        for gene, counts in zip(real.index, real.to_numpy(object), strict=True):
            stream.write("\t".join([gene, *counts[columns]]) + "\n")
    return file


def _geoquery(file: Path) -> list[float]:
    result = subprocess.run(["Rscript", "-e", GEOQUERY, file], capture_output=True, text=True, check=True)
    return [float(word) for word in result.stdout.split()]
