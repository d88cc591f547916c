"""Listing the maximal all-ones submatrices of a boolean matrix, each once.

A depth-first search adds one column at a time to a node, which is the set of rows that have all its
columns. A node's children are ordered by their number of rows. Each may add only the siblings after it,
and the siblings before it are *banned*: rows that share a banned column are listed elsewhere.
Rows and columns play alike, so a caller enumerates rows by exchanging the two.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Ints, Words
from rulomics.kernels import allocation_free, kernel
from rulomics.statbicrm import children as child
from rulomics.statbicrm.adoption import BLOCK, adopt
from rulomics.statbicrm.children import COLUMN, COPIES, MASK, ROWS, Scratch
from rulomics.statbicrm.incidence import bit, fill

Tree = NDArray[np.int32]
#: A tree's fields: the parent node, the column added to it, and the submatrix's size. Where the height
#: is the least allowed, the width is counted only as far as is needed to see that it is enough.
PARENT, ADDED, HEIGHT, WIDTH = range(4)
# A level of the search: the range of its children and the next to visit; the words in each of their masks,
# and where those end; the range in `maps` of the rows that a mask's bits stand for; and its node.
_FIRST, _END, _NEXT, _WORDS, _MASKS_END, _MAP, _MAP_END, _NODE = range(8)
_DEPTH, _NODES, _FOUND, _EFFORT = range(4)  # a search's counts
_BURST = 1 << 28  # effort between returns to Python, where an interrupt is noticed
_FIRST_NODES = 1 << 14


class Search(NamedTuple):
    """A search in progress."""

    rows: Words
    min_height: int
    min_width: int
    budget: float
    levels: Ints
    children: Ints
    masks: Words
    maps: Ints
    tree: Tree
    banned: Words
    staged: Ints
    keys: Ints
    scratch: Scratch
    counts: Ints


@kernel
def start(
    rows: Words, columns: Words, min_height: int, min_width: int, budget: float
) -> tuple[Tree, int, int, Search | None]:
    """What `finish` returns, after the first burst; and the search if it needs more.

    Most end within one, and for small ones a return to Python would cost more than the search.
    """
    height, (width, words) = len(rows), columns.shape
    # The root is the first child of a level of its own, and the columns are its later siblings.
    used = (width + 1) * words
    masks = np.empty(8 * used, np.uint64)  # room costs nothing until it is written, and growing costs a copy
    children, maps = np.empty((4 * (width + 1), 4), np.intp), np.empty(4 * height, np.intp)
    fill(masks[:words], height)
    children[0, COLUMN], children[0, COPIES], children[0, ROWS], children[0, MASK] = 0, 0, height, 0
    for column in range(width):
        at, mask = column + 1, (column + 1) * words
        children[at, COLUMN], children[at, COPIES], children[at, MASK] = column, 1, mask
        for word in range(words):
            masks[np.uint64(mask + word)] = columns[column, word]
    for row in range(height):
        maps[row] = row
    levels, counts = np.zeros((min(height, width) + 3, 8), np.intp), np.zeros(4, np.intp)
    levels[0, _END], levels[0, _WORDS], levels[0, _MASKS_END] = width + 1, words, used
    levels[0, _MAP_END], levels[0, _NODE], counts[_DEPTH] = height, -1, 0 if height >= min_height else -1
    tree, banned = (
        np.empty((_FIRST_NODES, 4), np.int32),
        np.zeros(-(-rows.shape[1] // BLOCK) * BLOCK, np.uint64),
    )
    staged, keys, scratch = (
        np.zeros((width, 4), np.intp),
        np.zeros(width + 1, np.intp),
        child.scratch(rows, width),
    )
    stacks = levels, children, masks, maps, tree
    search = Search(rows, min_height, min_width, budget, *stacks, banned, staged, keys, scratch, counts)
    _descend(search)
    return tree[: counts[_NODES]], counts[_FOUND], counts[_EFFORT], search if counts[_DEPTH] >= 0 else None


def finish(search: Search) -> tuple[Tree, int, int]:
    """A tree that holds every submatrix of at least the given size, their number, and the effort spent.

    Narrower ones are in it where they lead to wider ones. Effort is roughly the number of words read;
    once it reaches the budget, the search stops with what it has.
    """
    counts, width, words = search.counts, len(search.staged), search.levels[0, _WORDS]
    while counts[_DEPTH] >= 0 and counts[_EFFORT] < search.budget:
        level = search.levels[counts[_DEPTH]]
        search = search._replace(
            children=_with_room(search.children, level[_END] + width),
            masks=_with_room(search.masks, level[_MASKS_END] + width * words),
            maps=_with_room(search.maps, level[_MAP_END] + len(search.rows)),
            tree=_with_room(search.tree, counts[_NODES]),
        )
        _descend(search)
    return search.tree[: counts[_NODES]], int(counts[_FOUND]), int(counts[_EFFORT])


def _with_room(stack: np.ndarray, need: int) -> np.ndarray:
    if need < len(stack):
        return stack
    larger = np.empty((4 * need + 1, *stack.shape[1:]), stack.dtype)
    larger[: len(stack)] = stack
    return larger


@allocation_free
def _descend(search: Search) -> None:
    """Go on until the search ends (depth −1), a stack is full, or the burst or the budget is spent."""
    rows, min_height, min_width, budget = search[:4]
    levels, children, masks, maps, tree, banned, staged, keys, scratch, counts = search[4:]
    depth, nodes, found, effort = counts[_DEPTH], counts[_NODES], counts[_FOUND], counts[_EFFORT]
    allowed, columns = min(effort + _BURST, budget), len(staged)
    while depth >= 0 and effort < allowed and nodes < len(tree):
        at, end, words = levels[depth, _NEXT], levels[depth, _END], levels[depth, _WORDS]
        if at < levels[depth, _FIRST]:
            depth -= 1
            continue
        column, height, mask = children[at, COLUMN], children[at, ROWS], children[at, MASK]
        free, row_map, map_end = levels[depth, _MASKS_END], levels[depth, _MAP], levels[depth, _MAP_END]
        if (
            end + columns > len(children)
            or free + columns * words > len(masks)
            or map_end + height > len(maps)
        ):
            break
        levels[depth, _NEXT] = at - 1
        banned[column >> 6] &= ~bit(column)

        parent, later = levels[depth, _NODE], end - at - 1
        width = children[at, COPIES] + (tree[parent, WIDTH] if depth else 0)
        if height == min_height and width >= min_width:
            count = 0
        elif depth and child.rows_are_cheaper(
            height, tree[parent, HEIGHT], min_height, later, columns, words
        ):
            child.list_rows(masks, maps, mask, words, row_map, map_end)
            words, row_map, map_end = (height + 63) >> 6, map_end, map_end + height
            count, width, free = child.from_rows(
                rows, banned, masks, maps, staged, keys, scratch, row_map, height, min_height, free
            )
            effort += height * (len(banned) + later)
        else:
            count, common, free = child.from_siblings(
                children, masks, staged, keys, at, end, words, min_height, free
            )
            width += common
            effort += later * (words + 2)
        if width < min_width and width + child.copies(staged, keys, count) < min_width:
            continue
        tree[nodes, PARENT], tree[nodes, ADDED] = parent, column
        tree[nodes, HEIGHT], tree[nodes, WIDTH] = height, width
        nodes, found = nodes + 1, found + (width >= min_width)

        effort += 32 + count * (8 + height * len(banned) // BLOCK)
        top = adopt(rows, banned, children, masks, maps, staged, keys, count, end, words, row_map)
        if top > end:
            depth += 1
            levels[depth, _FIRST], levels[depth, _END], levels[depth, _NEXT] = end, top, top - 1
            levels[depth, _WORDS], levels[depth, _MASKS_END] = words, free
            levels[depth, _MAP], levels[depth, _MAP_END], levels[depth, _NODE] = row_map, map_end, nodes - 1
    counts[_DEPTH], counts[_NODES], counts[_FOUND], counts[_EFFORT] = depth, nodes, found, effort


@kernel
def spread(tree: Tree, columns: Words, rows: Words) -> None:
    """Fill in each node's set of rows, given the root's and each column's."""
    for node in range(1, len(tree)):
        for word in range(columns.shape[1]):
            rows[node, word] = rows[tree[node, PARENT], word] & columns[tree[node, ADDED], word]
