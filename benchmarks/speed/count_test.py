"""From read counts to q-values, against edgeR's filter and TMM with voom and limma. Times are CPU times."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import MIRROR, Timing
from rulomics.data.scale import as_log_cpm
from rulomics.data.validate import as_dataset
from rulomics.stats.gene_test import FDR, CohortModel, GeneTest

SERIES = MIRROR / "geo" / "series" / "GSE68nnn" / "GSE68086"


def platelets() -> tuple[np.ndarray, pd.DataFrame]:
    """GSE68086: samples × genes of counts, and each sample's class and batch."""
    counts = pd.read_csv(SERIES / "suppl" / "GSE68086_TEP_data_matrix.txt.gz", sep="\t", index_col=0)
    lines = pd.read_csv(
        SERIES / "matrix" / "GSE68086_series_matrix.txt.gz", sep="\t", names=range(286), index_col=0
    )
    cells = lines.loc["!Sample_characteristics_ch1"].reset_index(drop=True)
    cells = cells.T.set_axis(lines.loc["!Sample_source_name_ch1"]).stack()
    fields = {"class": "cancer type", "batch": "batch"}
    samples = pd.DataFrame(
        {
            name: cells[cells.str.startswith(f"{field}: ", na=False)].droplevel(1)
            for name, field in fields.items()
        }
    )
    return np.ascontiguousarray(counts[samples.index].T, np.float64), samples


def run() -> Iterator[Timing]:
    counts, samples = platelets()
    with tempfile.TemporaryDirectory() as folder:
        counts.tofile(Path(folder) / "counts.bin")
        samples.to_csv(Path(folder) / "samples.tsv", sep="\t", index=False)
        subprocess.run(["Rscript", Path(__file__).with_name("edger_voom.R"), folder], check=True)
        r_seconds, *r_p = np.fromfile(Path(folder) / "result.bin")

    times = []
    for _ in range(3):
        start = time.process_time()
        data = as_log_cpm(
            as_dataset(counts, samples["class"].to_numpy(), batches=samples["batch"].to_numpy())
        )
        q = GeneTest(data).run().q
        times.append(time.process_time() - start)
    tested = CohortModel(data).test(data.labels)
    assert tested is not None
    # With weights, limma's F takes the contrasts to correlate alike in all genes, so it is approximate.
    assert np.corrcoef(np.log(tested.pooled.p), np.log(np.array(r_p)[~np.isnan(r_p)]))[0, 1] > 0.99
    case = f"GSE68086, {counts.shape[1]:,} × {len(counts)}, {len(data.class_names)} classes and a batch"
    note = f"{(q <= FDR).sum():,} of {np.isfinite(q).sum():,} genes differ"
    yield Timing("counts to q-values", case, min(times), "R: edgeR + voom + limma", r_seconds, note, aim=5)
