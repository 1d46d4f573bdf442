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
from functree.engine.kernels.histograms import free_histogram
from functree.engine.kernels.nodes import focus_on, make_leaf, may_be_searched, start_node
from functree.engine.kernels.orders import lend_order, order_root
from functree.engine.kernels.records import Growth, growth_at, search_at
from functree.engine.kernels.search import search
from functree.engine.kernels.statistics import summarise

GROW, SEARCH_NODE, SEARCH_ROWS = range(3)


@entry
def grow_or_search(task: int, address: int) -> None:
    """Grow a tree, or make a search that Python calls. One way in means one compilation."""
    if task == GROW:
        grow(growth_at(address))
    elif task == SEARCH_NODE:
        search_for_guest(growth_at(address))
    else:
        s = search_at(address)
        s.weight = summarise(s, s.rows, s.weights, s.summary)
        search(s)


@subroutine
def search_for_guest(g: Growth) -> None:
    """Search the node in focus for a splitter in Python. If it sorts most columns, they stay so."""
    s = g.guest
    focus_on(g, s, g.focus)
    if g.guest_takes_offered:
        s.offered = g.search.offered
    s.order = g.order[:0]
    if g.ordered_columns and len(s.ranks) and 2 * len(s.offered) >= len(s.columns):
        lend_order(g, s, g.focus)
    search(s)


@subroutine
def grow(g: Growth) -> None:
    offer_every_column(g)
    share_multiway_entries(g)
    start_root(g)
    if g.max_leaves:
        best_first(g)
    else:
        depth_first(g)
    finish(g)


@subroutine
def offer_every_column(g: Growth) -> None:
    """Unless a draw says otherwise, a node searches them all, and none wins a tie."""
    width = len(g.search.columns)
    for column in range(width):
        g.offered[column] = column
        g.turn_of_column[column] = 0
    g.search.offered = g.offered[:width]


@subroutine
def share_multiway_entries(g: Growth) -> None:
    """The tree's entries start as the search's do, with each level in a branch of its own."""
    g.entry_count = g.search.shared_entries
    for level in range(g.entry_count):
        g.entries[level].key = level
        g.entries[level].value = level


@subroutine
def start_root(g: Growth) -> None:
    g.node_count = 1
    start_node(g, 0)
    if not may_be_searched(g, 0):
        return
    if len(g.ranking):
        order_root(g)
    if len(g.histograms):
        run(g.count_root, g, 0)


@subroutine
def visit(g: Growth, at: int, may_split: bool) -> bool:
    """Give a node its leaf, and decide it. Say whether it has a test."""
    if g.ask_leaf:
        ask(g.ask_leaf, at)
    if may_split and decide(g, at):
        return True
    make_leaf(g, at)
    let_go(g, at)
    return False


@subroutine
def let_go(g: Growth, at: int) -> None:
    """Note that a node's rows are no longer needed."""
    g.spans[at].waits = False
    free_histogram(g, at)


@subroutine
def depth_first(g: Growth) -> None:
    """The smallest sibling goes first. It is on top of the stack, and of the arena."""
    g.stack[0] = 0
    height = 1
    while height:
        height -= 1
        at = g.stack[height]
        g.top = g.spans[at].start + g.spans[at].size
        if not visit(g, at, True):
            continue
        divide(g, at)
        let_go(g, at)
        for rank in range(g.nodes[at].branches - 1, -1, -1):
            child = g.nodes[at].first + g.by_size[rank]
            if g.spans[child].size:
                g.stack[height] = child
                height += 1


@subroutine
def best_first(g: Growth) -> None:
    """Of the leaves whose priority ties with the highest, split the earliest in preorder."""
    leaves = 1
    wait_if_decided(g, 0, leaves < g.max_leaves)
    tie = TOLERANCE * g.spans[0].weight * g.spans[0].scale
    while leaves < g.max_leaves and not math.isnan(g.spans[0].best_below):
        at = earliest_leaf(g, g.spans[0].best_below - tie)
        g.spans[at].best_below = math.nan
        branches = g.nodes[at].branches
        if leaves + branches - 1 <= g.max_leaves:
            leaves += branches - 1
            divide(g, at)
            let_go(g, at)
            first = g.nodes[at].first
            for child in range(first, first + branches):
                if g.spans[child].size:
                    wait_if_decided(g, child, leaves < g.max_leaves)
        else:
            make_leaf(g, at)
            let_go(g, at)
        note_priorities_above(g, at)
    for at in range(g.node_count):
        if g.spans[at].waits:
            make_leaf(g, at)


@subroutine
def wait_if_decided(g: Growth, at: int, may_split: bool) -> None:
    """Visit a node. If it has a test, it waits with its priority."""
    if not visit(g, at, may_split):
        return
    if g.ask_priority:
        ask(g.ask_priority, at)
    else:
        g.spans[at].best_below = g.spans[at].weight * g.nodes[at].score


@subroutine
def earliest_leaf(g: Growth, enough: float) -> int:
    """The first waiting leaf that has this priority, found from the root by `best_below`."""
    at = 0
    while not g.spans[at].waits:
        at = g.nodes[at].first
        while not g.spans[at].best_below >= enough:
            at += 1
    return at


@subroutine
def note_priorities_above(g: Growth, at: int) -> None:
    """Bring `best_below` up to date, from a node that no longer waits up to the root."""
    while at >= 0:
        node = g.nodes[at]
        best = math.nan
        for child in range(node.first, node.first + node.branches):
            if math.isnan(best) or g.spans[child].best_below > best:
                best = g.spans[child].best_below
        g.spans[at].best_below = best
        at = g.spans[at].parent


@subroutine
def finish(g: Growth) -> None:
    """Give each node its share of its parent, and its place in preorder."""
    nodes = g.nodes[: g.node_count]
    sizes = g.stack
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
