"""Ranks with ties."""

import numpy as np

from rulomics.arrays import Floats


def mean_ranks(rows: Floats) -> Floats:
    """Ranks from 1 along the last axis. Ties share their mean rank, and NaN stays NaN.

    This is scipy.stats.rankdata, without the half second that importing it costs every job.
    """
    width = rows.shape[-1]
    flat = rows.reshape(-1, width)
    order = (np.argsort(flat, axis=1) + width * np.arange(len(flat))[:, None]).ravel()
    ordered = flat.ravel()[order]
    opens = np.ones(len(order) + 1, dtype=bool)
    opens[1:-1] = ordered[1:] != ordered[:-1]
    opens[::width] = True
    edges = np.flatnonzero(opens)
    lengths = np.diff(edges)
    ranks = np.empty(len(order))
    ranks[order] = np.repeat(edges[:-1] % width + (lengths + 1) / 2, lengths)
    return np.where(np.isnan(rows), np.nan, ranks.reshape(rows.shape))
