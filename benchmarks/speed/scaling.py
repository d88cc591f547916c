"""What ten times the genes, samples or cohorts costs each method, in CPU time.

The aim is at most 15 times the time and 10 times the memory.
"""

import secrets
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Timing, timed
from rulomics import CFS, DQB, RulePanel, StatBicRM, differential_genes
from rulomics.data.dataset import Dataset
from rulomics.network.networks import analyse_networks
from rulomics.reading.read import build_dataset
from rulomics.unified.framework import unified_genes

BASES = [(100, 5000), (200, 20_000)]  #: samples and genes
JOBS: dict[str, Callable[[Dataset], object]] = {
    "eight tests": lambda data: differential_genes(data.values, data.labels),
    "StatBicRM": lambda data: StatBicRM().fit(data.values, data.labels),
    "CFS": lambda data: CFS().fit(data.values, data.labels),
    "DQB": lambda data: DQB().fit(data.values, data.labels),
    "panel": lambda data: RulePanel().fit(data.values, data.labels),
    "network": lambda data: analyse_networks(data, np.zeros(len(data.genes))),
    "unified": lambda data: unified_genes(data.values, data.labels),
}


def run() -> Iterator[Timing]:
    for samples, genes in BASES:
        yield from _growth(samples, genes)
    for samples in (100, 1000):
        yield _correlated(samples, 5000)
    few, many = (_cost(_panel_on_cohorts(count))[0] for count in (4, 40))
    yield Timing("panel", "4 cohorts of 50 × 20,000", few)
    yield Timing("panel", "10x the cohorts", many, note=f"{many / few:.1f}x the time", aim=15 * few)


def _panel_on_cohorts(count: int) -> Callable[[], object]:
    data = _cohort(50 * count, 20_000)
    return partial(RulePanel().fit, data.values, data.labels, cohorts=np.arange(50 * count) % count)


def _growth(samples: int, genes: int) -> Iterator[Timing]:
    base = _cohort(samples, genes)
    larger = {"genes": _cohort(samples, 10 * genes), "samples": _cohort(10 * samples, genes)}
    for name, job in JOBS.items():
        job(base)
        seconds, memory = _cost(partial(job, base))
        yield Timing(name, f"{samples} × {genes:,}", seconds, note=f"{memory:.0f} MB")
        for what, data in larger.items():
            more_seconds, more_memory = _cost(partial(job, data))
            note = f"{more_seconds / seconds:.1f}x the time, {more_memory / memory:.1f}x the memory"
            note += " (**10x, missed**)" * (more_memory > 10 * memory)
            yield Timing(name, f"10x the {what}", more_seconds, note=note, aim=15 * seconds)


def _correlated(samples: int, genes: int) -> Timing:
    """Every gene follows the class and one hidden factor, so the closed itemsets are past counting."""
    rng, labels = np.random.default_rng(), np.arange(samples) % 2
    values = (labels + rng.normal(0, 0.5, samples))[:, None] + rng.normal(0, 0.3, (samples, genes))
    seconds, memory = _cost(partial(StatBicRM().fit, values, labels))
    return Timing("StatBicRM", f"{samples:,} × {genes:,}, all correlated", seconds, note=f"{memory:.0f} MB")


def _cohort(samples: int, genes: int) -> Dataset:
    simulate = {"genes": genes, "samples": [samples // 2] * 2, "shift": 1.0, "seed": secrets.randbits(32)}
    return build_dataset(
        {"name": "cohort", "file": "cohort.yaml", "mirror": None, "cache": None, "simulate": simulate}
    )


def _cost(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and the peak of what is allocated in MB."""
    seconds = timed(work, clock=time.process_time)[0]
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6
