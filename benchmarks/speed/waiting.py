"""What people wait for: the workflow on all cores, the command, and a first call from Python.

On first use, kernels are compiled and fonts are indexed. A call from Python includes its start and imports.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import MIRROR, Timing
from benchmarks.workflow import RULOMICS, Usage, measured, workflow
from rulomics import read_dataset
from rulomics.config import find_dataset
from rulomics.source import WORKFLOW

CALLS = [
    *(f"{estimator}().fit(data.X, data.y)" for estimator in ("RulePanel", "StatBicRM", "DQB", "CFS")),
    "differential_genes(data.X, data.y)",
    "infer_network(data.X, data.y)",
    "closed_itemsets(data.values > data.values.mean(axis=0), 24)",
]


def run() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cold = os.environ | {
            "NUMBA_CACHE_DIR": str(folder / "kernels"),
            "MPLCONFIGDIR": str(folder / "fonts"),
        }
        yield _timing("default run", "first use", workflow(folder / "cold", env=cold), 60)
        yield _timing("default run", "warm", workflow(folder / "warm", env=cold), 30)
        yield _timing("default run", "nothing to do", workflow(folder / "warm", env=cold), 2)
        yield _timing("rulomics --help", "", _best(RULOMICS, "--help"), 0.2)
        model, matrix = (
            folder / "warm/results/golub/panel/model.json",
            WORKFLOW / "resources/golub/expression.tsv.gz",
        )
        _check_predictions(model, matrix)
        yield _timing("rulomics predict", "golub", _best(RULOMICS, "predict", model, matrix), 1)
        if MIRROR.is_dir():
            yield from _gse10245(folder, cold)
        for call in CALLS:
            yield from _from_python(call, os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)})


def _check_predictions(model: Path, matrix: Path) -> None:
    done = subprocess.run(
        [RULOMICS, "predict", model, matrix], capture_output=True, check=True, encoding="utf-8"
    )
    assert [line.split("\t")[1] for line in done.stdout.splitlines()[1:]] == read_dataset("golub").y.tolist()


def _from_python(call: str, env: dict[str, str]) -> Iterator[Timing]:
    program = f"from rulomics import read_dataset, {call.split('(')[0]}; data = read_dataset('golub'); {call}"
    for case in ("golub, first use", "golub, warm"):
        yield _timing(f"`{call.split('(')[0]}`", case, measured(sys.executable, "-c", program, env=env))


def _gse10245(folder: Path, env: dict[str, str]) -> Iterator[Timing]:
    yield _timing(
        "every analysis", "GSE10245, both protocols", workflow(folder / "all", "gse10245", env=env), 180
    )
    model = folder / "all/results/gse10245/panel/model.json"
    yield _timing(
        "rulomics predict", "GSE10245", _best(RULOMICS, "predict", model, "GSE10245", "--mirror", MIRROR), 1
    )
    settings = yaml.safe_load(find_dataset("gse10245").read_bytes())
    settings |= {"cv": {"protocols": ["nested"]}, "comparators": ["svm", "forest"]}
    (folder / "nested.yaml").write_text(yaml.safe_dump(settings))
    usage = workflow(folder / "cv", folder / "nested.yaml", "results/nested/cv/summary.tsv", env=env)
    yield _timing("10 × 4-fold nested CV", "GSE10245, five methods, no Weka", usage, 60)


def _best(*command: str | Path) -> Usage:
    return min((measured(*command) for _ in range(3)), key=lambda usage: usage.seconds)


def _timing(job: str, case: str, usage: Usage, aim: float | None = None) -> Timing:
    return Timing(job, case, usage.seconds, note=usage.note, aim=aim)
