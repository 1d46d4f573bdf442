"""Inherited orders: a column of many codes is sorted once, and a child takes its rows out of that.

That is quicker than sorting at the node, where most of the columns are searched.
"""

from typing import Any

from functree.core.common import Array, Ints
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.growth_state import Arena, Growth
from functree.engine.kernels.nodes import may_be_searched, rows_of
from functree.engine.kernels.records import REPEATS
from functree.engine.kernels.search_state import Node
from functree.engine.kernels.sorting import copy, entry_of, key_of, position_of, sort_column

# Each child takes a pass over its parent's order. Past this many, it is quicker that they sort.
MOST_HEIRS = 4
_ABSENT = -1


@slicing
def order_of_node(arena: Arena, which: int, span: Any) -> Ints:
    first = which * arena.places + span.start
    return arena.orders[first : first + span.size]


@subroutine
def lend_orders(g: Growth, node: Node, at: int) -> None:
    """Let a search read the orders of the node in focus. It sorts them if it inherited none."""
    arena = g.arena
    span = g.sapling.spans[at]
    if not span.has_order:
        rows = rows_of(arena, span)
        columns = g.search.columns
        positions = arena.position_of_row
        if at == 0:
            renumber(rows, positions)
        for which in range(len(arena.ordered)):
            entries = order_of_node(arena, which, span)
            column = columns.records[arena.ordered[which]]
            if at == 0 and not column.has_levels:
                take_tables_order(columns.examples[column.first_code :], positions, entries)
            else:
                sort_column(g.search.sorter, columns, arena.ordered[which], rows, entries)
        span.has_order = True
    node.orders = arena.orders[span.start :]
    node.order_stride = arena.places


@subroutine
def take_tables_order(in_order: Array, positions: Array, entries: Ints) -> None:
    """Take the root's rows out of all the table's. The next overwrites one that is not wanted."""
    place = count = code = 0
    while count < len(entries):
        example = in_order[place]
        code = code if example & REPEATS else place
        position = positions[example & REPEATS - 1]
        entries[count] = entry_of(code, position)
        count += position != _ABSENT
        place += 1


@subroutine
def hand_orders_down(g: Growth, at: int, first_place: int) -> None:
    """Give the children that may be searched their orders. They may lie where their parent did."""
    division = g.division
    spans = g.sapling.spans
    node = g.sapling.nodes[at]
    parent = spans[at]
    heirs = division.cursors
    count = 0
    for child in range(node.first, node.first + node.branches):
        if may_be_searched(spans[child]):
            heirs[count] = child
            count += 1
    if not 0 < count <= MOST_HEIRS:
        return
    if node.branches == 2 and spans[node.first].size + spans[node.first + 1].size == parent.size:
        deal_in_two(g, at)
        return
    for heir in range(count):
        span = spans[heirs[heir]]
        span.has_order = True
        sources = division.sources[span.start - first_place :][: span.size]
        renumber(sources, division.new_positions[heir * parent.size :][: parent.size])
    inherited = g.search.sorter.entries[: parent.size]
    for which in range(len(g.arena.ordered)):
        copy(order_of_node(g.arena, which, parent), inherited)
        for heir in range(count):
            kept = order_of_node(g.arena, which, spans[heirs[heir]])
            keep(inherited, division.new_positions[heir * parent.size :], kept)


@subroutine
def deal_in_two(g: Growth, at: int) -> None:
    """The same in one pass, for two children that share no row. The larger lies first."""
    division = g.division
    spans = g.sapling.spans
    parent = spans[at]
    smaller = spans[g.sapling.nodes[at].first + division.by_size[0]]
    larger = spans[g.sapling.nodes[at].first + division.by_size[1]]
    smaller.has_order = larger.has_order = True
    in_larger = larger.size
    sources = division.sources
    moves = division.new_positions  # Twice a row's new position, plus 1 if it goes to the smaller.
    for place in range(parent.size):
        moves[sources[place]] = 2 * place if place < in_larger else 2 * (place - in_larger) + 1
    aside = g.search.sorter.entries
    for which in range(len(g.arena.ordered)):
        entries = order_of_node(g.arena, which, parent)
        kept = set_aside = 0
        for rank in range(len(entries)):
            move = moves[position_of(entries[rank])]
            entry = entry_of(key_of(entries[rank]), move >> 1)
            entries[kept] = entry
            aside[set_aside] = entry
            kept += 1 - (move & 1)
            set_aside += move & 1
        copy(aside[:set_aside], entries[kept:])


@subroutine
def renumber(sources: Array, new_positions: Array) -> None:
    """Given where each of a child's rows was in its parent, say where each of those now is."""
    for position in range(len(new_positions)):
        new_positions[position] = _ABSENT
    for position in range(len(sources)):
        new_positions[sources[position]] = position


@subroutine
def keep(entries: Ints, new_positions: Array, kept: Ints) -> None:
    """Copy the entries of the rows that a child has.

    Every entry is written, and the next overwrites one that is not wanted. That leaves the
    processor nothing to guess.
    """
    rank = count = 0
    while count < len(kept):
        entry = entries[rank]
        position = new_positions[position_of(entry)]
        kept[count] = entry_of(key_of(entry), position)
        count += position != _ABSENT
        rank += 1
