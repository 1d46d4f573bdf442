"""The best cut between two runs: `thresholds`, `ordinal_cuts`, `binned` and `sweep`.

Each side of a cut is summed from its own end, and nothing is subtracted. So an absent class sums
to exactly 0, and a light row keeps its digits.
"""

import math
from typing import Any

from functree.core.common import Ints
from functree.engine.kernels.offers import finish_offer, needs_sides, new_offer
from functree.engine.kernels.records import FINE, PROJECTED, Search
from functree.engine.kernels.runs import bins_of, neighbours_of, value_of_run
from functree.engine.kernels.scoring import NO_CHOICE, first_best, load_loop, score_cells, size_of
from functree.engine.kernels.sorting import key_of, unsigned
from functree.engine.kernels.statistics import total_of
from functree.engine.kernels.subroutines import subroutine
from functree.engine.layout import HIGH, LOW, THRESHOLD_CELL, cuts_in_block, row_of_sum, stride_for
from functree.parts.splitters.axis.sweep import margin_between, midpoint
from functree.tree.layout import THRESHOLD

subroutine(cuts_in_block)
subroutine(midpoint)
subroutine(margin_between)


@subroutine
def offer_best_cut(s: Search) -> None:
    """Score the cut after each run but the last, and offer the lowest of the best."""
    loop = load_loop(s, 2)
    if s.status != FINE:
        return
    scores = s.scores[: s.runs - 1]
    scale = s.scale_of_cuts = size_of(score_cuts(s, loop), scores)
    choice = first_best(s, scores, scale)
    if choice == NO_CHOICE:
        return
    offer = s.offers[new_offer(s, THRESHOLD, scores, choice, scale)]
    place_cut(s, offer, choice)
    if needs_sides(s):
        for at in range(s.runs):
            s.sides[at] = at > choice
        finish_offer(s, offer, loop)


@subroutine
def place_cut(s: Search, offer: Any, run: int) -> None:
    """Give an offer the cut after one run. A level that is absent goes with the nearer one."""
    if s.column != PROJECTED and s.columns[s.column].levels:
        offer.cut = (value_of_run(s, run) + value_of_run(s, run + 1)) // 2
        return
    low, high = neighbours_of(s, run)
    offer.cut = midpoint(low, high)
    offer.margin = margin_between(low, high)


@subroutine
def score_cuts(s: Search, loop: int) -> float:
    """Score the cuts a block at a time, so that the cells stay in the processor's cache."""
    cuts = s.runs - 1
    block = cuts_in_block(s.present)
    stride = stride_for(min(block, cuts))
    if cuts > block:
        sum_beyond_blocks(s, block)
    scale = 0.0
    for first in range(0, cuts, block):
        count = min(block, cuts - first)
        lay_cuts(s, first, count, block, stride)
        if s.loops[loop].reads_cuts:
            lay_neighbours(s, first, count, stride)
        scale = score_cells(s, loop, stride, count, s.scores[first:])
    return scale


@subroutine
def sum_beyond_blocks(s: Search, block: int) -> None:
    """For each block but the last, add up the runs beyond those next to its cuts.

    Those of block b are in `carried` from `(b + 1) * summed` on.
    """
    for which in range(s.summed):
        bins = bins_of(s, which)
        total = 0.0
        end = s.runs
        for later in range((s.runs - 2) // block, 0, -1):
            start = later * block + 1
            total += total_of(bins[start:end])
            s.carried[later * s.summed + which] = total
            end = start


@subroutine
def lay_cuts(s: Search, first: int, count: int, block: int, stride: int) -> None:
    """Lay out the cuts of one block. `carried` starts with the sums of the earlier blocks."""
    carried, cells = s.carried, s.cells
    bins = s.bins
    is_last = first + count == s.runs - 1
    for which in range(s.summed):
        below = carried[which] if first else 0.0
        above = 0.0 if is_last else carried[(first // block + 1) * s.summed + which]
        lowest_run = unsigned(which * s.all_runs + first)
        highest_run = unsigned(which * s.all_runs + first + count)
        first_left = unsigned(row_of_sum(which, 0, 2) * stride)
        last_right = unsigned(row_of_sum(which, 1, 2) * stride + count - 1)
        for at in range(unsigned(count)):
            below += bins[lowest_run + at]
            above += bins[highest_run - at]
            cells[first_left + at] = below
            cells[last_right - at] = above
        carried[which] = below


@subroutine
def lay_neighbours(s: Search, first: int, count: int, stride: int) -> None:
    for at in range(count):
        low, high = neighbours_of(s, first + at)
        s.cells[LOW * stride + at] = low
        s.cells[HIGH * stride + at] = high
        s.cells[THRESHOLD_CELL * stride + at] = math.nan if math.isnan(low) else midpoint(low, high)


@subroutine
def fill_grid(s: Search, entries: Ints) -> None:
    """For `sweep`: the score of the cut after each rank where there is one, and the values."""
    scores = s.grid[0, s.position]
    values = s.grid[1, s.position]
    s.grid_scales[s.position] = s.scale_of_cuts
    run = 0
    for rank in range(len(entries) - 1):
        if run < s.runs - 1 and key_of(entries[rank]) != key_of(entries[rank + 1]):
            scores[rank] = s.scores[run]
            values[rank] = value_of_run(s, run)
            values[rank + 1] = value_of_run(s, run + 1)
            run += 1
