"""The eight tests against R's limma, samr and multtest, and the plain ones against vectorised scipy."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.harness import MIRROR, Timing, timed
from rulomics.arrays import Floats, Ints
from rulomics.data.validate import as_dataset
from rulomics.reading.read import read_dataset
from rulomics.stats.differential import filter_table
from rulomics.stats.eight_tests import Comparison
from rulomics.stats.moments import gene_shapes
from rulomics.stats.selection import Selection, select_genes


def run() -> Iterator[Timing]:
    for name in ("golub", "gse10245"):
        data = read_dataset(name, MIRROR)
        case = f"{name}, {len(data.genes):,} genes × {len(data.samples)}"
        yield from against_r(data.values, data.labels, case)
        yield against_scipy(data.values, data.labels, case)
    values = np.random.default_rng().normal(size=(1000, 20_000))
    yield against_scipy(values, np.arange(1000) % 2, "noise, 20,000 genes × 1,000")


def against_r(values: Floats, labels: Ints, case: str) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        values.tofile(Path(folder, "values.bin"))
        np.savetxt(Path(folder, "labels.txt"), labels)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        r_seconds, *limma = np.fromfile(Path(folder, "result.bin"))
    # As R does it: every gene, unscaled, in one branch.
    seconds, genes = timed(
        partial(
            filter_table,
            as_dataset(values, labels),
            Selection(variance_filter=0, normality=0, standardise=False),
        )
    )
    np.testing.assert_allclose(genes["p_limma"], limma, rtol=1e-5)
    peer = "R: limma + samr (100) + multtest (1,000)"
    yield Timing("all eight tests", case, seconds, peer, r_seconds, aim=20)
    seconds, _ = timed(partial(select_genes, values, labels, Selection()))
    yield Timing("selection, as in a fold", case, seconds, peer, r_seconds, aim=20)


def against_scipy(values: Floats, labels: Ints, case: str) -> Timing:
    def ours() -> list[Floats]:
        shapes, genes = gene_shapes(values), np.arange(values.shape[1])
        tester = Comparison(values, labels == 0, None).tester(genes, np.sqrt(shapes.variances), shapes.means)
        return [shapes.normality, *(tester(test, genes) for test in ("t", "welch", "pearson", "wilcoxon"))]

    def theirs() -> list[Floats]:
        first, second = values[labels == 0], values[labels == 1]
        student = stats.ttest_ind(first, second).pvalue
        below = stats.f.cdf(first.var(0, ddof=1) / second.var(0, ddof=1), len(first) - 1, len(second) - 1)
        return [
            stats.jarque_bera(values, axis=0).pvalue,
            student,
            np.where(
                abs(below - 0.5) > 0.475, stats.ttest_ind(first, second, equal_var=False).pvalue, student
            ),
            stats.pearsonr(values, labels[:, None].astype(float), axis=0).pvalue,
            stats.mannwhitneyu(first, second, method="asymptotic").pvalue,
        ]

    (seconds, found), (peer_seconds, expected) = timed(ours), timed(theirs)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)
    return Timing("Jarque-Bera, t, Welch, Pearson, Wilcoxon", case, seconds, "scipy", peer_seconds)
