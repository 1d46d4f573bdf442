"""The nodes of a growing tree, and their rows in the arena."""

import math

from functree.core.common import MORE_THAN_HALF, Floats, Ints
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.records import NO_HISTOGRAM, Growth, Search
from functree.engine.kernels.sorting import copy
from functree.engine.kernels.statistics import is_uniform, summarise
from functree.tree.layout import LEAF, SHARED

# A histogram counts in units of about 2^-61 of the root's sums. A node of this share keeps 45 bits.
_LEAST_SHARE = 2.0**-16


@slicing
def rows_of(g: Growth, at: int) -> Ints:
    span = g.spans[at]
    return g.rows[span.start : span.start + span.size]


@slicing
def weights_of(g: Growth, at: int) -> Floats:
    span = g.spans[at]
    return g.weights[span.start : span.start + span.size]


@slicing
def fractions_of(g: Growth, at: int) -> Floats:
    """How much of each row has arrived, or nothing if they are all whole."""
    span = g.spans[at]
    return g.fractions[span.start : span.start + (span.size if span.has_fractions else 0)]


@subroutine
def focus_on(g: Growth, s: Search, at: int) -> None:
    """Make a node the one that is searched."""
    span = g.spans[at]
    s.rows = rows_of(g, at)
    s.weights = weights_of(g, at)
    s.fractions = fractions_of(g, at)
    s.summary = g.summaries[at]
    s.state = g.states[at]
    s.weight = span.weight
    s.depth = span.depth
    s.key = span.key
    g.focus = at


@subroutine
def make_room(g: Growth, nodes: int, rows: int, entries: int) -> None:
    """Have Python enlarge the arrays, if need be. It may also move the rows in the arena."""
    if nodes > len(g.nodes) or rows > g.places or entries > len(g.entries):
        g.wanted_nodes = nodes
        g.wanted_rows = rows
        g.wanted_entries = entries
        ask(g.make_room, 0)


@subroutine
def make_leaf(g: Growth, at: int) -> None:
    """Take a node's test away, if it has one."""
    node = g.nodes[at]
    node.test = LEAF
    node.missing = SHARED
    node.column = node.first = node.branches = node.start = node.count = 0
    node.cut = node.margin = node.score = 0.0


@subroutine
def start_node(g: Growth, at: int) -> None:
    """Make a leaf of a new node's rows, and note whatever already keeps it one."""
    s = g.search
    span = g.spans[at]
    make_leaf(g, at)
    span.waits = span.size > 0
    span.has_order = span.keeps_digits = span.meets_a_limit = span.may_be_pure = False
    span.histogram = NO_HISTOGRAM
    span.best_below = math.nan
    span.is_pure = span.size < 2
    if not span.size:  # It answers as its parent.
        span.weight = g.nodes[at].weight = 0.0
        copy(g.summaries[span.parent], g.summaries[at])
        return
    rows = rows_of(g, at)
    span.weight = g.nodes[at].weight = summarise(s, rows, weights_of(g, at), g.summaries[at])
    if g.ask_is_pure:
        span.may_be_pure = not g.mixed_is_impure or is_uniform(s, rows, g.summaries[at])
    else:
        span.is_pure = is_uniform(s, rows, g.summaries[at])
    span.meets_a_limit = (
        span.depth >= g.max_depth
        or span.weight < g.min_weight
        or span.size < g.min_rows
        or (span.has_fractions != 0 and count_whole(fractions_of(g, at)) < g.min_whole_rows)
    )
    span.keeps_digits = len(g.histograms) > 0 and keeps_digits(s)


@subroutine
def count_whole(fractions: Floats) -> int:
    count = 0
    for fraction in fractions:
        count += fraction > MORE_THAN_HALF
    return count


@subroutine
def may_be_searched(g: Growth, at: int) -> bool:
    return not (g.spans[at].is_pure or g.spans[at].meets_a_limit)


@subroutine
def keeps_digits(s: Search) -> bool:
    """Whether a histogram's units are fine enough for the node that was last summarised."""
    for which in range(s.width):
        magnitude = s.magnitudes[which]
        if not math.isfinite(magnitude) or 0 < magnitude < s.units[which] * 2.0**62 * _LEAST_SHARE:
            return False
    return True
