"""BiMax: listing the maximal all-ones submatrices of a boolean matrix, each once.

A depth-first search adds one column at a time to a node, which is the set of rows that have all its
columns. A node's children are ordered by their number of rows. Each may add only the siblings after it,
and the siblings before it are *banned*: rows that share a banned column are listed elsewhere.
Rows and columns play alike, so a caller enumerates rows by exchanging the two.

A node's candidate children are first *staged*: `staged` describes them by column, and `keys` lists them as
`rows << 32 | column`. A mask is a run of words in `masks`, whose bits stand for the rows listed in `maps`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import ONE, bit, everything, lowest_bit, popcount, sizes
from rulomics.kernels import inlined, kernel
from rulomics.kernels import unsigned as _at

Tree = NDArray[np.int32]
#: A tree's fields: the parent node, the column added to it, and the submatrix's size. Where the height
#: is the least allowed, the width is counted only as far as is needed to see that it is enough.
PARENT, ADDED, HEIGHT, WIDTH = range(4)
# The fields of a frame of the search's stack: the range of its children and the next to visit; the words in
# each of their masks, and where those end; the range in `maps` of the masks' rows; and its node.
_FIRST, _END, _NEXT, _WORDS, _MASKS_END, _MAP, _MAP_END, _NODE = range(8)
# A child's fields: its column, the columns that it stands for, its number of rows, and its mask.
_COLUMN, _COPIES, _ROWS, _MASK = range(4)
_LOW = 0xFFFFFFFF  # the column's part of a key
_BLOCK = 4  # words of columns that are checked together
_PLACE = _COLUMN  # a staged column is known by its position, so this field holds its place among the children
_BURST = 1 << 28  # effort between returns to Python, where an interrupt is noticed
_FIRST_NODES = 1 << 14


def search(
    rows: Words, columns: Words, min_height: int, min_width: int, budget: float
) -> tuple[Tree, int, int]:
    """A tree that holds every submatrix of at least the given size, their number, and the effort spent.

    Narrower ones are in it where they lead to wider ones. Effort is roughly the number of words read;
    once it reaches the budget, the search stops with what it has.
    """
    height, (width, words) = len(rows), columns.shape
    # The root is the first child of a frame of its own, and the columns are its later siblings.
    masks, maps = np.append(everything(height), columns), np.arange(height)
    children = np.ones((width + 1, 4), np.intp)
    children[:, _COLUMN], children[:, _MASK] = np.arange(-1, width), words * np.arange(width + 1)
    children[0, [_COLUMN, _COPIES, _ROWS]] = 0, 0, height
    frames = np.zeros((min(height, width) + 3, 8), np.intp)
    frames[0, [_END, _WORDS, _MASKS_END, _MAP_END, _NODE]] = width + 1, words, len(masks), height, -1
    tree = np.empty((_FIRST_NODES, 4), np.int32)
    banned = np.zeros(-(-rows.shape[1] // _BLOCK) * _BLOCK, np.uint64)
    staged, keys = np.zeros((width, 4), np.intp), np.zeros(width + 1, np.intp)
    scratch = np.empty(sizes(rows).sum(), np.intp), np.zeros(width, np.intp), np.zeros(width, np.intp)
    depth, nodes, found, effort = 0 if height >= min_height else -1, 0, 0, 0
    while depth >= 0 and effort < budget:
        children = _with_room(children, frames[depth, _END] + width)
        masks = _with_room(masks, frames[depth, _MASKS_END] + width * words)
        maps, tree = _with_room(maps, frames[depth, _MAP_END] + height), _with_room(tree, nodes)
        limits = min_height, min_width, float(min(effort + _BURST, budget))
        stacks = frames, children, masks, maps, tree, banned, staged, keys
        depth, nodes, found, effort = _descend(rows, limits, stacks, scratch, (depth, nodes, found, effort))
    return tree[:nodes], found, effort


@kernel
def spread(tree: Tree, columns: Words, rows: Words) -> None:
    """Fill in each node's set of rows, given the root's and each column's."""
    for node in range(1, len(tree)):
        for word in range(columns.shape[1]):
            rows[node, word] = rows[tree[node, PARENT], word] & columns[tree[node, ADDED], word]


def _with_room(stack: np.ndarray, need: int) -> np.ndarray:
    if need < len(stack):
        return stack
    larger = np.empty((4 * need + 1, *stack.shape[1:]), stack.dtype)
    larger[: len(stack)] = stack
    return larger


@kernel
def _descend(
    rows: Words, limits: tuple[int, int, float], stacks: Any, scratch: Any, counts: tuple[int, int, int, int]
) -> tuple[int, int, int, int]:
    """Go on until the search ends (depth −1), a stack is full, or the allowed effort is spent."""
    (min_height, min_width, allowed), (depth, nodes, found, effort) = limits, counts
    frames, children, masks, maps, tree, banned, staged, keys = stacks
    columns = len(staged)
    while depth >= 0 and effort < allowed and nodes < len(tree):
        at, end, words = frames[depth, _NEXT], frames[depth, _END], frames[depth, _WORDS]
        if at < frames[depth, _FIRST]:
            depth -= 1
            continue
        column, height, mask = children[at, _COLUMN], children[at, _ROWS], children[at, _MASK]
        free, row_map, map_end = frames[depth, _MASKS_END], frames[depth, _MAP], frames[depth, _MAP_END]
        if (
            end + columns > len(children)
            or free + columns * words > len(masks)
            or map_end + height > len(maps)
        ):
            break
        frames[depth, _NEXT] = at - 1
        banned[column >> 6] &= ~bit(column)

        parent, later = frames[depth, _NODE], end - at - 1
        width = children[at, _COPIES] + (tree[parent, WIDTH] if depth else 0)
        if height == min_height and width >= min_width:
            count = 0
        elif depth and _rows_are_cheaper(height, tree[parent, HEIGHT], min_height, later, columns, words):
            _list_rows(masks, maps, mask, words, row_map, map_end)
            words, row_map, map_end = (height + 63) >> 6, map_end, map_end + height
            count, width, free = _from_rows(
                rows, banned, masks, maps, staged, keys, scratch, row_map, height, min_height, free
            )
            effort += height * (len(banned) + later)
        else:
            count, common, free = _from_siblings(
                children, masks, staged, keys, at, end, words, min_height, free
            )
            width += common
            effort += later * (words + 2)
        if width < min_width and width + _copies(staged, keys, count) < min_width:
            continue
        tree[nodes, PARENT], tree[nodes, ADDED] = parent, column
        tree[nodes, HEIGHT], tree[nodes, WIDTH] = height, width
        nodes, found = nodes + 1, found + (width >= min_width)

        effort += 32 + count * (8 + height * len(banned) // _BLOCK)
        top = _adopt(rows, banned, children, masks, maps, staged, keys, count, end, words, row_map)
        if top > end:
            depth += 1
            frames[depth, _FIRST], frames[depth, _END], frames[depth, _NEXT] = end, top, top - 1
            frames[depth, _WORDS], frames[depth, _MASKS_END] = words, free
            frames[depth, _MAP], frames[depth, _MAP_END], frames[depth, _NODE] = row_map, map_end, nodes - 1
    return depth, nodes, found, effort


@inlined
def _rows_are_cheaper(height: int, above: int, min_height: int, later: int, columns: int, words: int) -> bool:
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
def _from_siblings(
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
    height, own, count, width = children[at, _ROWS], children[at, _MASK], 0, 0
    for sibling in range(at + 1, end):
        other = children[_at(sibling), _MASK]
        common = popcount(masks[_at(own)] & masks[_at(other)])
        for word in range(1, words):
            common += popcount(masks[_at(own + word)] & masks[_at(other + word)])
        width += children[_at(sibling), _COPIES] * (common == height)
        keys[_at(count)] = common << 32 | sibling
        count += (common >= min_height) & (common < height)
    for key in range(count):
        sibling = keys[key] & _LOW
        column, other = children[_at(sibling), _COLUMN], children[_at(sibling), _MASK]
        keys[key] = keys[key] & ~_LOW | column
        staged[_at(column), _COPIES], staged[_at(column), _MASK] = children[_at(sibling), _COPIES], free
        masks[_at(free)] = masks[_at(own)] & masks[_at(other)]
        for word in range(1, words):
            masks[_at(free + word)] = masks[_at(own + word)] & masks[_at(other + word)]
        free += words
    return count, width, free


@inlined
def _list_rows(masks: Words, maps: Ints, mask: int, words: int, row_map: int, new_map: int) -> None:
    """Write the rows of a mask into `maps`, from `new_map` on."""
    for word in range(words):
        members = masks[_at(mask + word)]
        while members:
            maps[_at(new_map)] = maps[_at(row_map + 64 * word + lowest_bit(members))]
            members, new_map = members & (members - ONE), new_map + 1


@inlined
def _from_rows(
    rows: Words,
    banned: Words,
    masks: Words,
    maps: Ints,
    staged: Ints,
    keys: Ints,
    scratch: tuple[Ints, Ints, Ints],
    row_map: int,
    height: int,
    min_height: int,
    free: int,
) -> tuple[int, int, int]:
    """As `_from_siblings`, but from all columns that are not banned, with masks over the node's own rows.

    `scratch` has room for the ones that are read, as `position of the row << 32 | column`; and for each
    column's number of rows and new mask, which are 0 between calls.
    """
    cells, tallies, targets = scratch
    read = frequent = count = width = 0
    for position in range(height):
        row = _at(maps[_at(row_map + position)])
        for word in range(rows.shape[1]):
            columns = rows[row, word] & ~banned[word]
            while columns:
                column, columns = 64 * word + lowest_bit(columns), columns & (columns - ONE)
                tallies[_at(column)] += 1
                cells[_at(read)], keys[_at(frequent)] = position << 32 | column, column
                read, frequent = read + 1, frequent + (tallies[_at(column)] == min_height)
    for key in range(frequent):
        column = keys[key]
        if tallies[_at(column)] == height:
            width += 1
            continue
        keys[_at(count)], count = tallies[_at(column)] << 32 | column, count + 1
        staged[_at(column), _COPIES], staged[_at(column), _MASK], targets[_at(column)] = 1, free, free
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
def _copies(staged: Ints, keys: Ints, count: int) -> int:
    """The number of columns that the staged candidates stand for."""
    total = 0
    for key in range(count):
        total += staged[keys[key] & _LOW, _COPIES]
    return total


@inlined
def _adopt(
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
        mask = staged[_at(column), _MASK]
        witness = _banned_column(rows, banned, masks, maps, mask, words, row_map)
        if witness < 0:
            children[_at(end), _COLUMN], children[_at(end), _COPIES] = column, staged[_at(column), _COPIES]
            children[_at(end), _ROWS], children[_at(end), _MASK] = keys[key] >> 32, mask
            banned[_at(column >> 6)] |= bit(column)
            staged[_at(column), _PLACE] = end
            end += 1
        else:
            place = staged[witness, _PLACE]
            if first <= place < end and children[place, _COLUMN] == witness:
                # An earlier child has no more rows than this one, so the two have the same rows.
                children[place, _COPIES] += staged[column, _COPIES]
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
        block += _BLOCK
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
