"""The kernel of the Hausdorff distance."""

import numpy as np
from numpy.typing import NDArray

from rulomics.kernels import kernel


@kernel
def nearest_in_class(
    ascending: NDArray[np.float32],
    places: NDArray[np.uint32],
    slots: NDArray[np.uint32],
    first: int,
    last: int,
    distances: NDArray[np.float32],
) -> None:
    """Fill `distances[gene, slot]` with each sample's distance to the nearest one in slots `first` to `last`.

    A row of `ascending` holds a gene's sorted values, and `places` says which sample each came from.
    """
    samples = ascending.shape[1]
    seen = np.empty(samples + 2, np.float32)
    before = np.empty(samples, np.uint32)
    seen[0] = -np.inf
    for gene in range(len(ascending)):
        # The class's values are gathered without a branch, which shuffled labels would mispredict.
        count = np.uint32(0)
        for at in range(samples):
            slot = slots[places[gene, at]]
            seen[count + np.uint32(1)] = ascending[gene, at]
            count = np.uint32(count + ((first <= slot) & (slot <= last)))
            before[at] = count
        seen[count + np.uint32(1)] = np.inf
        for at in range(samples):
            value, below = ascending[gene, at], before[at]
            distances[gene, slots[places[gene, at]]] = min(
                value - seen[below], seen[below + np.uint32(1)] - value
            )
