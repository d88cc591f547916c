"""Arithmetic on blocks of genes that fit the processor's cache, skipping missing values."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from rulomics.arrays import Floats

_BLOCK_CELLS = 1 << 16
_LEAST_GENES = 128  # narrower blocks spend their time starting rows


def gene_blocks(genes: int, height: int) -> Iterator[slice]:
    """Slices of the genes, each small enough for temporaries of `height` rows."""
    width = max(_BLOCK_CELLS // max(height, 1), _LEAST_GENES)
    return (slice(start, start + width) for start in range(0, genes, width))


def centred(block: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's count and mean, and the deviations from that mean, which are 0 where missing."""
    counts = np.full(block.shape[1], len(block), np.result_type(block, 1.0))
    sums = block.sum(axis=0)
    missing = np.isnan(block) if np.isnan(sums).any() else None
    if missing is not None:
        counts -= missing.sum(axis=0)
        sums = np.where(missing, 0, block).sum(axis=0)
    means = ratio(sums, counts)
    deviations = block - means
    if missing is not None:
        deviations[missing] = 0
    return counts, means, deviations


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """`top / bottom`, quietly NaN for 0/0 and infinite for x/0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom


def column_dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)


def one_thread() -> AbstractContextManager[object]:
    """Linear algebra as in the workflow's jobs. On several threads it rounds in another order."""
    return _libraries().limit(limits=1)


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # it has a BLAS of its own, which must be loaded to be found

    return ThreadpoolController()
