"""Variances that borrow strength from other genes."""

import numpy as np
from scipy.special import digamma, polygamma

from rulomics.arrays import Floats, Ints
from rulomics.stats.blocks import ratio

_NEIGHBOURS = 10


def variance_prior(variances: Floats, degrees: Floats, trend: Floats | None = None) -> tuple[Floats, float]:
    """limma's prior (Smyth 2004): each gene's variance, and the degrees of freedom, which may be infinite.

    The log variance is linear in the columns of `trend`, a row per gene; without it, all genes share one.
    """
    known = np.isfinite(variances) & (degrees > 0)
    if known.sum() < 2:
        return np.full(len(known), variances[known].sum()), 0.0
    variances = np.maximum(variances[known], 1e-5 * (np.median(variances[known]) or 1))
    halves, which = np.unique(degrees[known] / 2, return_inverse=True)
    logs = np.log(variances) + (np.log(halves) - digamma(halves))[which]
    basis = np.ones((len(known), 1)) if trend is None else trend
    used = basis[known]
    coefficients, _, rank, _ = np.linalg.lstsq(used.T @ used, used.T @ logs, rcond=1e-13)
    expected = basis @ coefficients
    excess = ((logs - expected[known]) ** 2).sum() / max(len(logs) - rank, 1)
    excess -= polygamma(1, halves)[which].mean()
    if excess <= 0:
        return np.full(len(known), variances.mean()) if trend is None else np.exp(expected), np.inf
    half = _inverse_trigamma(excess)
    return np.exp(expected + digamma(half) - np.log(half)), 2 * half


def moderated_variances(
    variances: Floats, degrees: Floats, trend: Floats | None = None, most: Floats | float = np.inf
) -> tuple[Floats, Floats]:
    """Each gene's variance shrunk toward limma's prior, and its degrees of freedom.

    The prior's degrees of freedom approach `most` and never pass it.
    """
    prior, estimated = variance_prior(variances, degrees, trend)
    prior_degrees = ratio(np.ones(1), ratio(np.ones(1), estimated) + 1 / most)
    own_share = degrees / np.maximum(degrees + prior_degrees, 1e-9)
    shrunk = own_share * np.where(degrees > 0, variances, 0) + (1 - own_share) * prior
    return shrunk, np.minimum(degrees + prior_degrees, degrees.sum())


def trend_basis(means: Floats) -> Floats:
    """Genes × terms of limma's variance trend: a natural cubic spline in the genes' means."""
    terms = min(1 + sum(len(means) >= least for least in (3, 6, 30)), len(np.unique(means)))
    if terms < 2:
        return np.ones((len(means), 1))
    scaled = (means - means.min()) / np.ptp(means)
    knots = np.unique(np.quantile(scaled, np.linspace(0, 1, terms)))
    beyond = np.maximum(scaled[:, None] - knots[:-1], 0)
    cubes = beyond * beyond**2 / (1 - knots[:-1])
    return np.column_stack([np.ones(len(means)), scaled, cubes[:, :-1] - cubes[:, -1:]])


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
