"""Finding the samples of a validation cohort that its model has already seen."""

import re

import numpy as np

from rulomics.arrays import Bools, Floats
from rulomics.data.dataset import Dataset
from rulomics.stats.blocks import centred, ratio

_ACCESSION = re.compile(r"GSM\d+|[SED]R[RSX]\d{6,}|TCGA-\w\w-\w{4}.*")  # unlike `s1`, the same everywhere
_FEWEST_GENES, _MOST_GENES = 20, 3000
_CLOSER = 6  # a copy, even reprocessed, is this many times closer to a sample than its nearest neighbour


def shared_samples(training: Dataset, cohort: Dataset) -> Bools:
    """The cohort's samples that are training samples, by accession or values, or share their patient."""
    trained_on = set(filter(_ACCESSION.fullmatch, training.samples))
    shared = np.array([name in trained_on for name in cohort.samples])
    _, own, other = np.intersect1d(training.genes, cohort.genes, return_indices=True)
    if len(own) >= _FEWEST_GENES:
        step = -(-len(own) // _MOST_GENES)
        shared |= _are_copies(training.values[:, own[::step]], cohort.values[:, other[::step]])
    return shared if cohort.groups is None else np.isin(cohort.groups, cohort.groups[shared])


def _are_copies(training: Floats, cohort: Floats) -> Bools:
    """Correlate what sets each sample apart from the average one, since all arrays look much alike.

    The cohort's own average serves if it was processed differently, and the training one if it is small.
    """
    _, average, known = centred(_standardised(training))
    known, new = _standardised(known), _standardised(cohort)
    among = known @ known.T - 2 * np.eye(len(known))
    reach = (1 - among.max(axis=1)) / _CLOSER + 1e-9
    distances = np.minimum(*(1 - _standardised(part) @ known.T for part in (new - average, centred(new)[2])))
    return (distances < reach).any(axis=1)


def _standardised(values: Floats) -> Floats:
    """Rows of mean 0 and length 1, with 0 where a value is missing."""
    deviations = centred(values.T)[2].T
    return np.nan_to_num(ratio(deviations, np.linalg.norm(deviations, axis=1, keepdims=True)))
