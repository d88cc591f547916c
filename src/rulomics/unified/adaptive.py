"""The adaptive rankings, R = (d + θ1) / (θ2 s + θ3). θ makes resamples agree on the top genes."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from rulomics.arrays import Floats, Ints
from rulomics.unified.distances import class_distances

_PAIRS = 10
_CANDIDATES = 100
_TOP = 100
_GUARD = 1e-12


class Adaptive(NamedTuple):
    """Row 0 is for the difference of means, row 1 for the Hausdorff distance."""

    thetas: Floats  #: 2 × 3
    consistencies: Floats

    @property
    def weights(self) -> Floats:
        total = self.consistencies.sum()
        return self.consistencies / total if total else np.full(2, 0.5)

    def scores(self, distances: Floats) -> Floats:
        """2 × genes, from `class_distances`; higher is better."""
        return _scores(distances[:2], distances[2], self.thetas)

    def combined(self, distances: Floats) -> Floats:
        """The weighted mean of a gene's two ranks; lower is better."""
        return self.weights @ rankdata(-self.scores(distances), axis=1)


def resample(labels: Ints, rng: np.random.Generator, size: int | None = None) -> Ints:
    """Samples drawn with replacement within each class: `size` of each, or else as many as it has."""
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    return np.concatenate([rng.choice(rows, size or len(rows)) for rows in members])


def candidate_thetas(reach: float, rng: np.random.Generator, free_theta1: bool) -> Floats:
    """Candidates × 3. The first gives the t-statistic; the others draw θ3 at random, up to `reach`."""
    thetas = rng.uniform(0, reach, (_CANDIDATES, 3))
    thetas[:, 0] *= free_theta1
    thetas[:, 1] = 1
    thetas[0] = 0, 1, 0
    return thetas


def consistencies(profiles: Floats, labels: Ints, thetas: Floats, rng: np.random.Generator) -> Floats:
    """2 × candidates: the share of the best genes on which two resamples agree, averaged over pairs."""
    top = min(_TOP, max(len(profiles) // 10, 1))
    size = max(int(np.bincount(labels).min()) - 1, 1)
    shared = np.zeros((2, len(thetas)))
    for _ in range(_PAIRS):
        pair = [class_distances(profiles, labels, resample(labels, rng, size)) for _ in range(2)]
        for kind in range(2):
            both = np.sort(np.hstack([_best(one[kind], one[2], thetas, top) for one in pair]), axis=1)
            shared[kind] += (both[:, 1:] == both[:, :-1]).sum(axis=1)
    return shared / (top * _PAIRS)


def most_consistent(thetas: Floats, agreement: Floats) -> Adaptive:
    return Adaptive(thetas[agreement.argmax(axis=1)], agreement.max(axis=1).clip(0))


def _scores(distances: Floats, deviations: Floats, thetas: Floats) -> Floats:
    first, second, third = thetas.T[:, :, None].astype(distances.dtype)
    return (distances + first) / (second * deviations + (third + _GUARD))


def _best(distances: Floats, deviations: Floats, thetas: Floats, top: int) -> Ints:
    """Candidates × `top` genes, in no order."""
    return np.argpartition(-_scores(distances, deviations, thetas), top - 1, axis=1)[:, :top]
