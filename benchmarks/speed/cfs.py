"""CFS against Weka's, whose time includes starting Java and reading the file.

Weka needs about six minutes for the six sets. `RULOMICS_WEKA_SECONDS` can limit its time on each.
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
from rulomics.arrays import Floats, Ints
from rulomics.config import load_spec
from rulomics.data.dataset import Dataset
from rulomics.evaluate.weka import Problem, arff_text
from rulomics.evaluate.weka_install import find_weka
from rulomics.papers.catalogue import PAPERS
from rulomics.reading.read import build_dataset

WEKA_SECONDS = float(os.environ.get("RULOMICS_WEKA_SECONDS", 3600))


def paper_dataset(name: str) -> Dataset:
    return build_dataset(load_spec(name, {"mirror": str(MIRROR)}) | PAPERS["dqb"].datasets[name])


def weka_genes(values: Floats, labels: Ints, seconds: float | None = None) -> list[int]:
    """The columns, from 0, that the real Weka selects."""
    weka = find_weka()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.arff")
        file.write_text(arff_text(Problem(values, labels, values[:0]), labels.max() + 1), encoding="ascii")
        command = [weka.java, "-cp", weka.jar, "weka.attributeSelection.CfsSubsetEval", "-i", str(file)]
        command += ["-s", "weka.attributeSelection.BestFirst"]
        output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=seconds).stdout
    return [int(column) - 1 for column in re.findall(r"Selected attributes: ([\d,]+)", output)[0].split(",")]


def run() -> Iterator[Timing]:
    for data in map(paper_dataset, PAPERS["dqb"].datasets):
        seconds, selector = timed(partial(CFS().fit, data.X, data.y))
        try:
            peer_seconds, genes = timed(partial(weka_genes, data.values, data.labels, WEKA_SECONDS), 1)
        except subprocess.TimeoutExpired:
            yield Timing("CFS", data.name, seconds, note=f"Weka was stopped after {WEKA_SECONDS:.0f} s")
            continue
        assert genes == selector.get_support(indices=True).tolist()
        yield Timing("CFS", data.name, seconds, "Weka", peer_seconds, f"the same {len(genes)} genes", aim=100)
    data = read_dataset("gse10245", MIRROR)
    yield Timing("CFS", "gse10245", timed(partial(CFS().fit, data.X, data.y))[0], note="54,675 genes")
