"""What tests need from outside the repository, and small made-up data."""

import importlib.util
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulomics.data.dataset import Dataset

ROOT = Path(__file__).parents[1]
MIRROR = Path(os.environ.get("RULOMICS_TEST_MIRROR", ROOT.parent / "shared" / "data"))


def needs(present, what):
    """Skip without `what`, except in CI, where the test runs and fails."""
    return pytest.mark.skipif(not present and not os.environ.get("CI"), reason=f"needs {what}")


needs_mirror = needs(MIRROR.is_dir(), "a mirror of the public data, named by RULOMICS_TEST_MIRROR")
needs_weka = needs(shutil.which("java") and Path("/usr/share/java/weka.jar").exists(), "Debian's weka")
needs_peers = needs(importlib.util.find_spec("fim"), "the peers: uv sync --group peers")


def made_up(sizes=(20, 20), genes=200, shifted=10, shift=2.0, seed=0):
    """Normal noise around 8, with `shifted` genes of its own raised in each class."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(8, 1, (len(labels), genes))
    for label in range(len(sizes)):
        values[labels == label, label * shifted : (label + 1) * shifted] += shift
    ids, symbols = ([f"{stem}{at}" for at in range(genes)] for stem in ("g", "SYM"))
    data = Dataset.of("made_up", values, ids, [f"s{at}" for at in range(len(labels))], symbols, case="A")
    return data.with_labels(classes=[chr(ord("A") + label) for label in labels])


def linked(data, *blocks, spread=1.5):
    """`data` with one further source of variation in each block of genes; by default in the first 12."""
    rng, values = np.random.default_rng(1), data.values.copy()
    for block in blocks or [slice(12)]:
        for label in range(len(data.class_names)):  # with no difference between the classes
            shared = rng.normal(0, 1, (np.sum(data.labels == label), 1))
            own = values[data.labels == label, block]
            mean = own.mean(axis=0)
            values[data.labels == label, block] = mean + (
                own - mean + spread * (shared - shared.mean())
            ) / np.hypot(1, spread)
    return replace(data, values=values)


def changed(data, samples=None, **changes):
    """`dataclasses.replace` that also takes `samples`, `classes` and `groups`."""
    labels = {key: changes.pop(key) for key in ("classes", "groups") if key in changes}
    if samples is not None:
        changes["sheet"] = data.sheet.set_axis(samples)
    return replace(data, **changes).with_labels(**labels)


def from_values(values, classes, fields=None, ids=None, **settings):
    """A data set that has passed the checks that a user's does."""
    ids = ids or [f"s{at}" for at in range(len(values))]
    table = pd.DataFrame(values, ids, [f"g{at}" for at in range(np.shape(values)[1])])
    sheet = pd.DataFrame({"class": classes, **(fields or {})}, ids)
    return Dataset.from_frames(table, sheet, class_from="class", **{"transform": "none"} | settings)
