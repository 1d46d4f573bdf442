"""The best cut between two runs: `thresholds`, `ordinal_cuts`, `binned` and `sweep`.

Each side of a cut is summed from its own end, and nothing is subtracted. So an absent class sums
to exactly 0, and a light row keeps its digits.
"""

import math
from typing import Any

from functree.core.common import Ints
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.offers import cannot_win, finish_offer, needs_sides, new_offer
from functree.engine.kernels.records import FINE, PROJECTED, Search
from functree.engine.kernels.runs import bins_of, neighbours_of, value_of_run
from functree.engine.kernels.scoring import NO_CHOICE, first_best, load_loop, score_cells, size_of
from functree.engine.kernels.sorting import key_of, unsigned
from functree.engine.kernels.statistics import total_of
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
    declared_scale = score_cuts(s, loop)
    if cannot_win(s, scores, declared_scale):
        return
    scale = s.scale_of_cuts = size_of(declared_scale, scores)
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
    if cuts <= block:
        return score_block(s, loop, 0, cuts, stride)
    sum_beyond_blocks(s, block)
    scale = 0.0
    for first in range(0, cuts, block):
        scale = score_block(s, loop, first, min(block, cuts - first), stride)
    return scale


@subroutine
def score_block(s: Search, loop: int, first: int, count: int, stride: int) -> float:
    # Two sums are laid out at a time, since each must wait for its own last addition.
    for which in range(0, s.summed, 2):
        lay_cuts(s, which, min(which + 1, s.summed - 1), first, count, stride)
    if s.loops[loop].reads_cuts:
        lay_neighbours(s, first, count, stride)
    return score_cells(s, loop, stride, count, s.scores[first:])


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
def lay_cuts(s: Search, one: int, other: int, first: int, count: int, stride: int) -> None:
    """Lay out two sums for the cuts of one block. `carried` starts with those of earlier blocks."""
    carried = s.carried
    below = other_below = above = other_above = 0.0
    if first:
        below = carried[one]
        other_below = carried[other]
    if first + count < s.runs - 1:
        beyond = (first // count + 1) * s.summed
        above = carried[beyond + one]
        other_above = carried[beyond + other]

    bins = s.bins
    cells = s.cells
    to_other_bins = unsigned((other - one) * s.all_runs)
    to_other_cells = unsigned((other - one) * 2 * stride)
    low = unsigned(one * s.all_runs + first)
    high = unsigned(one * s.all_runs + first + count)
    left = unsigned(row_of_sum(one, 0, 2) * stride)
    right = unsigned(row_of_sum(one, 1, 2) * stride + count - 1)
    for at in range(unsigned(count)):
        below += bins[low + at]
        above += bins[high - at]
        other_below += bins[low + at + to_other_bins]
        other_above += bins[high - at + to_other_bins]
        cells[left + at] = below
        cells[right - at] = above
        cells[left + at + to_other_cells] = other_below
        cells[right - at + to_other_cells] = other_above
    carried[one] = below
    carried[other] = other_below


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
