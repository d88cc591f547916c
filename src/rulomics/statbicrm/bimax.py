"""Listing the maximal all-ones submatrices of a boolean matrix, each once.

A depth-first search adds one column at a time to a node, which is the set of rows that have all its
columns. A node's children are ordered by their number of rows. Each may add only the siblings after it,
and the siblings before it are *banned*: rows that share a banned column are listed elsewhere.
Rows and columns play alike, so a caller enumerates rows by exchanging the two.
"""

import numpy as np
from numpy.typing import NDArray

from rulomics.arrays import Ints, Words
from rulomics.kernels import allocation_free, kernel
from rulomics.statbicrm import children as child
from rulomics.statbicrm.adoption import BLOCK, adopt
from rulomics.statbicrm.children import COLUMN, COPIES, MASK, ROWS, Scratch
from rulomics.statbicrm.incidence import bit, everything

Tree = NDArray[np.int32]
#: A tree's fields: the parent node, the column added to it, and the submatrix's size. Where the height
#: is the least allowed, the width is counted only as far as is needed to see that it is enough.
PARENT, ADDED, HEIGHT, WIDTH = range(4)
# A level of the search: the range of its children and the next to visit; the words in each of their masks,
# and where those end; the range in `maps` of the rows that a mask's bits stand for; and its node.
_FIRST, _END, _NEXT, _WORDS, _MASKS_END, _MAP, _MAP_END, _NODE = range(8)
_BURST = 1 << 28  # effort between returns to Python, where an interrupt is noticed


def search(
    rows: Words, columns: Words, min_height: int, min_width: int, budget: float = np.inf
) -> tuple[Tree, int]:
    """A tree that holds every submatrix of at least the given size, and the effort spent.

    Narrower ones are in it where they lead to wider ones. Effort is roughly the number of words read;
    once it reaches `budget`, the search stops with what it has.
    """
    height, (width, words) = len(rows), columns.shape
    if height < min_height:
        return np.empty((0, 4), np.int32), 0
    # The root is the first child of a level of its own, and the columns are its later siblings.
    used = (width + 1) * words
    masks = np.empty(8 * used, np.uint64)  # room costs nothing until it is written, and growing costs a copy
    masks[:words], masks[words:used] = everything(height), columns.ravel()
    children = np.empty((4 * (width + 1), 4), np.intp)
    children[0], siblings = (0, 0, height, 0), children[1 : width + 1]
    siblings[:, COLUMN], siblings[:, COPIES], siblings[:, MASK] = (
        np.arange(width),
        1,
        np.arange(words, used, words),
    )
    levels = np.zeros((min(height, width) + 3, 8), np.intp)
    levels[0] = 0, width + 1, 0, words, used, 0, height, -1
    maps, tree = np.arange(height), np.empty((1024, 4), np.int32)
    banned = np.zeros(-(-rows.shape[1] // BLOCK) * BLOCK, np.uint64)
    staged, keys = np.zeros((width, 4), np.intp), np.zeros(width + 1, np.intp)
    scratch = Scratch.of(rows, width)

    depth = nodes = effort = 0
    while depth >= 0 and effort < budget:
        children = _with_room(children, levels[depth, _END] + width)
        masks = _with_room(masks, levels[depth, _MASKS_END] + width * words)
        maps, tree = _with_room(maps, levels[depth, _MAP_END] + height), _with_room(tree, nodes)
        stacks = levels, children, masks, maps, tree
        allowed = int(min(_BURST, budget - effort)) + 1
        depth, nodes, spent = _descend(
            rows, min_height, min_width, *stacks, banned, staged, keys, scratch, depth, nodes, allowed
        )
        effort += spent
    return tree[:nodes], effort


def _with_room(stack: np.ndarray, need: int) -> np.ndarray:
    if need < len(stack):
        return stack
    larger = np.empty((4 * need + 1, *stack.shape[1:]), stack.dtype)
    larger[: len(stack)] = stack
    return larger


@allocation_free
def _descend(
    rows: Words,
    min_height: int,
    min_width: int,
    levels: Ints,
    children: Ints,
    masks: Words,
    maps: Ints,
    tree: Tree,
    banned: Words,
    staged: Ints,
    keys: Ints,
    scratch: Scratch,
    depth: int,
    nodes: int,
    allowed: int,
) -> tuple[int, int, int]:
    """Go on with the search until it ends (depth −1), a stack is full, or the allowed effort is spent."""
    effort, columns = 0, len(staged)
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
        nodes += 1

        effort += 32 + count * (8 + height * len(banned) // BLOCK)
        top = adopt(rows, banned, children, masks, maps, staged, keys, count, end, words, row_map)
        if top > end:
            depth += 1
            levels[depth, _FIRST], levels[depth, _END], levels[depth, _NEXT] = end, top, top - 1
            levels[depth, _WORDS], levels[depth, _MASKS_END] = words, free
            levels[depth, _MAP], levels[depth, _MAP_END], levels[depth, _NODE] = row_map, map_end, nodes - 1
    return depth, nodes, effort


@kernel
def spread(tree: Tree, columns: Words, rows: Words) -> None:
    """Fill in each node's set of rows, given the root's and each column's."""
    for node in range(1, len(tree)):
        for word in range(columns.shape[1]):
            rows[node, word] = rows[tree[node, PARENT], word] & columns[tree[node, ADDED], word]
