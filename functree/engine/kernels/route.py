"""Sending rows down a tree of arrays. A cell is `values[starts[column] + row]`."""

import math
from typing import Any

import numpy as np

from functree.common import Array, Floats, Ints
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


@entry
def descend(
    nodes: Array, levels: Array, values: Floats, starts: Ints, rows: Ints, going: Ints, found: Ints
) -> bool:
    """Find each row's leaf, by its place in preorder. Stop and say False at an unknown value."""
    for start in range(0, len(rows), len(going)):
        # A block of rows take a step each in turn, so that the processor waits for none of them.
        block, theirs = found[start : start + len(going)], rows[start : start + len(going)]
        for at in range(len(block)):
            block[at], going[at] = 0, at
        count = len(block) if nodes[0].branches else 0
        while count:
            for turn in range(count):
                row = np.uint64(going[turn])
                node = nodes[np.uint64(block[row])]
                value = values[np.uint64(starts[np.uint64(node.column)] + theirs[row])]
                branch = branch_of(node, levels, value)
                if branch < 0:
                    return False
                block[row] = node.first + branch
                going[turn] |= -np.int64(not nodes[np.uint64(node.first + branch)].branches)
            turns, count = count, 0
            for turn in range(turns):  # Those that have reached a leaf, marked -1, drop out.
                going[np.uint64(count)], count = going[turn], count + (going[turn] >= 0)
        for at in range(len(block)):
            block[at] = nodes[block[at]].place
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
