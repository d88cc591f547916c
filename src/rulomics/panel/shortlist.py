"""The genes from which pairs are made: those that rise most in a class, and those that fall most."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from rulomics.arrays import Floats, Ints
from rulomics.panel.contrasts import sample_size
from rulomics.panel.gaps import gaps_and_spreads
from rulomics.samples import Samples

_DAMPING = 0.3  # this share of the typical spread is added to each gene's, so that tiny changes lose
_LEAST_CREDIT = 0.2
_PRIOR_SAMPLES = 10  # the weight of the typical variance in a gene's own, when judging its luck


class Shortlist(NamedTuple):
    """As many rising genes as falling ones, for one contrast."""

    columns: Ints  #: the rising genes, then the falling ones
    noise: float  #: the typical gene's standard deviation within a side
    credit: Floats  #: for each of `columns`, the share of its gap that is believed


def shortlists(samples: Samples, contrasts: Floats, length: int) -> list[Shortlist]:
    """For each contrast, up to `length` genes from either end of the ranking by damped effect size."""
    length = min(length, samples.shape[1] // 2)
    gaps, spreads = gaps_and_spreads(samples, contrasts)
    return [_ends(*row, length) for row in zip(gaps, spreads, contrasts, strict=True)]


def _ends(gaps: Floats, spreads: Floats, contrast: Floats, length: int) -> Shortlist:
    varying = np.sort(spreads[spreads > 0])
    noise = float(varying[len(varying) // 2]) if len(varying) else float(np.abs(gaps).max()) or 1.0
    effects = gaps / (spreads + _DAMPING * noise)
    ranked = np.sort(effects)
    ends = np.flatnonzero((effects <= ranked[length - 1]) | (effects >= ranked[-length]))
    order = ends[np.argsort(-effects[ends], kind="stable")]  # ties go by column, on any processor
    columns = np.concatenate([order[:length], order[len(order) - length :]])
    credit = _credit(gaps[columns] / noise, spreads[columns] / noise, contrast, len(varying))
    return Shortlist(columns, noise, credit)


def _credit(gaps: Floats, spreads: Floats, contrast: Floats, genes: int) -> Floats:
    """1 less the number of `genes` that luck alone would give such a gap, by a moderated t-test.

    `gaps` and `spreads` are in units of the typical spread.
    Where genes truly move only one way, the other end of the shortlist is the luckiest noise.
    """
    samples = sample_size(contrast)
    freedom = samples - 2 + _PRIOR_SAMPLES
    errors = np.linalg.norm(contrast) * np.sqrt((samples * spreads**2 + _PRIOR_SAMPLES) / freedom)
    return np.maximum(1 - genes * stdtr(freedom, -np.abs(gaps) / errors), _LEAST_CREDIT)
