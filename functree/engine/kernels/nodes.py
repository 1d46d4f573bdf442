"""The nodes of a growing tree, and their rows in the arena."""

import math
from typing import Any

from functree.core.common import MORE_THAN_HALF, Array, Floats
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.addends import gather
from functree.engine.kernels.growth_state import Arena, Growth, Histograms, Sapling
from functree.engine.kernels.records import NO_HISTOGRAM
from functree.engine.kernels.search_state import Node
from functree.engine.kernels.sorting import copy
from functree.engine.kernels.summaries import is_uniform, summarise
from functree.tree.layout import LEAF, SHARED

# A histogram counts in units of about 2^-62 of the root's sums. This many keep 46 bits of a sum.
_FEWEST_UNITS = 2.0**46


@slicing
def rows_of(arena: Arena, span: Any) -> Array:
    return arena.rows[span.start : span.start + span.size]


@slicing
def weights_of(arena: Arena, span: Any) -> Floats:
    if span.size == len(arena.weight_of_row) and not span.has_weights:  # It has every row.
        return arena.weight_of_row
    fetch_weights(arena, span)
    return arena.weights[span.start : span.start + span.size]


@slicing
def fractions_of(arena: Arena, span: Any) -> Floats:
    """How much of each row has arrived, or nothing if they are all whole."""
    return arena.fractions[span.start : span.start + (span.size if span.has_fractions else 0)]


@subroutine
def fetch_weights(arena: Arena, span: Any) -> None:
    """Whole rows leave their weights behind as they move, since a histogram does not need them."""
    if not span.has_weights:
        gather(arena.weight_of_row, rows_of(arena, span), arena.weights[span.start :])
    span.has_weights = True


@subroutine
def focus_on(g: Growth, node: Node, at: int) -> None:
    """Make a node the one that is searched."""
    sapling = g.sapling
    span = sapling.spans[at]
    node.rows = rows_of(g.arena, span)
    node.weights = g.arena.weights[span.start : span.start + span.size]
    node.weight_of_row = g.arena.weight_of_row[:0] if span.has_weights else g.arena.weight_of_row
    node.fractions = fractions_of(g.arena, span)
    node.summary = sapling.summaries[at]
    node.state = sapling.states[at]
    node.weight = span.weight
    node.depth = span.depth
    node.key = span.key
    sapling.focus = at


@subroutine
def make_room(g: Growth, nodes: int, rows: int, entries: int) -> None:
    """Have Python enlarge the arrays, if need be. It may also move the rows in the arena."""
    if nodes > len(g.sapling.nodes) or rows > g.arena.places or entries > len(g.sapling.entries):
        g.ask.wanted_nodes = nodes
        g.ask.wanted_rows = rows
        g.ask.wanted_entries = entries
        ask(g.ask.make_room, 0)


@subroutine
def make_leaf(sapling: Sapling, at: int) -> None:
    """Take a node's test away, if it has one."""
    node = sapling.nodes[at]
    node.test = LEAF
    node.missing = SHARED
    node.column = node.first = node.branches = node.start = node.count = 0
    node.cut = node.margin = node.score = 0.0


@subroutine
def summarise_node(g: Growth, at: int) -> None:
    """Find a new node's summary from its rows. One that has none answers as its parent."""
    span = g.sapling.spans[at]
    summary = g.sapling.summaries[at]
    span.histogram = NO_HISTOGRAM
    span.weight = 0.0
    if not span.size:
        copy(g.sapling.summaries[span.parent], summary)
        return
    rows = rows_of(g.arena, span)
    weights = weights_of(g.arena, span)
    span.weight = summarise(g.search, rows, weights, summary, g.histograms.magnitudes)


@subroutine
def start_node(g: Growth, at: int) -> None:
    """Make a leaf of a node that has its summary, and note whatever already keeps it one."""
    sapling = g.sapling
    steps = g.steps
    span = sapling.spans[at]
    make_leaf(sapling, at)
    sapling.nodes[at].weight = span.weight
    span.waits = span.size > 0
    span.has_order = span.may_be_pure = False
    span.best_below = math.nan
    span.is_pure = span.size < 2
    if not span.is_pure:
        is_of_one_outcome = is_uniform(
            g.search.outcomes, rows_of(g.arena, span), sapling.summaries[at]
        )
        if g.ask.is_pure:
            span.may_be_pure = is_of_one_outcome or not steps.mixed_is_impure
        else:
            span.is_pure = is_of_one_outcome
    span.meets_a_limit = (
        span.depth >= steps.max_depth
        or span.weight < steps.min_weight
        or span.size < steps.min_rows
        or (span.has_fractions and count_whole(fractions_of(g.arena, span)) < steps.min_whole_rows)
    )


@subroutine
def count_whole(fractions: Floats) -> int:
    count = 0
    for fraction in fractions:
        count += fraction > MORE_THAN_HALF
    return count


@subroutine
def may_be_searched(span: Any) -> bool:
    return not (span.is_pure or span.meets_a_limit)


@subroutine
def has_digits(size: float, unit: float) -> bool:
    """Whether a histogram's unit is fine enough for a sum of this size."""
    return unit * _FEWEST_UNITS <= size < math.inf


@subroutine
def keeps_digits(histograms: Histograms, width: int) -> bool:
    """Whether the units are fine enough for the node that was last summarised from its rows."""
    for which in range(width):
        magnitude = histograms.magnitudes[which]
        if magnitude and not has_digits(magnitude, histograms.units[which]):
            return False
    return True


@subroutine
def restore_digits(g: Growth, at: int) -> None:
    """Summarise a node from its rows, if the sums from its histogram have too few digits.

    The histogram may still be fine enough, if it is only that large numbers of each sign cancel.
    """
    span = g.sapling.spans[at]
    if not span.keeps_digits:
        histogram = span.histogram
        summarise_node(g, at)
        span.histogram = histogram
        span.keeps_digits = keeps_digits(g.histograms, g.search.outcomes.width)


@subroutine
def free_histogram(histograms: Histograms, span: Any) -> None:
    if span.histogram != NO_HISTOGRAM:
        histograms.free[histograms.free_count] = span.histogram
        histograms.free_count += 1
        span.histogram = NO_HISTOGRAM
