"""Laying out the tests of a column of levels: `multiway`, `subsets` and `regularised_subsets`."""

import math

from functree.core.common import TOLERANCE, Array
from functree.engine.compiler.instructions import load, quad, store, zeros_for
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.addends import addends_of, fill_addends
from functree.engine.kernels.cuts import lay_cuts, lay_every_cut
from functree.engine.kernels.offers import count_admissible, settle
from functree.engine.kernels.records import (
    CLASSES,
    DIVISIONS,
    EACH_LEVEL,
    FINE,
    POOLED_PREFIXES,
    PREFIXES,
)
from functree.engine.kernels.runs import clear_runs, sum_of, weight_of
from functree.engine.kernels.search_state import Offers, Runs, Search, Sorter
from functree.engine.kernels.sheet import (
    describe_tests,
    end_lot,
    first_cell,
    room_for,
    score_laid,
    start_lot,
    try_both_sides,
)
from functree.engine.kernels.sorting import rank_keys
from functree.engine.layout import STATE
from functree.parts.splitters.levels.groupings import MOST_ORDERS

# The quads of a single test lie end to end. A loop's other lanes read them too, to no effect.
STRIDE_OF_ONE = 4


@subroutine
def lay_multiway(s: Search) -> None:
    """Make a lot of the test that has a branch for each level."""
    runs = s.runs
    sheet = s.sheet
    column = s.columns.records[runs.column]
    levels = column.gap
    score_laid(sheet, sheet.stride)
    if not start_lot(s, EACH_LEVEL, levels):
        return
    cells = sheet.cells
    store(cells, 0, quad(math.nan, math.nan, column.threshold, 0.0))
    for which in range(s.node.quads):
        first = 1 + which * levels
        for level in range(levels):
            store(cells, (first + level) * STRIDE_OF_ONE, zeros_for(cells))
        for run in range(runs.first, runs.first + runs.known):
            sums = load(runs.sums, which * runs.stride + 4 * run)
            store(cells, (first + runs.codes[run]) * STRIDE_OF_ONE, sums)
    sheet.laid = 1
    score_laid(sheet, STRIDE_OF_ONE)
    end_lot(s)


@subroutine
def lay_subsets(s: Search) -> None:
    """Make a lot of the divisions of the levels in two that `subsets` tries."""
    splitter = s.splitter
    levels = s.runs.known
    if levels == 2:
        lay_every_cut(s, DIVISIONS)
        return
    too_many = levels > splitter.max_levels
    if too_many or (splitter.sorts_by_one_mean and splitter.is_convex):
        lay_prefixes(s)
        if too_many or s.status != FINE or not len(s.node.fractions):
            return
        # A limit on fractions of rows may have vetoed the best prefix, but not a better subset.
        score_laid(s.sheet, s.sheet.stride)
        lot = s.offers.lots[s.offers.lot_count - 1]
        if count_admissible(s.sheet.scores[lot.start : lot.end], lot.ways) == levels - 1:
            return
        s.offers.lot_count -= 1
        s.sheet.scored = lot.start
    lay_divisions(s)


@subroutine
def lay_divisions(s: Search) -> None:
    """Every division of the runs in two. The bits of its number say which runs join the first."""
    if not start_lot(s, DIVISIONS, 2):
        return
    lot = s.offers.lots[s.offers.lot_count]
    sheet = s.sheet
    sums = s.runs.sums
    cells = sheet.cells
    subsets = sheet.partial_sums
    divisions = (1 << (lot.runs - 1)) - 1
    block = min(divisions + 1, sheet.capacity >> (lot.ways - 1))
    for start in range(0, divisions, block):
        count = min(block, divisions - start)
        place = room_for(sheet, count * lot.ways)
        for which in range(s.node.quads):
            first = which * s.runs.stride + 4 * lot.first_run
            inside = load(sums, first)
            outside = zeros_for(sums)
            store(subsets, 0, outside)
            for run in range(1, lot.runs):
                own = load(sums, first + 4 * run)
                bit = 1 << (run - 1)
                if bit < block:  # It varies within the block, and doubles the list of subsets.
                    for at in range(bit):
                        store(subsets, 4 * (bit + at), load(subsets, 4 * at) + own)
                elif start & bit:
                    inside += own
                else:
                    outside += own
            left = first_cell(sheet, which, place)
            right = left + sheet.stride
            for at in range(count):  # A subset's complement is as far from the end.
                store(cells, left + 4 * at, inside + load(subsets, 4 * at))
                store(cells, right + 4 * at, outside + load(subsets, 4 * (block - 1 - at)))
        describe_tests(sheet, place, count, math.nan)
        if lot.ways == 2:
            try_both_sides(s, lot, place, count)
    end_lot(s)


@slicing
def new_ranks(offers: Offers, count: int) -> Array:
    """Room for the ranks of so many runs, which lasts until their lot is settled."""
    offers.rank_count += count
    return offers.ranks[offers.rank_count - count : offers.rank_count]


@subroutine
def copy_in_order(runs: Runs, quads: int, first: int, ranks: Array, target: int) -> None:
    """Copy some runs to others from `target` on, each by its rank."""
    sums = runs.sums
    for which in range(quads):
        start = which * runs.stride
        for at in range(len(ranks)):
            store(sums, start + 4 * (target + ranks[at]), load(sums, start + 4 * (first + at)))


@subroutine
def lay_prefixes(s: Search) -> None:
    """Sort the runs by the mean of one statistic, or of each of the largest, and cut there."""
    if not start_lot(s, PREFIXES, 2):
        return
    lot = s.offers.lots[s.offers.lot_count]
    lot.prefixes = lot.runs - 1
    runs = s.runs
    sorter = s.sorter
    keys = sorter.keys
    sorter.chosen[0] = min(1, s.node.present - 1)
    orders = 1 if s.splitter.sorts_by_one_mean else choose_largest_statistics(s)
    for which in sorter.chosen[:orders]:
        for at in range(lot.runs):
            run = lot.first_run + at
            keys[at] = sum_without_noise(s, run, which) / weight_of(s, run)
        ranks = new_ranks(s.offers, lot.runs)
        rank_keys(sorter, ranks)
        copy_in_order(runs, s.node.quads, lot.first_run, ranks, runs.top)
        lay_cuts(s, lot, runs.top, lot.prefixes, ranks[0])  # The first run takes the first branch.
    end_lot(s)


@subroutine
def sum_without_noise(s: Search, run: int, which: int) -> float:
    """One sum of a run, as `without_noise` gives it."""
    own = sum_of(s.runs, run, which)
    if not (s.splitter.sorts_moments and which & 1):
        return own
    explained = own / sum_of(s.runs, run, 0) * own
    return own * (explained > TOLERANCE * TOLERANCE * sum_of(s.runs, run, which + 1))


@subroutine
def choose_largest_statistics(s: Search) -> int:
    """Choose among the statistics by their sizes over the node's rows. Say how many there are."""
    node = s.node
    if not node.has_addends:
        fill_addends(node, s.outcomes)
    for which in range(node.present):
        size = s.sheet.totals[STATE + len(node.state) + which]
        if s.outcomes.kind != CLASSES:
            addends = addends_of(node, which)
            size = 0.0
            for at in range(len(node.rows)):
                size += abs(addends[4 * at])
        s.sorter.chosen[which] = which
        s.sorter.keys[which] = -size
    return keep_largest(s.sorter, node.present)


@subroutine
def keep_largest(sorter: Sorter, count: int) -> int:
    """Of so many chosen statistics, keep the few whose keys are lowest and not 0. Say how many."""
    rank_keys(sorter, sorter.ranks[:count])
    kept = 0
    for at in range(count):
        if sorter.keys[at] and sorter.ranks[at] < MOST_ORDERS:
            sorter.chosen[kept] = sorter.chosen[at]
            kept += 1
    return kept


@subroutine
def offer_pooled_prefixes(s: Search) -> None:
    """Make the offer of `regularised_subsets`. Its scores are yet to fall, so it settles alone."""
    settle(s)
    runs = s.runs
    sorter = s.sorter
    group_of_run = new_ranks(s.offers, runs.known)
    groups = pool_rare_runs(s, group_of_run)
    if s.status != FINE or not start_lot(s, POOLED_PREFIXES, 2):
        s.offers.rank_count = 0
        return
    lot = s.offers.lots[s.offers.lot_count]
    lot.prefixes = groups - 1
    pooled = runs.top
    in_order = pooled + groups
    for which in sorter.chosen[: choose_sorting_statistics(s)]:
        fill_smoothed_means(s, which, pooled, groups)
        rank_of_group = sorter.ranks[:groups]
        rank_keys(sorter, rank_of_group)
        ranks = new_ranks(s.offers, lot.runs)
        for at in range(lot.runs):
            ranks[at] = rank_of_group[group_of_run[at]]
        copy_in_order(runs, s.node.quads, pooled, rank_of_group, in_order)
        lay_cuts(s, lot, in_order, lot.prefixes, 0)
    end_lot(s)
    settle(s)


@subroutine
def pool_rare_runs(s: Search, group_of_run: Array) -> int:
    """Add the runs up in groups above the top, the rare ones in the last. Count the groups."""
    runs = s.runs
    enough = s.splitter.min_weight * (1 - TOLERANCE)
    frequent = 0
    for at in range(runs.known):
        is_frequent = weight_of(s, runs.first + at) >= enough
        group_of_run[at] = frequent if is_frequent else runs.known
        frequent += is_frequent
    if not frequent:  # One pool of them all would leave nothing to divide.
        frequent = runs.known
        for at in range(runs.known):
            group_of_run[at] = at
    groups = min(frequent + 1, runs.known)
    clear_runs(runs, runs.top, runs.top + groups, 0, s.node.quads)
    sums = runs.sums
    for which in range(s.node.quads):
        source = which * runs.stride + 4 * runs.first
        target = which * runs.stride + 4 * runs.top
        for at in range(runs.known):
            group_of_run[at] = group = min(group_of_run[at], frequent)
            cell = target + 4 * group
            store(sums, cell, load(sums, cell) + load(sums, source + 4 * at))
    return groups


@subroutine
def choose_sorting_statistics(s: Search) -> int:
    """Choose among those of the splitter by their sizes over the runs. Say how many there are."""
    runs = s.runs
    sorter = s.sorter
    statistics = s.splitter.sorting_statistics
    sorter.chosen[0] = statistics[0]
    if len(statistics) == 1:
        return 1
    count = min(len(statistics), s.node.present)
    for at in range(count):
        size = 0.0
        for run in range(runs.first, runs.first + runs.known):
            size += abs(sum_of(runs, run, statistics[at]))
        sorter.chosen[at] = statistics[at]
        sorter.keys[at] = -size
    return keep_largest(sorter, count)


@subroutine
def fill_smoothed_means(s: Search, which: int, first: int, count: int) -> None:
    """Give each of some runs its key: its mean less that of them all, shrunk towards 0."""
    keys = s.sorter.keys
    smoothing = s.splitter.smoothing
    total = weight = 0.0
    for at in range(count):
        keys[at] = weight_of(s, first + at)
        weight += keys[at]
        total += sum_without_noise(s, first + at, which)
    mean = total / weight
    for at in range(count):
        expected = mean * keys[at]
        excess = sum_without_noise(s, first + at, which) - expected
        keys[at] = excess / (keys[at] + smoothing) * (abs(excess) > TOLERANCE * abs(expected))
