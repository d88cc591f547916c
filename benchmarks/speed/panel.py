"""Fitting the panel, beside the forest with its gene selection; and the `predict` command."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy.datasets import real_dataset
from benchmarks.harness import Timing, timed
from rulomics.arrays import Floats, Ints
from rulomics.evaluate.comparators import Forest
from rulomics.panel.estimator import RulePanel
from rulomics.rules.frozen import FrozenModel
from rulomics.source import WORKFLOW


def fits(case: str, values: Floats, labels: Ints) -> Timing:
    seconds, panel = timed(lambda: RulePanel().fit(values, labels), repeats=10)
    peer_seconds, forest = timed(lambda: Forest(random_state=0).fit(values, labels), repeats=10)
    agreement = np.mean(panel.predict(values) == forest.predict_proba(values).argmax(axis=1))
    assert agreement > 0.9, agreement
    return Timing("fit, with calibration", case, seconds, "forest on 500 genes", peer_seconds)


def planted(samples: int, genes: int) -> tuple[Floats, Ints]:
    labels, values = np.arange(samples) % 2, np.random.default_rng(0).normal(8, 1, (samples, genes))
    values[:, :20] += 2 * np.outer(labels, np.resize([1, -1], 20))
    return values, labels


def command() -> Timing:
    data = real_dataset("golub")
    with tempfile.TemporaryDirectory() as folder:
        model, new = Path(folder) / "model.json", WORKFLOW / "resources" / "golub" / "expression.tsv.gz"
        FrozenModel.of(RulePanel().fit(data.X, data.y), data, "panel").save(model)
        words = [Path(sys.executable).with_name("rulomics"), "predict", model, new]
        seconds, done = timed(
            lambda: subprocess.run(words, capture_output=True, check=True, encoding="utf-8")
        )
    assert [line.split("\t")[1] for line in done.stdout.splitlines()[1:]] == data.y.tolist()
    return Timing("rulomics predict", "Golub, 38 × 3,051", seconds)


def run() -> Iterator[Timing]:
    data = real_dataset("gse10245")
    yield fits("GSE10245, 58 × 54,675", data.values, data.labels)
    for samples, genes in [(200, 20_000), (2000, 20_000), (200, 200_000)]:
        yield fits(f"{samples:,} × {genes:,}", *planted(samples, genes))
    yield command()
