"""The fewest of a rule's items that match the same training samples: a minimum set cover."""

import numpy as np

from rulomics.arrays import Bools, Ints, Words
from rulomics.discretise.bitsets import ONE, bit, everything, lowest_bit, pack, popcount, shared, transposed
from rulomics.kernels import kernel


def shortest_forms(itemsets: Words, items: Bools, efforts: Ints) -> tuple[Words, Bools]:
    """For each itemset, a subset with the same samples, and whether none is shorter.

    No item can be dropped from any of them. Earlier items are preferred. The search for a
    shorter form gives up once it has read as many words as the itemset's entry in `efforts`.
    """
    (samples, width), rows = items.shape, pack(items)
    columns = transposed(rows, width)
    unmatched = ~shared(itemsets, columns, samples) & everything(samples)
    forms, proven = np.zeros_like(itemsets), np.zeros(len(itemsets), np.bool_)
    depth = min(samples, width) + 1
    left, allowed = (np.zeros((depth, sets.shape[1]), np.uint64) for sets in (columns, rows))
    scratch = np.zeros((3, depth), np.intp)
    _shorten(itemsets, unmatched, rows, columns, efforts, left, allowed, scratch, forms, proven)
    return forms, proven


@kernel
def _shorten(
    itemsets: Words,
    unmatched: Words,
    rows: Words,
    columns: Words,
    efforts: Ints,
    left: Words,
    allowed: Words,
    scratch: Ints,
    forms: Words,
    proven: Bools,
) -> None:
    """After `d` items, `left[d]` holds the samples yet to be shut out, and `allowed[d]` the items to try."""
    form, trial, targets = scratch[0], scratch[1], scratch[2]
    for rule in range(len(itemsets)):
        for word in range(left.shape[1]):
            left[0, word] = unmatched[rule, word]
        for word in range(allowed.shape[1]):
            allowed[0, word] = itemsets[rule, word]
        length = _cover_greedily(columns, left, allowed, form)
        proven[rule] = length <= 2  # had one item been enough, it would have been the first chosen
        if length > 2:
            length, proven[rule] = _cover_exactly(
                rows, columns, left, allowed, form, length, trial, targets, efforts[rule]
            )
        for at in range(length):
            forms[rule, form[at] >> 6] |= bit(form[at])


@kernel
def _cover_greedily(columns: Words, left: Words, allowed: Words, form: Ints) -> int:
    """Fill `form` with the item that shuts out most samples, and so on; return its length."""
    length, fewest = 0, 1 << 62
    while fewest:
        for word in range(allowed.shape[1]):
            bits = allowed[0, word]
            while bits:
                item, count = 64 * word + lowest_bit(bits), 0
                bits &= bits - ONE
                for part in range(left.shape[1]):
                    count += popcount(left[length, part] & columns[np.uint64(item), part])
                if count < fewest:
                    fewest, form[length] = count, item
        for part in range(left.shape[1]):
            left[length + 1, part] = left[length, part] & columns[form[length], part]
        length += 1
    return _drop_needless(columns, left, form, length)


@kernel
def _drop_needless(columns: Words, left: Words, form: Ints, length: int) -> int:
    for at in range(length - 1, -1, -1):
        slipped = np.uint64(0)
        for part in range(left.shape[1]):
            samples = left[0, part]
            for other in range(length):
                if other != at:
                    samples &= columns[form[other], part]
            slipped |= samples
        if not slipped:
            length -= 1
            form[at] = form[length]
    return length


@kernel
def _cover_exactly(
    rows: Words,
    columns: Words,
    left: Words,
    allowed: Words,
    form: Ints,
    length: int,
    trial: Ints,
    targets: Ints,
    effort: int,
) -> tuple[int, bool]:
    """Replace `form` by ever shorter ones. Each step tries the items that shut out its hardest sample."""
    depth, targets[0] = 0, _hardest_sample(rows, left, allowed, 0)
    while depth >= 0 and effort > 0 and length > 2:
        item = -1
        for word in range(allowed.shape[1] if depth + 1 < length else 0):
            bits = allowed[depth, word] & ~rows[targets[depth], word]
            if bits:
                item = 64 * word + lowest_bit(bits)
                break
        if item < 0:
            depth -= 1
            continue
        allowed[depth, item >> 6] &= ~bit(item)
        trial[depth], count = item, 0
        for part in range(left.shape[1]):
            left[depth + 1, part] = left[depth, part] & columns[item, part]
            count += popcount(left[depth + 1, part])
        effort -= left.shape[1] + allowed.shape[1]
        if not count:
            for at in range(depth + 1):
                form[at] = trial[at]
            length = _drop_needless(columns, left, form, depth + 1)
        elif depth + 2 < length:
            depth += 1
            for word in range(allowed.shape[1]):
                allowed[depth, word] = allowed[depth - 1, word]
            if depth + 2 < length:
                targets[depth] = _hardest_sample(rows, left, allowed, depth)
            else:
                targets[depth], count = _keep_finishers(rows, left, allowed, depth)
            effort -= count * allowed.shape[1]
    return length, depth < 0 or length <= 2


@kernel
def _keep_finishers(rows: Words, left: Words, allowed: Words, depth: int) -> tuple[int, int]:
    """Allow only items that shut out all samples left. Returns one of these, and how many were read."""
    sample, count, any_allowed = 0, 0, ONE
    for part in range(left.shape[1]):
        bits = left[depth, part]
        while bits and any_allowed:
            sample, count, any_allowed = 64 * part + lowest_bit(bits), count + 1, np.uint64(0)
            bits &= bits - ONE
            for word in range(allowed.shape[1]):
                allowed[depth, word] &= ~rows[np.uint64(sample), word]
                any_allowed |= allowed[depth, word]
    return sample, count


@kernel
def _hardest_sample(rows: Words, left: Words, allowed: Words, depth: int) -> int:
    """The sample left that the fewest allowed items shut out."""
    hardest, fewest = 0, 1 << 62
    for part in range(left.shape[1]):
        bits = left[depth, part]
        while bits:
            sample, count = 64 * part + lowest_bit(bits), 0
            bits &= bits - ONE
            for word in range(allowed.shape[1]):
                count += popcount(allowed[depth, word] & ~rows[np.uint64(sample), word])
            if count < fewest:
                hardest, fewest = sample, count
    return hardest
