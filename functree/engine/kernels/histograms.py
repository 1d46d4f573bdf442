"""Histograms: the sums of every code of every column, from one pass over a node's rows.

They serve a `Summed` target, whose rows add the same at every node. So the larger child's histogram
is its parent's less its sibling's, and so is its summary. The sums are whole numbers, which makes
that subtraction exact. A node that has no histogram tallies its rows instead.

Growth calls `count` as `compiler/deferred.py` describes.
"""

import math
from typing import Any

from functree.core.common import Array, Ints
from functree.engine.compiler.instructions import (
    fetch_early,
    lane,
    load,
    quad,
    rounded,
    store,
    zeros_for,
)
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.addends import ROWS_IN_CACHE, fill_values
from functree.engine.kernels.growth_state import Growth, Histograms, growth_at
from functree.engine.kernels.nodes import has_digits, keeps_digits, rows_of, weights_of
from functree.engine.kernels.records import NO_HISTOGRAM, NO_PARENT

_ROWS_AHEAD = 12
_FEWEST_UNITS_IN_A_ROW = 1 << 31


@entry
def count(address: int, parent: int) -> None:
    """Count the children of a node, or the root. One way in means one compilation."""
    if parent == NO_PARENT:
        count_root(growth_at(address))
    else:
        count_children(growth_at(address), parent)


@subroutine
def count_root(g: Growth) -> None:
    """Give the root, which has just been summarised, its histogram."""
    histograms = g.histograms
    span = g.sapling.spans[0]
    width = g.search.outcomes.width
    for which in range(len(histograms.units)):
        exponent = math.frexp(histograms.magnitudes[min(which, width - 1)])[1]
        histograms.units[which] = math.ldexp(1.0, max(exponent - 62, -1000))
    span.keeps_digits = keeps_digits(histograms, width) and round_addends(g, span)
    if span.keeps_digits:
        span.histogram = new_histogram(histograms, rows_of(g.arena, span))


@subroutine
def round_addends(g: Growth, span: Any) -> bool:
    """Keep the root's statistics by row, in whole units. Say False if a row is too light."""
    histograms = g.histograms
    rows = rows_of(g.arena, span)
    weights = weights_of(g.arena, span)
    addends = g.search.node.addends
    wholes = histograms.addends
    are_heavy = True
    for first in range(0, len(histograms.units), 4):
        units = histograms.units[first:]
        units_in_one = quad(1 / units[0], 1 / units[1], 1 / units[2], 1 / units[3])
        of_row_zero = first * histograms.table_rows
        for start in range(0, len(rows), ROWS_IN_CACHE):
            block = rows[start : start + ROWS_IN_CACHE]
            fill_values(g.search.outcomes, first, block, weights[start:], addends)
            for at in range(len(block)):
                whole = rounded(load(addends, 4 * at) * units_in_one)
                store(wholes, of_row_zero + 4 * block[at], whole)
                are_heavy &= first > 0 or lane(whole, 0) >= _FEWEST_UNITS_IN_A_ROW
    return are_heavy


@subroutine
def new_histogram(histograms: Histograms, rows: Array) -> int:
    """Count some rows into a free histogram, and give its place."""
    histograms.free_count -= 1
    place = histograms.free[histograms.free_count]
    sums = histograms.sums[place]
    for cell in range(len(sums)):
        sums[cell] = 0
    count_rows(histograms, rows, sums, len(histograms.first_cells), False)
    return place  # type: ignore[no-any-return]


@subroutine
def count_rows(histograms: Histograms, rows: Array, all_sums: Ints, width: int, out: bool) -> None:
    """Add rows to the first `width` columns of a histogram, or take them `out`.

    The last bin has the total of all the rows in it.
    """
    if len(histograms.small_codes):
        count_codes(histograms, histograms.small_codes, rows, all_sums, width, out)
    else:
        count_codes(histograms, histograms.large_codes, rows, all_sums, width, out)


@subroutine
def count_codes(
    histograms: Histograms, codes: Array, rows: Array, all_sums: Ints, width: int, out: bool
) -> None:
    first_cells = histograms.first_cells
    last = len(rows) - 1
    for which in range(len(histograms.units) // 4):
        sums = all_sums[which * histograms.stride :][: histograms.stride]
        addends = histograms.addends[4 * which * len(codes) :]
        total = load(sums, len(sums) - 4)
        for at in range(len(rows)):
            later = rows[min(at + _ROWS_AHEAD, last)]
            fetch_early(addends, 4 * later)
            fetch_early(codes, later * width)
            own_codes = codes[rows[at]]
            addend = load(addends, 4 * rows[at])
            if out:
                addend = zeros_for(sums) - addend
            total += addend
            for column in range(width):
                cell = first_cells[column] + 4 * own_codes[column]
                store(sums, cell, load(sums, cell) + addend)
        store(sums, len(sums) - 4, total)


@subroutine
def count_children(g: Growth, at: int) -> None:
    """Summarise two children that share no row. The larger takes its parent's histogram.

    Each has a histogram only if it has rows enough to gain by one.
    """
    histograms = g.histograms
    spans = g.sapling.spans
    smaller = g.sapling.nodes[at].first + g.division.by_size[0]
    larger = g.sapling.nodes[at].first + g.division.by_size[1]
    rows = rows_of(g.arena, spans[smaller])
    is_searched = spans[larger].depth < g.steps.max_depth
    hands_down = is_searched and spans[larger].size >= histograms.fewest_rows
    whole = histograms.sums[spans[at].histogram]
    before = histograms.whole_sums[: len(histograms.units)]
    after = histograms.whole_sums[len(histograms.units) :]
    read_total(histograms, whole, before)
    own = NO_HISTOGRAM
    if hands_down and len(rows) >= histograms.fewest_rows and histograms.free_count:
        own = new_histogram(histograms, rows)
        part = histograms.sums[own]
        for cell in range(0, len(whole), 4):
            store(whole, cell, load(whole, cell) - load(part, cell))
    else:
        count_rows(histograms, rows, whole, len(histograms.first_cells) if hands_down else 0, True)
    read_total(histograms, whole, after)
    for which in range(len(before)):
        before[which] -= after[which]
    take_summary(g, smaller, before)
    take_summary(g, larger, after)
    spans[smaller].histogram = own
    if hands_down:
        spans[larger].histogram = spans[at].histogram
        spans[at].histogram = NO_HISTOGRAM


@subroutine
def read_total(histograms: Histograms, sums: Ints, total: Ints) -> None:
    for which in range(len(total) // 4):
        store(total, 4 * which, load(sums, (which + 1) * histograms.stride - 4))


@subroutine
def take_summary(g: Growth, at: int, whole_sums: Array) -> None:
    """Give a node its summary from its whole sums, and note whether those have digits enough."""
    span = g.sapling.spans[at]
    summary = g.sapling.summaries[at]
    units = g.histograms.units
    span.keeps_digits = True
    for which in range(len(summary)):
        summary[which] = whole_sums[which] * units[which]
        span.keeps_digits &= has_digits(abs(summary[which]), units[which])
    span.weight = summary[0]
    span.histogram = NO_HISTOGRAM
