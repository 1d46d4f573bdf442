"""Settling the lots. The best test of each becomes an offer, and those are the `Candidates`."""

import math
from typing import Any

from functree.core.common import TOLERANCE, Floats
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.choices import (
    earliest_prefix,
    fill_sides,
    first_from,
    highest_of,
    size_of,
)
from functree.engine.kernels.codes import code_at, codes_of, values_of
from functree.engine.kernels.cuts import lay_division
from functree.engine.kernels.records import (
    BETWEEN_RUNS,
    EACH_LEVEL,
    FAULT,
    FINE,
    KNOWN_OR_NOT,
    NO_CODE,
    POOLED_PREFIXES,
    PREFIXES,
    PROJECTED,
)
from functree.engine.kernels.runs import neighbours_of, value_of, weight_of
from functree.engine.kernels.search_state import Offers, Search
from functree.engine.kernels.sheet import score_laid
from functree.parts.splitters.axis.sweep import margin_between, midpoint
from functree.tree.layout import IS_MISSING, LEVELS, SHARED, THRESHOLD

subroutine(margin_between)

# Lots are settled once they are this many, or have this many runs, ranks or scores.
MOST_LOTS = 128
MOST_WAITING = 1024
_LOWEST = -1.7976931348623157e308


@subroutine
def settle_if_full(s: Search) -> None:
    waiting = max(s.sheet.scored + s.sheet.laid, s.offers.rank_count, s.runs.top)
    if waiting > MOST_WAITING or s.offers.lot_count >= MOST_LOTS:
        settle(s)


@subroutine
def settle(s: Search) -> None:
    """Make the offers of the lots that wait. A score that is NaN or +inf is a fault."""
    sheet = s.sheet
    offers = s.offers
    score_laid(sheet, sheet.stride)
    scores = sheet.scores[: sheet.scored]
    highest = highest_of(scores)
    if highest == math.inf:
        s.status = FAULT
    # Under `best`, a lot is of no use if an earlier one is as good, or another is clearly better.
    leaves_out = not offers.keeps_all and not math.isnan(sheet.declared_scale)
    clearly_lower = highest - 2 * TOLERANCE * abs(sheet.declared_scale)
    enough = max(clearly_lower, _LOWEST) if leaves_out else _LOWEST
    at = which = 0
    while s.status == FINE and not (leaves_out and highest <= offers.best_score):
        at = first_from(scores, at, enough)
        if at == len(scores):
            break
        while offers.lots[which].end <= at:
            which += 1
        offer_best_of(s, offers.lots[which])
        at = offers.lots[which].end
    sheet.scored = offers.lot_count = offers.rank_count = 0


@subroutine
def offer_best_of(s: Search, lot: Any) -> None:
    """Offer the first of the best tests of a lot, which has one that is not vetoed."""
    offers = s.offers
    scores = each_way = s.sheet.scores[lot.start : lot.end]
    if lot.ways == 2:
        scores = offers.better_scores[: len(each_way) // 2]
        for test in range(len(scores)):
            scores[test] = max(each_way[2 * test], each_way[2 * test + 1])
    scale = size_of(s.sheet.declared_scale, scores)
    enough = max(highest_of(scores) - TOLERANCE * scale, _LOWEST)
    if lot.kind == PREFIXES:
        choice = earliest_prefix(offers, lot, scores, enough)
    else:
        choice = first_from(scores, 0, enough)

    offer = offers.records[offers.count]
    offers.count += 1
    offer.score = scores[choice]
    if lot.kind == POOLED_PREFIXES:
        offer.score -= s.splitter.penalty * lot.prefixes * scale / s.node.weight
    offer.tried = count_admissible(each_way, lot.ways) * lot.ways if offers.keeps_all else 1
    offers.scale = max(offers.scale, scale)
    offers.best_score = max(offers.best_score, offer.score)
    write_test(s, lot, choice, offer)
    offer.missing = better_side(s, lot, choice, offer) if lot.ways == 2 else SHARED
    if len(offers.grid):
        fill_grid(s, lot, scores, scale)


@subroutine
def better_side(s: Search, lot: Any, choice: int, offer: Any) -> int:
    """The branch for an offer's unknown rows, or the first on a tie."""
    sheet = s.sheet
    first = lot.start + 2 * choice
    if lot.kind == BETWEEN_RUNS and lot.reads_cuts:
        # `learn_missing` scores the finished test, which has no neighbours. Its loop is in use.
        first = sheet.scored
        lot.cut = math.nan if has_levels(s, lot.column) else offer.cut
        fill_sides(s.offers, lot, choice, s.offers.sides[: lot.runs])
        lay_division(s, lot, s.offers.sides[: lot.runs])
        score_laid(sheet, sheet.stride)
    scores = sheet.scores[first : first + 2]
    return scores[0] < scores[1] - TOLERANCE * size_of(sheet.declared_scale, scores)  # type: ignore[no-any-return]


@subroutine
def has_levels(s: Search, column: int) -> bool:
    return column != PROJECTED and s.columns.records[column].has_levels != 0


@subroutine
def count_admissible(scores: Floats, ways: int) -> int:
    """How many tests are not vetoed, in one way at least."""
    count = 0
    for at in range(0, len(scores), ways):
        count += max(scores[at], scores[at + ways - 1]) > -math.inf
    return count


@subroutine
def write_test(s: Search, lot: Any, choice: int, offer: Any) -> None:
    """Give an offer the chosen test of a lot."""
    offers = s.offers
    offer.column = lot.column
    offer.position = lot.position
    offer.has_gaps = lot.has_gaps
    offer.branches = 2
    offer.cut = offer.margin = offer.information = 0.0
    offer.start = offer.count = 0
    offer.last_code = NO_CODE
    offer.heaviest = SHARED
    if lot.kind == KNOWN_OR_NOT:
        offer.test = IS_MISSING
        return
    wants_weights = offers.wants_heaviest or offers.wants_information
    has_no_groups = lot.kind == BETWEEN_RUNS and not wants_weights
    if not (has_no_groups or lot.kind in (PREFIXES, EACH_LEVEL)):
        fill_sides(offers, lot, choice, offers.sides[: lot.runs])
    if lot.kind == EACH_LEVEL:
        offer.test = LEVELS
        offer.branches = offer.count = s.columns.records[lot.column].gap
    elif lot.kind == BETWEEN_RUNS:
        place_cut(s, lot.column, lot.first_run + choice, offer)
    elif s.columns.records[lot.column].is_ordered:
        place_drawn_cut(s, lot, offer)
    else:
        list_levels(s, lot, offer)
    if wants_weights:
        weigh_branches(s, lot, offer)


@subroutine
def place_cut(s: Search, column: int, run: int, offer: Any) -> None:
    """Give an offer the cut after one run. A level that is absent goes with the nearer one."""
    codes = s.runs.codes
    offer.test = THRESHOLD
    offer.last_code = codes[run]
    if has_levels(s, column):
        offer.cut = (codes[run] + codes[run + 1]) // 2
        return
    low, high = neighbours_of(s, column, run)
    offer.cut = midpoint(low, high)
    offer.margin = margin_between(low, high)


@subroutine
def place_drawn_cut(s: Search, lot: Any, offer: Any) -> None:
    """Give an offer a drawn cut. Its two runs have the codes on either side of that."""
    offer.test = THRESHOLD
    offer.last_code = s.runs.codes[lot.first_run]
    if has_levels(s, lot.column):
        offer.cut = offer.last_code
        return
    offer.cut = lot.cut
    offer.last_code = NO_CODE
    below, above = -math.inf, math.inf
    values = values_of(s.columns, lot.column)
    for row in s.node.rows:
        below = max(below, values[row] if values[row] <= lot.cut else -math.inf)
        above = min(above, values[row] if values[row] > lot.cut else math.inf)
    if math.isfinite(below) and math.isfinite(above):
        offer.margin = min(lot.cut - below, above - lot.cut)


@subroutine
def list_levels(s: Search, lot: Any, offer: Any) -> None:
    """Give an offer the test that sends the level of each run to its branch in `sides`."""
    offers = s.offers
    offer.test = LEVELS
    offer.start = offers.entry_count
    offer.count = lot.runs
    entries = offers.entries[offers.entry_count :]
    codes = s.runs.codes[lot.first_run :]
    sides = offers.sides
    for run in range(lot.runs):
        entries[run].key = codes[run]
        entries[run].value = sides[run]
    offers.entry_count += lot.runs


@subroutine
def weigh_branches(s: Search, lot: Any, offer: Any) -> None:
    """Note an offer's heaviest branch, as `heaviest` finds it, and its split information."""
    offers = s.offers
    weights = offers.branch_weights[: offer.branches]
    if lot.kind == EACH_LEVEL:
        for branch in range(len(weights)):
            weights[branch] = 0.0
        for run in range(lot.first_run, lot.first_run + lot.runs):
            weights[s.runs.codes[run]] = weight_of(s, run)
    else:
        first = second = 0.0
        for at in range(lot.runs):
            weight = weight_of(s, lot.first_run + at)
            first += weight * (1 - offers.sides[at])
            second += weight * offers.sides[at]
        weights[0] = first
        weights[1] = second
    most = 0.0
    for weight in weights:
        most = max(most, weight)
    offer.heaviest = first_from(weights, 0, most * (1 - TOLERANCE))
    if offers.wants_information:
        if lot.has_gaps:
            offer.information = surprise(weight_of(s, lot.first_run + lot.runs) / s.node.weight)
        for weight in weights:
            offer.information += surprise(weight / s.node.weight)


@subroutine
def surprise(share: float) -> float:
    """The term of the split information for a branch of this share."""
    return -share * math.log2(share) if share > 0 else 0.0


@subroutine
def fill_grid(s: Search, lot: Any, scores: Floats, scale: float) -> None:
    """For `sweep`: the score of the cut after each rank where there is one, and the values."""
    offers = s.offers
    rows_by_code = offers.rows_by_code
    present = s.runs.codes[lot.first_run : lot.first_run + lot.runs]
    for code in present:
        rows_by_code[code] = 0
    codes = codes_of(s.columns, lot.column)
    shift = s.columns.records[lot.column].shift
    for row in s.node.rows:
        rows_by_code[code_at(codes, shift, row)] += 1
    offers.grid_scales[lot.position] = scale
    score_by_rank = offers.grid[0, lot.position]
    value_by_rank = offers.grid[1, lot.position]
    rank = -1
    for cut in range(len(scores)):
        rank += rows_by_code[present[cut]]
        score_by_rank[rank] = scores[cut]
        run_below = lot.first_run + cut
        value_by_rank[rank] = value_of(s, lot.column, run_below)
        value_by_rank[rank + 1] = value_of(s, lot.column, run_below + 1)


@subroutine
def merit_of(offers: Offers, offer: Any, by_ratio: bool, mean: float) -> float:
    """What a selector ranks an offer by: its score, or its gain ratio if it is eligible."""
    if not by_ratio:
        return offer.score  # type: ignore[no-any-return]
    noise = TOLERANCE * offers.scale
    if offer.score < mean - noise:
        return -math.inf
    is_real = abs(offer.score) > noise and offer.information != 0
    return offer.score / offer.information if is_real else 0.0


@subroutine
def select(offers: Offers, by_ratio: bool) -> int:
    """The winning offer under `best` or `best_ratio`. They are in the order that wins ties."""
    records = offers.records[: offers.count]
    if len(records) == 1:
        return 0
    mean = 0.0
    for offer in records:
        mean += offer.score / len(records)
    highest = -math.inf
    for offer in records:
        highest = max(highest, merit_of(offers, offer, by_ratio, mean))
    winner = 0
    while merit_of(offers, records[winner], by_ratio, mean) < highest - TOLERANCE * offers.scale:
        winner += 1
    return winner
