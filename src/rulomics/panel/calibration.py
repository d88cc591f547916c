"""Scaling votes into probabilities, from samples that had no part in choosing the rules."""

import numpy as np
from scipy.special import log_softmax

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import sample_size, shrinkage

FOLDS = 4
LEAST_SCALE = 0.01  # scores at chance, but still in the order of the votes
_SCALES = np.geomspace(LEAST_SCALE, 100, 150)
_CHANCE_GAIN = 1.0  # in log likelihood; twice that of independent samples, as folds share training samples


def deal_folds(labels: Ints, patients: Ints, rng: np.random.Generator) -> Ints:
    """Each sample's fold. Patients are shuffled, sorted by class and dealt like cards."""
    classes = labels[np.unique(patients, return_index=True)[1]]
    places = np.argsort(np.lexsort((rng.random(len(classes)), classes)))
    return (places % FOLDS)[patients]


def best_scale(votes: Floats, weights: Floats) -> float:
    """The factor on held-out `votes` (samples × classes) that makes their softmax calibrated.

    `weights` is classes × samples, so the classes count equally. One imaginary sample that is a toss-up
    keeps a few samples without an error from passing for certainty, as in Platt's method. The factor is
    then shrunk, James and Stein's way, by how little it gains over guessing. Last, it is raised for the
    panel's having a third more samples than those that cast the votes, which matters while they are few.
    """
    shares = weights / weights.sum()
    size = sample_size(weights)
    targets = (size * shares + shares.mean(axis=0)) * size / (size + 1)
    likelihoods = np.einsum("ki,ksi->s", targets, log_softmax(_SCALES[:, None] * votes.T[:, None], axis=0))
    kept = 1 - _CHANCE_GAIN / max(likelihoods.max() - likelihoods[0], _CHANCE_GAIN)
    growth = 1 + kept * (1 - shrinkage(weights)) / (FOLDS - 1)
    return max(float(_SCALES[likelihoods.argmax()] * kept * growth), LEAST_SCALE)
