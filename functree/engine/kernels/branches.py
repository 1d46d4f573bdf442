"""Which branch one row takes at a record of `tree.layout`, and so which leaves it reaches."""

import math
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.instructions import fetch_early
from functree.engine.compiler.subroutines import inlined, subroutine
from functree.tree.layout import ASKED, INTERVALS, IS_MISSING, LEVELS, LINEAR, NEW_LEVEL, THRESHOLD

# A record, its node's place, and the share of a row that reaches it.
VISIT = np.dtype([("record", np.int32), ("place", np.int32), ("share", float)])


class Job(NamedTuple):
    """A tree's records, and the arrays of the `Grid` whose rows go down it."""

    nodes: Array
    entries: Array
    values: Floats
    starts: Ints
    offsets: Ints


@inlined
def branch_of_row(job: Job, node: Any, row: int) -> int:
    """`branch_of` for one of a job's rows."""
    return branch_of(node, job.entries, job.values, job.starts, job.offsets[row])


@inlined
def cell_of(values: Floats, starts: Ints, column: int, offset: int) -> float:
    """A row's value in a column."""
    return values[starts[column] + offset]  # type: ignore[no-any-return]


@inlined
def branch_of(node: Any, entries: Array, values: Floats, starts: Ints, offset: int) -> int:
    """The branch that the row at an offset takes at a split; or `SHARED`; or `ASKED`."""
    if node.test == THRESHOLD:
        value = cell_of(values, starts, node.column, offset)
        return branch_of_number(value, node.cut, node.missing)
    if node.test == LEVELS:
        return branch_of_level(node, entries, cell_of(values, starts, node.column, offset))
    return branch_of_rarer_test(node, entries, values, starts, offset)


@inlined
def branch_of_number(value: float, cut: float, missing: int) -> int:
    """The branch at a cut."""
    return missing if math.isnan(value) else int(value > cut)


@inlined
def branch_of_level(node: Any, entries: Array, code: float) -> int:
    """Look a level up by bisection. NaN equals no key, so it is missing too."""
    low = np.int64(node.start)
    count = np.int64(node.count)
    while count > 1:
        half = count // 2
        low += half * (entries[low + half].key <= code)
        count -= half
    nearest = entries[low]
    return int(nearest.value) if nearest.key == code else node.missing


@subroutine
def branch_of_rarer_test(
    node: Any, entries: Array, values: Floats, starts: Ints, offset: int
) -> int:
    """`branch_of` for the kinds that are not worth inlining."""
    if node.test == LINEAR:
        total = 0.0
        for at in range(node.start, node.start + node.count):  # In order, as `Linear.project`.
            total += entries[at].value * cell_of(values, starts, entries[at].key, offset)
        return branch_of_number(total, node.cut, node.missing)
    if node.test == IS_MISSING:
        value = cell_of(values, starts, node.column, offset)
        is_new_level = np.float64(value).view(np.int64) == NEW_LEVEL
        return int(math.isnan(value) and not is_new_level)
    if node.test == INTERVALS:
        value = cell_of(values, starts, node.column, offset)
        if math.isnan(value):
            return node.missing  # type: ignore[no-any-return]
        branch = 0
        while branch < node.count and entries[node.start + branch].value < value:
            branch += 1
        return branch
    return ASKED


@subroutine
def list_visits(job: Job, row: int, record: int, inner: bool, stack: Array, visits: Array) -> int:
    """List in preorder the leaves that a row reaches from a record on, or with `inner` all nodes.

    `stack` and `visits` hold `VISIT`, with room for every node. The result is the list's length.
    """
    nodes = job.nodes
    count = 0
    stack[0].record = record
    stack[0].share = 1.0
    height = 1
    while height:
        height -= 1
        record = stack[height].record
        share = stack[height].share
        node = nodes[record]
        if inner or not node.branches:
            visits[count].record = record
            visits[count].place = node.place
            visits[count].share = share
            count += 1
        if not node.branches:
            continue
        branch = branch_of_row(job, node, row)
        if branch >= 0:
            stack[height].record = node.first + branch
            height += 1
            continue
        for child in range(node.first + node.branches - 1, node.first - 1, -1):
            if share * nodes[child].share > 0:
                fetch_early(nodes, nodes[child].first)
                fetch_early(nodes, nodes[child].first + 1)
                stack[height].record = child
                stack[height].share = share * nodes[child].share
                height += 1
    return count
