"""Artificial expression data with a known difference between two classes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rulomics.data.dataset import Dataset, Roles
from rulomics.data.validate import check_size

_NORMAL_SHARE = 0.18  # of genes; the rest are skewed, so that both branches of the tests have work
_UP_SHARE = 0.62  # of shifted genes


def simulate(
    file: Path,
    genes: int = 30_000,
    samples: Sequence[int] = (100, 100),
    shifted: float = 0.03,
    shift: float = 0.5,
    seed: int = 0,
) -> Dataset:
    """Unit-variance noise, normal or gamma. In `experimental`, the first genes are shifted up or down."""
    check_size(file, genes=genes, samples=sum(samples))
    rng = np.random.default_rng(seed)
    is_normal = rng.random(genes) < _NORMAL_SHARE
    values = np.empty((sum(samples), genes))
    for row in values:
        row[:] = np.where(is_normal, rng.normal(size=genes), (rng.gamma(2, size=genes) - 2) / np.sqrt(2))
    changed = round(shifted * genes) if shift else 0
    up = round(_UP_SHARE * changed)
    values[: samples[0], :up] += shift
    values[: samples[0], up:changed] -= shift
    return Dataset.of(
        file,
        values,
        genes=[f"g{at + 1}" for at in range(genes)],
        samples=[f"s{at + 1}" for at in range(len(values))],
        fields={"class": ["experimental"] * samples[0] + ["control"] * samples[1]},
        roles=Roles("class"),
        notes=[
            f"The values are simulated. The first {changed:,} genes differ between the classes, by {shift:g}."
        ],
    )
