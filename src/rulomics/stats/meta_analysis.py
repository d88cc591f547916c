"""Joining a gene's effects in several cohorts, with random effects."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, stdtr

from rulomics.arrays import Floats
from rulomics.stats.blocks import ratio
from rulomics.stats.moderated import variance_prior

_LEAST_GENES = 2  # for a prior


class Summary(NamedTuple):
    """Per gene; NaN where no cohort has an effect, and for the heterogeneity where only one has."""

    effect: Floats
    standard_error: Floats
    tau_squared: Floats  #: the variance of the true effect between cohorts
    i_squared: Floats  #: the share of the effects' variance that is not sampling error
    p_heterogeneity: Floats  #: of Cochran's Q
    p: Floats
    weights: Floats  #: cohorts × genes; they add up to 1


def hedges_g(t: Floats, degrees: Floats, information: Floats) -> tuple[Floats, Floats]:
    """The difference in standard deviations, without the bias of small samples, and its variance.

    Of two independent classes, `information` is n₁n₂ / (n₁ + n₂).
    """
    effects = (1 - 3 / np.maximum(4 * degrees - 1, 3)) * t / np.sqrt(information)
    return effects, 1 / information + ratio(effects**2, 2 * degrees)


def random_effects(effects: Floats, variances: Floats) -> Summary:
    """DerSimonian and Laird's (1986) summary of cohorts × genes, which are NaN where a cohort has no test.

    Their z test takes the heterogeneity as known, though a few cohorts often hide it. So Cochran's Q is also
    shrunk toward that of the other genes, as limma shrinks a variance, and gives Knapp and Hartung's t test.
    The larger of the two standard errors counts. If no gene is heterogeneous, that is the z test again.
    """
    known = np.isfinite(effects) & np.isfinite(variances)
    effects, variances = np.where(known, effects, 0), np.where(known, variances, np.inf)
    fixed, degrees = 1 / variances, known.sum(axis=0) - 1.0
    total = fixed.sum(axis=0)
    q = (fixed * (effects - ratio((fixed * effects).sum(axis=0), total)) ** 2).sum(axis=0)
    q = np.where(degrees > 0, q, np.nan)
    excess = np.maximum(q - degrees, 0)
    tau_squared = ratio(excess, total - ratio((fixed**2).sum(axis=0), total))
    weights = 1 / (variances + np.nan_to_num(tau_squared))
    variance = np.where(total > 0, ratio(np.ones(1), weights.sum(axis=0)), np.nan)
    effect = (weights * effects).sum(axis=0) * variance

    cautious, t_degrees = variance, np.full(len(q), np.inf)
    if (degrees > 0).sum() >= _LEAST_GENES:
        prior, prior_degrees = variance_prior(ratio(q, degrees), degrees)
        t_degrees = degrees + prior_degrees
        dispersion = prior + (np.nan_to_num(q) - degrees * prior) / t_degrees
        cautious = np.maximum(variance, ratio(dispersion, total))
    p = 2 * stdtr(t_degrees, -np.abs(effect) / np.sqrt(cautious))
    i_squared = excess / np.maximum(q, 1e-300)
    return Summary(
        effect, np.sqrt(variance), tau_squared, i_squared, chdtrc(degrees, q), p, weights * variance
    )
