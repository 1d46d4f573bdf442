"""Dividing a node's rows among its children, as `View.partition` does, and summarising them."""

from typing import Any

import numpy as np

from functree.common import MORE_THAN_HALF, Array, Floats, Ints
from functree.core.context import mix
from functree.core.order import NEW_VALUE, UNKNOWN, Ranking
from functree.engine.kernels.jit import inlined, kernel
from functree.engine.kernels.route import branch_of
from functree.engine.kernels.sums import unsigned
from functree.engine.records import (
    CLASSES,
    DONE,
    GAVE_UP,
    MOMENTS,
    MULTIWAY,
    NEEDS_NODES,
    NEEDS_ROWS,
    Arena,
    Data,
    Grown,
    Plan,
    Scratch,
    Sheet,
)

# The rows of `Scratch.by_branch`: a child's known rows, where it starts, where its next row goes,
# and the last run that it was given. The last row lists the children that get any rows.
KNOWN, START, NEXT, LAST_RUN, LIVE = range(5)
# A row's destination is its branch times 2^32 plus its entry there, or for the u-th unknown row:
SHARED = 1 << 63


@kernel
def summarise(
    summary: Floats, rows: Array, weights: Floats, data: Data, kind: int
) -> tuple[float, bool]:
    """Fill in a node's summary. Give its weight, and whether its rows differ in outcome."""
    for j in range(len(summary)):
        summary[j] = 0.0
    weight, mixed = 0.0, False
    if kind == CLASSES:
        for at in range(len(rows)):
            summary[unsigned(data.codes[rows[at]])] += weights[at]
        for count in summary:
            weight, mixed = weight + count, mixed | (weight > 0 and count > 0)
        return weight, mixed
    heaviest = 0
    for at in range(len(rows)):
        weight += weights[at]
        heaviest = at if weights[at] > weights[heaviest] else heaviest
    summary[0] = weight
    for j in range(data.numbers.shape[1]):
        # Measured from one of the values, the mean of equal values is exactly that value.
        y, total = data.numbers[:, j], 0.0
        usual = y[rows[heaviest]]
        origin = usual if kind == MOMENTS else 0.0
        for at in range(len(rows)):
            total, mixed = (
                total + weights[at] * (y[rows[at]] - origin),
                mixed | (y[rows[at]] != usual),
            )
        if kind == MOMENTS:
            summary[2 + j], loss = origin + total / weight, 0.0
            for at in range(len(rows)):
                loss += weights[at] * (y[rows[at]] - summary[2 + j]) ** 2
            summary[1] += loss
        else:
            summary[1 + j] = total
    return weight, mixed


@kernel
def start_node(at: int, plan: Plan, data: Data, arena: Arena, grown: Grown) -> None:
    """Make a leaf of a new node's rows. It counts as decided if it is pure or a limit stops it."""
    node, span = grown.nodes[at], grown.spans[at]
    start, end = span.start, span.start + span.size
    node.column, node.first, node.branches, node.levels, node.level_count = -1, 0, 0, 0, 0
    node.cut = node.margin = node.score = node.weight = 0.0
    span.decided = True
    if span.size:
        rows, weights = arena.rows[start:end], arena.weights[start:end]
        node.weight, mixed = summarise(grown.summaries[at], rows, weights, data, plan.kind)
        whole = 0
        for fraction in arena.fractions[start : end if span.divided else start]:
            whole += fraction > MORE_THAN_HALF
        span.decided = (
            not mixed
            or span.depth >= plan.max_depth
            or node.weight < plan.min_weight
            or span.size < plan.min_rows
            or (span.divided != 0 and whole < plan.min_whole_rows)
        )


@inlined
def find_branches(
    node: Any, levels: Array, column: Floats, rows: Array, weights: Floats, scratch: Scratch
) -> int:
    """Give each row a destination, count and weigh each branch, and say how many are unknown."""
    counts, unknown = scratch.by_branch[KNOWN], 0
    for at in range(len(rows)):
        branch = branch_of(node, levels, column[rows[at]])
        if branch < 0:
            scratch.destinations[at] = unsigned(SHARED) | unsigned(unknown << 2)
            unknown += 1
        else:
            scratch.destinations[at] = branch << 32 | counts[unsigned(branch)] << 2
            counts[unsigned(branch)] += 1
            scratch.known[unsigned(branch)] += weights[at]
    return unknown


@kernel
def move_rows(
    arena: Arena, start: int, size: int, scratch: Scratch, live: Ints, aside: Floats
) -> bool:
    """Copy rows to the children: first the known, then a share of each unknown one.

    One child stays where its parent was, which is safe since no row moves to a later place.
    Say False if a share of a weight underflows, for then that row should drop out.
    """
    starts, unknown = scratch.by_branch[START], 0
    for at in range(size):
        to, source = scratch.destinations[at], unsigned(start + at)
        row, weight, fraction = arena.rows[source], arena.weights[source], arena.fractions[source]
        if to >= unsigned(SHARED):
            aside[3 * unknown], aside[3 * unknown + 1], aside[3 * unknown + 2] = (
                row,
                weight,
                fraction,
            )
            unknown += 1
        else:
            place = unsigned(starts[to >> unsigned(32)]) + unsigned(np.uint32(to) >> 2)
            arena.rows[place], arena.weights[place], arena.fractions[place] = row, weight, fraction
    for branch in live:
        place, share = starts[branch] + scratch.by_branch[KNOWN, branch], scratch.known[branch]
        for at in range(unknown):
            arena.rows[place + at] = aside[3 * at]
            arena.weights[place + at] = aside[3 * at + 1] * share
            arena.fractions[place + at] = aside[3 * at + 2] * share
            if not arena.weights[place + at]:
                return False
    return True


@inlined
def move_order(column: Ranking, start: int, size: int, scratch: Scratch, live: Ints) -> None:
    """Deal one column's entries out to the children, which so stay sorted."""
    known, cursors, last_runs = (
        scratch.by_branch[KNOWN],
        scratch.by_branch[NEXT],
        scratch.by_branch[LAST_RUN],
    )
    for branch in live:
        cursors[branch], last_runs[branch] = scratch.by_branch[START, branch], 0
    run, entries = 0, column[start : start + size]
    for at in range(size):
        entry = entries[at]
        to, run = scratch.destinations[entry >> 2], run + (entry & NEW_VALUE)
        moved = np.uint32(to) | entry & UNKNOWN
        if to < unsigned(SHARED):
            own = to >> unsigned(32)
            column[unsigned(cursors[own])] = moved | (last_runs[own] != run)
            cursors[own], last_runs[own] = cursors[own] + 1, run
        else:
            for branch in live:
                column[cursors[branch]] = moved + (known[branch] << 2) | (last_runs[branch] != run)
                cursors[branch], last_runs[branch] = cursors[branch] + 1, run


@kernel
def move_orders_in_two(
    order: Ranking, start: int, size: int, scratch: Scratch, a: int, b: int
) -> None:
    """The same for all columns and just two children, with no branch for the processor to guess.

    Each entry is written to both, and a child moves on only if the row is its own.
    """
    known, destinations = scratch.by_branch[KNOWN], scratch.destinations[:size]
    for at in range(size):  # Each becomes its entry in both children, plus 1 where it belongs.
        entry, branch = np.int64(np.uint32(destinations[at])) + 1, np.int64(destinations[at] >> 32)
        if destinations[at] >= unsigned(SHARED):
            destinations[at] = (entry + (known[b] << 2)) << 32 | entry + (known[a] << 2)
        else:
            destinations[at] = entry << 32 * (branch == b)
    for which in range(len(order)):
        column = order[which]
        to_a, to_b = unsigned(scratch.by_branch[START, a]), unsigned(scratch.by_branch[START, b])
        entries, new_in_a, new_in_b = column[start : start + size], np.int64(0), np.int64(0)
        for at in range(size):
            entry = np.int64(entries[at])
            both = np.int64(destinations[unsigned(entry >> 2)])
            in_a, in_b = both & 1, both >> 32 & 1
            new_in_a, new_in_b = new_in_a | entry & 3, new_in_b | entry & 3
            column[to_a], column[to_b] = both & ~1 | new_in_a, both >> 32 & ~1 | new_in_b
            to_a, to_b = to_a + unsigned(in_a), to_b + unsigned(in_b)
            new_in_a, new_in_b = new_in_a & in_a - 1, new_in_b & in_b - 1


@kernel
def divide(
    at: int, plan: Plan, data: Data, arena: Arena, grown: Grown, sheet: Sheet, scratch: Scratch
) -> int:
    """Give a decided node its children. The largest stays in place, and the rest go on top."""
    node, span, state = grown.nodes[at], grown.spans[at], grown.state[0]
    feature, start, size = data.features[node.column], span.start, span.size
    branches = branches_of(feature)
    if state.nodes + branches > len(grown.nodes):
        state.wanted = state.nodes + branches
        return NEEDS_NODES
    known, starts, shares = scratch.by_branch[KNOWN], scratch.by_branch[START], scratch.known
    for branch in range(branches):
        known[branch], shares[branch] = 0, 0.0
    rows, weights = arena.rows[start : start + size], arena.weights[start : start + size]
    unknown = find_branches(node, grown.levels, data.values[feature.slot], rows, weights, scratch)

    largest, total = 0, 0.0
    for branch in range(branches):
        largest, total = (
            branch if known[branch] > known[largest] else largest,
            total + shares[branch],
        )
    top, count = state.top, 0
    for branch in range(branches):
        shares[branch] /= total
        starts[branch] = start if branch == largest else top
        if known[branch]:
            scratch.by_branch[LIVE, count], count = branch, count + 1
            top += 0 if branch == largest else known[branch] + unknown
    if top >= len(arena.rows):
        state.wanted = top
        return NEEDS_ROWS
    live = scratch.by_branch[LIVE, :count]
    if not move_rows(arena, start, size, scratch, live, sheet.bins):
        return GAVE_UP

    node.first, node.branches, growing = state.nodes, branches, False
    state.nodes, state.top = state.nodes + branches, top
    for branch in range(branches):
        child, part = node.first + branch, grown.spans[node.first + branch]
        part.start, part.size = starts[branch], known[branch] + unknown if known[branch] else 0
        part.depth, part.key = span.depth + 1, mix(span.key, branch)
        part.divided = span.divided != 0 or unknown > 0
        start_node(child, plan, data, arena, grown)
        for j in range(0 if part.size else grown.summaries.shape[1]):
            grown.summaries[child, j] = grown.summaries[
                at, j
            ]  # An empty one answers as its parent.
        grown.nodes[child].share = shares[branch]
        growing |= not part.decided
    if growing and count == 2:
        move_orders_in_two(arena.order, start, size, scratch, live[0], live[1])
    elif growing:
        for column in range(len(data.features)):
            move_order(arena.order[column], start, size, scratch, live)
    return DONE


@inlined
def branches_of(feature: Any) -> int:
    """How many branches the tests of a feature have."""
    return feature.levels if feature.search == MULTIWAY else 2
