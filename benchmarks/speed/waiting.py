"""What people wait for: the workflow on all cores, the command, and a first call from Python.

Each is run once, from the start of its process. On first use, kernels are compiled.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.harness import MIRROR, Timing
from benchmarks.speed.cohorts import write_cohort
from benchmarks.workflow import Installed, Usage
from rulomics.source import WORKFLOW

FIT = "from rulomics import *; data = read_dataset('golub'); StatBicRM().fit(data.X, data.y)"
ANALYSE = f"from rulomics import analyse; analyse('golub', mirror={str(MIRROR)!r}).report"
PLATELETS = {
    "geo": "GSE68086",
    "url": "https://ftp.ncbi.nlm.nih.gov/geo/series/GSE68nnn/GSE68086/suppl/GSE68086_TEP_data_matrix.txt.gz",
    "class_from": "cancer type",
}


def run(beside: Path | None = None) -> Iterator[Timing]:
    """`beside` is another checkout, which does the same jobs where it can."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, other = Installed.of(folder / "ours"), beside and Installed.of(folder / "other", beside)

        def both(job: str, case: str, work: Callable[[Installed], Usage], theirs: Any = None) -> Timing:
            usage = work(ours)
            if not other:
                return Timing(job, case, usage.seconds, note=usage.note)
            against = (theirs or work)(other)
            note = f"{usage.note} against {against.note}"
            return Timing(job, case, usage.seconds, str(beside), against.seconds, note)

        def alone(job: str, case: str, usage: Usage, aim: float | None = None) -> Timing:
            return Timing(job, case, usage.seconds, note=usage.note, aim=aim)

        yield both("default run", "first use", lambda each: each.workflow("cold"))
        yield both("default run", "warm", lambda each: each.workflow("warm"))
        yield alone("default run", "nothing to do", ours.workflow("warm"))
        yield both("`StatBicRM().fit`", "first use", lambda each: each.unused().program(FIT))
        yield alone("`StatBicRM().fit`", "warm", ours.program(FIT))
        yield both(
            "`analyse` and its report",
            "golub; the peer runs its workflow on one core",
            lambda each: each.program(ANALYSE),
            lambda each: each.workflow("one", "--cores", "1"),
        )
        model, matrix = "warm/results/golub/panel/model.json", WORKFLOW / "resources/golub/expression.tsv.gz"
        yield alone("rulomics predict", "golub", ours.command("predict", model, matrix))
        yield both("every analysis", "GSE10245", lambda each: each.workflow("lung", "gse10245"))
        yield alone("panel", "eight tuberculosis cohorts", ours.workflow("tb", _tuberculosis(folder)), 60)
        large = write_cohort(folder, "expression")
        yield both("default run", "2,000 × 20,000", lambda each: each.workflow("large", large))
        platelets = _saved(folder / "platelets.yaml", PLATELETS)
        yield alone("default run", "GSE68086, seven classes", ours.workflow("platelets", platelets), 120)


def _tuberculosis(folder: Path) -> Path:
    cohorts = []
    for matrix in sorted(MIRROR.glob("cohorts/tb_active_latent/*/matrix.tsv.gz")):
        files = {"matrix": str(matrix), "samples": str(matrix.with_name("samples.tsv"))}
        cohorts.append(_saved(folder / f"{matrix.parent.name}.yaml", files | {"class_from": "class"}).name)
    study = {"cohorts": cohorts, "case": "active", "analyses": ["panel"], "comparators": []}
    return _saved(folder / "tuberculosis.yaml", study)


def _saved(file: Path, settings: dict[str, Any]) -> Path:
    file.write_text(yaml.safe_dump(settings))
    return file
