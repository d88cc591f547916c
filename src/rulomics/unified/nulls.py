"""Two ways to take the class difference out of a gene."""

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints
from rulomics.stats.blocks import centred
from rulomics.stats.permutations import shuffled_orders
from rulomics.unified.profiles import Profiles


def other_splits(profiles: Profiles, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` shuffles of the labels, each a different split of the cells and none the true one.

    With few samples, the true split would put every real difference into the null distribution, and
    repeats would make that distribution look finer than it is.
    """
    shuffled = profiles.labels[shuffled_orders(profiles.blocks, count, rng)]
    splits = [pd.factorize(labels)[0] for labels in (profiles.labels, *shuffled)]
    return shuffled[np.sort(np.unique(splits, axis=0, return_index=True)[1])[1:] - 1]


def random_signs(blocks: Ints, count: int, rng: np.random.Generator) -> Floats:
    """`count` × cells of ±1. The cells of one patient share theirs."""
    patients = np.unique(np.where(blocks > 0, -blocks, np.arange(len(blocks))), return_inverse=True)[1]
    return rng.choice(np.array([-1, 1], np.float32), (count, len(blocks)))[:, patients]


def residuals(values: Floats, labels: Ints) -> Floats:
    """Genes × cells, less their class's mean, and widened to make up for the spread that went with it."""
    found = np.empty_like(values)
    for label in range(labels.max() + 1):
        part = values[:, labels == label].T
        counts, means, _ = centred(part)
        found[:, labels == label] = ((part - means) * np.sqrt(counts / np.maximum(counts - 1, 1))).T
    return found


def flipped(residuals: Floats, signs: Floats, blocks: Ints) -> Floats:
    """Profiles whose classes have equal means, while each cell keeps its spread and its missing values."""
    values = residuals * signs
    single = (blocks == 0).astype(values.dtype)
    known = ~np.isnan(values)
    means = np.where(known, values, 0) @ single / np.maximum(known @ single, 1)
    values -= means[:, None] * single
    return values
