"""What people wait for: the workflow on all cores, and the command."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import MIRROR, Timing
from benchmarks.workflow import RULOMICS, Usage, measured, workflow
from rulomics.config import find_dataset
from rulomics.source import WORKFLOW


def run() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cold = os.environ | {
            "NUMBA_CACHE_DIR": str(folder / "kernels"),
            "MPLCONFIGDIR": str(folder / "fonts"),
        }
        yield _timing("default run", "first use", workflow(folder / "cold", env=cold))
        yield _timing("default run", "warm", workflow(folder / "warm", env=cold))
        yield _timing("default run", "nothing to do", workflow(folder / "warm", env=cold))
        yield _timing("rulomics --help", "", measured(RULOMICS, "--help"))
        model, matrix = (
            folder / "warm/results/golub/panel/model.json",
            WORKFLOW / "resources/golub/expression.tsv.gz",
        )
        yield _timing("rulomics predict", "golub", measured(RULOMICS, "predict", model, matrix))
        if MIRROR.is_dir():
            yield from _gse10245(folder, cold)


def _gse10245(folder: Path, env: dict[str, str]) -> Iterator[Timing]:
    yield _timing("every analysis", "GSE10245, both protocols", workflow(folder / "all", "gse10245", env=env))
    model = folder / "all/results/gse10245/panel/model.json"
    yield _timing(
        "rulomics predict", "GSE10245", measured(RULOMICS, "predict", model, "GSE10245", "--mirror", MIRROR)
    )
    settings = yaml.safe_load(find_dataset("gse10245").read_bytes())
    settings |= {"cv": {"protocols": ["nested"]}, "comparators": ["svm", "forest"]}
    (folder / "nested.yaml").write_text(yaml.safe_dump(settings))
    usage = workflow(folder / "cv", folder / "nested.yaml", "results/nested/cv/summary.tsv", env=env)
    yield _timing("10 × 4-fold nested CV", "GSE10245, five methods, no Weka", usage)


def _timing(job: str, case: str, usage: Usage) -> Timing:
    return Timing(job, case, usage.seconds, note=usage.note)
