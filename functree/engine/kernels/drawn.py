"""Searches that draw what they try: `random_cuts` and `random_projections`.

Growth calls `lay_drawn_tests` and `offer_projections` as `compiler/deferred.py` describes.
"""

import math

from functree.core.common import Array, Floats
from functree.engine.compiler.instructions import load, store, zero_unless, zeros_for
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.addends import fill_addends, gather
from functree.engine.kernels.codes import code_at, codes_of, project, values_of
from functree.engine.kernels.cuts import lay_division, lay_every_cut
from functree.engine.kernels.hashing import mix
from functree.engine.kernels.levels import new_ranks
from functree.engine.kernels.offers import settle, settle_if_full
from functree.engine.kernels.records import BETWEEN_RUNS, FINE, ONE_DIVISION, PROJECTED
from functree.engine.kernels.runs import (
    add_to_places,
    clear_runs,
    note_largest_missing,
    sum_column,
    sum_in_order,
    take_runs,
)
from functree.engine.kernels.search import make_room_for_runs
from functree.engine.kernels.search_state import Columns, Search, search_at
from functree.engine.kernels.sheet import end_lot, start_lot
from functree.engine.kernels.sorting import (
    LAST_KEY,
    finite_range,
    key_of,
    position_of,
    sort_floats,
)
from functree.parts.splitters.projections import coefficient, drawn_term
from functree.parts.splitters.randomised import drawn_cut, drawn_side
from functree.tree.layout import LINEAR

for _function in drawn_cut, drawn_side, coefficient, drawn_term:
    subroutine(_function)


@entry
def lay_drawn_tests(address: int, position: int) -> None:
    """Make the lots of the column in hand, which has this position among those offered."""
    s = search_at(address)
    key = mix(mix(s.node.key, s.splitter.key_of_cuts), position)
    if s.columns.records[s.runs.column].is_ordered:
        lay_drawn_cuts(s, key)
    else:
        lay_drawn_subsets(s, key)


@subroutine
def gather_column(columns: Columns, column: int, rows: Array, here: Floats) -> None:
    """A column's numbers by position. Levels count as their codes."""
    record = columns.records[column]
    if record.has_levels:
        codes = codes_of(columns, column)
        for at in range(len(rows)):
            code = code_at(codes, record.shift, rows[at])
            here[at] = code if code < record.gap else math.nan
    else:
        gather(values_of(columns, column), rows, here)


@slicing
def values_here(s: Search, column: int) -> Floats:
    gather_column(s.columns, column, s.node.rows, s.runs.projected)
    return s.runs.projected[: len(s.node.rows)]


@subroutine
def lay_drawn_cuts(s: Search, key: int) -> None:
    """Draw thresholds of the column in hand, or cuts along its levels. Each is a lot."""
    values = values_here(s, s.runs.column)
    low, high = math.inf, -math.inf
    for at in range(len(values)):
        low = values[at] if values[at] < low else low
        high = values[at] if values[at] > high else high
    if not low < high:
        return
    if math.isinf(low) or math.isinf(high):
        low, high = finite_range(values)
    has_levels = s.columns.records[s.runs.column].has_levels
    for draw in range(s.splitter.drawn_tests):
        cut = separating(values, drawn_cut(low, high, mix(key, draw)), low, high)
        sum_sides(s, values, cut)
        if not start_lot(s, ONE_DIVISION, 2):
            return
        lot = s.offers.lots[s.offers.lot_count]
        if has_levels:
            s.runs.codes[lot.first_run] = int(cut)
        else:
            lot.cut = cut
        sides = new_ranks(s.offers, 2)
        sides[0] = 0
        sides[1] = 1
        lay_division(s, lot, sides)
        end_lot(s)
        make_room_for_runs(s)


@subroutine
def separating(values: Floats, cut: float, low: float, high: float) -> float:
    """A drawn cut, or -inf if that would leave no value above it."""
    if low < high:
        return cut
    for value in values:
        if value > cut:
            return cut
    return -math.inf


@subroutine
def sum_sides(s: Search, values: Floats, cut: float) -> None:
    """Make a run of each side of a cut, given the values by position. That needs no sorting."""
    node = s.node
    runs = s.runs
    if not node.has_addends:
        fill_addends(node, s.outcomes)
    first = runs.top
    places = runs.places
    addends = node.addends
    adds_here = not node.adds_by_slot
    below = above = unknown = zeros_for(addends)
    has_gaps = False
    for at in range(len(values)):
        is_unknown = math.isnan(values[at])
        has_gaps |= is_unknown
        places[at] = first + (values[at] > cut) + 2 * is_unknown
        if adds_here:
            own = load(addends, 4 * at)
            below += zero_unless(values[at] <= cut, own)
            above += zero_unless(values[at] > cut, own)
            unknown += zero_unless(is_unknown, own)
    store(runs.sums, 4 * first, below)
    store(runs.sums, 4 * first + 4, above)
    store(runs.sums, 4 * first + 8, unknown)
    if node.quads > 1:
        clear_runs(runs, first, first + 3, 1, node.quads)
        add_to_places(s, runs.sums, runs.stride, 1)
    for side in range(3):
        runs.codes[first + side] = side
    take_runs(runs, first + 2 + has_gaps, 2)
    if has_gaps and len(node.fractions):
        note_largest_missing(node, runs, first + 2)


@subroutine
def lay_drawn_subsets(s: Search, key: int) -> None:
    """Draw divisions of the levels of the column in hand. Each is a lot."""
    runs = s.runs
    sum_column(s)
    if runs.known < 2:
        return
    for draw in range(s.splitter.drawn_tests):
        if not start_lot(s, ONE_DIVISION, 2):
            return
        sides = new_ranks(s.offers, runs.known)
        sides[0] = attempt = in_second = 0
        while not in_second:
            for at in range(1, runs.known):
                sides[at] = drawn_side(runs.codes[runs.first + at], attempt, mix(key, draw))
                in_second += sides[at]
            attempt += 1
        lay_division(s, s.offers.lots[s.offers.lot_count], sides)
        end_lot(s)
        settle_if_full(s)


@entry
def offer_projections(address: int, wanted: int) -> None:
    """Draw sums of the continuous columns that are offered, and offer the best cut of each."""
    s = search_at(address)
    offers = s.offers
    continuous = usable = 0
    for column in s.node.offered:
        if not s.columns.records[column].has_levels:
            continuous += 1
            low, high = finite_range(values_here(s, column))
            s.sorter.keys[usable] = coefficient(low, high)
            s.sorter.chosen[usable] = column
            usable += s.sorter.keys[usable] != 0
    if not usable:
        return
    s.runs.column = PROJECTED
    s.runs.position = len(s.node.offered)
    projections = continuous if wanted < 0 else wanted  # By default, one for each column.
    for which in range(projections):
        start = offers.entry_count
        draw_terms(s, mix(mix(s.node.key, s.splitter.key_of_projections), which), usable)
        sum_projection(s, offers.entries[start : offers.entry_count])
        earlier = offers.count
        if s.runs.known > 1:
            lay_every_cut(s, BETWEEN_RUNS)
        if s.status != FINE:
            return
        settle(s)
        if offers.count > earlier:
            offer = offers.records[earlier]
            offer.test = LINEAR
            offer.start = start
            offer.count = offers.entry_count - start


@subroutine
def draw_terms(s: Search, key: int, usable: int) -> None:
    """Add the terms of one sum to the entries."""
    offers = s.offers
    start = offers.entry_count
    for term in range(s.splitter.terms):
        place, sign = drawn_term(key, term, usable)
        is_new = True
        for earlier in range(start, offers.entry_count):
            is_new &= offers.entries[earlier].key != s.sorter.chosen[place]
        if is_new:
            offers.entries[offers.entry_count].key = s.sorter.chosen[place]
            offers.entries[offers.entry_count].value = sign * s.sorter.keys[place]
            offers.entry_count += 1


@subroutine
def sum_projection(s: Search, terms: Array) -> None:
    """Add up the runs of a sum of columns."""
    runs = s.runs
    rows = s.node.rows
    projected = runs.projected[: len(rows)]
    project(s.columns, terms, rows, projected)
    entries = s.sorter.entries[: len(rows)]
    sort_floats(s.sorter, projected, entries)
    by_code = runs.projected_by_code
    for each in entries:
        if key_of(each) != LAST_KEY:
            by_code[key_of(each)] = projected[position_of(each)]
    if not s.node.has_addends:
        fill_addends(s.node, s.outcomes)
    runs.top = 0
    sum_in_order(s, entries, LAST_KEY)
