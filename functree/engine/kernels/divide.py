"""Dividing a node's rows among its children, as `View.partition` does."""

from typing import Any

from functree.core.common import Array, Floats
from functree.engine.compiler.deferred import run
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.bounds import hand_bounds_down
from functree.engine.kernels.growth_state import Division, Growth
from functree.engine.kernels.hashing import mix
from functree.engine.kernels.nodes import (
    fetch_weights,
    make_room,
    restore_digits,
    rows_of,
    start_node,
    summarise_node,
    weights_of,
)
from functree.engine.kernels.orders import hand_orders_down
from functree.engine.kernels.parting import find_branches, part_in_two, reads_codes
from functree.engine.kernels.records import NO_HISTOGRAM
from functree.engine.kernels.sorting import copy, order_of
from functree.engine.kernels.summaries import total_of
from functree.tree.layout import IS_MISSING, SHARED


@subroutine
def divide(g: Growth, at: int) -> None:
    """Give a node that has its test its children. `by_size` then lists them, the smallest first."""
    sapling = g.sapling
    if sapling.splits == g.steps.max_splits:
        ask(g.ask.refuse_more_splits, at)
    sapling.splits += 1
    make_room(g, sapling.node_count + sapling.nodes[at].branches, g.arena.top, sapling.entry_count)
    node = sapling.nodes[at]
    span = sapling.spans[at]
    node.first = sapling.node_count
    sapling.node_count += node.branches
    children = range(node.first, sapling.node_count)
    for child in children:
        start_child(g, at, child)
    if g.ask.states:
        ask(g.ask.states, at)

    shares_rows = False
    first_place = span.start
    if moves_only_rows(node, span):
        move_whole_rows(g, at)
    else:
        shares_rows = find_branches(g, at) > 0
        first_place = move_any_rows(g, at, shares_rows)

    if span.histogram != NO_HISTOGRAM and node.branches == 2 and not shares_rows:
        run(g.histograms.count, g, at)
        for child in children:
            restore_digits(g, child)
    else:
        for child in children:
            summarise_node(g, child)
    for child in children:
        start_node(g, child)
        if not shares_rows:
            sapling.spans[child].weight_in_turn = sapling.spans[child].weight
    if len(g.steps.directions):
        hand_bounds_down(g, at)
    if span.has_order:
        hand_orders_down(g, at, first_place)


@subroutine
def start_child(g: Growth, at: int, number: int) -> None:
    """Give a child all that it has from its parent."""
    sapling = g.sapling
    parent = sapling.spans[at]
    child = sapling.spans[number]
    child.waits = False  # Making room moves the rows of the nodes that wait.
    child.depth = parent.depth + 1
    child.parent = at
    child.key = mix(parent.key, number - sapling.nodes[at].first)
    child.has_fractions = parent.has_fractions
    child.has_weights = False
    copy(sapling.states[at], sapling.states[number])
    copy(sapling.constant[at], sapling.constant[number])


@subroutine
def moves_only_rows(node: Any, span: Any) -> bool:
    """Whether whole rows go two ways, and there are no sorted orders to follow them."""
    if node.branches != 2 or span.has_fractions or span.has_order or not reads_codes(node, span):
        return False
    return node.missing != SHARED or not span.has_gaps or node.test == IS_MISSING


@subroutine
def move_whole_rows(g: Growth, at: int) -> None:
    """The commonest division, in one pass. As in any, the larger child comes first."""
    division = g.division
    spans = g.sapling.spans
    parent = spans[at]
    rows = rows_of(g.arena, parent)
    in_first = part_in_two(g, at)
    seconds = division.spare_rows[: len(rows) - in_first]
    is_first_smaller = in_first <= len(seconds)
    first = spans[g.sapling.nodes[at].first]
    second = spans[g.sapling.nodes[at].first + 1]
    first.size = in_first
    second.size = len(seconds)
    if is_first_smaller:
        copy(rows[:in_first], rows[len(seconds) :])
    first.start = parent.start + (second.size if is_first_smaller else 0)
    second.start = parent.start + (0 if is_first_smaller else first.size)
    copy(seconds, g.arena.rows[second.start :])
    division.by_size[0] = not is_first_smaller
    division.by_size[1] = is_first_smaller


@subroutine
def move_any_rows(g: Growth, at: int, shares_rows: bool) -> int:
    """Move rows whose branches have been found, and give the place of the first of them."""
    division = g.division
    node = g.sapling.nodes[at]
    parent = g.sapling.spans[at]
    fetch_weights(g.arena, parent)
    if shares_rows:
        g.sapling.has_shared_rows = True
        share_unknown_rows(g, at)
    for branch in range(node.branches):
        if division.sizes[branch] == parent.size:
            ask(g.ask.refuse_test, at)
    first_place = place_children(g, at)
    list_sources(g, at, first_place, shares_rows)

    arena = g.arena
    smallest = g.sapling.spans[node.first + division.by_size[0]]
    sources = division.sources[: smallest.start + smallest.size - first_place]
    move(arena.rows, parent.start, first_place, sources, division.spare_rows)
    move(arena.weights, parent.start, first_place, sources, division.spare)
    if parent.has_fractions:
        move(arena.fractions, parent.start, first_place, sources, division.spare)
    if shares_rows:
        for branch in range(node.branches):
            lighten_shared_rows(g, at, branch, first_place)
    return first_place


@subroutine
def share_unknown_rows(g: Growth, at: int) -> None:
    """Find each branch's share, and count the unknown rows that arrive there with any weight."""
    division = g.division
    branches = g.sapling.nodes[at].branches
    if g.ask.shares:
        ask(g.ask.shares, at)
    else:
        total = total_of(division.known[:branches])
        for branch in range(branches):
            division.shares[branch] = division.known[branch] / total if total > 0 else 1 / branches
    division.sharing_count = 0
    for branch in range(branches):
        division.sharing[division.sharing_count] = branch
        division.sharing_count += division.shares[branch] != 0
    weights = weights_of(g.arena, g.sapling.spans[at])
    for position in range(len(weights)):
        if division.taken[position] == SHARED:
            for branch in division.sharing[: division.sharing_count]:
                division.sizes[branch] += weights[position] * division.shares[branch] > 0


@subroutine
def place_children(g: Growth, at: int) -> int:
    """Lay the children end to end, the largest first, and give the place of the first row.

    They take their parent's place in the arena if they fit there, and otherwise go on top.
    """
    division = g.division
    arena = g.arena
    node = g.sapling.nodes[at]
    needed = 0
    for branch in range(node.branches):
        needed += division.sizes[branch]
        division.size_keys[branch] = division.sizes[branch]
    order_of(division.size_keys, division.by_size[: node.branches], division.cursors)
    parent = g.sapling.spans[at]
    if needed > parent.size:
        make_room(g, g.sapling.node_count, arena.top + needed + 1, g.sapling.entry_count)
    fits = needed <= parent.size or parent.start + parent.size == arena.top
    first_place = end = parent.start if fits else arena.top
    for rank in range(node.branches - 1, -1, -1):
        branch = division.by_size[rank]
        child = g.sapling.spans[node.first + branch]
        child.start = end
        child.size = division.sizes[branch]
        child.has_weights = True
        end += child.size
    arena.top = max(arena.top, end)
    return first_place


@subroutine
def list_sources(g: Growth, at: int, first_place: int, shares_rows: bool) -> None:
    """For each place of the children, note the position that its row has in the parent."""
    division = g.division
    node = g.sapling.nodes[at]
    weights = weights_of(g.arena, g.sapling.spans[at])
    for branch in range(node.branches):
        division.cursors[branch] = g.sapling.spans[node.first + branch].start - first_place
    if node.branches == 2 and not shares_rows:
        list_two_sources(division, len(weights))
    else:
        list_any_sources(division, weights)


@subroutine
def list_two_sources(division: Division, size: int) -> None:
    """Here the cursors can stay in registers."""
    sources = division.sources
    taken = division.taken
    first = division.cursors[0]
    second = division.cursors[1]
    for position in range(size):
        is_second = taken[position]
        sources[first + is_second * (second - first)] = position
        first += 1 - is_second
        second += is_second


@subroutine
def list_any_sources(division: Division, weights: Floats) -> None:
    cursors = division.cursors
    sources = division.sources
    taken = division.taken
    for position in range(len(weights)):
        if taken[position] != SHARED:
            own = taken[position]
            sources[cursors[own]] = position
            cursors[own] += 1
            continue
        for branch in division.sharing[: division.sharing_count]:
            if weights[position] * division.shares[branch] > 0:
                sources[cursors[branch]] = position
                cursors[branch] += 1


@subroutine
def move(arena: Array, start: int, first_place: int, sources: Array, spare: Array) -> None:
    """They go by way of `spare`, since the children may take their parent's place."""
    parents = arena[start:]
    for place in range(len(sources)):
        spare[place] = parents[sources[place]]
    copy(spare[: len(sources)], arena[first_place:])


@subroutine
def lighten_shared_rows(g: Growth, at: int, branch: int, first_place: int) -> None:
    """Leave one child only its share of each row that was shared."""
    division = g.division
    had_fractions = g.sapling.spans[at].has_fractions
    child = g.sapling.spans[g.sapling.nodes[at].first + branch]
    child.has_fractions = True
    child.weight_in_turn = own_share = division.shares[branch]
    weights = g.arena.weights[child.start :]
    fractions = g.arena.fractions[child.start :]
    sources = division.sources[child.start - first_place :]
    taken = division.taken
    for position in range(child.size):
        share = own_share if taken[sources[position]] == SHARED else 1.0
        weights[position] *= share
        fractions[position] = fractions[position] * share if had_fractions else share
