"""Fitting the panel, beside the forest with its gene selection."""

from collections.abc import Iterator

import numpy as np

from benchmarks.accuracy.datasets import real_dataset
from benchmarks.harness import Timing, timed
from rulomics.arrays import Floats, Ints
from rulomics.evaluate.comparators import Forest
from rulomics.panel.rule_panel import RulePanel


def fits(case: str, values: Floats, labels: Ints, aim: float | None = None) -> Timing:
    seconds, panel = timed(lambda: RulePanel().fit(values, labels), repeats=10)
    peer_seconds, forest = timed(lambda: Forest(random_state=0).fit(values, labels), repeats=10)
    agreement = np.mean(panel.predict(values) == forest.predict_proba(values).argmax(axis=1))
    assert agreement > 0.9, agreement
    return Timing("fit, with calibration", case, seconds, "forest on 500 genes", peer_seconds, aim=aim)


def planted(samples: int, genes: int) -> tuple[Floats, Ints]:
    labels, values = np.arange(samples) % 2, np.random.default_rng().normal(8, 1, (samples, genes))
    values[:, :20] += 2 * np.outer(labels, np.resize([1, -1], 20))
    return values, labels


def run() -> Iterator[Timing]:
    data = real_dataset("gse10245")
    yield fits("GSE10245, 58 × 54,675", data.values, data.labels, aim=10)
    for samples, genes in [(200, 20_000), (2000, 20_000), (200, 200_000)]:
        yield fits(f"{samples:,} × {genes:,}", *planted(samples, genes))
