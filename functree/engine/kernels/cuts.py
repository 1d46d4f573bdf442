"""Laying out tests of two branches: a cut after each run, or one given division of the runs.

Each side of a test is summed from its own end, and nothing is subtracted. So an absent class sums
to exactly 0, and a light row keeps its digits.
"""

import math
from typing import Any

from functree.core.common import Array
from functree.engine.compiler.instructions import load, quad, store, zero_unless, zeros_for
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.records import BETWEEN_RUNS, KNOWN_OR_NOT
from functree.engine.kernels.runs import neighbours_of
from functree.engine.kernels.search_state import Search, Sheet
from functree.engine.kernels.sheet import (
    describe_tests,
    end_lot,
    first_cell,
    reads_cuts,
    room_for,
    start_lot,
    try_both_sides,
)
from functree.parts.splitters.axis.sweep import midpoint

subroutine(midpoint)


@subroutine
def lay_every_cut(s: Search, kind: int) -> None:
    """Make a lot of the cuts between the runs in hand."""
    if start_lot(s, kind, 2):
        lot = s.offers.lots[s.offers.lot_count]
        lay_cuts(s, lot, lot.first_run, lot.runs - 1, 0)
        end_lot(s)


@subroutine
def lay_cuts(s: Search, lot: Any, first_run: int, cuts: int, swapped: int) -> None:
    """Lay out the cut after each of so many runs. The first `swapped` have their branches so.

    They go a block at a time, so that the cells stay in the processor's cache.
    """
    sheet = s.sheet
    sums = s.runs.sums
    cells = sheet.cells
    partial_sums = sheet.partial_sums
    quads = s.node.quads
    block = sheet.capacity >> (lot.ways - 1)
    if cuts > block:
        sum_beyond_blocks(s, first_run, cuts, block)
    done = blocks = 0
    while done < cuts:
        count = min(block, cuts - done)
        place = room_for(sheet, count * lot.ways)
        blocks += 1
        for which in range(quads):
            below = above = zeros_for(sums)
            if done:
                below = load(partial_sums, 4 * which)
            if done + count < cuts:
                above = load(partial_sums, 4 * (blocks * quads + which))
            low = which * s.runs.stride + 4 * (first_run + done)
            high = low + 4 * count
            left = first_cell(sheet, which, place)
            right = left + sheet.stride + 4 * (count - 1)
            for at in range(count):
                below += load(sums, low + 4 * at)
                above += load(sums, high - 4 * at)
                store(cells, left + 4 * at, below)
                store(cells, right - 4 * at, above)
            store(partial_sums, 4 * which, below)
        if swapped > done:
            swap_branches(sheet, quads, place, min(count, swapped - done))
        if reads_cuts(sheet):
            describe_cuts(s, lot, first_run + done, place, count)
        if lot.ways == 2:
            try_both_sides(s, lot, place, count)
        done += count


@subroutine
def sum_beyond_blocks(s: Search, first_run: int, cuts: int, block: int) -> None:
    """For each block but the last, add up the runs beyond those next to its cuts.

    Those of block b are among the partial sums from quad `(b + 1) * quads` on.
    """
    sums = s.runs.sums
    quads = s.node.quads
    for which in range(quads):
        first = which * s.runs.stride + 4 * first_run
        total = zeros_for(sums)
        end = cuts + 1
        for later in range((cuts - 1) // block, 0, -1):
            start = later * block + 1
            for run in range(start, end):
                total += load(sums, first + 4 * run)
            store(s.sheet.partial_sums, 4 * (later * quads + which), total)
            end = start


@subroutine
def swap_branches(sheet: Sheet, quads: int, place: int, count: int) -> None:
    cells = sheet.cells
    stride = sheet.stride
    for which in range(quads):
        first = first_cell(sheet, which, place)
        for cell in range(first, first + 4 * count, 4):
            low = load(cells, cell)
            store(cells, cell, load(cells, cell + stride))
            store(cells, cell + stride, low)


@subroutine
def describe_cuts(s: Search, lot: Any, first_run: int, place: int, count: int) -> None:
    """Tell the criterion of the values on each side of each cut."""
    if lot.kind != BETWEEN_RUNS:
        describe_tests(s.sheet, place, count, lot.cut)
        return
    for at in range(count):
        low, high = neighbours_of(s, lot.column, first_run + at)
        threshold = math.nan if math.isnan(low) else midpoint(low, high)
        store(s.sheet.cells, 4 * (place + at), quad(low, high, threshold, 0.0))


@subroutine
def lay_division(s: Search, lot: Any, sides: Array) -> None:
    """Lay out the one test that sends each of a lot's runs to its side."""
    sheet = s.sheet
    sums = s.runs.sums
    place = room_for(sheet, lot.ways)
    for which in range(s.node.quads):
        first = which * s.runs.stride + 4 * lot.first_run
        low = high = zeros_for(sums)
        for run in range(len(sides)):
            own = load(sums, first + 4 * run)
            low += zero_unless(sides[run] == 0, own)
            high += zero_unless(sides[run] != 0, own)
        store(sheet.cells, first_cell(sheet, which, place), low)
        store(sheet.cells, first_cell(sheet, which, place) + sheet.stride, high)
    describe_tests(sheet, place, 1, lot.cut)
    if lot.ways == 2:
        try_both_sides(s, lot, place, 1)


@subroutine
def lay_known_or_not(s: Search) -> None:
    """Make a lot of the test that parts the known rows from the unknown."""
    if not start_lot(s, KNOWN_OR_NOT, 2):
        return
    lot = s.offers.lots[s.offers.lot_count]
    lot.ways = 1
    sides = s.offers.ranks[lot.first_rank :][: lot.runs + 1]
    for run in range(len(sides)):
        sides[run] = run == lot.runs
    lay_division(s, lot, sides)
    end_lot(s)
