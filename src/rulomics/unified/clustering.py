"""Adaptive subspace iteration (ASI), and how well samples cluster by class on chosen genes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.linalg import svds

from rulomics.arrays import Floats, Ints
from rulomics.stats.blocks import centred, ratio

_MOST_ITERATIONS = 50
_SMALL_SIDE = 100  # up to here a Gram matrix is cheaper than Lanczos iterations


class Clustering(NamedTuple):
    members: Ints  #: each object's cluster
    centroids: Floats  #: clusters × features


def asi(objects: Floats, clusters: int, rng: np.random.Generator | None = None) -> Clustering:
    """Cluster the rows, starting from cuts of their first principal component; given `rng`, take the
    tightest of that and four random starts.

    Distances to centroids differ only within the subspace that the centroids span, so the assignments
    are those of k-means and the subspace itself is never computed.
    """
    mean = objects.mean(axis=0)
    centred = objects - mean
    balanced = np.arange(len(objects)) * clusters // len(objects)
    starts = [balanced[np.argsort(np.argsort(_first_component(centred), kind="stable"))]]
    starts += [] if rng is None else [rng.permutation(balanced) for _ in range(4)]
    found = [_iterate(centred, start, clusters) for start in starts]
    best = max(found, key=lambda one: np.bincount(one.members) @ (one.centroids**2).sum(axis=1))
    return Clustering(best.members, best.centroids + mean)


def literal_asi(objects: Floats, clusters: int, rng: np.random.Generator) -> Ints:
    """ASI as printed, for comparison. It projects on the directions in which the present clusters are
    tightest, which preserves whatever partition it starts from."""
    members = rng.permutation(np.arange(len(objects)) % clusters)
    least = np.inf
    for _ in range(_MOST_ITERATIONS):
        residuals = objects - _centroids(objects, members, clusters)[members]
        scatters, directions = np.linalg.eigh(residuals.T @ residuals)
        if scatters[:clusters].sum() >= least:
            break
        least = scatters[:clusters].sum()
        members = _iterate(objects @ directions[:, :clusters], members, clusters, iterations=1).members
    return members


def placed_correctly(partitions: Ints, labels: Ints) -> Ints:
    """Per row of cluster numbers, the samples that the best matching of clusters to classes gets right."""
    classes = int(labels.max()) + 1
    if classes == 2:
        agreeing = (partitions == labels).sum(axis=1)
        return np.maximum(agreeing, len(labels) - agreeing)
    overlaps = [np.bincount(row * classes + labels, minlength=classes**2) for row in partitions]
    tables = np.reshape(overlaps, (-1, classes, classes))
    return np.array([table[linear_sum_assignment(table, maximize=True)].sum() for table in tables])


def davies_bouldin(centroids: Floats, scatters: Sequence[float]) -> float:
    """Lower means tighter and further apart. `scatters` are root mean square distances to the centroids."""
    if len(centroids) < 2:
        return np.nan
    distances = np.array([np.linalg.norm(centroids - centroid, axis=1) for centroid in centroids])
    ratios = np.where(distances > 0, ratio(np.add.outer(scatters, scatters), distances), np.inf)
    np.fill_diagonal(ratios, 0)
    return float(ratios.max(axis=1).mean())


def _iterate(objects: Floats, members: Ints, clusters: int, iterations: int = _MOST_ITERATIONS) -> Clustering:
    centroids = _centroids(objects, members, clusters)
    for _ in range(iterations):
        nearest = (objects @ centroids.T - (centroids**2).sum(axis=1) / 2).argmax(axis=1)
        if (nearest == members).all() or not np.bincount(nearest, minlength=clusters).all():
            break
        members, centroids = nearest, _centroids(objects, nearest, clusters)
    return Clustering(members, centroids)


def _centroids(objects: Floats, members: Ints, clusters: int) -> Floats:
    membership = (members == np.arange(clusters)[:, None]).astype(objects.dtype)
    return membership @ objects / membership.sum(axis=1, keepdims=True)


def _first_component(centred: Floats) -> Floats:
    """The rows' scores on it, up to scale and with the largest one positive."""
    rows, columns = centred.shape
    if min(rows, columns) > _SMALL_SIDE and centred.any():
        scores = svds(centred, k=1, tol=1e-1, rng=0)[0][:, 0]
    elif rows <= columns:
        scores = np.linalg.eigh(centred @ centred.T)[1][:, -1]
    else:
        scores = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return scores * np.sign(scores[np.abs(scores).argmax()])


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
