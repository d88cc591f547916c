"""Finding the children of a node of `bimax`'s search.

Candidates are first *staged*: `staged` describes them by column, and `keys` lists them as
`rows << 32 | column`. A mask is a run of words in `masks`, whose bits stand for the rows listed in `maps`.
"""

import numpy as np

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import lowest_bit, popcount
from rulomics.kernels import inlined
from rulomics.statbicrm.incidence import ONE, bit

#: A child's fields: its column, the columns that it stands for, its number of rows, and its mask.
COLUMN, COPIES, ROWS, MASK = range(4)
_PLACE = COLUMN  # a staged column is known by its position, so this field holds its place among the children
BLOCK = 4  #: words of columns that are checked together
QUEUE = 512  #: words of rows that are gathered before their bits are dealt out
_LOW = 0xFFFFFFFF
_at = np.uint64  # an unsigned index has no check for negative positions, so loops over it vectorise


@inlined
def rows_are_cheaper(height: int, above: int, min_height: int, later: int, columns: int, words: int) -> bool:
    """Whether reading a node's rows costs less than it saves, by shortening the masks that it and its
    offspring intersect. Setting one bit takes about as long as intersecting eight words."""
    if words == 1:
        return False
    density, pairs = height / above, later * (later - 1) / 2
    offspring = (
        pairs * (height * density >= min_height) * (1 + later / 3 * (height * density**2 >= min_height))
    )
    saving = later * (words + 8) + offspring * (words - (height + 63) // 64)
    return 8 * height * (2 + columns / 128 + density * (later + columns / 4)) < saving


@inlined
def from_siblings(
    children: Ints,
    masks: Words,
    staged: Ints,
    keys: Ints,
    at: int,
    end: int,
    words: int,
    min_height: int,
    free: int,
) -> tuple[int, int, int]:
    """Stage the later siblings that share enough of child `at`'s rows, but not all.

    Returns their number, the number of columns that share all, and the end of the masks.
    """
    height, own, count, width = children[at, ROWS], children[at, MASK], 0, 0
    for sibling in range(at + 1, end):
        other = children[_at(sibling), MASK]
        common = popcount(masks[_at(own)] & masks[_at(other)])
        for word in range(1, words):
            common += popcount(masks[_at(own + word)] & masks[_at(other + word)])
        width += children[_at(sibling), COPIES] * (common == height)
        keys[_at(count)] = common << 32 | sibling
        count += (common >= min_height) & (common < height)
    for key in range(count):
        sibling = keys[key] & _LOW
        column, other = children[_at(sibling), COLUMN], children[_at(sibling), MASK]
        keys[key] = keys[key] & ~_LOW | column
        staged[_at(column), COPIES], staged[_at(column), MASK] = children[_at(sibling), COPIES], free
        masks[_at(free)] = masks[_at(own)] & masks[_at(other)]
        for word in range(1, words):
            masks[_at(free + word)] = masks[_at(own + word)] & masks[_at(other + word)]
        free += words
    return count, width, free


@inlined
def from_rows(
    rows: Words,
    banned: Words,
    masks: Words,
    maps: Ints,
    staged: Ints,
    keys: Ints,
    queue: Words,
    mask: int,
    words: int,
    height: int,
    min_height: int,
    free: int,
    row_map: int,
    new_map: int,
) -> tuple[int, int, int]:
    """As `from_siblings`, but from all columns that are not banned, with masks over the node's own rows."""
    new_words, end, touched, waiting = (height + 63) >> 6, new_map, 0, 0
    for word in range(words):
        members = masks[_at(mask + word)]
        while members:
            maps[_at(end)] = maps[_at(row_map + 64 * word + lowest_bit(members))]
            members, end = members & (members - ONE), end + 1
    first = 0  # columns are sorted as the root bans them, so the first words are often banned whole
    while first + 1 < len(banned) and not ~banned[first]:
        first += 1
    # Sparse words are queued and give up one bit a round, since a branch on each would be mispredicted.
    for position in range(height):
        row = _at(maps[_at(new_map + position)])
        for part in range(first, len(banned)):
            columns = rows[row, _at(part)] & ~banned[_at(part)]
            queue[_at(2 * waiting)], queue[_at(2 * waiting + 1)] = columns, position << 32 | part
            waiting += columns != 0
        if waiting < QUEUE and position + 1 < height:
            continue
        while waiting:
            served, waiting = waiting, 0
            for entry in range(served):
                columns, place = queue[_at(2 * entry)], int(np.intp(queue[_at(2 * entry + 1)]))
                column = _at(64 * (place & _LOW) + lowest_bit(columns))
                if not staged[column, ROWS]:
                    keys[_at(touched)], staged[column, COPIES], staged[column, MASK] = column, 1, free
                    for new_word in range(new_words):
                        masks[_at(free + new_word)] = 0
                    touched, free = touched + 1, free + new_words
                staged[column, ROWS] += 1
                masks[_at(staged[column, MASK] + (place >> 38))] |= bit(place >> 32)
                columns &= columns - ONE
                queue[_at(2 * waiting)], queue[_at(2 * waiting + 1)] = columns, place
                waiting += columns != 0
    count = width = 0
    for key in range(touched):
        common, staged[_at(keys[key]), ROWS] = staged[_at(keys[key]), ROWS], 0
        width += common == height
        keys[_at(count)] = common << 32 | keys[key]
        count += (common >= min_height) & (common < height)
    return count, width, free


@inlined
def copies(staged: Ints, keys: Ints, count: int) -> int:
    """The number of columns that the staged candidates stand for."""
    total = 0
    for key in range(count):
        total += staged[keys[key] & _LOW, COPIES]
    return total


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
        column = keys[key] & _LOW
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
    witness, block = -1, 0
    while witness < 0 and block < len(banned):
        p, q, r, s = _at(block), _at(block + 1), _at(block + 2), _at(block + 3)
        a, b, c, d = banned[p], banned[q], banned[r], banned[s]
        word = 0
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
