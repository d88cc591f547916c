"""Listing the maximal all-ones submatrices of a boolean matrix, each once.

A depth-first search adds one column at a time to a node, which is the set of rows that have all its
columns. A node's children are taken in order of their number of rows. Each may add only the siblings
after it, and the siblings before it are *banned*: rows that share a banned column are listed elsewhere.
Rows and columns play alike, so a caller enumerates rows by passing the transpose.
"""

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Ints, Words
from rulomics.discretise.bitsets import lowest_bit, popcount
from rulomics.kernels import inlined, kernel
from rulomics.statbicrm.incidence import ONE, bit, everything

Tree = NDArray[np.int32]
#: A tree's fields: the parent node, the column added to it, and the submatrix's size.
PARENT, ADDED, HEIGHT, WIDTH = range(4)
# A child waiting for its turn: its column, the columns it stands for, its rows' number, and their mask.
_COLUMN, _COPIES, _ROWS, _MASK = range(4)
# A level of the search: its children's range, the next one, the masks' length and end, the range of the
# rows to which the masks' bits refer, and the node.
_FIRST, _END, _NEXT, _WORDS, _MASKS_END, _MAP, _MAP_END, _NODE = range(8)

_BLOCK = 4  # words of columns that are checked together
_BURST = 1 << 28  # effort between returns to Python, where an interrupt is noticed
_at = np.uint64  # an unsigned index has no check for negative positions, so loops over it vectorise


def search(
    rows: Words, width: int, min_height: int, min_width: int, budget: float = np.inf
) -> tuple[Tree, int]:
    """A tree that holds every submatrix of at least the given size, and the effort spent.

    Narrower ones are in it where they lead to wider ones. Effort is roughly the number of words read;
    once it reaches `budget`, the search stops with what it has.
    """
    height, root = len(rows), everything(len(rows))
    if height < min_height:
        return np.empty((0, 4), np.int32), 0
    padded = np.zeros((height, -(-rows.shape[1] // _BLOCK) * _BLOCK), np.uint64)
    padded[:, : rows.shape[1]] = rows
    levels = np.zeros((min(height, width) + 3, 8), np.intp)
    levels[0] = 0, width + 1, 0, len(root), len(root), 0, height, -1
    children = np.zeros((width + 1, 4), np.intp)
    children[0, _ROWS], children[1:, _COLUMN], children[1:, _COPIES] = height, np.arange(width), 1
    stacks = [children, root, np.arange(height), np.empty((1024, 4), np.int32)]
    flags, scratch = np.zeros((2, padded.shape[1]), np.uint64), np.zeros((2, width + 1), np.intp)

    depth = nodes = effort = 0
    while depth >= 0 and effort < budget:
        level = levels[depth]
        needs = level[_END] + width, level[_MASKS_END] + width * len(root), level[_MAP_END] + height, nodes
        stacks = [_with_room(stack, need) for stack, need in zip(stacks, needs, strict=True)]
        allowed = int(min(_BURST, budget - effort)) + 1
        depth, nodes, spent = _descend(
            padded, min_height, min_width, levels, *stacks, flags, scratch, depth, nodes, allowed
        )
        effort += spent
    return stacks[-1][:nodes], effort


def _with_room(stack: np.ndarray, need: int) -> np.ndarray:
    if need < len(stack):
        return stack
    larger = np.empty((4 * need + 1, *stack.shape[1:]), stack.dtype)
    larger[: len(stack)] = stack
    return larger


@kernel
def _descend(
    rows: Words,
    min_height: int,
    min_width: int,
    levels: Ints,
    children: Ints,
    masks: Words,
    maps: Ints,
    tree: Tree,
    flags: Words,
    scratch: Ints,
    depth: int,
    nodes: int,
    allowed: int,
) -> tuple[int, int, int]:
    """Go on with the search until it ends (depth −1), a stack is full, or the allowed effort is spent."""
    banned, wanted, keys, slots = flags[0], flags[1], scratch[0], scratch[1]
    effort = 0
    while depth >= 0 and effort < allowed and nodes < len(tree):
        at, end, words = levels[depth, _NEXT], levels[depth, _END], levels[depth, _WORDS]
        if at < levels[depth, _FIRST]:
            depth -= 1
            continue
        column, height, mask = children[at, _COLUMN], children[at, _ROWS], children[at, _MASK]
        free, row_map, map_end = levels[depth, _MASKS_END], levels[depth, _MAP], levels[depth, _MAP_END]
        later = end - at - 1
        if end + later > len(children) or free + later * words > len(masks) or map_end + height > len(maps):
            break
        levels[depth, _NEXT] = at - 1
        banned[column >> 6] &= ~bit(column)

        # Renumbering the node's rows costs a pass over them, and shortens every mask below it.
        renumber = depth == 0 or (words > 1 and 4 * height * (8 + later) < words * later * (later + 32))
        if renumber:
            _renumber(rows, children, masks, maps, wanted, slots, at, end, words, free, row_map, map_end)
            words, row_map, map_end = (height + 63) >> 6, map_end, map_end + height
            effort += height * (rows.shape[1] + later)
        width = children[at, _COPIES] + (tree[levels[depth, _NODE], WIDTH] if depth else 0)
        frequent = reachable = 0
        for sibling in range(at + 1, end):
            target = free + (sibling - at - 1) * words
            if renumber:
                count = _meet(masks, target, target, target, words)
            else:
                count = _meet(masks, mask, children[_at(sibling), _MASK], target, words)
            copies, is_child = children[_at(sibling), _COPIES], (count >= min_height) & (count < height)
            width += copies * (count == height)
            reachable += copies * is_child
            keys[_at(frequent)] = count << 32 | sibling
            frequent += is_child
        effort += 32 + later * (words + 2)
        if width + reachable < min_width:
            continue
        tree[nodes, PARENT], tree[nodes, ADDED] = levels[depth, _NODE], column
        tree[nodes, HEIGHT], tree[nodes, WIDTH] = height, width
        nodes += 1

        _sort(keys, frequent)
        top = end
        for rank in range(frequent):
            count, sibling = keys[rank] >> 32, keys[rank] & 0xFFFFFFFF
            column, target = children[sibling, _COLUMN], free + (sibling - at - 1) * words
            witness = _banned_column(rows, banned, masks, maps, target, words, row_map)
            effort += 8 + count * rows.shape[1] // _BLOCK
            if witness < 0:
                children[top, _COLUMN], children[top, _COPIES] = column, children[sibling, _COPIES]
                children[top, _ROWS], children[top, _MASK] = count, target
                banned[column >> 6] |= bit(column)
                slots[column] = top
                top += 1
            elif end <= slots[witness] < top and children[slots[witness], _COLUMN] == witness:
                # An earlier child has no more rows than this one, so the two have the same rows.
                children[slots[witness], _COPIES] += children[sibling, _COPIES]
        if top > end:
            depth += 1
            levels[depth, _FIRST], levels[depth, _END], levels[depth, _NEXT] = end, top, top - 1
            levels[depth, _WORDS], levels[depth, _MASKS_END] = words, free + later * words
            levels[depth, _MAP], levels[depth, _MAP_END], levels[depth, _NODE] = row_map, map_end, nodes - 1
    return depth, nodes, effort


@inlined
def _meet(masks: Words, first: int, second: int, target: int, words: int) -> int:
    """Store the intersection of two masks, and count it."""
    if words == 1:
        masks[_at(target)] = both = masks[_at(first)] & masks[_at(second)]
        return popcount(both)
    count = 0
    for word in range(words):
        masks[_at(target + word)] = both = masks[_at(first + word)] & masks[_at(second + word)]
        count += popcount(both)
    return count


@inlined
def _renumber(
    rows: Words,
    children: Ints,
    masks: Words,
    maps: Ints,
    wanted: Words,
    slots: Ints,
    at: int,
    end: int,
    words: int,
    free: int,
    row_map: int,
    new_map: int,
) -> None:
    """List the rows of child `at` at `new_map`, and its later siblings' masks over them at `free`."""
    new_words = (children[at, _ROWS] + 63) >> 6
    for word in range(len(wanted)):
        wanted[word] = 0
    for word in range((end - at - 1) * new_words):
        masks[_at(free + word)] = 0
    for sibling in range(at + 1, end):
        column = children[_at(sibling), _COLUMN]
        wanted[_at(column >> 6)] |= bit(column)
        slots[_at(column)] = free + (sibling - at - 1) * new_words
    position = 0
    for word in range(words):
        members = masks[children[at, _MASK] + word]
        while members:
            maps[new_map + position] = row = maps[row_map + 64 * word + lowest_bit(members)]
            members &= members - ONE
            for part in range(len(wanted)):
                columns = rows[_at(row), part] & wanted[part]
                while columns:
                    masks[_at(slots[_at(64 * part + lowest_bit(columns))] + (position >> 6))] |= bit(position)
                    columns &= columns - ONE
            position += 1


@inlined
def _banned_column(
    rows: Words, banned: Words, masks: Words, maps: Ints, mask: int, words: int, row_map: int
) -> int:
    """A banned column that all rows of the mask have, or −1."""
    for block in range(0, len(banned), _BLOCK):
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
            return 64 * block + (lowest_bit(a) if a else 64 + lowest_bit(b))
        if c | d:
            return 64 * block + 128 + (lowest_bit(c) if c else 64 + lowest_bit(d))
    return -1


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


@kernel
def spread(tree: Tree, columns: Words, rows: Words) -> None:
    """Fill in each node's set of rows, given the root's and each column's."""
    for node in range(1, len(tree)):
        for word in range(columns.shape[1]):
            rows[node, word] = rows[tree[node, PARENT], word] & columns[tree[node, ADDED], word]
