"""Scaling votes into probabilities, from samples that had no part in choosing the rules."""

import numpy as np
from scipy.special import log_softmax

from rulomics.arrays import Bools, Floats, Ints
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


def classes_in_cohorts(labels: Ints, cohorts: Ints) -> Bools:
    """Cohorts × classes: whether the cohort has a sample of the class."""
    present = np.zeros((cohorts.max() + 1, labels.max() + 1), bool)
    present[cohorts, labels] = True
    return present


def deal_cohorts(labels: Ints, patients: Ints, cohorts: Ints) -> Ints | None:
    """Each sample's fold, with whole cohorts dealt like cards; None if some fold could not be left out.

    What remains must hold every class, and some cohort in which classes can be compared.
    """
    classes = classes_in_cohorts(labels, cohorts).sum(axis=1)
    folds = (np.argsort(np.lexsort((-np.bincount(cohorts), -classes))) % FOLDS)[cohorts]
    for rest in training_samples(folds, patients).values():
        if len(np.unique(labels[rest])) <= labels.max():
            return None
        if classes_in_cohorts(labels[rest], cohorts[rest]).sum(axis=1).max() < 2:
            return None
    return folds


def training_samples(folds: Ints, patients: Ints) -> dict[int, Bools]:
    """For each fold, the samples of the patients who are not in it; a patient may be in two cohorts."""
    return {fold: ~np.isin(patients, patients[folds == fold]) for fold in np.unique(folds).tolist()}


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
    # A typical sample's class leads by 1 / classes. However weak the inner folds' rules were, n samples
    # do not earn it odds of more than n² to 1.
    most = 2 * np.log(size) * len(weights)
    return max(float(min(_SCALES[likelihoods.argmax()] * kept * growth, most)), LEAST_SCALE)
