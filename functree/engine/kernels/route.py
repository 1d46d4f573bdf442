"""Sending rows down the records of `tree.layout`. A cell is `values[starts[column] + row]`.

Indexes are cast to unsigned where it counts, which spares numba's test for a negative one.
"""

import math
from typing import Any

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.jit import entry, inlined, kernel
from functree.tree.layout import ASKED, INTERVALS, IS_MISSING, LEVELS, LINEAR, THRESHOLD


@inlined
def cell_of(values: Floats, starts: Ints, column: int, row: int) -> float:
    """A row's value in a column."""
    return values[np.uint64(starts[np.uint64(column)] + row)]  # type: ignore[no-any-return]


@inlined
def branch_of(node: Any, entries: Array, values: Floats, starts: Ints, row: int) -> int:
    """The branch that a row takes at a split; or `SHARED`, which is -1; or `ASKED`."""
    if node.test == THRESHOLD:
        value = cell_of(values, starts, node.column, row)
        if math.isnan(value):
            return node.missing  # type: ignore[no-any-return]
        return 1 if value > node.cut else 0
    if node.test == LEVELS:
        return branch_of_level(node, entries, cell_of(values, starts, node.column, row))
    return branch_of_rarer_test(node, entries, values, starts, row)


@inlined
def branch_of_level(node: Any, entries: Array, code: float) -> int:
    """Look a level up by bisection. NaN equals no key, so it is missing too."""
    low = np.int64(node.start)
    count = np.int64(node.count)
    while count > 1:
        half = count // 2
        low += half * (entries[low + half].key <= code)
        count -= half
    return int(entries[low].value) if entries[low].key == code else node.missing


@kernel
def branch_of_rarer_test(node: Any, entries: Array, values: Floats, starts: Ints, row: int) -> int:
    """`branch_of` for the kinds that are not worth inlining."""
    if node.test == LINEAR:
        total = 0.0
        for at in range(node.start, node.start + node.count):  # In order, as `Linear.project`.
            total += entries[at].value * cell_of(values, starts, entries[at].key, row)
        if math.isnan(total):
            return node.missing  # type: ignore[no-any-return]
        return 1 if total > node.cut else 0
    if node.test == IS_MISSING:
        return 1 if math.isnan(cell_of(values, starts, node.column, row)) else 0
    if node.test == INTERVALS:
        value = cell_of(values, starts, node.column, row)
        if math.isnan(value):
            return node.missing  # type: ignore[no-any-return]
        branch = 0
        while branch < node.count and entries[node.start + branch].value < value:
            branch += 1
        return branch
    return ASKED


@inlined
def step(at: int, row: int, nodes: Array, entries: Array, values: Floats, starts: Ints) -> int:
    """The record after `at`, or `at` itself if that is a leaf or cannot place the row."""
    node = nodes[np.uint64(at)]
    if not node.branches:
        return at
    branch = branch_of(node, entries, values, starts, row)
    return node.first + branch if branch >= 0 else at


@inlined
def stop_at(nodes: Array, at: int) -> int:
    """A leaf's place, or -1 - at for a split."""
    return -1 - at if nodes[at].branches else nodes[at].place


@entry
def descend(
    nodes: Array, entries: Array, values: Floats, starts: Ints, rows: Ints, stops: Ints
) -> None:
    """Take each row down as far as it goes whole, and note where it stops."""
    last = len(rows) - 1
    for i in range(0, len(rows), 4):  # Four rows step together, so their waits for memory overlap.
        j = min(i + 1, last)
        k = min(i + 2, last)
        m = min(i + 3, last)
        a = b = c = d = 0
        before = -1
        while a + b + c + d > before:  # Children follow their parents, so any move adds to this.
            before = a + b + c + d
            a = step(a, rows[i], nodes, entries, values, starts)
            b = step(b, rows[j], nodes, entries, values, starts)
            c = step(c, rows[k], nodes, entries, values, starts)
            d = step(d, rows[m], nodes, entries, values, starts)
        stops[i] = stop_at(nodes, a)
        stops[j] = stop_at(nodes, b)
        stops[k] = stop_at(nodes, c)
        stops[m] = stop_at(nodes, d)


@entry
def spread(
    nodes: Array,
    entries: Array,
    values: Floats,
    starts: Ints,
    rows: Ints,
    stops: Ints,
    first_row: int,
    inner: bool,
    stack: Array,
    out_rows: Ints,
    out_places: Ints,
    out_shares: Floats,
) -> tuple[int, int]:
    """Take each row on from its stop, and list the leaves it reaches, or with `inner` all nodes.

    It returns when the lists are full, with the next row to do and the length of the lists.
    """
    count = 0
    for row in range(first_row, len(rows)):
        if stops[row] >= 0:
            if count == len(out_rows):
                return row, count
            out_rows[count] = row
            out_places[count] = stops[row]
            out_shares[count] = 1.0
            count += 1
            continue
        before = count
        stack[0].record = -1 - stops[row]
        stack[0].share = 1.0
        height = 1
        while height:
            height -= 1
            node = nodes[stack[height].record]
            share = stack[height].share
            if inner or not node.branches:
                if count == len(out_rows):
                    return row, before
                out_rows[count] = row
                out_places[count] = node.place
                out_shares[count] = share
                count += 1
            if not node.branches:
                continue
            branch = branch_of(node, entries, values, starts, rows[row])
            if branch >= 0:
                stack[height].record = node.first + branch
                height += 1
                continue
            for child in range(node.first + node.branches - 1, node.first - 1, -1):
                if share * nodes[child].share > 0:
                    stack[height].record = child
                    stack[height].share = share * nodes[child].share
                    height += 1
    return len(rows), count
