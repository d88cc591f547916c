"""Every gene's weighted least squares fit, and the moderated tests of its classes."""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, fdtrc

from rulomics.arrays import Floats
from rulomics.stats.blocks import gene_blocks, ratio
from rulomics.stats.model_terms import Terms
from rulomics.stats.moderated import moderated_variances

_RIDGE = 1e-11  # keeps a term that repeats others from breaking the factorisation; it then explains nothing
_ESTIMABLE = 1e-7  # less of a term than this share is rounding error
_LEAST_DEGREES = 0.3  # a spread group with fewer residual degrees of freedom tells nothing of its variance
_UNEQUAL_PRIOR = 12  # the prior's most degrees of freedom, where a small class alone decides the error


class Fit(NamedTuple):
    """Every array has a row per gene."""

    changes: Floats  #: × classes; each class against the rest, or NaN if the other terms hide it
    information: Floats  #: × classes; a change's precision, were every unit's variance 1
    explained: Floats  #: the sum of squares between classes, given the other terms
    squares: Floats  #: × spread groups; of the residuals
    degrees: Floats  #: × spread groups; the residual degrees of freedom
    shares: Floats  #: × spread groups; what a variance of 1 in the group adds to `explained` by chance

    @property
    def residual_degrees(self) -> Floats:
        return self.degrees.sum(axis=1).round()

    @property
    def variances(self) -> Floats:
        return ratio(self.squares.sum(axis=1), self.residual_degrees)

    @property
    def contrasts(self) -> Floats:
        """How many independent differences between classes can be estimated; NaN if none."""
        count = self.shares.sum(axis=1).round()
        return np.where(count > 0, count, np.nan)


def fit_genes(values: Floats, weights: Floats, terms: Terms, residuals: Floats | None = None) -> Fit:
    """Fit genes × units by least squares, skipping missing values, and fill `residuals` if it is given.

    `weights` has a row for each gene, or one for all.
    """
    design, groups = np.vstack([terms.nuisance, terms.classes[1:]]), terms.spread_groups
    complete = ~np.isnan(values.sum(axis=1)) & (len(weights) == 1)
    shared = _Projection(design, weights[:1], terms, groups)
    parts, order = [], []
    for genes, height in ((np.flatnonzero(complete), 1), (np.flatnonzero(~complete), len(design))):
        for block in gene_blocks(len(genes), height * values.shape[1]):
            rows = genes[block]
            part, projection = values[rows], shared
            if not complete[rows[0]]:
                missing = np.isnan(part)
                part[missing] = 0
                own = np.where(missing, 0, weights[rows] if len(weights) > 1 else weights)
                projection = _Projection(design, own, terms, groups)
            fit, scaled = projection.fit(part)
            if residuals is not None:
                residuals[rows] = ratio(scaled, projection.roots)
            parts.append(fit)
            order.append(rows)
    back = np.argsort(np.concatenate(order))
    return Fit(*(np.concatenate(field)[back] for field in zip(*parts, strict=True)))


class _Projection:
    """An orthonormal basis of the model under each row of weights. The blocks' intercepts are taken off as
    weighted means, so hundreds of patients cost no more than one."""

    def __init__(self, design: Floats, weights: Floats, terms: Terms, groups: Floats) -> None:
        self.roots, self._groups = np.sqrt(weights), groups
        self._sizes = np.bincount(terms.blocks)
        self._starts = self._sizes.cumsum() - self._sizes
        self._portions = weights / np.maximum(self._block_sums(weights), 1e-300)
        columns = (design - self._block_sums(design * self._portions[:, None])) * self.roots[:, None]
        total = np.maximum(weights.sum(axis=1), 1e-100)[:, None]
        factor = np.linalg.cholesky(columns @ columns.mT + _RIDGE * total[:, None] * np.eye(len(design)))
        self._basis = np.linalg.inv(factor) @ columns

        self._last = last = slice(len(terms.nuisance), None)
        others = factor[:, last, last]  # each class but the first, in the basis of the class contrasts
        self._classes = np.concatenate([-others.sum(axis=1, keepdims=True), others], axis=1)
        lengths = (self._classes**2).sum(axis=2)
        self._lengths = np.where(lengths > _ESTIMABLE * total, lengths, np.nan)
        self._information = self._lengths * (weights > 0).sum(axis=1, keepdims=True) / total
        of_classes, of_nuisance = (
            np.einsum("gtu,gtu->gu", part, part)
            for part in (self._basis[:, last], self._basis[:, : last.start])
        )
        leverages = self._portions + of_nuisance + of_classes
        self._degrees, self._group_shares = ((weights > 0) - leverages) @ groups.T, of_classes @ groups.T

    def fit(self, values: Floats) -> tuple[Fit, Floats]:
        """Also gives the residuals, times the roots of their weights."""
        residuals = (values - self._block_sums(values * self._portions)) * self.roots
        if len(self._basis) == 1:
            coordinates = residuals @ self._basis[0].T
            residuals -= coordinates @ self._basis[0]
        else:
            coordinates = (self._basis @ residuals[:, :, None])[:, :, 0]
            residuals -= (coordinates[:, None] @ self._basis)[:, 0]
        between = coordinates[:, self._last]
        information, degrees, shares = (
            np.broadcast_to(part, (len(values), *part.shape[1:]))
            for part in (self._information, self._degrees, self._group_shares)
        )
        changes = np.einsum("gcj,gj->gc", self._classes, between) / self._lengths
        squares = residuals**2 @ self._groups.T
        return Fit(changes, information, (between**2).sum(axis=1), squares, degrees, shares), residuals

    def _block_sums(self, values: Floats) -> Floats:
        """For each unit, the sum over its block."""
        sums = np.add.reduceat(values, self._starts, axis=-1)
        return sums if len(self._sizes) == 1 else np.repeat(sums, self._sizes, axis=-1)


class FTest(NamedTuple):
    """Per gene."""

    statistics: Floats
    degrees: Floats  #: of the denominator
    p: Floats


def _f_test(statistics: Floats, contrasts: Floats, degrees: Floats) -> FTest:
    return FTest(statistics, degrees, fdtrc(contrasts, degrees, np.minimum(statistics, 1e30)))


def pooled_test(fit: Fit, trend: Floats | None) -> FTest:
    """limma's moderated F test, in which all classes share a gene's variance. Of two classes, F is t²."""
    variances, degrees = moderated_variances(fit.variances, fit.residual_degrees, trend)
    statistics = ratio(fit.explained, fit.contrasts * variances)
    return _f_test(statistics, fit.contrasts, degrees)


def unpooled_test(fit: Fit, trend: Floats | None) -> FTest:
    """Brown and Forsythe's test, moderated. Of two classes it is Welch's.

    Each class's variance counts by its share in the difference, so a small class counts most. That mean
    variance is then shrunk as limma's is. Its degrees of freedom are Satterthwaite's, but at the ratio of
    the classes' variances that is typical of all genes: a gene's own ratio gives the most degrees of freedom
    just where a small class happens to look quiet. With equal classes and spreads, this is limma's test.
    """
    degrees = np.where(fit.degrees >= _LEAST_DEGREES, fit.degrees, np.inf)
    typical = typical_variances(fit)
    expected = fit.shares * typical
    seen = np.where(np.isfinite(degrees), expected, 0)  # a lone sample takes the others' variance
    own = ratio((fit.shares * fit.squares / degrees).sum(axis=1) * expected.sum(axis=1), seen.sum(axis=1))
    # The less equal the classes, the more it costs to shrink a gene whose small class really varies more.
    imbalance = 1 - ratio(_satterthwaite(fit.shares, degrees), fit.residual_degrees)
    variances, total_degrees = moderated_variances(
        ratio(own, fit.contrasts),
        _satterthwaite(expected, degrees),
        trend,
        most=ratio(np.full(1, _UNEQUAL_PRIOR), np.maximum(imbalance, 0)),
    )
    statistics = ratio(fit.explained, fit.contrasts * variances)
    # Unequal variances let one contrast outweigh the others, which leaves the numerator fewer degrees too.
    contrasts = np.maximum(ratio(expected.sum(axis=1) ** 2, (expected * typical).sum(axis=1)), 1)
    return _f_test(statistics, contrasts, total_degrees)


def _satterthwaite(parts: Floats, degrees: Floats) -> Floats:
    """The degrees of freedom of a sum of variances. Those with infinite `degrees` are not in the sum."""
    parts = np.where(np.isfinite(degrees), parts, 0)
    found = ratio(parts.sum(axis=1) ** 2, (parts**2 / degrees).sum(axis=1))
    return np.nan_to_num(found).round(2)  # few distinct values save time in the prior


def typical_variances(fit: Fit) -> Floats:
    """Each spread group's variance as a multiple of the pooled one: the geometric mean over the genes."""
    known = fit.degrees >= _LEAST_DEGREES
    variances = fit.squares / np.where(known, fit.degrees, 1)
    # A class that lies at the floor in a gene says nothing of its spread.
    known &= ~(known & ~(variances > 1e-8 * fit.variances[:, None])).any(axis=1, keepdims=True)
    halves = np.where(known, fit.degrees, 1) / 2
    logs = np.log(np.where(known, ratio(variances, fit.variances[:, None]), 1) * halves) - digamma(halves)
    return np.exp((logs * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1))
