"""The default workflow on two large simulated cohorts, with each job's time and memory."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from pyarrow import Table, csv

from benchmarks.workflow import workflow

#: Samples and features, by kind.
COHORTS = {"expression": (2000, 20_000), "methylation": (500, 850_000)}
_ROWS_AT_ONCE = 10_000


def write_cohort(folder: Path, kind: str) -> Path:
    """Features that share ten hidden factors; one in a hundred also differs between the two classes."""
    (samples, features), rng = COHORTS[kind], np.random.default_rng()
    ids, labels = [f"s{at}" for at in range(samples)], np.arange(samples) % 2
    factors = rng.normal(size=(10, samples))
    with (folder / "matrix.csv").open("wb") as file:
        for start in range(0, features, _ROWS_AT_ONCE):
            values = (
                rng.normal(size=(_ROWS_AT_ONCE, samples)) + rng.normal(0, 0.3, (_ROWS_AT_ONCE, 10)) @ factors
            )
            values[::100] += np.outer(rng.normal(size=_ROWS_AT_ONCE // 100), labels)
            values = 1 / (1 + np.exp2(-values)) if kind == "methylation" else values + 8
            genes = [f"f{at}" for at in range(start, start + _ROWS_AT_ONCE)]
            table = Table.from_arrays([genes, *values.round(3).T], names=["id", *ids])
            csv.write_csv(table, file, csv.WriteOptions(include_header=not start))
    pd.DataFrame({"sample": ids, "class": np.array(["control", "case"])[labels]}).to_csv(
        folder / "samples.csv", index=False
    )
    config = {"matrix": "matrix.csv", "samples": "samples.csv", "class_from": "class", "kind": kind}
    (folder / f"{kind}.yaml").write_text(yaml.safe_dump(config))
    return folder / f"{kind}.yaml"


if __name__ == "__main__":
    for name in sys.argv[1:] or COHORTS:
        matrix_mb = 8e-6 * np.prod(COHORTS[name])
        with tempfile.TemporaryDirectory() as place:
            usage = workflow(Path(place), write_cohort(Path(place), name))
        table = pd.DataFrame(usage.jobs, index=["CPU seconds", "MB"]).T
        print(f"\n{name}: a matrix of {matrix_mb:,.0f} MB; {usage.seconds:.0f} s; {usage.note}\n")
        print(table.assign(matrices=table["MB"] / matrix_mb).to_markdown(floatfmt=".1f"), flush=True)
