"""The tests of a column of levels: `multiway` and `subsets`. Each level present is a run."""

import math

import numpy as np

from functree.core.common import Floats, Ints
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.offers import (
    finish_offer,
    list_levels,
    needs_sides,
    new_offer,
    surprise,
)
from functree.engine.kernels.records import CLASSES, FINE, Search
from functree.engine.kernels.runs import bins_of, value_of_run, weight_of_run
from functree.engine.kernels.scoring import (
    NO_CHOICE,
    count_admissible,
    describe_cuts,
    first_best,
    least_to_tie,
    load_loop,
    run,
    score_cells,
    size_of,
)
from functree.engine.kernels.sorting import copy, order_of, unsigned
from functree.engine.kernels.statistics import addends_of, parent_sums
from functree.engine.layout import FIRST_SUM, row_of_sum, stride_for
from functree.parts.splitters.levels.groupings import MOST_ORDERS, MOST_TIES
from functree.tree.layout import LEVELS


@subroutine
def offer_multiway(s: Search) -> None:
    """Offer the test that has a branch for each level."""
    column = s.columns[s.column]
    loop = load_loop(s, column.levels)
    if s.status != FINE:
        return
    describe_cuts(s, 1, 1, column.threshold)
    for at in range(FIRST_SUM, row_of_sum(s.summed, 0, column.levels)):
        s.cells[at] = 0.0
    for at in range(s.runs):
        level = int(value_of_run(s, at))
        for which in range(s.summed):
            s.cells[row_of_sum(which, level, column.levels)] = bins_of(s, which)[at]
    scores = s.scores[:1]
    scale = size_of(run(s, loop, s.cells, 1, 1, s.scores), scores)
    if first_best(s, scores, scale) == NO_CHOICE:
        return
    offer = s.offers[new_offer(s, LEVELS, scores, 0, scale)]
    offer.branches = offer.count = column.levels
    if s.wants_information:
        offer.information = surprise(s, s.missing)
        for at in range(s.runs):
            offer.information += surprise(s, weight_of_run(s, at))


@subroutine
def offer_best_subset(s: Search) -> None:
    """Offer the best division of the levels in two, as `subsets` finds it."""
    loop = load_loop(s, 2)
    if s.status != FINE:
        return
    too_many = s.runs > s.max_levels
    by_prefixes = too_many or (s.sorts_by_one_mean and s.convex and s.runs > 2)
    if by_prefixes:
        orders = s.orders[: order_by_means(s) * s.runs]
        count = len(orders) // s.runs * (s.runs - 1)
        lay_prefixes(s, orders, stride_for(count))
        scale = score_divisions(s, loop, count)
        choice = earliest_prefix(s, s.scores[:count], scale, orders)
        # A limit on fractions of rows may have vetoed the best prefix, but not a better subset.
        was_limited = len(s.fractions) > 0 and count_admissible(s.scores[:count]) < count
        by_prefixes = too_many or not was_limited
    if not by_prefixes:
        count = (1 << (s.runs - 1)) - 1
        lay_divisions(s, stride_for(count))
        scale = score_divisions(s, loop, count)
        choice = first_best(s, s.scores[:count], scale)
        in_first_group = 2 * choice + 1
        for at in range(s.runs):
            s.sides[at] = not in_first_group >> at & 1
    if choice == NO_CHOICE:
        return
    offer = s.offers[new_offer(s, LEVELS, s.scores[:count], choice, scale)]
    list_levels(s, offer)
    if needs_sides(s):
        finish_offer(s, offer, loop)


@subroutine
def score_divisions(s: Search, loop: int, count: int) -> float:
    """Score the candidates in the cells, and give the size against which they tie."""
    stride = stride_for(count)
    if s.loops[loop].reads_cuts:
        describe_cuts(s, stride, count, math.nan)
    return size_of(score_cells(s, loop, stride, count, s.scores), s.scores[:count])


@subroutine
def lay_divisions(s: Search, stride: int) -> None:
    """Every division of the runs in two. The bits of its number say which runs join run 0."""
    count = (1 << (s.runs - 1)) - 1
    for which in range(s.summed):
        bins = bins_of(s, which)
        left = s.cells[row_of_sum(which, 0, 2) * stride :]
        right = s.cells[row_of_sum(which, 1, 2) * stride :]
        # Each run doubles the list of subsets. A subset's complement is as far from the end.
        left[0] = 0.0
        for added in range(1, s.runs):
            half = unsigned(1 << (added - 1))
            for at in range(half):
                left[half + at] = left[at] + bins[added]
        for at in range(count):
            right[at] = left[unsigned(count - at)]
        for at in range(count):
            left[at] += bins[0]


@subroutine
def lay_prefixes(s: Search, orders: Ints, stride: int) -> None:
    """A candidate for each prefix of each order of the runs. Run 0 is in the first branch."""
    runs = s.runs
    for which_order in range(len(orders) // runs):
        order = orders[which_order * runs : (which_order + 1) * runs]
        rank_of_first = 0
        while order[rank_of_first]:
            rank_of_first += 1
        for which in range(s.summed):
            bins = bins_of(s, which)
            cells = s.cells[row_of_sum(which, 0, 2) * stride + which_order * (runs - 1) :]
            prefix = suffix = 0.0
            for last in range(runs - 1):
                prefix += bins[order[last]]
                cells[last if rank_of_first <= last else stride + last] = prefix
            for last in range(runs - 2, -1, -1):
                suffix += bins[order[last + 1]]
                cells[stride + last if rank_of_first <= last else last] = suffix


@subroutine
def earliest_prefix(s: Search, scores: Floats, scale: float, orders: Ints) -> int:
    """Choose among the best prefixes as if every division had been tried, and set `sides`."""
    enough = least_to_tie(s, scores, scale)
    runs = s.runs
    sides = s.spare_sides[:runs]
    choice = NO_CHOICE
    tied = 0
    for candidate in range(len(scores)):
        if enough == math.inf or not scores[candidate] >= enough or tied == MOST_TIES:
            continue
        tied += 1
        order = orders[candidate // (runs - 1) * runs :]
        last = candidate % (runs - 1)
        for rank in range(runs):
            sides[order[rank]] = rank > last
        if sides[0]:
            for at in range(runs):
                sides[at] = not sides[at]
        if choice == NO_CHOICE or comes_before(sides, s.sides):
            choice = candidate
            copy(sides, s.sides)
    return choice


@subroutine
def comes_before(sides: Ints, others: Ints) -> bool:
    """Whether `lay_divisions` has one division before another."""
    for at in range(len(sides) - 1, -1, -1):
        if sides[at] != others[at]:
            return sides[at] > others[at]  # type: ignore[no-any-return]
    return False


@subroutine
def order_by_means(s: Search) -> int:
    """Sort the runs by the mean of one statistic, or of each of the largest. Say by how many."""
    runs = s.runs
    statistics = s.places
    statistics[0] = min(1, s.present - 1)
    count = 1 if s.sorts_by_one_mean else list_largest_statistics(s, statistics)
    keys = s.keys[:runs]
    for at in range(count):
        bins = bins_of(s, statistics[at])
        for level in range(runs):
            keys[level] = bins[level] / weight_of_run(s, level)
        round_to_twelve_digits(keys)
        order_of(keys, s.orders[at * runs : (at + 1) * runs], s.spare_entries)
    return count


@subroutine
def list_largest_statistics(s: Search, statistics: Ints) -> int:
    """List the few statistics that are largest in size at the node, and say how many there are."""
    keys = s.keys[: s.present]
    for which in range(s.present):
        size = parent_sums(s)[which]
        if s.kind != CLASSES:
            size = 0.0
            for addend in addends_of(s, which):
                size += abs(addend)
        keys[which] = -size
    round_to_twelve_digits(keys)
    order_of(keys, statistics[: s.present], s.spare_entries)
    for rank in range(MOST_ORDERS, s.present):
        keys[statistics[rank]] = 0.0
    count = 0
    for which in range(s.present):
        if keys[which]:
            statistics[count] = which
            count += 1
    return count


@subroutine
def round_to_twelve_digits(keys: Floats) -> None:
    """So that the order of the rows cannot reorder keys that are equal."""
    largest = 1e-300
    for key in keys:
        largest = max(largest, abs(key))
    for at in range(len(keys)):
        keys[at] = np.rint(keys[at] / largest * 1e12)
