"""Depth-first and best-first growth, as in `growth/grow.py` and `growth/best_first.py`.

Nodes are visited in the same order as there, so that a part which is asked sees no difference.
"""

import math

from functree.core.common import TOLERANCE
from functree.engine.compiler.deferred import run
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.decide import decide
from functree.engine.kernels.divide import divide
from functree.engine.kernels.growth_state import Arena, Growth, Sapling, growth_at
from functree.engine.kernels.nodes import (
    focus_on,
    free_histogram,
    make_leaf,
    may_be_searched,
    rows_of,
    start_node,
    summarise_node,
)
from functree.engine.kernels.orders import lend_orders
from functree.engine.kernels.records import NO_PARENT
from functree.engine.kernels.search import search
from functree.engine.kernels.search_state import search_at
from functree.engine.kernels.summaries import summarise

GROW, LIST_LEAVES, SEARCH_NODE, SEARCH_ROWS = range(4)


@entry
def grow_or_search(task: int, address: int) -> None:
    """Grow a tree, or make a search that Python calls. One way in means one compilation."""
    if task == GROW:
        grow(growth_at(address))
    elif task == LIST_LEAVES:
        list_leaves(growth_at(address).sapling, growth_at(address).arena)
    elif task == SEARCH_NODE:
        search_for_guest(growth_at(address))
    else:
        s = search_at(address)
        node = s.node
        node.weight = summarise(s, node.rows, node.weights, node.summary, s.sorter.keys)
        search(s)


@subroutine
def search_for_guest(g: Growth) -> None:
    """Search the node in focus for a splitter in Python. If it sorts most columns, they stay so."""
    node = g.guest.node
    at = g.sapling.focus
    focus_on(g, node, at)
    if g.guest_takes_offered:
        node.offered = g.search.node.offered
    node.orders = node.orders[:0]
    if len(g.arena.ordered) and g.guest_sorts and 2 * len(node.offered) >= len(g.arena.ordered):
        lend_orders(g, node, at)
    search(g.guest)


@subroutine
def grow(g: Growth) -> None:
    start(g)
    if g.steps.max_leaves:
        best_first(g)
    else:
        depth_first(g)
    finish(g.sapling)


@subroutine
def start(g: Growth) -> None:
    """Start a tree from its root, whose span has the size and the key."""
    sapling = g.sapling
    width = len(g.search.columns.records)
    for column in range(width):  # Unless a draw says otherwise, a node searches them all.
        g.deck.offered[column] = column
    g.search.node.offered = g.deck.offered[:width]
    # The tree's entries start as the search's do, with each level in a branch of its own.
    sapling.entry_count = g.search.offers.shared_entries
    for level in range(sapling.entry_count):
        sapling.entries[level].key = level
        sapling.entries[level].value = level
    for word in range(sapling.constant.shape[1]):
        sapling.constant[0, word] = 0
    g.histograms.free_count = len(g.histograms.free)
    for place in range(g.histograms.free_count):
        g.histograms.free[place] = g.histograms.free_count - 1 - place

    root = sapling.spans[0]
    root.start = root.depth = sapling.splits = sapling.has_shared_rows = 0
    root.parent = NO_PARENT
    root.has_weights = root.has_fractions
    g.arena.top = root.size
    sapling.node_count = 1
    summarise_node(g, 0)
    start_node(g, 0)
    if len(g.histograms.sums) and may_be_searched(root):
        run(g.histograms.count, g, NO_PARENT)


@subroutine
def visit(g: Growth, at: int, may_split: bool) -> bool:
    """Give a node its leaf, and decide it. Say whether it has a test."""
    if g.ask.leaf:
        ask(g.ask.leaf, at)
    if may_split and decide(g, at):
        return True
    make_leaf(g.sapling, at)
    let_go(g, at)
    return False


@subroutine
def let_go(g: Growth, at: int) -> None:
    """Note that a node's rows are no longer needed."""
    g.sapling.spans[at].waits = False
    free_histogram(g.histograms, g.sapling.spans[at])


@subroutine
def depth_first(g: Growth) -> None:
    """The smallest sibling goes first. It is on top of the stack, and of the arena."""
    sapling = g.sapling
    sapling.stack[0] = 0
    height = 1
    while height:
        height -= 1
        at = sapling.stack[height]
        g.arena.top = sapling.spans[at].start + sapling.spans[at].size
        if not visit(g, at, True):
            continue
        divide(g, at)
        let_go(g, at)
        for rank in range(sapling.nodes[at].branches - 1, -1, -1):
            child = sapling.nodes[at].first + g.division.by_size[rank]
            if sapling.spans[child].size:
                sapling.stack[height] = child
                height += 1


@subroutine
def best_first(g: Growth) -> None:
    """Of the leaves whose priority ties with the highest, split the earliest in preorder."""
    sapling = g.sapling
    max_leaves = g.steps.max_leaves
    leaves = 1
    wait_if_decided(g, 0, leaves < max_leaves)
    tie = TOLERANCE * sapling.spans[0].weight * sapling.spans[0].scale
    while leaves < max_leaves and not math.isnan(sapling.spans[0].best_below):
        at = earliest_leaf(sapling, sapling.spans[0].best_below - tie)
        sapling.spans[at].best_below = math.nan
        branches = sapling.nodes[at].branches
        if leaves + branches - 1 <= max_leaves:
            leaves += branches - 1
            divide(g, at)
            let_go(g, at)
            first = sapling.nodes[at].first
            for child in range(first, first + branches):
                if sapling.spans[child].size:
                    wait_if_decided(g, child, leaves < max_leaves)
        else:
            make_leaf(sapling, at)
            let_go(g, at)
        note_priorities_above(sapling, at)
    for at in range(sapling.node_count):
        if sapling.spans[at].waits:
            make_leaf(sapling, at)


@subroutine
def wait_if_decided(g: Growth, at: int, may_split: bool) -> None:
    """Visit a node. If it has a test, it waits with its priority."""
    if not visit(g, at, may_split):
        return
    if g.ask.priority:
        ask(g.ask.priority, at)
    else:
        span = g.sapling.spans[at]
        span.best_below = span.weight * g.sapling.nodes[at].score


@subroutine
def earliest_leaf(sapling: Sapling, enough: float) -> int:
    """The first waiting leaf that has this priority, found from the root by `best_below`."""
    at = 0
    while not sapling.spans[at].waits:
        at = sapling.nodes[at].first
        while not sapling.spans[at].best_below >= enough:
            at += 1
    return at


@subroutine
def note_priorities_above(sapling: Sapling, at: int) -> None:
    """Bring `best_below` up to date, from a node that no longer waits up to the root."""
    while at != NO_PARENT:
        node = sapling.nodes[at]
        best = math.nan
        for child in range(node.first, node.first + node.branches):
            if math.isnan(best) or sapling.spans[child].best_below > best:
                best = sapling.spans[child].best_below
        sapling.spans[at].best_below = best
        at = sapling.spans[at].parent


@subroutine
def finish(sapling: Sapling) -> None:
    """Give each node its share of its parent, and its place in preorder."""
    nodes = sapling.nodes[: sapling.node_count]
    sizes = sapling.stack
    for at in range(len(nodes) - 1, -1, -1):  # Children come after their parents.
        children = range(nodes[at].first, nodes[at].first + nodes[at].branches)
        sizes[at] = 1
        total = 0.0
        for child in children:
            sizes[at] += sizes[child]
            total += nodes[child].weight
        for child in children:
            nodes[child].share = nodes[child].weight / total if total else 1 / nodes[at].branches
    nodes[0].share = 1.0
    nodes[0].place = 0
    for node in nodes:
        place = node.place + 1
        for child in range(node.first, node.first + node.branches):
            nodes[child].place = place
            place += sizes[child]


@subroutine
def list_leaves(sapling: Sapling, arena: Arena) -> None:
    """Note each row's leaf, by its place in preorder. If none was shared, all are still there."""
    leaf_of_row = sapling.leaf_of_row
    for at in range(sapling.node_count):
        if not sapling.nodes[at].branches:
            place = sapling.nodes[at].place
            for row in rows_of(arena, sapling.spans[at]):
                leaf_of_row[row] = place
