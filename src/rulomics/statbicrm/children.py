"""Finding the candidate children of a node of `bimax`'s search.

Candidates are first *staged*: `staged` describes them by column, and `keys` lists them as
`rows << 32 | column`. A mask is a run of words in `masks`, whose bits stand for the rows listed in `maps`.
"""

from typing import NamedTuple

import numpy as np

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import lowest_bit, popcount
from rulomics.kernels import inlined
from rulomics.kernels import unsigned as _at
from rulomics.statbicrm.incidence import ONE, bit, sizes

#: A child's fields: its column, the columns that it stands for, its number of rows, and its mask.
COLUMN, COPIES, ROWS, MASK = range(4)
_QUEUE = 512  # words of rows that are gathered before their bits are dealt out
LOW = 0xFFFFFFFF  #: the column's part of a key


class Scratch(NamedTuple):
    """The space in which `from_rows` counts columns."""

    queue: Words  #: pairs of a word of a row, and `position of the row << 32 | first column of the word`
    cells: Ints  #: the ones that were read, as `position of the row << 32 | column`
    tallies: Ints  #: per column, its rows; 0 between calls
    targets: Ints  #: per column, its new mask; 0 between calls


@inlined
def scratch(rows: Words, width: int) -> Scratch:
    queue, ones = np.empty(2 * (_QUEUE + rows.shape[1]), np.uint64), sizes(rows).sum()
    return Scratch(queue, np.empty(ones, np.intp), np.zeros(width, np.intp), np.zeros(width, np.intp))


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
    return 4 * height * (4 + columns / 128 + density * (later + columns / 4)) < saving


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
        sibling = keys[key] & LOW
        column, other = children[_at(sibling), COLUMN], children[_at(sibling), MASK]
        keys[key] = keys[key] & ~LOW | column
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
def _tally(
    rows: Words,
    banned: Words,
    maps: Ints,
    keys: Ints,
    scratch: Scratch,
    row_map: int,
    height: int,
    min_height: int,
) -> tuple[int, int]:
    """Read the rows' columns that are not banned into `cells`, and those with enough rows into `keys`.

    Returns the number of each.
    """
    queue, cells, tallies, _ = scratch
    first = read = frequent = waiting = 0
    while not ~banned[first]:  # columns are sorted as the root bans them, so whole words are often banned
        first += 1
    # Sparse words are queued and give up one bit a round, since a branch on each would be mispredicted.
    for position in range(height):
        row = _at(maps[_at(row_map + position)])
        for part in range(first, rows.shape[1]):
            columns = rows[row, _at(part)] & ~banned[_at(part)]
            queue[_at(2 * waiting)], queue[_at(2 * waiting + 1)] = columns, position << 32 | 64 * part
            waiting += columns != 0
        if waiting < _QUEUE and position + 1 < height:
            continue
        while waiting:
            served, waiting = waiting, 0
            for entry in range(served):
                columns, place = queue[_at(2 * entry)], np.intp(queue[_at(2 * entry + 1)])
                cell = place + lowest_bit(columns)
                column, columns = cell & LOW, columns & (columns - ONE)
                tally = tallies[_at(column)] + 1
                tallies[_at(column)], cells[_at(read)], keys[_at(frequent)] = tally, cell, column
                queue[_at(2 * waiting)], queue[_at(2 * waiting + 1)] = columns, place
                read, frequent, waiting = read + 1, frequent + (tally == min_height), waiting + (columns != 0)
    return read, frequent


@inlined
def from_rows(
    rows: Words,
    banned: Words,
    masks: Words,
    maps: Ints,
    staged: Ints,
    keys: Ints,
    scratch: Scratch,
    row_map: int,
    height: int,
    min_height: int,
    free: int,
) -> tuple[int, int, int]:
    """As `from_siblings`, but from all columns that are not banned, with masks over the node's own rows."""
    _, cells, tallies, targets = scratch
    read, frequent = _tally(rows, banned, maps, keys, scratch, row_map, height, min_height)
    count = width = 0
    for key in range(frequent):
        column = keys[key]
        if tallies[_at(column)] == height:
            width += 1
            continue
        keys[_at(count)], count = tallies[_at(column)] << 32 | column, count + 1
        staged[_at(column), COPIES], staged[_at(column), MASK], targets[_at(column)] = 1, free, free
        for _ in range((height + 63) >> 6):
            masks[_at(free)], free = 0, free + 1
    # Other columns have target 0, the root's mask, whose bits are all set already. That saves a branch.
    for cell in range(read):
        position, column = cells[_at(cell)] >> 32, cells[_at(cell)] & LOW
        tallies[_at(column)] = 0
        if count:
            masks[_at(targets[_at(column)] + (position >> 6))] |= bit(position)
    for key in range(count):
        targets[_at(keys[key] & LOW)] = 0
    return count, width, free


@inlined
def copies(staged: Ints, keys: Ints, count: int) -> int:
    """The number of columns that the staged candidates stand for."""
    total = 0
    for key in range(count):
        total += staged[keys[key] & LOW, COPIES]
    return total
