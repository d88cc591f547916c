"""Running the real Weka's rule learners, on many folds in one JVM."""

import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.errors import InputError
from rulomics.evaluate.weka_install import Weka
from rulomics.progress import progress

_DRIVER = Path(__file__).with_name("Learners.java")
# The serial collector starts fastest, and stays on the job's own core.
# Unless told to start small, Java takes a share of the machine's memory.
_JAVA_OPTIONS = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xss64m", "-Xms64m")
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1"
_FEW_VALUES = 2_000_000  # in all problems; with more, the optimising compiler repays its seconds


@dataclass(frozen=True, eq=False)
class Problem:
    """Training and test samples × attributes, with NaN for missing values."""

    train: Floats
    labels: Ints
    test: Floats
    binary: bool = False  #: whether the attributes are nominal, with the values 0 and 1


def weka_scores(
    weka: Weka, learners: Sequence[str], problems: Iterable[Problem], classes: int
) -> dict[str, list[Floats]]:
    """For each learner, with its default options, and each problem: test samples × classes.

    As in Weka, the first class of highest score is the prediction.
    """
    with tempfile.TemporaryDirectory(prefix="rulomics-weka-") as folder:
        sizes, values = [], 0
        for at, problem in enumerate(problems):
            Path(folder, f"{at}.arff").write_text(arff_text(problem, classes), encoding="ascii")
            sizes.append(len(problem.test))
            values += problem.train.size
        options = [*_JAVA_OPTIONS, *[_QUICK_COMPILER] * (values < _FEW_VALUES)]
        arguments = [folder, str(len(sizes)), *learners]
        command = [weka.java, *options, "-cp", weka.jar, str(_DRIVER), *arguments]
        said = Path(folder, "errors")
        with (
            said.open("wb") as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as java,
        ):
            printed, lines = java.stdout or (), list[bytes]()
            for size in progress(sizes, "Weka"):
                lines += islice(printed, size * len(learners))
            lines += printed
        complaint = said.read_text(errors="replace")[:2000]
    if java.returncode or len(lines) != sum(sizes) * len(learners):
        raise InputError(
            f"Weka ({weka.jar}) did not predict every test sample. It must be a version that has "
            f"{', '.join(learners)}, such as 3.6, on Java 11 or later. It said:\n{complaint}"
        )
    rows = np.loadtxt(lines, ndmin=2)
    return {
        learner: np.split(rows[rows[:, 0] == at, 1:], np.cumsum(sizes)[:-1])
        for at, learner in enumerate(learners)
    }


def arff_text(problem: Problem, classes: int) -> str:
    """Attributes and classes get plain names, since Weka fails on repeated or unusual ones."""
    values = np.vstack([problem.train, problem.test])
    if not values.shape[1]:  # Weka needs an attribute
        values = np.zeros((len(values), 1))
    if problem.binary:
        kind, cells = "{0,1}", np.where(np.isnan(values), "?", np.where(values > 0, "1", "0"))
    else:
        kind, cells = "numeric", np.where(np.isnan(values), "?", values.astype(str))
    labels = [*(f"c{label}" for label in problem.labels), *["?"] * len(problem.test)]
    lines = [
        "@relation fold",
        *(f"@attribute f{at} {kind}" for at in range(values.shape[1])),
        f"@attribute class {{{','.join(f'c{at}' for at in range(classes))}}}",
        "@data",
        *(",".join([*row, label]) for row, label in zip(cells.tolist(), labels, strict=True)),
    ]
    return "\n".join(lines) + "\n"
