"""The search of one node, as a splitter makes it.

A search is three choices: which columns, stored or projected; which tests of each; and whether the
unknown rows are shared out, or tried on each side.
"""

import math

from functree.core.common import Ints
from functree.engine.compiler.deferred import run
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.addends import number_statistics
from functree.engine.kernels.cuts import lay_every_cut, lay_known_or_not
from functree.engine.kernels.levels import lay_multiway, lay_subsets, offer_pooled_prefixes
from functree.engine.kernels.offers import settle, settle_if_full
from functree.engine.kernels.records import (
    AGAIN,
    BETWEEN_RUNS,
    CUTS,
    DRAWN,
    FINE,
    MULTIWAY,
    POOLED,
    SKIP,
    SUBSETS,
)
from functree.engine.kernels.runs import sum_column
from functree.engine.kernels.search_state import Search
from functree.engine.kernels.sheet import reads_cuts
from functree.engine.kernels.sorting import copy
from functree.engine.layout import DEPTH, NODE_ROWS, STATE, WEIGHT


@subroutine
def search(s: Search) -> None:
    """List the node's offers, in the order that wins ties. They count if `status` is `FINE`."""
    node = s.node
    s.status = AGAIN
    while s.status == AGAIN:
        start_search(s)
        for turn in range(len(node.offered)):
            search_column(s, node.turns[turn] if len(node.turns) else turn)
            if s.status != FINE:
                break
        if s.status == FINE:
            settle(s)
        if s.splitter.projections and s.status == FINE:
            run(s.splitter.offer_projections, s, s.splitter.projections)


@subroutine
def start_search(s: Search) -> None:
    """Start with no offers, and fill in the totals that belong to the node."""
    node = s.node
    sheet = s.sheet
    offers = s.offers
    s.status = FINE
    sheet.laid = sheet.scored = 0
    offers.count = offers.lot_count = offers.rank_count = 0
    offers.entry_count = offers.shared_entries
    offers.scale = 0.0
    offers.best_score = -math.inf
    sheet.totals[WEIGHT] = node.weight
    sheet.totals[DEPTH] = node.depth
    sheet.totals[NODE_ROWS] = len(node.rows)
    copy(node.state, sheet.totals[STATE:])
    number_statistics(node, s.outcomes, sheet.totals[STATE + len(node.state) :])


@subroutine
def search_column(s: Search, position: int) -> None:
    """Make the lots of the column that has this position among those offered."""
    node = s.node
    runs = s.runs
    column = node.offered[position]
    if len(node.constant) and has_bit(node.constant, column):
        return
    runs.position = position
    runs.column = column
    make_room_for_runs(s)
    how = s.columns.records[column].search
    if how == DRAWN and s.status == FINE:
        run(s.splitter.lay_drawn_tests, s, position)
        make_room_for_runs(s)
    may_test_for_gaps = s.splitter.learns_missing and s.columns.records[column].has_gaps
    if s.status != FINE or (how in (SKIP, DRAWN) and not may_test_for_gaps):
        return

    sum_column(s)
    if runs.known > 1:
        if how == CUTS:
            lay_every_cut(s, BETWEEN_RUNS)
            if runs.has_gaps and s.status == FINE and reads_cuts(s.sheet):
                settle(s)  # Its best test may be scored again, by the same loop.
        elif how == SUBSETS:
            lay_subsets(s)
        elif how == POOLED:
            offer_pooled_prefixes(s)
        elif how == MULTIWAY:
            lay_multiway(s)
    elif len(node.constant) and runs.known + runs.has_gaps == 1:
        set_bit(node.constant, column)
    if s.splitter.learns_missing and runs.known and runs.has_gaps and s.status == FINE:
        lay_known_or_not(s)


@subroutine
def make_room_for_runs(s: Search) -> None:
    """Runs are needed only until their lots are settled."""
    settle_if_full(s)
    if not s.offers.lot_count:
        s.runs.top = 0


@subroutine
def has_bit(words: Ints, which: int) -> bool:
    return words[which >> 6] >> (which & 63) & 1 != 0  # type: ignore[no-any-return]


@subroutine
def set_bit(words: Ints, which: int) -> None:
    words[which >> 6] |= 1 << (which & 63)
