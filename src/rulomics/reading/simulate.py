"""Artificial expression data with a known difference between two classes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulomics.arrays import Bools, Floats, Ints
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


#: The noise models of Shaik and Yeasin (2007), with their samples per class.
NOISE_MODELS = {"lognormal": 10, "laplace": 12}
USUAL_VARIANCE, RAISED_VARIANCE = (2, 1), (4.5, 2 / 3)  #: the shape and scale of gamma distributions
SHIFT = (3, 1)  #: the mean and standard deviation of a differential gene's shift

_SKEW = 1.2
_MODULE = 50  # genes that share a factor


class Simulation(NamedTuple):
    values: Floats  #: samples × genes, on the log scale
    labels: Ints
    differential: Bools


def simulate_noise(
    noise: str,
    rng: np.random.Generator,
    *,
    genes: int = 2050,
    differential: int = 50,
    correlation: float = 0.0,
) -> Simulation:
    """The first `differential` genes differ in mean and variance. Genes fall at random into modules of
    about 50, within which their noise has the given `correlation`."""
    labels = np.repeat([0, 1], NOISE_MODELS[noise])
    errors = _standard_noise(noise, (len(labels), genes), rng)
    if correlation:
        factors = _standard_noise(noise, (len(labels), max(genes // _MODULE, 1)), rng)
        shared = factors[:, rng.integers(factors.shape[1], size=genes)]
        errors = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * errors
    means, variances = np.zeros((2, genes)), np.tile(rng.gamma(*USUAL_VARIANCE, genes), (2, 1))
    means[1, :differential] = rng.normal(*SHIFT, differential)
    variances[0, :differential] = rng.gamma(*RAISED_VARIANCE, differential)
    values = means[labels] + np.sqrt(variances[labels]) * errors
    return Simulation(values, labels, np.arange(genes) < differential)


def _standard_noise(noise: str, shape: tuple[int, int], rng: np.random.Generator) -> Floats:
    """Mean 0 and variance 1."""
    if noise == "lognormal":
        return rng.standard_normal(shape)
    right, left = rng.standard_exponential((2, *shape)) - 1
    return (right / _SKEW - _SKEW * left) / np.hypot(_SKEW, 1 / _SKEW)
