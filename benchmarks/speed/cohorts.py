"""The default workflow on two large simulated cohorts, from a text file to the report, on all cores.

Memory is given in matrices of eight bytes a value, and the aim is 3. It includes Python, its libraries and
the mapped matrix, which jobs share.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from pyarrow import Table, csv

from benchmarks.harness import Timing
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


def run() -> Iterator[Timing]:
    for kind, (samples, features) in COHORTS.items():
        with tempfile.TemporaryDirectory() as place:
            usage = workflow(Path(place), write_cohort(Path(place), kind))
        jobs, matrix_mb = pd.DataFrame(usage.jobs, index=["seconds", "mb"]).T, 8e-6 * samples * features
        largest, together = (_matrices(mb / matrix_mb) for mb in (jobs["mb"].max(), usage.peak_mb))
        longest = ", ".join(
            f"`{job}` {seconds:.0f} s" for job, seconds in jobs["seconds"].nlargest(3).items()
        )
        memory = f"matrices in the largest job {largest}, in all processes {together}"
        note = f"{usage.note}; {memory}; longest: {longest}"
        yield Timing("default run", f"{kind}, {samples:,} × {features:,}", usage.seconds, note=note)


def _matrices(count: float) -> str:
    return f"{count:.1f}" if count <= 3 else f"**{count:.1f}, missed**"
