"""Depth-first and best-first growth. Each call does some work, and says why it came back."""

import math

import numpy as np

from functree.core.common import TOLERANCE, Array, Ints
from functree.core.order import NEW_VALUE, UNKNOWN, Ranking
from functree.engine.kernels.decide import decide
from functree.engine.kernels.divide import branches_of, divide, start_node
from functree.engine.kernels.jit import entry, inlined, kernel
from functree.engine.records import (
    DONE,
    PAUSED,
    TOO_MANY_SPLITS,
    Arena,
    Data,
    Grown,
    Plan,
    Scratch,
    Sheet,
)

# About a fifth of a second, in cells read. Python then gets the chance to see a Ctrl-C.
_WORK = 40_000_000


@entry
def inherit(ranking: Ranking, slots: Ints, places: Array, size: int, order: Ranking) -> None:
    """Rank a view's rows, given the table's ranking and each row's place in the view, or -1."""
    for column in range(len(slots)):
        entries, kept, count, new = ranking[slots[column]], order[column], np.uint64(0), 0
        if len(places) == size:
            for at in range(size):
                kept[at] = entries[at]
            continue
        for at in range(len(entries)):
            place, new = places[entries[at] >> 2], new | entries[at] & NEW_VALUE
            # Every entry is written, and only those of the view are moved on from.
            kept[count] = place << 2 | entries[at] & UNKNOWN | new
            count, new = count + np.uint64(place >= 0), new & (place < 0)


@kernel
def next_best(grown: Grown) -> int:
    """Where in the waiting list the first undecided node is, or else the best decided one."""
    waiting, highest = grown.waiting[: grown.state[0].waiting], -math.inf
    for place in range(len(waiting)):
        if not grown.spans[waiting[place]].decided:
            return place
        highest = max(
            highest, grown.nodes[waiting[place]].weight * grown.nodes[waiting[place]].score
        )
    enough = highest - TOLERANCE * grown.nodes[0].weight * grown.spans[0].scale
    place = 0
    while grown.nodes[waiting[place]].weight * grown.nodes[waiting[place]].score < enough:
        place += 1
    return place


@inlined
def replace_by_children(grown: Grown, place: int, in_preorder: bool) -> None:
    """Take a node off the waiting list, and put there any children that have yet to be decided.

    Depth first, the list follows the arena instead, so that the next node is always on its top.
    """
    waiting, state, spans = grown.waiting, grown.state[0], grown.spans
    node, start = grown.nodes[waiting[place]], spans[waiting[place]].start
    state.waiting -= 1
    for at in range(place, state.waiting):
        waiting[at] = waiting[at + 1]
    end = place
    for child in range(node.first, node.first + node.branches):
        if not spans[child].decided:
            to = place if spans[child].start == start and not in_preorder else end
            for at in range(state.waiting, to, -1):
                waiting[at] = waiting[at - 1]
            waiting[to], state.waiting, end = child, state.waiting + 1, end + 1


@kernel
def number_in_preorder(nodes: Array, sizes: Ints) -> None:
    """Give each node its place. Children come after their parents in `nodes`."""
    for at in range(len(nodes) - 1, -1, -1):
        sizes[at] = 1
        for child in range(nodes[at].first, nodes[at].first + nodes[at].branches):
            sizes[at] += sizes[child]
    nodes[0].place = 0
    for node in nodes:
        place = node.place + 1
        for child in range(node.first, node.first + node.branches):
            nodes[child].place, place = place, place + sizes[child]


@entry
def grow(
    plan: Plan, data: Data, arena: Arena, grown: Grown, sheet: Sheet, scratch: Scratch, loops: Ints
) -> int:
    """Decide and divide the waiting nodes until none is left. `max_leaves` 0 is depth first."""
    state, best_first, work = grown.state[0], plan.max_leaves > 0, 0
    if not state.nodes:
        start_node(state.nodes, plan, data, arena, grown)
        grown.waiting[0], grown.nodes[0].share = 0, 1.0
        state.nodes, state.leaves, state.waiting = 1, 1, not grown.spans[0].decided
    while state.waiting and state.leaves != plan.max_leaves:
        if work > _WORK:
            return PAUSED
        place = next_best(grown) if best_first else state.waiting - 1
        at = grown.waiting[place]
        node, span = grown.nodes[at], grown.spans[at]
        work += (span.size + 20) * len(data.features) * (plan.width + 2) + state.waiting
        if not span.decided:
            status = decide(at, plan, data, arena, grown, sheet, scratch, loops)
            if status != DONE:
                return status
            if best_first and node.column >= 0:
                continue
        leaves = state.leaves + branches_of(data.features[max(node.column, 0)]) - 1
        if node.column >= 0 and not (best_first and leaves > plan.max_leaves):
            if state.splits == plan.max_splits:
                return TOO_MANY_SPLITS
            state.top = state.top if best_first else span.start + span.size
            status = divide(at, plan, data, arena, grown, sheet, scratch)
            if status != DONE:
                return status
            state.leaves, state.splits = leaves, state.splits + 1
        replace_by_children(grown, place, best_first)
    number_in_preorder(grown.nodes[: state.nodes], grown.waiting)
    return DONE
