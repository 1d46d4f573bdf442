"""Searches that draw what they try: `random_cuts` and `random_projections`.

Growth calls `offer_drawn_tests` and `offer_projections` as `deferred.py` describes.
"""

import math

from functree.core.common import Floats
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.cuts import offer_best_cut
from functree.engine.kernels.hashing import mix
from functree.engine.kernels.offers import (
    cannot_win,
    finish_offer,
    lay_sides,
    list_levels,
    needs_sides,
    new_offer,
)
from functree.engine.kernels.records import FINE, PROJECTED, Search, search_at
from functree.engine.kernels.runs import sum_column, sum_runs, sum_sides, value_of_run
from functree.engine.kernels.scoring import NO_CHOICE, first_best, load_loop, score_cells, size_of
from functree.engine.kernels.sorting import (
    finite_range,
    sort_floats,
    unsigned,
    values_here,
)
from functree.parts.splitters.projections import coefficient, drawn_term
from functree.parts.splitters.randomised import drawn_cut, drawn_side
from functree.tree.layout import LINEAR, THRESHOLD

for _function in drawn_cut, drawn_side, coefficient, drawn_term:
    subroutine(_function)


@entry
def offer_drawn_tests(address: int, position: int) -> None:
    """Make the offers of the column in hand, which has this position among those offered."""
    s = search_at(address)
    key = mix(mix(s.key, s.key_of_cuts), position)
    if s.columns[s.column].is_ordered:
        offer_drawn_cuts(s, key)
    else:
        offer_drawn_subsets(s, key)


@subroutine
def offer_drawn_cuts(s: Search, key: int) -> None:
    """Draw thresholds of the column in hand, or cuts along its levels, and offer each."""
    values = values_here(s, s.column)
    low, high = math.inf, -math.inf
    for at in range(len(values)):
        low = values[at] if values[at] < low else low
        high = values[at] if values[at] > high else high
    if not low < high:
        return
    has_levels = s.columns[s.column].levels > 0
    for draw in range(s.drawn_tests):
        cut = drawn_cut(low, high, mix(key, draw))
        if has_levels:
            cut = float(math.floor(cut))
        sum_sides(s, values, cut)
        s.sides[0] = 0
        s.sides[1] = 1
        offer_sides(s, cut)
        if s.status != FINE:
            return


@subroutine
def margin_of(values: Floats, cut: float) -> float:
    """The distance from a cut to the nearest value, or 0 if a neighbour is infinite."""
    below, above = -math.inf, math.inf
    for at in range(len(values)):
        below = max(below, values[at] if values[at] <= cut else -math.inf)
        above = min(above, values[at] if values[at] > cut else math.inf)
    return min(cut - below, above - cut) if math.isfinite(below) and math.isfinite(above) else 0.0


@subroutine
def offer_drawn_subsets(s: Search, key: int) -> None:
    """Draw divisions of the levels of the column in hand, and offer each."""
    sum_column(s)
    if s.runs < 2:
        return
    s.sides[0] = 0
    for draw in range(s.drawn_tests):
        attempt = in_second = 0
        while not in_second:
            for at in range(1, s.runs):
                s.sides[at] = drawn_side(int(value_of_run(s, at)), attempt, mix(key, draw))
                in_second += s.sides[at]
            attempt += 1
        offer_sides(s, math.nan)
        if s.status != FINE:
            return


@subroutine
def offer_sides(s: Search, cut: float) -> None:
    """Score and offer the test that `sides` describes. It is a cut, unless that is NaN."""
    loop = load_loop(s, 2)
    if s.status != FINE:
        return
    lay_sides(s, math.nan if s.columns[s.column].levels else cut)
    scores = s.scores[:1]
    declared_scale = score_cells(s, loop, 1, 1, s.scores)
    if cannot_win(s, scores, declared_scale):
        return
    scale = size_of(declared_scale, scores)
    if first_best(s, scores, scale) == NO_CHOICE:
        return
    offer = s.offers[new_offer(s, THRESHOLD, scores, 0, scale)]
    if math.isnan(cut):
        list_levels(s, offer)
    else:
        offer.cut = cut
        offer.margin = margin_of(s.projected[: len(s.rows)], cut)
    if needs_sides(s):
        finish_offer(s, offer, loop)


@entry
def offer_projections(address: int, wanted: int) -> None:
    """Draw sums of the continuous columns that are offered, and offer the best cut of each."""
    s = search_at(address)
    continuous = usable = 0
    for column in s.offered:
        if not s.columns[column].levels:
            continuous += 1
            low, high = finite_range(values_here(s, column))
            s.coefficients[usable] = coefficient(low, high)
            s.places[usable] = column
            usable += s.coefficients[usable] != 0
    if not usable:
        return
    s.column = PROJECTED
    entries = s.entries[: len(s.rows)]
    projections = continuous if wanted < 0 else wanted
    for which in range(projections):
        start = s.entry_count
        draw_terms(s, mix(mix(s.key, s.key_of_projections), which), usable)
        project(s, start)
        sum_runs(s, entries, sort_floats(s, s.projected[: len(entries)], entries))
        earlier = s.offer_count
        if s.runs > 1:
            offer_best_cut(s)
        if s.status != FINE:
            return
        if s.offer_count > earlier:
            offer = s.offers[earlier]
            offer.test = LINEAR
            offer.start = start
            offer.count = s.entry_count - start


@subroutine
def draw_terms(s: Search, key: int, usable: int) -> None:
    """Add the terms of one sum to the entries."""
    start = s.entry_count
    for term in range(s.terms):
        place, sign = drawn_term(key, term, usable)
        is_new = True
        for earlier in range(start, s.entry_count):
            is_new &= s.test_entries[earlier].key != s.places[place]
        if is_new:
            s.test_entries[s.entry_count].key = s.places[place]
            s.test_entries[s.entry_count].value = sign * s.coefficients[place]
            s.entry_count += 1


@subroutine
def project(s: Search, start: int) -> None:
    """The sum of the latest terms, added in order as `Linear` does when it routes a row."""
    rows = s.rows
    projected = s.projected[: len(rows)]
    for at in range(len(rows)):
        projected[at] = 0.0
    for term in s.test_entries[start : s.entry_count]:
        values = s.values[s.starts[term.key] :]
        weight = term.value
        for at in range(len(rows)):
            projected[at] += weight * values[unsigned(rows[at])]
