"""The sheet, on which tests wait until the criterion's traced loop scores them.

The tests of several columns are scored together if they can be, since a small node has only a few
for each. A lot's scores follow those of the lots before it.
"""

import math
from typing import Any

from functree.engine.compiler.instructions import load, quad, store
from functree.engine.compiler.jit import run_loop
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.records import FINE, PROJECTED
from functree.engine.kernels.runs import weight_of
from functree.engine.kernels.search_state import Search, Sheet
from functree.engine.layout import CONTINUOUS, LARGEST_MISSING, LOOKED_UP, MISSING


@subroutine
def start_lot(s: Search, kind: int, branches: int) -> bool:
    """Start the next lot, of the runs in hand. Say False if its criterion has no loop."""
    runs = s.runs
    tries_both_sides = runs.has_gaps != 0 and s.splitter.learns_missing != 0
    use_loop(s, branches, not runs.has_gaps or tries_both_sides)
    if s.status != FINE:
        return False
    lot = s.offers.lots[s.offers.lot_count]
    lot.kind = kind
    lot.column = runs.column
    lot.position = runs.position
    lot.first_run = runs.first
    lot.runs = runs.known
    lot.has_gaps = runs.has_gaps
    lot.ways = 1 + tries_both_sides
    lot.reads_cuts = reads_cuts(s.sheet)
    lot.start = s.sheet.scored + s.sheet.laid
    lot.first_rank = s.offers.rank_count
    lot.cut = math.nan
    return True


@subroutine
def end_lot(s: Search) -> None:
    offers = s.offers
    offers.lots[offers.lot_count].end = s.sheet.scored + s.sheet.laid
    offers.lot_count += 1


@subroutine
def use_loop(s: Search, branches: int, complete: bool) -> None:
    """Take up the loop for the column in hand. `status` says if there is none.

    Whatever a criterion can read as a plain Python value is part of the key.
    """
    sheet = s.sheet
    key = s.runs.column + 2 if sheet.reads_names else 0
    key = key * 8191 + s.node.present  # No loop has this many statistics or branches.
    key = key * 8191 + min(branches, 8190)
    key = key * 4 + 2 * complete + (len(s.node.fractions) > 0)
    in_use = sheet.loops[sheet.loop]
    if in_use.key == key and not in_use.reads_column:
        return
    score_laid(sheet, sheet.stride)
    place = (key ^ key >> 11 ^ key >> 23) & (len(sheet.loops) - 1)
    if sheet.loops[place].key != key:
        sheet.wanted_key = key
        sheet.wanted_branches = branches
        sheet.wanted_complete = complete
        s.status = ask(sheet.find_loop, place)
    if s.status == FINE:
        sheet.loop = place
        describe_column(s, complete)


@subroutine
def describe_column(s: Search, complete: bool) -> None:
    """Fill in the totals that differ from column to column."""
    runs = s.runs
    totals = s.sheet.totals
    is_projected = runs.column == PROJECTED
    totals[MISSING] = 0.0 if complete else weight_of(s, runs.first + runs.known)
    totals[LARGEST_MISSING] = 0.0 if complete else runs.largest_missing
    totals[CONTINUOUS] = is_projected or s.columns.records[runs.column].continuous != 0
    looked_up = s.columns.looked_up
    for which in range(len(looked_up)):
        totals[LOOKED_UP + which] = 0.0 if is_projected else looked_up[which, runs.column]


@subroutine
def score_laid(sheet: Sheet, stride: int) -> None:
    """Score the tests that wait in the cells."""
    if not sheet.laid:
        return
    loop = sheet.loops[sheet.loop]
    scores = sheet.scores[sheet.scored :]
    sheet.declared_scale = run_loop(
        loop.address, sheet.cells, stride, sheet.totals, sheet.laid, scores, loop.constants
    )
    sheet.scored += sheet.laid
    sheet.laid = 0


@subroutine
def room_for(sheet: Sheet, count: int) -> int:
    """Make room for so many tests, and give the place of the first."""
    if sheet.laid + count > sheet.capacity:
        score_laid(sheet, sheet.stride)
    sheet.laid += count
    return sheet.laid - count


@subroutine
def reads_cuts(sheet: Sheet) -> bool:
    return sheet.loops[sheet.loop].reads_cuts != 0  # type: ignore[no-any-return]


@subroutine
def first_cell(sheet: Sheet, which: int, place: int) -> int:
    """Where a test has a quad of its first branch's sums. The second's is a stride further."""
    return (1 + 2 * which) * sheet.stride + 4 * place


@subroutine
def describe_tests(sheet: Sheet, first: int, count: int, threshold: float) -> None:
    """Tell the criterion of tests that have no neighbours."""
    if reads_cuts(sheet):
        for place in range(first, first + count):
            store(sheet.cells, 4 * place, quad(math.nan, math.nan, threshold, 0.0))


@subroutine
def try_both_sides(s: Search, lot: Any, first: int, count: int) -> None:
    """Make two of each test, with the unknown rows in the first branch and in the second."""
    sheet = s.sheet
    cells = sheet.cells
    stride = sheet.stride
    for which in range(s.node.quads):
        unknown = load(s.runs.sums, which * s.runs.stride + 4 * (lot.first_run + lot.runs))
        start = first_cell(sheet, which, first)
        for test in range(count - 1, -1, -1):
            low = load(cells, start + 4 * test)
            high = load(cells, start + 4 * test + stride)
            cell = start + 8 * test
            store(cells, cell, low + unknown)
            store(cells, cell + stride, high)
            store(cells, cell + 4, low)
            store(cells, cell + 4 + stride, high + unknown)
    if reads_cuts(sheet):
        for way in range(2 * count - 1, -1, -1):
            store(cells, 4 * (first + way), load(cells, 4 * (first + (way >> 1))))
