"""What happens at one node, step by step as in `growth/decide.py`.

Each step is taken here, unless the growth has a question for it. Then Python takes it.
"""

from typing import Any

from functree.core.common import TOLERANCE
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.draw import offer_columns
from functree.engine.kernels.growth_state import Growth
from functree.engine.kernels.nodes import focus_on, make_room
from functree.engine.kernels.offers import select
from functree.engine.kernels.orders import lend_orders
from functree.engine.kernels.records import FINE, FIRST_OFFER, NO_HISTOGRAM, WRITTEN
from functree.engine.kernels.search import search
from functree.tree.layout import SHARED

# About a fifth of a second, in cells read. Python then gets the chance to see a Ctrl-C.
_WORK_BETWEEN_PAUSES = 40_000_000


@subroutine
def decide(g: Growth, at: int) -> bool:
    """Give a node its test. Say False if it is a leaf."""
    questions = g.ask
    span = g.sapling.spans[at]
    if span.is_pure or (span.may_be_pure and ask(questions.is_pure, at)):
        return False
    if span.meets_a_limit or (questions.before and ask(questions.before, at)):
        return False

    s = g.search
    focus_on(g, s.node, at)
    offer_columns(g, at)
    if questions.search:
        return ask(questions.search, at) != 0
    if questions.statistics and not ask(questions.statistics, at):
        return ask(questions.search_instead, at) != 0
    lend_inheritance(g, at)
    search(s)
    count_work(g)
    if s.status != FINE:
        return ask(questions.search_instead, at) != 0
    if not s.offers.count:
        return False
    if questions.select:
        answer = ask(questions.select, at)
        if answer < FIRST_OFFER:
            return answer == WRITTEN
        winner = answer - FIRST_OFFER
    else:
        winner = select(s.offers, g.steps.by_ratio != 0)

    take_offer(g, at, s.offers.records[winner])
    if questions.after:
        return ask(questions.after, at) != 0
    enough = g.steps.min_gain + TOLERANCE * s.offers.scale
    return g.sapling.nodes[at].score > enough  # type: ignore[no-any-return]


@subroutine
def lend_inheritance(g: Growth, at: int) -> None:
    """Let the search read the node's histogram or its sorted orders, if it has either."""
    node = g.search.node
    span = g.sapling.spans[at]
    node.histogram = node.histogram[:0]
    if span.histogram != NO_HISTOGRAM and span.keeps_digits:
        node.histogram = g.histograms.sums[span.histogram]
    if len(g.arena.ordered):
        lend_orders(g, node, at)


@subroutine
def count_work(g: Growth) -> None:
    s = g.search
    g.ask.work += (len(s.node.rows) + 20) * len(s.node.offered) * (s.node.quads + 1)
    if g.ask.work > _WORK_BETWEEN_PAUSES:
        g.ask.work = 0
        ask(g.ask.pause, 0)


@subroutine
def take_offer(g: Growth, at: int, offer: Any) -> None:
    """Make an offer the node's test."""
    sapling = g.sapling
    offers = g.search.offers
    start = offer.start
    if offer.count and start >= offers.shared_entries:
        make_room(g, sapling.node_count, g.arena.top, sapling.entry_count + offer.count)
        start = sapling.entry_count
        sapling.entry_count += offer.count
        source = offers.entries[offer.start :]
        target = sapling.entries[start:]
        for entry in range(offer.count):
            target[entry].key = source[entry].key
            target[entry].value = source[entry].value
    node = sapling.nodes[at]
    node.test = offer.test
    node.column = offer.column
    node.branches = offer.branches
    node.cut = offer.cut
    node.margin = offer.margin
    node.missing = offer.missing
    if g.steps.to_heaviest and offer.missing == SHARED:
        node.missing = offer.heaviest
    node.start = start
    node.count = offer.count
    node.score = offer.score
    span = sapling.spans[at]
    span.last_code = offer.last_code
    span.has_gaps = offer.has_gaps
    span.scale = offers.scale
    span.tried = offer.tried
    span.compared = 0
    for each in offers.records[: offers.count]:
        span.compared += each.tried
