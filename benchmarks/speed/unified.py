"""The unified framework, calibration included. We know of no other implementation to time beside it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import MIRROR, Timing, timed
from rulomics.reading.read import read_dataset
from rulomics.reading.simulate import simulate_noise
from rulomics.unified.framework import unified_genes


def run() -> Iterator[Timing]:
    for name, aim in (("golub", 5), ("gse10245", 60)):
        data = read_dataset(name, MIRROR)
        case = f"{name}, {len(data.genes):,} genes × {len(data.samples)}"
        for p_values in ("calibrated", "published"):
            seconds, genes = timed(partial(unified_genes, data.X, data.y, p_values=p_values))
            yield Timing(
                f"{p_values} p-values", case, seconds, note=f"{genes['selected'].sum():,} selected", aim=aim
            )
    for count in (2_000, 20_000, 200_000):
        values, labels, differential = simulate_noise(
            "lognormal", np.random.default_rng(), genes=count, differential=count // 40
        )
        seconds, genes = timed(partial(unified_genes, values, labels))
        assert differential[genes["selected"]].mean() > 0.8
        yield Timing("calibrated p-values", f"simulated, {count:,} genes × {len(labels)}", seconds)
