"""CFS against Weka's, whose time includes starting Java and reading the file.

Weka takes minutes on the larger sets, so it is left out once it has had `RULOMICS_WEKA_SECONDS`.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import MIRROR, Timing, timed
from rulomics import CFS, read_dataset
from rulomics.config import load_spec
from rulomics.data.dataset import Dataset
from rulomics.data.read import build_dataset
from rulomics.evaluate.weka import Problem, _arff
from rulomics.evaluate.weka_install import find_weka
from rulomics.papers.dqb.needs import DATASETS

WEKA_SECONDS = float(os.environ.get("RULOMICS_WEKA_SECONDS", 240))
QUICKEST_FIRST = ("colon", "lung", "srbct", "leukaemia1", "leukaemia2", "lymphoma")


def paper_dataset(name: str) -> Dataset:
    return build_dataset(load_spec(name, {"mirror": str(MIRROR)}) | DATASETS[name])


def weka_genes(file: Path, seconds: float) -> list[int] | None:
    """Weka's columns, or None if it needs more than `seconds`."""
    weka = find_weka()
    command = [weka.java, "-cp", weka.jar, "weka.attributeSelection.CfsSubsetEval", "-i", str(file)]
    command += ["-s", "weka.attributeSelection.BestFirst"]
    try:
        output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=seconds).stdout
    except subprocess.TimeoutExpired:
        return None
    return [int(column) - 1 for column in re.findall(r"Selected attributes: ([\d,]+)", output)[0].split(",")]


def run() -> Iterator[Timing]:
    left = WEKA_SECONDS
    for data in map(paper_dataset, QUICKEST_FIRST):
        seconds, selector = timed(partial(CFS().fit, data.X, data.y))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "data.arff")
            file.write_text(_arff(Problem(data.values, data.labels, data.values[:0]), len(data.class_names)))
            peer_seconds, genes = timed(partial(weka_genes, file, max(left, 0)), repeats=1)
        left -= peer_seconds
        if genes is None:
            yield Timing("CFS", data.name, seconds, note=f"Weka was stopped after {peer_seconds:.0f} s")
        else:
            assert genes == selector.get_support(indices=True).tolist()
            yield Timing("CFS", data.name, seconds, "Weka", peer_seconds, f"the same {len(genes)} genes")
    data = read_dataset("gse10245", MIRROR)
    yield Timing("CFS", "gse10245", timed(partial(CFS().fit, data.X, data.y))[0], note="54,675 genes")
