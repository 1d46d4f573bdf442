"""Inherited orders: each column is sorted once, and a child takes its rows out of its parent's.

That is quicker than sorting at the node, where most of the columns are searched.
"""

from functree.core.common import Array, Ints
from functree.core.order import NEW_VALUE, UNKNOWN
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.nodes import may_be_searched
from functree.engine.kernels.records import Growth, Search
from functree.engine.kernels.sorting import (
    LAST_KEY,
    copy,
    entry_of,
    key_of,
    position_of,
    sort_column,
    unsigned,
)

# Each child takes a pass over its parent's order. Past this many, it is quicker that they sort.
MOST_HEIRS = 4
_ABSENT = -1


@slicing
def order_of_node(g: Growth, column: int, start: int, size: int) -> Ints:
    first = column * g.places + start
    return g.order[first : first + size]


@subroutine
def order_root(g: Growth) -> None:
    """Take the root's order from the table's ranking, which `core.order` describes."""
    s = g.search
    size = g.spans[0].size
    position_of_row = g.position_of_row
    for column in range(len(s.columns)):
        ranking = g.ranking[s.starts[column] : s.starts[column] + len(position_of_row)]
        kept = order_of_node(g, column, 0, size + 1)
        key = count = 0
        for ranked in ranking:
            key += ranked & NEW_VALUE
            position = position_of_row[ranked >> 2]
            kept[unsigned(count)] = entry_of(LAST_KEY if ranked & UNKNOWN else key, position)
            count += position != _ABSENT
    g.spans[0].has_order = True


@subroutine
def lend_order(g: Growth, s: Search, at: int) -> None:
    """Let a search read the order of the node in focus."""
    if not g.spans[at].has_order:
        sort_afresh(g, s, at)
    s.order = g.order[g.spans[at].start :]
    s.order_stride = g.places


@subroutine
def sort_afresh(g: Growth, s: Search, at: int) -> None:
    """Give the node in focus an order, where it has inherited none."""
    span = g.spans[at]
    for column in range(len(g.search.columns)):
        entries = order_of_node(g, column, span.start, span.size)
        unknown_key = sort_column(s, column, entries)
        for rank in range(span.size):
            if key_of(entries[rank]) == unknown_key:
                entries[rank] = entry_of(LAST_KEY, position_of(entries[rank]))
    span.has_order = True


@subroutine
def hand_order_down(g: Growth, at: int, first_place: int) -> None:
    """Give the children that may be searched their orders. They may lie where their parent did."""
    node = g.nodes[at]
    parent = g.spans[at]
    heirs = g.cursors
    count = 0
    for child in range(node.first, node.first + node.branches):
        if may_be_searched(g, child):
            heirs[count] = child
            count += 1
    if not 0 < count <= MOST_HEIRS:
        return
    if (
        node.branches == 2
        and g.spans[node.first].size + g.spans[node.first + 1].size == parent.size
    ):
        deal_in_two(g, at)
        return
    for heir in range(count):
        child = g.spans[heirs[heir]]
        child.has_order = True
        sources = g.sources[child.start - first_place :][: child.size]
        renumber(sources, g.new_positions[heir * parent.size :][: parent.size])
    inherited = g.search.entries[: parent.size]
    for column in range(len(g.search.columns)):
        copy(order_of_node(g, column, parent.start, parent.size), inherited)
        for heir in range(count):
            child = g.spans[heirs[heir]]
            kept = order_of_node(g, column, child.start, child.size)
            keep(inherited, g.new_positions[heir * parent.size :], kept)


@subroutine
def deal_in_two(g: Growth, at: int) -> None:
    """The same in one pass, for two children that share no row. The larger lies first."""
    parent = g.spans[at]
    smaller = g.spans[g.nodes[at].first + g.by_size[0]]
    larger = g.spans[g.nodes[at].first + g.by_size[1]]
    smaller.has_order = larger.has_order = True
    in_larger = larger.size
    moves = g.new_positions  # Twice a row's new position, plus 1 if it goes to the smaller.
    for place in range(parent.size):
        moves[g.sources[place]] = 2 * place if place < in_larger else 2 * (place - in_larger) + 1
    aside = g.search.entries
    for column in range(len(g.search.columns)):
        entries = order_of_node(g, column, parent.start, parent.size)
        kept = set_aside = 0
        for rank in range(len(entries)):
            move = moves[position_of(entries[rank])]
            entry = entry_of(key_of(entries[rank]), move >> 1)
            entries[unsigned(kept)] = entry
            aside[unsigned(set_aside)] = entry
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
        entry = entries[unsigned(rank)]
        position = new_positions[position_of(entry)]
        kept[unsigned(count)] = entry_of(key_of(entry), position)
        count += position != _ABSENT
        rank += 1
