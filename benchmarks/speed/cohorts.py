"""The default workflow on a simulated methylation array, from a text file to the report, on all cores."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from pyarrow import Table, csv

from benchmarks.harness import Timing
from benchmarks.workflow import Installed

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
    samples, features = COHORTS["methylation"]
    with tempfile.TemporaryDirectory() as place:
        usage = Installed.of(Path(place)).workflow("run", write_cohort(Path(place), "methylation"))
    note = f"{usage.note}, or {usage.peak_mb / (8e-6 * samples * features):.1f} matrices of 8 bytes a value"
    yield Timing("default run", f"methylation, {samples:,} × {features:,}", usage.seconds, note=note)
