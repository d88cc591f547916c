"""The cost of one bee's trial, one leave-one-out beside the paper's time, and a default fit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import MIRROR, Timing, timed
from benchmarks.speed.cfs import paper_dataset
from rulomics import DQB, read_dataset
from rulomics.data.dataset import Dataset
from rulomics.dqb.cfs import cfs_genes
from rulomics.dqb.colony import Colony
from rulomics.dqb.exact import fittest_rule
from rulomics.dqb.space import Space
from rulomics.evaluate.dqb_loocv import cfs_splits, run_dqb
from rulomics.papers.catalogue import DQB_MOST_ITEMS

PAPER_SECONDS = 56.88  # its Table 16: CFS and DQB, averaged over the data sets, on its own machine


def trials(data: Dataset) -> Iterator[Timing]:
    """A whole colony of the paper's size. The labels are shuffled, so that it cannot end early."""
    rng, colony = np.random.default_rng(), Colony()
    values, members = data.values[:, cfs_genes(data.values, data.labels)[0]], data.labels == 0
    assert (
        colony.search(Space.of(values, members), 2, rng).fitness == fittest_rule(values, members, 2).fitness
    )
    space = Space.of(values, rng.permutation(members))
    for items in sorted({2, 4, DQB_MOST_ITEMS[data.name]}):
        seconds, _ = timed(partial(colony.search, space, items, rng, ceiling=2))
        note = f"{1e9 * seconds / (colony.bees * colony.cycles):.0f} ns a trial"
        yield Timing(
            "one full colony",
            f"{data.name}, {items} items",
            seconds,
            note=note,
            aim=60e-9 * colony.bees * colony.cycles,
        )


def leave_one_out(data: Dataset, protocol: str, items: int) -> None:
    run_dqb(DQB(items, form="published"), data, cfs_splits(data, [protocol])[protocol], runs=1, seed=0)


def run() -> Iterator[Timing]:
    datasets = {name: paper_dataset(name) for name in DQB_MOST_ITEMS}
    for name in ("colon", "srbct"):
        yield from trials(datasets[name])
    for name, data in datasets.items():
        for protocol in ("loocv", "nested"):
            lengths = range(1, DQB_MOST_ITEMS[name] + 1)
            seconds = max(timed(partial(leave_one_out, data, protocol, items), 1)[0] for items in lengths)
            case, note = f"{name}, {protocol}", "the slowest rule length"
            yield Timing("CFS and one leave-one-out", case, seconds, "the paper", PAPER_SECONDS, note, aim=20)
    for name in ("golub", "gse10245"):
        data = read_dataset(name, MIRROR)
        yield Timing("default fit", name, timed(partial(DQB(random_state=0).fit, data.X, data.y))[0])
