"""Looking at chosen genes without the labels: do the samples cluster, and lie apart, by class?"""

import numpy as np

from rulomics.arrays import Floats, Ints
from rulomics.stats.blocks import centred, ratio
from rulomics.unified.clustering import asi, literal_asi, placed_correctly


def clustered_correctly(values: Floats, labels: Ints, seed: int = 0, *, literal: bool = False) -> int:
    """How many samples ASI puts with their class, on z-scores within these samples. The labels name the
    clusters, so this is not a classifier's accuracy."""
    classes, labels = np.unique(labels, return_inverse=True)
    deviations = centred(values)[2]
    scores = np.nan_to_num(ratio(deviations, deviations.std(axis=0)))
    rng = np.random.default_rng(seed)
    members = literal_asi(scores, len(classes), rng) if literal else asi(scores, len(classes), rng).members
    return int(placed_correctly(members[None], labels)[0])


def star_coordinates(values: Floats) -> Floats:
    """Samples × 3. Each gene, scaled to [0, 1], pulls a sample along its own unit axis, which points
    along its loadings on the first three principal components. A missing value counts as the gene's mean."""
    deviations = centred(values)[2]
    scaled = np.nan_to_num(ratio(deviations - deviations.min(axis=0), np.ptp(deviations, axis=0)))
    _, strengths, components = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)
    loadings = components[strengths > 1e-9 * strengths[0]][:3].T
    loadings *= np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(loadings.shape[1])])
    axes = np.nan_to_num(ratio(loadings, np.linalg.norm(loadings, axis=1, keepdims=True)))
    return np.pad(scaled @ axes, ((0, 0), (0, 3 - axes.shape[1])))
