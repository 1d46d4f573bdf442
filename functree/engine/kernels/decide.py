"""What happens at one node, step by step as in `growth/decide.py`.

Each step is taken here, unless the growth has a question for it. Then Python takes it.
"""

import math
from typing import Any

from functree.core.common import TOLERANCE
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.divide import find_branches
from functree.engine.kernels.hashing import place_to_swap
from functree.engine.kernels.nodes import focus_on, make_room
from functree.engine.kernels.offers import select
from functree.engine.kernels.orders import lend_order
from functree.engine.kernels.records import FINE, FIRST_OFFER, NO_HISTOGRAM, WRITTEN, Growth, Search
from functree.engine.kernels.search import search

# About a fifth of a second, in cells read. Python then gets the chance to see a Ctrl-C.
_WORK_BETWEEN_PAUSES = 40_000_000


@subroutine
def decide(g: Growth, at: int) -> bool:
    """Give a node its test. Say False if it is a leaf."""
    if g.spans[at].is_pure or (g.spans[at].may_be_pure and ask(g.ask_is_pure, at)):
        return False
    if g.spans[at].meets_a_limit or (g.ask_before and ask(g.ask_before, at)):
        return False

    s = g.search
    focus_on(g, s, at)
    draw_columns(g, g.spans[at].key)
    if g.ask_search:
        return ask(g.ask_search, at) != 0
    if g.ask_statistics and not ask(g.ask_statistics, at):
        return ask(g.search_instead, at) != 0
    if g.ordered_columns:
        lend_order(g, s, at)
    lend_histogram(g, at)
    search(s)
    count_work(g)
    if s.status != FINE:
        return ask(g.search_instead, at) != 0
    if not s.offer_count:
        return False
    if g.ask_select:
        answer = ask(g.ask_select, at)
        if answer < FIRST_OFFER:
            return answer == WRITTEN
        winner = answer - FIRST_OFFER
    else:
        winner = select(s, g.by_ratio != 0, g.turn_of_column)

    take_offer(g, at, s.offers[winner])
    if g.to_heaviest:
        send_unknown_to_heaviest(g, at)
    if g.ask_after:
        return ask(g.ask_after, at) != 0
    return g.nodes[at].score > g.min_gain + TOLERANCE * s.scale  # type: ignore[no-any-return]


@subroutine
def draw_columns(g: Growth, key: int) -> None:
    """Offer the search the columns that `View.offered` has, and note the order of their draw."""
    s = g.search
    width = len(s.columns)
    deck = g.deck
    turns = g.turn_of_column
    if not g.drawn:
        return
    for column in range(width):
        deck[column] = column
        turns[column] = width
    count = 0
    for at in range(width):
        other = place_to_swap(key, at, width)
        deck[at], deck[other] = deck[other], deck[at]
        if varies(s, deck[at]):
            g.in_drawn_order[count] = deck[at]
            turns[deck[at]] = count if g.drawn_ties else 0
            count += 1
        if count == g.drawn:
            break
    count = 0
    for column in range(width):
        g.offered[count] = column
        count += turns[column] < width
    g.offered_count = count
    s.offered = g.offered[:count]


@subroutine
def varies(s: Search, column: int) -> bool:
    """Whether a column has two different known values at the node."""
    values = s.values[s.starts[column] :]
    first = math.nan
    for row in s.rows:
        if values[row] < first or values[row] > first:
            return True
        if math.isnan(first):
            first = values[row]
    return False


@subroutine
def lend_histogram(g: Growth, at: int) -> None:
    s = g.search
    span = g.spans[at]
    uses_histogram = span.histogram != NO_HISTOGRAM and span.keeps_digits
    s.histogram = g.histograms[span.histogram] if uses_histogram else s.entries[:0]


@subroutine
def count_work(g: Growth) -> None:
    s = g.search
    g.work += (len(s.rows) + 20) * len(s.columns) * (s.width + 2)
    if g.work > _WORK_BETWEEN_PAUSES:
        g.work = 0
        ask(g.pause, 0)


@subroutine
def take_offer(g: Growth, at: int, offer: Any) -> None:
    """Make an offer the node's test."""
    s = g.search
    start = offer.start
    if offer.count and start >= s.shared_entries:
        make_room(g, g.node_count, g.top, g.entry_count + offer.count)
        start = g.entry_count
        g.entry_count += offer.count
        for entry in range(offer.count):
            g.entries[start + entry].key = s.test_entries[offer.start + entry].key
            g.entries[start + entry].value = s.test_entries[offer.start + entry].value
    node = g.nodes[at]
    node.test = offer.test
    node.column = offer.column
    node.branches = offer.branches
    node.cut = offer.cut
    node.margin = offer.margin
    node.missing = offer.missing
    node.start = start
    node.count = offer.count
    node.score = offer.score
    span = g.spans[at]
    span.scale = s.scale
    span.tried = offer.tried
    span.compared = 0
    for each in s.offers[: s.offer_count]:
        span.compared += each.tried


@subroutine
def send_unknown_to_heaviest(g: Growth, at: int) -> None:
    """As `missing.heaviest`: the first of the branches that have the most known weight."""
    find_branches(g, at)
    known = g.known[: g.nodes[at].branches]
    most = 0.0
    for weight in known:
        most = max(most, weight)
    branch = 0
    while known[branch] < most * (1 - TOLERANCE):
        branch += 1
    g.nodes[at].missing = branch
