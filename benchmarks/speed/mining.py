"""Closed itemsets against pyfim's four miners and R's biclust, and whole StatBicRM fits.

pyfim is handed ready-made lists and only counts; we start from the boolean matrix. In the nearly empty
matrices, reading the matrix is most of the job, so there pyfim starts from it too. biclust is used if
`RULOMICS_RSCRIPT`, or else `Rscript`, has it: `micromamba create -p DIR -c conda-forge r-biclust`.
"""

import multiprocessing
import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from multiprocessing.connection import Connection

import fim
import numpy as np

from benchmarks.harness import MIRROR, Timing, timed
from rulomics import StatBicRM, closed_itemsets, read_dataset
from rulomics.arrays import Bools
from rulomics.data.dataset import Dataset
from rulomics.discretise.signs import sign_cuts, sign_items

MINERS = ("eclat", "fpgrowth", "ista", "carpenter")
PATIENCE = 8.0  # seconds for a peer, until one has finished
EMPTY = "nearly empty"
#: Name, samples, items, density, support.
RANDOM = [
    ("toy", 10, 10, 0.5, 2),
    ("small", 30, 40, 0.5, 4),
    ("ArDS5", 60, 100, 0.5, 8),
    ("ArDS6", 60, 200, 0.5, 10),
    ("dense", 100, 30, 0.8, 30),
    ("square", 500, 500, 0.05, 4),
    ("sparse", 5000, 1000, 0.01, 2),
    ("very sparse", 3000, 3000, 0.004, 2),
    (EMPTY, 5000, 5000, 0.001, 3),
    (EMPTY, 20_000, 1000, 0.001, 2),
    ("few itemsets", 60, 100, 0.5, 25),
    ("tall", 5000, 50, 0.3, 30),
    ("tall and sparse", 100_000, 100, 0.05, 10),
    ("wide", 16, 2000, 0.5, 2),
    ("wide and sparse", 60, 3000, 0.1, 2),
]
#: Data set, p-value, class, support.
REAL = [
    ("golub", 0.05, "ALL", 20),
    ("golub", 0.05, "AML", 2),
    ("gse10245", 1e-4, "AC", 34),
    ("gse10245", 1e-4, "SCC", 14),
    ("gse10245", 1e-4, "SCC", 2),
]
_BICLUST = """
suppressMessages(library(biclust)); limits <- as.integer(commandArgs(TRUE))
x <- as.matrix(read.table(file("stdin")))
time <- system.time(found <- biclust(x, method = BCBimax(), minr = limits[1], minc = 2, number = limits[2]))
cat(found@Number, time[["elapsed"]])
"""


def run() -> Iterator[Timing]:
    rng = np.random.default_rng()
    cases = [(name, rng.random(shape) < density, support) for name, *shape, density, support in RANDOM]
    names = ("golub", "gse10245") if MIRROR.is_dir() else ("golub",)
    sets = {name: read_dataset(name, mirror=MIRROR) for name in names}
    for name, p_value, label, support in REAL:
        if name in sets:
            cases.append((f"{name} {label}", _class_items(sets[name], p_value, label), support))

    closed_itemsets(np.eye(2, dtype=bool))
    timings = [_against_pyfim(*case) for case in cases]
    yield from timings
    pairs = [(timing.seconds, timing.peer_seconds) for timing in timings if EMPTY not in timing.case]
    ours, theirs = np.exp(np.log(pairs).mean(axis=0))
    yield Timing(
        "closed itemsets", "geometric mean", ours, "pyfim", theirs, f"without the {EMPTY} ones", aim=5
    )
    for case in cases:
        if case[0] in ("small", "ArDS5", "golub ALL"):
            yield from _against_biclust(*case)
    for name, data in sets.items():
        fit = partial(StatBicRM().fit, data.values, data.classes)
        fit()
        yield Timing("StatBicRM fit", name, timed(fit)[0])


def _class_items(data: Dataset, p_value: float, label: str) -> Bools:
    values = data.values[:, StatBicRM(p_value=p_value).preselect(data.values, data.labels, None)[0]]
    return sign_items(values, sign_cuts(values))[data.classes == label]


def _ours(name: str, matrix: Bools, support: int) -> tuple[str, float, np.ndarray]:
    """The case in words, our time, and the itemsets' supports."""
    seconds, found = timed(lambda: closed_itemsets(matrix, support, 2))
    return f"{name}, {len(matrix):,} × {matrix.shape[1]:,}, support {support}", seconds, found.supports


def _against_pyfim(name: str, matrix: Bools, support: int) -> Timing:
    """Each miner is stopped once it is clearly slower than the best so far."""
    case, seconds, supports = _ours(name, matrix, support)
    listing, baskets = timed(lambda: [np.flatnonzero(row).tolist() for row in matrix])
    expected, times = np.count_nonzero(supports < len(matrix)), {}
    for miner in MINERS[:: 1 if len(matrix) > 20 else -1]:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(
            target=_count, args=(miner, baskets, support, sender)
        )
        child.start()
        if receiver.poll(min([PATIENCE, *(1.5 * time + 0.3 for time in times.values())])):
            times[miner], count = receiver.recv()
            assert count == expected, f"{case}: {miner} finds {count} itemsets, and we find {expected}"
        child.kill()
        child.join()
    note = f"{len(supports):,} itemsets"
    if not times:
        return Timing("closed itemsets", case, seconds, "pyfim", PATIENCE, f"{note}; all four were stopped")
    best = min(times, key=times.__getitem__)
    if name == EMPTY:
        note += f"; {times[best] / seconds:.1f}x if pyfim is handed lists"
        times[best] += listing
    return Timing("closed itemsets", case, seconds, f"pyfim {best}", times[best], note)


def _count(miner: str, baskets: list[list[int]], support: int, sender: Connection) -> None:
    """The miners differ on whether the items that every sample has are a set, so that one is not counted."""
    mine = partial(getattr(fim, miner), baskets, target="c", supp=-support, zmin=2, report="#")
    seconds, spectrum = timed(mine, repeats=1)
    sender.send((seconds, sum(n for (_, samples), n in dict(spectrum).items() if samples < len(baskets))))


def _against_biclust(name: str, matrix: Bools, support: int) -> Iterator[Timing]:
    rscript = shutil.which(os.environ.get("RULOMICS_RSCRIPT", "Rscript"))
    if (
        not rscript
        or subprocess.run([rscript, "-e", "find.package('biclust')"], capture_output=True).returncode
    ):
        return
    case, seconds, supports = _ours(name, matrix, support)
    text = "\n".join(" ".join(map(str, row)) for row in matrix.astype(int))
    command = [rscript, "-e", _BICLUST, str(support), str(len(supports) + 1)]
    count, theirs = subprocess.run(
        command, input=text, capture_output=True, text=True, check=True
    ).stdout.split()[-2:]
    assert int(count) == len(supports), (
        f"{case}: biclust finds {count} biclusters, and we find {len(supports)}"
    )
    yield Timing(
        "closed itemsets",
        case,
        seconds,
        "R biclust BiMax",
        float(theirs),
        f"{len(supports):,} itemsets",
        aim=100,
    )
