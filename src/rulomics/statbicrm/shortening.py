"""The fewest of a rule's items that match the same training samples: a minimum set cover."""

import numpy as np

from rulomics.arrays import Bools, Ints, Words
from rulomics.discretise.bitsets import (
    ONE,
    bit,
    everything,
    lowest_bit,
    pack,
    popcount,
    sizes,
    transposed,
)
from rulomics.kernels import inlined, kernel, unsigned


def shortest_forms(itemsets: Words, items: Bools, efforts: Ints) -> tuple[Words, Bools]:
    """For each itemset, a subset with the same samples, and whether none is shorter.

    No item can be dropped from any of them. Earlier items are preferred. The search for a
    shorter form gives up once it has read as many words as the itemset's entry in `efforts`.
    """
    (samples, width), rows = items.shape, pack(items)
    columns = transposed(rows, width)
    unmatched, most = np.tile(everything(samples), (len(itemsets), 1)), sizes(itemsets).max(initial=0)
    forms, depth = np.zeros_like(itemsets), min(samples, width) + 1
    # After `d` items, `left[d]` holds the samples yet to be shut out, and `allowed[d]` the items to try.
    left, allowed = (np.zeros((depth, sets.shape[1]), np.uint64) for sets in (columns, rows))
    form, targets = np.zeros((2, depth), np.intp)
    own = np.empty(most, np.intp), np.empty((columns.shape[1], most), np.uint64), np.empty(most, np.intp)
    _cover_greedily(itemsets, columns, own, left, form, unmatched, forms)
    lengths = sizes(forms)
    proven = lengths <= 2  # had one item been enough, it would have been the first chosen
    _cover_exactly(
        itemsets, unmatched, rows, columns, efforts, lengths, left, allowed, form, targets, forms, proven
    )
    return forms, proven


@kernel
def _cover_greedily(
    itemsets: Words,
    columns: Words,
    own: tuple[Ints, Words, Ints],
    left: Words,
    form: Ints,
    unmatched: Words,
    forms: Words,
) -> None:
    """Take each rule's samples out of `unmatched`. Its form gets the item that shuts out most, and so on.

    `own` has room for a rule's items, for their samples as words × items, and for their counts.
    """
    items, samples, counts = own
    for rule in range(len(itemsets)):
        size = 0
        for word in range(itemsets.shape[1]):
            bits = itemsets[rule, word]
            while bits:
                items[unsigned(size)], size, bits = (
                    64 * word + lowest_bit(bits),
                    size + 1,
                    bits & (bits - ONE),
                )
        for part in range(left.shape[1]):
            matched = ~unsigned(0)
            for at in range(unsigned(size)):
                samples[part, at] = columns[unsigned(items[at]), part]
                matched &= samples[part, at]
            left[0, part] = unmatched[rule, part] = unmatched[rule, part] & ~matched
        length, fewest = 0, 1
        while fewest:
            for at in range(unsigned(size)):
                counts[at] = items[at]  # the count goes above these 32 bits, so ties go to the first item
            for part in range(left.shape[1]):
                remaining = left[length, part]
                for at in range(unsigned(size)):
                    counts[at] += popcount(remaining & samples[part, at]) << 32
            best = counts[0]
            for at in range(unsigned(size)):
                best = min(best, counts[at])
            fewest, form[length] = best >> 32, best & 0xFFFFFFFF
            for part in range(left.shape[1]):
                left[length + 1, part] = left[length, part] & columns[form[length], part]
            length += 1
        _keep_needed(columns, left, form, length, forms, rule)


@inlined
def _keep_needed(columns: Words, left: Words, form: Ints, length: int, forms: Words, rule: int) -> int:
    """Make the rule's form of the `length` items in `form`, less any that it can do without. Count them."""
    for word in range(forms.shape[1]):
        forms[rule, word] = 0
    kept = 0
    for at in range(length - 1, -1, -1):
        item, slipped = form[at], unsigned(0)
        for part in range(left.shape[1]):
            samples = left[0, part]
            for other in range(length):
                if other < at or (other > at and forms[rule, form[other] >> 6] & bit(form[other])):
                    samples &= columns[form[other], part]
            slipped |= samples
        if slipped:
            forms[rule, item >> 6] |= bit(item)
            kept += 1
    return kept


@kernel
def _cover_exactly(
    itemsets: Words,
    unmatched: Words,
    rows: Words,
    columns: Words,
    efforts: Ints,
    lengths: Ints,
    left: Words,
    allowed: Words,
    trial: Ints,
    targets: Ints,
    forms: Words,
    proven: Bools,
) -> None:
    """Replace `forms` by ever shorter ones. Each step tries the items that shut out its hardest sample."""
    for rule in range(len(itemsets)):
        if proven[rule]:
            continue
        for part in range(left.shape[1]):
            left[0, part] = unmatched[rule, part]
        for word in range(allowed.shape[1]):
            allowed[0, word] = itemsets[rule, word]
        depth, length, effort = 0, lengths[rule], efforts[rule]
        targets[0] = _hardest_sample(rows, left, allowed, 0)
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
                length = _keep_needed(columns, left, trial, depth + 1, forms, rule)
            elif depth + 2 < length:
                depth += 1
                for word in range(allowed.shape[1]):
                    allowed[depth, word] = allowed[depth - 1, word]
                if depth + 2 < length:
                    targets[depth] = _hardest_sample(rows, left, allowed, depth)
                else:
                    targets[depth], count = _keep_finishers(rows, left, allowed, depth)
                effort -= count * allowed.shape[1]
        proven[rule] = depth < 0 or length <= 2


@inlined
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


@inlined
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
