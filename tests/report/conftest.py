import numpy as np
import pytest
from support import changed, linked, made_up

from rulomics import analyse

NAMES = {
    "A": "<script>document.title='run'</script>",
    "B": "CR/PR & $x_$ %{x}, after two lines of treatment",
    "C": "=1+1",
    "D": "001",
}


@pytest.fixture(scope="session")
def awkward():
    """Four awkwardly named classes. The first sample has another class's values, and one value is missing."""
    data = linked(made_up((12, 10, 10, 9), genes=400, shift=3))
    data.values[0] = data.values[-1] + np.random.default_rng(0).normal(0, 1, 400)
    data.values[3, 399] = np.nan
    data = changed(
        data,
        name="four #1",
        case=NAMES["A"],
        samples=["<img src=x>", *data.samples[1:]],
        classes=np.array([NAMES[name] for name in data.classes], dtype=object),
        symbols=np.array([f"<b>SYM{at}" for at in range(399)] + ["DSC3"], dtype=object),
    ).with_labels(batches=["one", "<i>two"] * 20 + ["one"])
    quick = {"cv": {"repeats": 2}, "permutations": {"panel": 20}, "network": {"bootstraps": 3}}
    return analyse(data, analyses=["panel", "network", "unified"], comparators=["svm"], **quick)
