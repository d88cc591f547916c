"""The fittest interval rule by branch and bound: the optimum, at which the colony may stop."""

import numpy as np

from rulomics.arrays import Bools, Floats, Ints, Words
from rulomics.discretise.bitsets import pack, popcount
from rulomics.dqb.space import Found
from rulomics.kernels import kernel


def fittest_rule(values: Floats, members: Bools, items: int, budget: float = np.inf) -> Found | None:
    """The interval rule of highest sensitivity × specificity.

    The best bounds lie on values of the class. A rule that misses `m` of its N samples has a fitness of at
    most 1 − m/N, so intervals that drop more of them are tried only while they could still win. That is
    quick when some rule fits well, and else grows steeply with `items`.

    Parameters
    ----------
    values : array of shape (samples, genes)
    members : array of bool
        The samples of the rule's class.
    items : int
        The number of genes in the rule.
    budget : float
        The most word operations to spend.

    Returns
    -------
    Found or None
        The rule's `genes`, `low`, `high` and `fitness`; None if the budget ran out.
    """
    own = np.sort(values[members].T)
    positives, negatives = own.shape[1], int(np.sum(~members))
    last = np.count_nonzero(~np.isnan(own), axis=1)[:, None] - 1
    dropped, score, found = 0, -1, None
    while True:
        below, total = np.triu_indices(dropped + 1)
        budget -= len(below) * values.size
        if budget < 0:
            return None
        low = own[:, below]
        high = np.take_along_axis(own, np.maximum(last - (total - below), 0), axis=1)
        covers = np.stack(
            [pack(((low <= values) & (values <= high)).T) for low, high in zip(low.T, high.T, strict=True)],
            axis=1,
        )
        chosen = np.zeros(items, dtype=np.intp)
        fitter, budget = _search(covers, pack(members), negatives, score, float(budget), chosen)
        if budget < 0:
            return None
        if fitter > score:
            score = fitter
            found = Found(
                chosen // len(below), low.flat[chosen], high.flat[chosen], score / (positives * negatives)
            )
        affordable = min(positives - score // negatives - 1, positives - 1)
        if affordable <= dropped:
            return found
        dropped = min(2 * dropped + 1, affordable)


@kernel
def _search(
    covers: Words, members: Words, negatives: int, best: int, budget: float, chosen: Ints
) -> tuple[int, float]:
    """Depth first through genes × intervals, for a score (true positives × true negatives) above `best`."""
    genes, intervals, words = covers.shape
    flat = covers.reshape(genes * intervals, words)
    path = np.zeros(len(chosen), np.intp)
    inside = np.full((len(chosen) + 1, words), ~np.uint64(0))
    depth, path[0] = 0, -1
    while depth >= 0 and budget >= 0:
        path[depth] += 1
        at = path[depth]
        if at >= len(flat):
            depth -= 1
            continue
        budget -= words
        hits = covered = 0
        for word in range(words):
            inside[depth + 1, word] = inside[depth, word] & flat[at, word]
            hits += popcount(inside[depth + 1, word] & members[word])
            covered += popcount(inside[depth + 1, word])
        if hits * negatives <= best:
            continue
        if depth + 1 < len(chosen):
            depth += 1
            path[depth] = (at // intervals + 1) * intervals - 1
        elif hits * (negatives - covered + hits) > best:
            best = hits * (negatives - covered + hits)
            for item in range(len(chosen)):
                chosen[item] = path[item]
    return best, budget
