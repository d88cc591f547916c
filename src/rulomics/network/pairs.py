"""How well one gene's intervals predict another gene's state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Bools, Floats, Ints
from rulomics.discretise.mdl import Workspace, cut_sorted
from rulomics.kernels import inlined, kernel


class Scores(NamedTuple):
    """One value per pair of a source, which MDL cuts against a target's states, and that target."""

    confidence: Floats  #: of the weakest rule "this interval ⇒ its commonest state"
    cuts: Ints
    cut: Floats  #: where the source is cut, if just once
    sign: Ints  #: of the mean state in the top interval less that in the bottom one
    decides: Bools  #: whether the intervals' commonest states differ


class Scorer:
    """Scores sources against targets × samples of states, in which −1 is a missing value.

    With `once`, a source keeps only the first of its cuts.
    """

    def __init__(self, states: Ints, once: bool) -> None:
        samples, classes = states.shape[1], states.max(axis=1) + 1
        self._targets: tuple[Ints, Ints, bool] = (np.ascontiguousarray(states), classes, once)
        self._work: tuple[Floats, Ints] = (np.empty(samples), np.empty(samples, np.intp))
        self._mdl = Workspace.of(samples, classes.max(initial=0))

    def score(self, genes: tuple[Floats, Ints, Ints], sources: Ints, targets: Ints) -> Scores:
        """`sources` are rows of what `sort_genes` gave. A pair uses the samples that both genes have."""
        size = len(sources)
        cuts, sign = np.zeros((2, size), np.intp)
        scores = Scores(np.zeros(size), cuts, np.full(size, np.nan), sign, np.zeros(size, np.bool_))
        given = (*genes, *self._targets, sources, targets, *self._work, *self._mdl, *scores)
        _score(*given)
        return scores


@kernel
def _score(
    ordered: Floats,
    order: Ints,
    sizes: Ints,
    states: Ints,
    classes: Ints,
    once: bool,
    sources: Ints,
    targets: Ints,
    known_values: Floats,
    known_samples: Ints,
    n_log_n: Floats,
    below: NDArray[np.uint64],
    ends: Ints,
    confidence: Floats,
    cuts: Ints,
    cut: Floats,
    sign: Ints,
    decides: Bools,
) -> None:
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        size: int = np.intp(0)  # type: ignore[assignment]
        kinds, state = classes[target], states[target]
        for at in range(sizes[source]):
            known_values[size], known_samples[size] = ordered[source, at], order[source, at]
            size += state[order[source, at]] >= 0
        count = cut_sorted(known_values, known_samples, size, state, kinds, False, n_log_n, below, ends)
        if once and count > 2:
            ends[0], ends[1], count = _first_cut(below, kinds, ends, count, n_log_n), size, 2
        if size:
            confidence[pair], sign[pair], decides[pair] = _read_rules(below, kinds, ends, count)
            cuts[pair] = count - 1
        if count == 2:
            cut[pair] = (known_values[ends[0] - 1] + known_values[ends[0]]) / 2


@inlined
def _first_cut(below: NDArray[np.uint64], kinds: int, ends: Ints, intervals: int, n_log_n: Floats) -> int:
    """The cut that MDL made first: the one that leaves the least entropy on its own."""
    size, first, least = ends[intervals - 1], 0, np.inf
    for interval in range(intervals - 1):
        end = ends[interval]
        entropy = n_log_n[end] + n_log_n[size - end]
        for state in range(kinds):
            entropy -= n_log_n[below[state, end]] + n_log_n[below[state, size] - below[state, end]]
        if entropy < least - 1e-9:
            first, least = end, entropy
    return first


@inlined
def _read_rules(below: NDArray[np.uint64], kinds: int, ends: Ints, intervals: int) -> tuple[float, int, bool]:
    """The confidence, sign and `decides` of the rules "this interval ⇒ its commonest state"."""
    confidence, bottom, mean, first, decides, start = 1.0, 0.0, 0.0, 0, False, 0
    for interval in range(intervals):
        end, most, commonest, total = ends[interval], 0, 0, 0
        for state in range(kinds):
            count = int(below[state, end] - below[state, start])
            total += state * count
            if count > most:
                most, commonest = count, state
        # A rounded quotient equals α's own rounding when the two are equal, so ties with α pass.
        confidence = min(confidence, most / (end - start))
        mean = total / (end - start)
        if not interval:
            bottom, first = mean, commonest
        decides |= commonest != first
        start = end
    return confidence, int(mean > bottom) - int(mean < bottom), decides
