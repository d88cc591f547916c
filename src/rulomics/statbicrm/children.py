"""Finding the children of a node of `bimax`'s search.

Candidates are first *staged*: `staged` describes them by column, and `keys` lists them as
`rows << 32 | column`. A mask is a run of words in `masks`, whose bits stand for the rows listed in `maps`.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import lowest_bit, popcount
from rulomics.kernels import inlined
from rulomics.statbicrm.incidence import ONE, Positions, bit, listed

#: A child's fields: its column, the columns that it stands for, its number of rows, and its mask.
COLUMN, COPIES, ROWS, MASK = range(4)
_PLACE = COLUMN  # a staged column is known by its position, so this field holds its place among the children
BLOCK = 4  #: words of columns that are checked together
_LOW = 0xFFFFFFFF
_at = np.uint64  # an unsigned index has no check for negative positions, so loops over it vectorise


class RowLists(NamedTuple):
    """Each row's columns as a rising list, and the scratch space in which `from_rows` counts them."""

    starts: Ints
    members: Positions
    cells: Ints  #: those read, as `position of the row << 32 | column`
    tallies: Ints  #: per column, its rows; 0 between calls
    targets: Ints  #: per column, its new mask; 0 between calls

    @classmethod
    def of(cls, rows: Words, width: int) -> "RowLists":
        starts, members = listed(rows)
        return cls(
            starts,
            members,
            np.empty(len(members), np.intp),
            np.zeros(width, np.intp),
            np.zeros(width, np.intp),
        )


@inlined
def rows_are_cheaper(height: int, above: int, min_height: int, later: int, columns: int, words: int) -> bool:
    """Whether reading a node's rows costs less than it saves, by shortening the masks that it and its
    offspring intersect. Setting one bit takes about as long as intersecting four words."""
    if words == 1:
        return False
    density, pairs = height / above, later * (later - 1) / 2
    offspring = (
        pairs * (height * density >= min_height) * (1 + later / 3 * (height * density**2 >= min_height))
    )
    saving = later * (words + 8) + offspring * (words - (height + 63) // 64)
    return 4 * height * (6 + density * (later + columns / 4)) < saving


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
def list_rows(masks: Words, maps: Ints, mask: int, words: int, row_map: int, new_map: int) -> None:
    """Write the rows of a mask into `maps`, from `new_map` on."""
    for word in range(words):
        members = masks[_at(mask + word)]
        while members:
            maps[_at(new_map)] = maps[_at(row_map + 64 * word + lowest_bit(members))]
            members, new_map = members & (members - ONE), new_map + 1


@inlined
def from_rows(
    lists: RowLists,
    banned: Words,
    masks: Words,
    maps: Ints,
    staged: Ints,
    keys: Ints,
    row_map: int,
    height: int,
    min_height: int,
    free: int,
) -> tuple[int, int, int]:
    """As `from_siblings`, but from all columns that are not banned, with masks over the node's own rows."""
    starts, members, cells, tallies, targets = lists
    first = 0  # columns are sorted as the root bans them, so the first ones are often all banned
    while not ~banned[first]:
        first += 1
    first = 64 * first + lowest_bit(~banned[first])

    read = frequent = 0
    for position in range(height):
        row = _at(maps[_at(row_map + position)])
        start, entry = starts[row], starts[row + ONE] - 1
        while entry >= start and members[_at(entry)] >= first:
            column = int(members[_at(entry)])
            cells[_at(read)], keys[_at(frequent)] = position << 32 | column, column
            tally = tallies[_at(column)] + 1
            tallies[_at(column)] = tally
            entry, read, frequent = entry - 1, read + 1, frequent + (tally == min_height)

    count = width = 0
    for key in range(frequent):
        column = keys[key]
        if banned[_at(column >> 6)] & bit(column):
            continue
        if tallies[_at(column)] == height:
            width += 1
            continue
        keys[_at(count)], count = tallies[_at(column)] << 32 | column, count + 1
        staged[_at(column), COPIES], staged[_at(column), MASK], targets[_at(column)] = 1, free, free
        for _ in range((height + 63) >> 6):
            masks[_at(free)], free = 0, free + 1
    # Other columns have target 0, the root's mask, whose bits are all set already. That saves a branch.
    for cell in range(read):
        position, column = cells[_at(cell)] >> 32, cells[_at(cell)] & _LOW
        tallies[_at(column)] = 0
        if count:
            masks[_at(targets[_at(column)] + (position >> 6))] |= bit(position)
    for key in range(count):
        targets[_at(keys[key] & _LOW)] = 0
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
    witness, block = -1, 0
    while witness < 0 and block < len(banned):
        p, q, r, s = _at(block), _at(block + 1), _at(block + 2), _at(block + 3)
        a, b = banned[p] & rows[one, p] & rows[other, p], banned[q] & rows[one, q] & rows[other, q]
        c, d = banned[r] & rows[one, r] & rows[other, r], banned[s] & rows[one, s] & rows[other, s]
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
