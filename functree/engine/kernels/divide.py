"""Dividing a node's rows among its children, as `View.partition` does."""

import numpy as np

from functree.core.common import Array, Floats
from functree.engine.compiler.deferred import run
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.branches import branch_of
from functree.engine.kernels.hashing import mix
from functree.engine.kernels.nodes import (
    make_room,
    rows_of,
    start_node,
    weights_of,
)
from functree.engine.kernels.orders import hand_order_down
from functree.engine.kernels.records import NO_HISTOGRAM, Growth
from functree.engine.kernels.sorting import copy, order_of, unsigned
from functree.engine.kernels.statistics import total_of
from functree.tree.layout import PREDICATE, SHARED, THRESHOLD

# For a row that is shared, takes the first branch, or takes the second.
_IS_FIRST = np.array([0.0, 1.0, 0.0])
_IS_SECOND = np.array([0.0, 0.0, 1.0])


@subroutine
def divide(g: Growth, at: int) -> None:
    """Give a node that has its test its children. `by_size` then lists them, the smallest first."""
    if g.splits == g.max_splits:
        ask(g.refuse_more_splits, at)
    g.splits += 1
    branches = g.nodes[at].branches
    make_room(g, g.node_count + branches, g.top, g.entry_count)
    has_unknown = find_branches(g, at) > 0
    if has_unknown:
        share_unknown_rows(g, at)
    for branch in range(branches):
        if g.sizes[branch] == g.spans[at].size:
            ask(g.refuse_test, at)

    g.nodes[at].first = g.node_count
    g.node_count += branches
    for child in range(g.nodes[at].first, g.node_count):
        g.spans[child].waits = False  # Making room moves the rows of the nodes that wait.
    if g.ask_states:
        ask(g.ask_states, at)
    first_place = place_children(g, at, has_unknown)
    list_sources(g, at, first_place, has_unknown)
    move_rows(g, at, first_place, has_unknown)
    for child in range(g.nodes[at].first, g.node_count):
        start_node(g, child)
    if g.spans[at].has_order:
        hand_order_down(g, at, first_place)
    if g.spans[at].histogram != NO_HISTOGRAM and branches == 2 and not has_unknown:
        run(g.count_children, g, at)


@subroutine
def find_branches(g: Growth, at: int) -> int:
    """Find each row's branch, and each branch's known rows and weight. Say how many are unknown."""
    s = g.search
    node = g.nodes[at]
    rows = rows_of(g, at)
    weights = weights_of(g, at)
    taken = g.taken
    if node.test == PREDICATE:
        ask(g.ask_branches, at)
    elif node.test == THRESHOLD:  # The commonest test is worth a loop that has no other in it.
        values = s.values[s.starts[node.column] :]
        cut = node.cut
        missing = node.missing
        for position in range(len(rows)):
            value = values[unsigned(rows[position])]
            taken[position] = missing if np.isnan(value) else value > cut
    else:
        for position in range(len(rows)):
            taken[position] = branch_of(node, g.entries, s.values, s.starts, rows[position])
    if node.branches == 2:
        return count_two_branches(g, weights)
    sizes = g.sizes
    known = g.known
    for branch in range(node.branches):
        sizes[branch] = known[branch] = 0
    unknown = 0
    for position in range(len(rows)):
        if taken[position] == SHARED:
            unknown += 1
        else:
            sizes[unsigned(taken[position])] += 1
            known[unsigned(taken[position])] += weights[position]
    return unknown


@subroutine
def count_two_branches(g: Growth, weights: Floats) -> int:
    """The same counts where they all fit in registers. Products leave nothing to guess."""
    taken = g.taken
    in_first = in_second = 0
    for position in range(len(weights)):
        in_first += taken[position] == 0
        in_second += taken[position] == 1
    first = second = 0.0
    for position in range(len(weights)):
        first += weights[position] * _IS_FIRST[unsigned(taken[position] - SHARED)]
        second += weights[position] * _IS_SECOND[unsigned(taken[position] - SHARED)]
    g.sizes[0] = in_first
    g.sizes[1] = in_second
    g.known[0] = first
    g.known[1] = second
    return len(weights) - in_first - in_second


@subroutine
def share_unknown_rows(g: Growth, at: int) -> None:
    """Find each branch's share, and count the unknown rows that arrive there with any weight."""
    branches = g.nodes[at].branches
    if g.ask_shares:
        ask(g.ask_shares, at)
    else:
        total = total_of(g.known[:branches])
        for branch in range(branches):
            g.shares[branch] = g.known[branch] / total if total > 0 else 1 / branches
    g.sharing_count = 0
    for branch in range(branches):
        g.sharing[g.sharing_count] = branch
        g.sharing_count += g.shares[branch] != 0
    weights = weights_of(g, at)
    for position in range(len(weights)):
        if g.taken[position] == SHARED:
            for branch in g.sharing[: g.sharing_count]:
                g.sizes[branch] += weights[position] * g.shares[branch] > 0


@subroutine
def place_children(g: Growth, at: int, has_unknown: bool) -> int:
    """Lay the children end to end, the largest first, and give the place of the first row.

    They take their parent's place in the arena if they fit there, and otherwise go on top.
    """
    branches = g.nodes[at].branches
    needed = 0
    for branch in range(branches):
        needed += g.sizes[branch]
        g.size_keys[branch] = g.sizes[branch]
    order_of(g.size_keys, g.by_size[:branches], g.cursors)
    parent = g.spans[at]
    if needed > parent.size:
        make_room(g, g.node_count, g.top + needed + 1, g.entry_count)
    fits = needed <= parent.size or parent.start + parent.size == g.top
    first_place = end = parent.start if fits else g.top
    for rank in range(branches - 1, -1, -1):
        branch = g.by_size[rank]
        number = g.nodes[at].first + branch
        child = g.spans[number]
        child.start = end
        child.size = g.sizes[branch]
        child.depth = parent.depth + 1
        child.parent = at
        child.key = mix(parent.key, branch)
        child.has_fractions = parent.has_fractions != 0 or has_unknown
        child.weight_in_turn = g.shares[branch] if has_unknown else g.known[branch]
        if not g.ask_states:
            copy(g.states[at], g.states[number])
        end += child.size
    g.top = max(g.top, end)
    return first_place


@subroutine
def list_sources(g: Growth, at: int, first_place: int, has_unknown: bool) -> None:
    """For each place of the children, note the position that its row has in the parent."""
    node = g.nodes[at]
    cursors = g.cursors
    sources = g.sources
    taken = g.taken
    weights = weights_of(g, at)
    for branch in range(node.branches):
        cursors[branch] = g.spans[node.first + branch].start - first_place
    if node.branches == 2 and not has_unknown:  # Then the cursors can stay in registers.
        first = cursors[0]
        second = cursors[1]
        for position in range(len(weights)):
            is_second = taken[position]
            sources[unsigned(first + is_second * (second - first))] = position
            first += 1 - is_second
            second += is_second
        return
    for position in range(len(weights)):
        if taken[position] != SHARED:
            own = unsigned(taken[position])
            sources[unsigned(cursors[own])] = position
            cursors[own] += 1
            continue
        for branch in g.sharing[: g.sharing_count]:
            if weights[position] * g.shares[branch] > 0:
                sources[cursors[branch]] = position
                cursors[branch] += 1


@subroutine
def move_rows(g: Growth, at: int, first_place: int, has_unknown: bool) -> None:
    """Copy the rows to the children. A row that is shared loses weight on the way."""
    node = g.nodes[at]
    parent = g.spans[at]
    smallest = g.spans[node.first + g.by_size[0]]
    sources = g.sources[: smallest.start + smallest.size - first_place]
    move(g.rows, parent.start, first_place, sources, g.spare_rows)
    move(g.weights, parent.start, first_place, sources, g.spare)
    if parent.has_fractions:
        move(g.fractions, parent.start, first_place, sources, g.spare)
    if not has_unknown:
        return
    for branch in range(node.branches):
        child = g.spans[node.first + branch]
        for place in range(child.start, child.start + child.size):
            share = g.shares[branch] if g.taken[sources[place - first_place]] == SHARED else 1.0
            g.weights[place] *= share
            g.fractions[place] = g.fractions[place] * share if parent.has_fractions else share


@subroutine
def move(arena: Array, start: int, first_place: int, sources: Array, spare: Array) -> None:
    """They go by way of `spare`, since the children may take their parent's place."""
    parents = arena[start:]
    for place in range(len(sources)):
        spare[place] = parents[unsigned(sources[place])]
    copy(spare[: len(sources)], arena[first_place:])
