"""Keeping those of the candidates staged by `children` whose rows are not listed elsewhere in the search."""

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import lowest_bit
from rulomics.kernels import inlined
from rulomics.kernels import unsigned as _at
from rulomics.statbicrm.children import COLUMN, COPIES, LOW, MASK, ROWS
from rulomics.statbicrm.incidence import ONE, bit

BLOCK = 4  #: words of columns that are checked together
_PLACE = COLUMN  # a staged column is known by its position, so this field holds its place among the children


@inlined
def adopt(
    rows: Words,
    banned: Words,
    children: Ints,
    masks: Words,
    maps: Ints,
    staged: Ints,
    keys: Ints,
    count: int,
    first: int,
    words: int,
    row_map: int,
) -> int:
    """Make children, from `first` on, of the candidates whose rows share no banned column, and ban them.

    Returns where they end.
    """
    _sort(keys, count)
    end = first
    for key in range(count):
        column = keys[key] & LOW
        mask = staged[_at(column), MASK]
        witness = _banned_column(rows, banned, masks, maps, mask, words, row_map)
        if witness < 0:
            children[_at(end), COLUMN], children[_at(end), COPIES] = column, staged[_at(column), COPIES]
            children[_at(end), ROWS], children[_at(end), MASK] = keys[key] >> 32, mask
            banned[_at(column >> 6)] |= bit(column)
            staged[_at(column), _PLACE] = end
            end += 1
        else:
            place = staged[witness, _PLACE]
            if first <= place < end and children[place, COLUMN] == witness:
                # An earlier child has no more rows than this one, so the two have the same rows.
                children[place, COPIES] += staged[column, COPIES]
    return end


@inlined
def _banned_column(
    rows: Words, banned: Words, masks: Words, maps: Ints, mask: int, words: int, row_map: int
) -> int:
    """A banned column that all rows of the mask have, or −1."""
    # Two rows rule out most columns, and in a sparse matrix nearly all.
    word = 0
    while not masks[_at(mask + word)]:
        word += 1
    members, start = masks[_at(mask + word)], word
    one = other = _at(maps[_at(row_map + 64 * word + lowest_bit(members))])
    members &= members - ONE
    while not members and word + 1 < words:
        word += 1
        members = masks[_at(mask + word)]
    if members:
        other = _at(maps[_at(row_map + 64 * word + lowest_bit(members))])
    witness, block, last = -1, 0, rows.shape[1] - 1
    while witness < 0 and block < len(banned):
        # `banned` is padded with empty words, so a block that overhangs the rows may read any of theirs.
        p, q, r, s = (
            _at(block),
            _at(min(block + 1, last)),
            _at(min(block + 2, last)),
            _at(min(block + 3, last)),
        )
        a = banned[p] & rows[one, p] & rows[other, p]
        b = banned[_at(block + 1)] & rows[one, q] & rows[other, q]
        c = banned[_at(block + 2)] & rows[one, r] & rows[other, r]
        d = banned[_at(block + 3)] & rows[one, s] & rows[other, s]
        word = start
        while a | b | c | d and word < words:
            members = masks[_at(mask + word)]
            while members and a | b | c | d:
                row = _at(maps[_at(row_map + 64 * word + lowest_bit(members))])
                members &= members - ONE
                a, b, c, d = a & rows[row, p], b & rows[row, q], c & rows[row, r], d & rows[row, s]
            word += 1
        if a | b:
            witness = 64 * block + (lowest_bit(a) if a else 64 + lowest_bit(b))
        elif c | d:
            witness = 64 * block + 128 + (lowest_bit(c) if c else 64 + lowest_bit(d))
        block += BLOCK
    return witness


@inlined
def _sort(keys: Ints, count: int) -> None:
    """Shell sort: most lists are a few keys long, and numba's own sort takes seconds to compile."""
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, count):
            key, place = keys[_at(start)], start
            while place >= gap and keys[_at(place - gap)] > key:
                keys[_at(place)] = keys[_at(place - gap)]
                place -= gap
            keys[_at(place)] = key
        gap //= 3
