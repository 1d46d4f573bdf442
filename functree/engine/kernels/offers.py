"""Offers: the tests that a search puts forward, which are its `Candidates`."""

import math
from typing import Any

from functree.core.common import TOLERANCE, Floats
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.records import FINE, PROJECTED, Search
from functree.engine.kernels.runs import bins_of, value_of_run, weight_of_run
from functree.engine.kernels.scoring import (
    NO_CHOICE,
    count_admissible,
    describe_cuts,
    first_best,
    load_loop,
    score_with_unknown_in,
    size_of,
    tries_both_sides,
)
from functree.engine.layout import row_of_sum
from functree.tree.layout import IS_MISSING, LEVELS, SHARED


@subroutine
def new_offer(s: Search, test: int, scores: Floats, choice: int, scale: float) -> int:
    """Start an offer of the column in hand, for the chosen one of some scores. Give its place."""
    offer = s.offers[s.offer_count]
    s.offer_count += 1
    s.scale = max(s.scale, scale)
    s.best_score = max(s.best_score, scores[choice])
    offer.test = test
    offer.column = s.column
    offer.branches = 2
    offer.cut = offer.margin = offer.information = 0.0
    offer.missing = SHARED
    offer.start = offer.count = 0
    offer.score = scores[choice]
    offer.tried = count_admissible(scores) if s.keeps_all_offers else 1
    return s.offer_count - 1


@subroutine
def cannot_win(s: Search, scores: Floats, declared_scale: float) -> bool:
    """Whether an earlier offer is sure to beat all of these scores, and nobody else wants them."""
    if s.keeps_all_offers:
        return False
    # Where the scale is not declared it is NaN, and then no score is known to be too low.
    too_low = s.best_score - (0.0 if s.ties_in_order else 2 * TOLERANCE) * abs(declared_scale)
    if not s.ties_in_order and too_low == s.best_score:
        return False
    hopeful = 0
    for at in range(len(scores)):
        hopeful += not scores[at] <= too_low
    return hopeful == 0


@subroutine
def list_levels(s: Search, offer: Any) -> None:
    """Give an offer the test that sends the level of each run to its branch in `sides`."""
    offer.test = LEVELS
    offer.start = s.entry_count
    offer.count = s.runs
    for at in range(s.runs):
        entry = s.test_entries[s.entry_count + at]
        entry.key = int(value_of_run(s, at))
        entry.value = s.sides[at]
    s.entry_count += s.runs


@subroutine
def lay_sides(s: Search, threshold: float) -> None:
    """Lay out the one candidate that `sides` describes. Its stride is 1."""
    describe_cuts(s, 1, 1, threshold)
    sides = s.sides
    for which in range(s.summed):
        bins = bins_of(s, which)
        first = second = 0.0
        for at in range(s.runs):
            if sides[at]:
                second += bins[at]
            else:
                first += bins[at]
        s.cells[row_of_sum(which, 0, 2)] = first
        s.cells[row_of_sum(which, 1, 2)] = second


@subroutine
def needs_sides(s: Search) -> bool:
    """Whether `finish_offer` has anything to do."""
    return s.wants_information != 0 or tries_both_sides(s)


@subroutine
def finish_offer(s: Search, offer: Any, loop: int) -> None:
    """Complete an offer of two branches, which `sides` describes."""
    if s.wants_information:
        first = second = 0.0
        for at in range(s.runs):
            if s.sides[at]:
                second += weight_of_run(s, at)
            else:
                first += weight_of_run(s, at)
        offer.information = surprise(s, s.missing) + surprise(s, first) + surprise(s, second)
    if tries_both_sides(s):
        choose_side(s, offer, loop)


@subroutine
def surprise(s: Search, weight: float) -> float:
    """The term of the split information for a branch of this weight."""
    share = weight / s.weight
    return -share * math.log2(share) if share > 0 else 0.0


@subroutine
def choose_side(s: Search, offer: Any, loop: int) -> None:
    """As `learn_missing` does, score the test again with the unknown rows in each branch."""
    is_of_numbers = offer.column == PROJECTED or not s.columns[offer.column].levels
    lay_sides(s, offer.cut if is_of_numbers else math.nan)
    scores = s.spare_scores
    scale = score_with_unknown_in(0, s, loop, 1, 1, scores)
    score_with_unknown_in(1, s, loop, 1, 1, scores[1:])
    side = first_best(s, scores[:2], size_of(scale, scores[:2]))
    if side == NO_CHOICE:
        s.offer_count -= 1
        return
    offer.missing = side
    offer.score = scores[side]
    offer.tried *= 2


@subroutine
def offer_is_missing(s: Search) -> None:
    """Offer the test that parts the known rows from the unknown."""
    loop = load_loop(s, 2)
    if s.status != FINE:
        return
    for at in range(s.runs):
        s.sides[at] = 0
    lay_sides(s, math.nan)
    scale = score_with_unknown_in(1, s, loop, 1, 1, s.scores)
    scale = size_of(scale, s.scores[:1])
    if first_best(s, s.scores[:1], scale) != NO_CHOICE:
        new_offer(s, IS_MISSING, s.scores[:1], 0, scale)


@subroutine
def merit_of(s: Search, offer: Any, by_ratio: bool, mean: float) -> float:
    """What a selector ranks an offer by: its score, or its gain ratio if it is eligible."""
    if not by_ratio:
        return offer.score  # type: ignore[no-any-return]
    noise = TOLERANCE * s.scale
    if offer.score < mean - noise:
        return -math.inf
    is_real = abs(offer.score) > noise and offer.information != 0
    return offer.score / offer.information if is_real else 0.0


@subroutine
def select(s: Search, by_ratio: bool, turn_of_column: Any) -> int:
    """The winning offer under `best` or `best_ratio`. Ties go by turn, and then by place."""
    offers = s.offers[: s.offer_count]
    mean = 0.0
    for offer in offers:
        mean += offer.score / len(offers)
    highest = -math.inf
    for offer in offers:
        highest = max(highest, merit_of(s, offer, by_ratio, mean))
    winner = NO_CHOICE
    earliest = len(turn_of_column) + 1
    for at in range(len(offers)):
        column = offers[at].column
        turn = len(turn_of_column) if column == PROJECTED else turn_of_column[column]
        is_tied = merit_of(s, offers[at], by_ratio, mean) >= highest - TOLERANCE * s.scale
        if is_tied and turn < earliest:
            winner = at
            earliest = turn
    return winner
