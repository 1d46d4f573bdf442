"""Sending rows down a tree of arrays. A cell is `values[starts[column] + row]`."""

import math
from typing import Any

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.kernels.jit import entry, inlined


@inlined
def branch_of(node: Any, levels: Array, value: float) -> int:
    """The branch that a value takes, or -1 if the test finds it unknown."""
    if math.isnan(value):
        return -1
    if not node.level_count:
        return 1 if value > node.cut else 0
    low, count = np.int64(node.levels), np.int64(node.level_count)
    while count > 1:
        half = count // 2
        low, count = low + half * (levels[low + half, 0] <= value), count - half
    return levels[low, 1] if levels[low, 0] == value else -1


@inlined
def step(at: int, row: int, nodes: Array, levels: Array, values: Floats, starts: Ints) -> int:
    """The node after node `at`: itself if it is a leaf, and -1 if the row's value is unknown."""
    node = nodes[np.uint64(at)]
    if not node.branches:
        return at
    branch = branch_of(node, levels, values[np.uint64(starts[np.uint64(node.column)] + row)])
    return node.first + branch if branch >= 0 else -1


@entry
def descend(
    nodes: Array, levels: Array, values: Floats, starts: Ints, rows: Ints, found: Ints
) -> bool:
    """Find each row's leaf, by its place in preorder. Stop and say False at an unknown value."""
    last = len(rows) - 1
    for i in range(0, len(rows), 4):  # Four rows step together, so their waits for memory overlap.
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a = b = c = d = 0
        while nodes[a].branches | nodes[b].branches | nodes[c].branches | nodes[d].branches:
            a = step(a, rows[i], nodes, levels, values, starts)
            b = step(b, rows[j], nodes, levels, values, starts)
            c = step(c, rows[k], nodes, levels, values, starts)
            d = step(d, rows[m], nodes, levels, values, starts)
            if a | b | c | d < 0:
                return False
        found[i], found[j] = nodes[a].place, nodes[b].place
        found[k], found[m] = nodes[c].place, nodes[d].place
    return True


@entry
def spread(
    nodes: Array,
    levels: Array,
    values: Floats,
    starts: Ints,
    rows: Ints,
    inner: bool,
    stack: Array,
    out: Array,
) -> tuple[int, int]:
    """List (row, place, share) for each leaf that each row reaches, and if `inner`, each split.

    It stops when `out` is full, and gives the number of rows that it finished and of their entries.
    """
    count = 0
    for row in range(len(rows)):
        stack[0].node, stack[0].share, height, before = 0, 1.0, 1, count
        while height:
            height -= 1
            node, share = nodes[stack[height].node], stack[height].share
            if inner or not node.branches:
                if count == len(out):
                    return row, before
                out[count].row, out[count].node, out[count].share = row, node.place, share
                count += 1
            if not node.branches:
                continue
            taken = branch_of(node, levels, values[starts[node.column] + rows[row]])
            if taken >= 0:
                stack[height].node = node.first + taken
                height += 1
                continue
            for child in range(node.first + node.branches - 1, node.first - 1, -1):
                if share * nodes[child].share > 0:
                    stack[height].node, stack[height].share = child, share * nodes[child].share
                    height += 1
    return len(rows), count
