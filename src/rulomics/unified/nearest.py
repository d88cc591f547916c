"""The kernel of the Hausdorff distance."""

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Singles
from rulomics.kernels import inlined, kernel


@kernel
def nearest_distances(first: Singles, second: Singles) -> tuple[Singles, Singles]:
    """Row by row, the distance from each value of `first` to the nearest in `second`, and the reverse.

    Rows ascend and end in their NaNs, if any. A NaN gives NaN, as does a row whose other has no value.
    """
    from_first, from_second = np.empty(first.shape, np.float32), np.empty(second.shape, np.float32)
    first_places, second_places = np.empty(first.shape[1], np.uint32), np.empty(second.shape[1], np.uint32)
    for row in range(len(first)):
        # The rows are merged without a branch, which shuffled labels would mispredict.
        i = j = np.uint32(0)
        while i < first.shape[1] and j < second.shape[1]:
            first_places[i], second_places[j] = j, i
            second_is_next = (second[row, j] <= first[row, i]) | np.isnan(first[row, i])
            i, j = np.uint32(i + (not second_is_next)), np.uint32(j + second_is_next)
        first_places[i:], second_places[j:] = j, i
        _to_neighbours(first[row], first_places, second[row], from_first[row])
        _to_neighbours(second[row], second_places, first[row], from_second[row])
    return from_first, from_second


@inlined
def _to_neighbours(values: Singles, places: NDArray[np.uint32], others: Singles, distances: Singles) -> None:
    """`places` says how many of `others` come before each value."""
    for at in range(len(values)):
        left = abs(values[at] - others[np.uint32(max(int(places[at]) - 1, 0))])
        right = abs(values[at] - others[np.uint32(min(places[at], len(others) - 1))])
        distances[at] = right if right < left else left
