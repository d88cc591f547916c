"""Precision weights for log counts: voom (Law et al. 2014)."""

import numpy as np

from rulomics.arrays import Floats
from rulomics.stats.linear_model import fit_genes
from rulomics.stats.model_terms import Terms

_SPAN = 0.5  # the share of the genes in each local fit
_ROBUST_ROUNDS = 3
_STEP = 0.01  # the curve is fitted at steps of this share of the range, and is straight between them


def precision_weights(values: Floats, depths: Floats, terms: Terms) -> Floats:
    """For genes × units of log counts per million, the inverse of the variance at each one's expected count.

    `depths` holds each unit's log2 library size in millions.
    """
    residuals, equal = np.empty_like(values), np.ones((1, values.shape[1]))
    variances = fit_genes(values, equal, terms, residuals).variances
    known = np.isfinite(variances)
    if known.sum() < 2:
        return equal
    counts, roots = lowess(np.nanmean(values[known], axis=1) + depths.mean(), variances[known] ** 0.25)
    expected = np.interp(np.nan_to_num(values - residuals) + depths, counts, np.maximum(roots, 1e-3))
    return 1 / (expected**2) ** 2


def lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The corners of Cleveland's robust local regression, as R's `lowess` finds them."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    corners = [x[0]]
    while corners[-1] < x[-1]:
        following, beyond = x.searchsorted(corners[-1] + np.array([0, _STEP * np.ptp(x)]), "right")
        corners.append(x[max(following, beyond - 1)])
    at = np.array(corners)
    offsets = x - at[:, None]
    nearest = max(int(_SPAN * len(x)), 2) - 1
    distances = np.abs(offsets)
    distances /= np.maximum(np.partition(distances, nearest, axis=1)[:, [nearest]], 1e-12)
    closeness = np.maximum(1 - distances * distances**2, 0)
    closeness *= closeness**2
    powers, robustness = (closeness, closeness * offsets, closeness * offsets**2), np.ones(len(x))
    for _ in range(1 + _ROBUST_ROUNDS):
        total = np.maximum(closeness @ robustness, 1e-300)
        shift, square = (power @ robustness / total for power in powers[1:])
        level, product = (power @ (robustness * y) / total for power in powers[:2])
        spread = square - shift**2
        slope = (product - shift * level) / np.where(spread > (0.001 * np.ptp(x)) ** 2, spread, np.inf)
        fitted = np.where(total > 1e-300, level - slope * shift, y[x.searchsorted(at)])
        errors = np.abs(y - np.interp(x, at, fitted))
        if np.median(errors) <= 1e-7 * errors.mean():
            break
        robustness = np.maximum(1 - (errors / (6 * np.median(errors))) ** 2, 0) ** 2
    return at, fitted
