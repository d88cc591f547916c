"""Fitting the panel, beside the cross-validated lasso of R's glmnet. Both are timed in processor time."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np

from benchmarks.accuracy.datasets import joined_task, real_dataset
from benchmarks.harness import Timing
from rulomics.arrays import Floats, Ints
from rulomics.data.dataset import Dataset
from rulomics.panel.rule_panel import RulePanel

JOB = "fit, with calibration"


def against_glmnet(data: Dataset) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        data.values.tofile(Path(folder, "values.bin"))
        np.savetxt(Path(folder, "labels.txt"), data.labels)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        r_seconds, *calls = np.fromfile(Path(folder, "result.bin"))
    fit = partial(RulePanel().fit, data.X, data.labels, cohorts=data.cohorts)
    agreement = np.mean(fit().predict(data.X) == calls)
    assert agreement > 0.8, agreement
    case = f"{data.name}, {len(data.samples)} × {len(data.genes):,}"
    return Timing(JOB, case, fastest(fit), "R: cv.glmnet", r_seconds, aim=10)


def fastest(fit: partial[RulePanel]) -> float:
    return min(repeat(fit, timer=time.process_time, number=1, repeat=10))


def planted(samples: int, genes: int) -> tuple[Floats, Ints]:
    labels, values = np.arange(samples) % 2, np.random.default_rng().normal(8, 1, (samples, genes))
    values[:, :20] += 2 * np.outer(labels, np.resize([1, -1], 20))
    return values, labels


def run() -> Iterator[Timing]:
    yield from map(
        against_glmnet, [real_dataset("golub"), real_dataset("gse10245"), joined_task("tb_active_latent")]
    )
    for samples, genes in [(2000, 20_000), (200, 200_000)]:
        yield Timing(
            JOB, f"{samples:,} × {genes:,}", fastest(partial(RulePanel().fit, *planted(samples, genes)))
        )
    for count in (5, 10, 30):
        fit = partial(RulePanel().fit, *planted(40 * count, 15_000), cohorts=np.arange(40 * count) // 40)
        yield Timing(JOB, f"{count} cohorts of 40 × 15,000", fastest(fit))
