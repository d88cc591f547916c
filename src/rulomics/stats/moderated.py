"""Variances that borrow strength from other genes."""

import numpy as np
from scipy.special import digamma, polygamma

from rulomics.arrays import Floats, Ints

_NEIGHBOURS = 10


def variance_prior(variances: Floats, degrees: Floats) -> tuple[float, float]:
    """limma's prior (Smyth 2004): its variance and its degrees of freedom, which may be infinite."""
    known = np.isfinite(variances) & (degrees > 0)
    variances, degrees = variances[known], degrees[known].astype(np.intp)
    if len(variances) < 2:
        return float(variances.sum()), 0.0
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    halves = np.arange(1, degrees.max() + 1) / 2  # special functions once per value, not per gene
    logs = np.log(variances) + (np.log(halves) - digamma(halves))[degrees - 1]
    excess = logs.var(ddof=1) - polygamma(1, halves)[degrees - 1].mean()
    if excess <= 0:
        return float(variances.mean()), np.inf
    half = _inverse_trigamma(excess)
    return float(np.exp(logs.mean() + digamma(half) - np.log(half))), 2 * half


def moderated_variances(variances: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """Each gene's variance shrunk toward limma's prior, and its degrees of freedom."""
    prior, prior_degrees = variance_prior(variances, degrees)
    own_share = degrees / np.maximum(degrees + prior_degrees, 1)
    shrunk = own_share * np.where(degrees > 0, variances, 0) + (1 - own_share) * prior
    return shrunk, np.minimum(degrees + prior_degrees, degrees.sum())


def neighbour_variances(
    variances: Floats, degrees: Floats, means: Floats, genes: Ints
) -> tuple[Floats, Floats]:
    """Fox and Dimmic's (2006) variance of `genes`, each pooled with the ten nearest to it in mean."""
    order = np.argsort(means, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    size = min(_NEIGHBOURS + 1, len(order))
    # A window moves right while the gene after it is nearer than its own first gene.
    turning_points = (means[order[: len(order) - size]] + means[order[size:]]) / 2
    starts = np.searchsorted(turning_points, means[genes]).clip(place[genes] - size + 1, place[genes])
    windows = order[starts[:, None] + np.arange(size)]
    pooled_degrees = degrees[windows].sum(axis=1)
    squares = np.where(degrees > 0, variances * degrees, 0)
    return squares[windows].sum(axis=1) / np.maximum(pooled_degrees, 1), pooled_degrees


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1 / trigamma, which is nearly linear."""
    root = 0.5 + 1 / value
    for _ in range(50):
        trigamma = polygamma(1, root)
        step = trigamma * (1 - trigamma / value) / polygamma(2, root)
        root += step
        if -step < 1e-8 * root:
            break
    return float(root)
