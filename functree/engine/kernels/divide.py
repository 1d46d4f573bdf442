"""Dividing a node's rows among its children, as `View.partition` does, and summarising them."""

from typing import Any

import numpy as np

from functree.core.common import MORE_THAN_HALF, Array, Floats, Ints
from functree.core.hashing import mix
from functree.core.order import NEW_VALUE, Ranking
from functree.engine.kernels.jit import inlined
from functree.engine.kernels.old_route import branch_of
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


@inlined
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
            total += weights[at] * (y[rows[at]] - origin)
            mixed |= y[rows[at]] != usual
        if kind == MOMENTS:
            summary[2 + j], loss = origin + total / weight, 0.0
            for at in range(len(rows)):
                loss += weights[at] * (y[rows[at]] - summary[2 + j]) ** 2
            summary[1] += loss
        else:
            summary[1 + j] = total
    return weight, mixed


@inlined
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


@inlined
def move_rows(
    arena: Arena, start: int, size: int, scratch: Scratch, live: Ints, aside: Floats
) -> bool:
    """Copy rows to the children: first the known, then a share of each unknown one.

    They go by way of `aside`, since the children may take their parent's place. Say False if a
    share of a weight underflows, for then that row should drop out.
    """
    starts, known, shares = scratch.by_branch[START], scratch.by_branch[KNOWN], scratch.known
    for at in range(size):
        source = unsigned(start + at)
        aside[3 * at], aside[3 * at + 1] = arena.rows[source], arena.weights[source]
        aside[3 * at + 2] = arena.fractions[source]
    for at in range(size):
        row, weight, fraction = aside[3 * at], aside[3 * at + 1], aside[3 * at + 2]
        to = scratch.destinations[at]
        if to < unsigned(SHARED):
            place = unsigned(starts[to >> unsigned(32)]) + unsigned(np.uint32(to) >> 2)
            arena.rows[place], arena.weights[place], arena.fractions[place] = row, weight, fraction
            continue
        for branch in live:
            place, share = (
                unsigned(starts[branch] + known[branch] + (np.uint32(to) >> 2)),
                shares[branch],
            )
            arena.rows[place], arena.weights[place] = row, weight * share
            arena.fractions[place] = fraction * share
            if not weight * share:
                return False
    return True


@inlined
def move_order(column: Ranking, moves: Array, scratch: Scratch, live: Ints) -> None:
    """Deal one column's entries out to the children, which so stay sorted."""
    known, cursors = scratch.by_branch[KNOWN], scratch.by_branch[NEXT]
    run, last_runs = np.int64(0), scratch.by_branch[LAST_RUN]
    for branch in live:
        cursors[branch], last_runs[branch] = scratch.by_branch[START, branch], 0
    for at in range(len(moves)):
        entry, own = np.uint32(moves[at]), moves[at] >> unsigned(32)
        run += entry & NEW_VALUE
        if moves[at] < unsigned(SHARED):
            column[unsigned(cursors[own])] = entry | (last_runs[own] != run)
            cursors[own], last_runs[own] = cursors[own] + 1, run
            continue
        for branch in live:
            column[cursors[branch]] = entry + (known[branch] << 2) | (last_runs[branch] != run)
            cursors[branch], last_runs[branch] = cursors[branch] + 1, run


@inlined
def move_order_in_two(column: Ranking, moves: Array, first: int, second: int) -> None:
    """The same where branches 0 and 1 share no row, with nothing for the processor to guess."""
    new_in_first = new_in_second = 0
    for at in range(len(moves)):
        move: Any = np.int64(moves[at])
        branch, new = move >> 32, move & NEW_VALUE
        new_in_first, new_in_second = new_in_first | new, new_in_second | new
        new = new_in_first & (branch ^ 1) | new_in_second & branch
        column[unsigned(first + (second - first) * branch)] = move | new
        first, second = first + (branch ^ 1), second + branch
        new_in_first, new_in_second = new_in_first & branch, new_in_second & (branch ^ 1)


@inlined
def divide(
    at: int, plan: Plan, data: Data, arena: Arena, grown: Grown, sheet: Sheet, scratch: Scratch
) -> int:
    """Give a decided node its children, end to end and the largest first.

    They take its place in the arena if there is room, and otherwise go on top.
    """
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
        largest = branch if known[branch] > known[largest] else largest
        total += shares[branch]
    first = state.top if unknown and start + size < state.top else start
    end, count = first + known[largest] + unknown, 0
    for branch in range(branches):
        shares[branch] /= total
        starts[branch] = first if branch == largest else end
        if known[branch]:
            scratch.by_branch[LIVE, count], count = branch, count + 1
            end += 0 if branch == largest else known[branch] + unknown
    if end > len(arena.rows):
        state.wanted = end
        return NEEDS_ROWS
    live = scratch.by_branch[LIVE, :count]
    if not move_rows(arena, start, size, scratch, live, sheet.bins):
        return GAVE_UP

    node.first, node.branches, growing = state.nodes, branches, False
    state.nodes, state.top = state.nodes + branches, max(state.top, end)
    for branch in range(branches):
        child, part = node.first + branch, grown.spans[node.first + branch]
        part.start, part.size = starts[branch], known[branch] + unknown if known[branch] else 0
        part.depth, part.key = span.depth + 1, mix(span.key, branch)
        part.divided = span.divided != 0 or unknown > 0
        start_node(child, plan, data, arena, grown)
        for j in range(0 if part.size else grown.summaries.shape[1]):  # It answers as its parent.
            grown.summaries[child, j] = grown.summaries[at, j]
        grown.nodes[child].share = shares[branch]
        growing |= not part.decided
    moves = scratch.destinations[size : 2 * size]
    for column in range(len(data.features) if growing else 0):
        entries = arena.order[column, start : start + size]
        for rank in range(size):  # In a loop of their own, these reads need not wait for writes.
            moves[rank] = scratch.destinations[entries[rank] >> 2] | unsigned(entries[rank] & 3)
        if branches == 2 and not unknown:
            move_order_in_two(arena.order[column], moves, starts[0], starts[1])
        else:
            move_order(arena.order[column], moves, scratch, live)
    return DONE


@inlined
def branches_of(feature: Any) -> int:
    """How many branches the tests of a feature have."""
    return feature.levels if feature.search == MULTIWAY else 2
