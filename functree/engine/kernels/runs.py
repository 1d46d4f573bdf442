"""From sorted rows to the sums of each *run*: the rows that no test of the column can part.

Every search starts from runs, whether they are equal values, levels, bins or the two sides of a
drawn cut.
"""

import math

from functree.core.common import Floats, Ints
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.records import BINNED, CLASSES, PROJECTED, Search
from functree.engine.kernels.sorting import (
    LAST_KEY,
    key_of,
    position_of,
    sort_bins,
    sort_column,
    unsigned,
)
from functree.engine.kernels.statistics import addends_of, fill_addends

_LONG_RUN = 8


@subroutine
def sum_column(s: Search) -> None:
    """Find the runs of the column in hand, from the order that the node inherited or by sorting."""
    size = len(s.rows)
    if len(s.order):
        s.in_order = s.order[s.column * s.order_stride :][:size]
        sum_runs(s, s.in_order, LAST_KEY)
        return
    s.in_order = s.entries[:size]
    if s.columns[s.column].search == BINNED:
        sum_runs(s, s.in_order, sort_bins(s, s.column, s.in_order))
    else:
        sum_runs(s, s.in_order, sort_column(s, s.column, s.in_order))


@subroutine
def sum_runs(s: Search, entries: Ints, unknown_key: int) -> None:
    """Find the runs of equal keys, and add each one up. A single run is not worth adding."""
    count = 1
    for at in range(len(entries) - 1):
        count += key_of(entries[at + 1]) != key_of(entries[at])
    s.all_runs = count
    s.runs = count - (key_of(entries[len(entries) - 1]) == unknown_key)
    if count < 2:
        return
    if count == len(entries):
        s.heads = entries
    else:
        list_heads(s, entries)
    if not s.has_addends:
        fill_addends(s)
    first_addend = 0
    if s.kind == CLASSES:
        sum_classes(s, entries)
        first_addend = s.present
    if len(entries) >= _LONG_RUN * count:
        for which in range(first_addend, s.summed, 2):
            sum_long_runs(s, which, min(which + 1, s.summed - 1), entries)
    else:
        for which in range(first_addend, s.summed):
            sum_addends(addends_of(s, which), entries, bins_of(s, which))
    note_unknown_rows(s)
    if s.missing and len(s.fractions):
        s.largest_missing = largest_fraction(s.fractions, entries, unknown_key)


@subroutine
def sum_sides(s: Search, values: Floats, cut: float) -> None:
    """Make a run of each side of a cut, given the values by position. That needs no sorting."""
    if not s.has_addends:
        fill_addends(s)
    # Sides are 0 or 1, so that products add them up and leave the processor nothing to guess.
    is_below = s.scores
    is_above = s.spare_scores
    unknown = 0
    for at in range(len(values)):
        is_below[at] = values[at] <= cut
        is_above[at] = values[at] > cut
        unknown += math.isnan(values[at])
    s.runs = 2
    s.all_runs = stride = 3 if unknown else 2
    bins = s.bins
    for at in range(s.summed * stride):
        bins[at] = 0.0
    first_addend = 0
    if s.kind == CLASSES:
        first_addend = s.present
        slots = s.slots
        weights = s.weights
        for at in range(len(values)):
            side = (values[at] > cut) + 2 * math.isnan(values[at])
            bins[unsigned(slots[at] * stride + side)] += weights[at]
    for which in range(first_addend, s.summed):
        addends = addends_of(s, which)
        below = above = 0.0
        for at in range(len(values)):
            below += addends[at] * is_below[at]
            above += addends[at] * is_above[at]
        bins[which * stride] = below
        bins[which * stride + 1] = above
    s.missing = s.largest_missing = 0.0
    if unknown:
        sum_unknown_side(s, values, first_addend)


@subroutine
def sum_unknown_side(s: Search, values: Floats, first_addend: int) -> None:
    for at in range(len(values)):
        if math.isnan(values[at]):
            s.largest_missing = max(s.largest_missing, s.fractions[at] if len(s.fractions) else 1.0)
            for which in range(first_addend, s.summed):
                bins_of(s, which)[s.runs] += addends_of(s, which)[at]
    s.missing = weight_of_run(s, s.runs)


@subroutine
def list_heads(s: Search, entries: Ints) -> None:
    heads = s.heads = s.spare_heads
    run = previous = -1
    for entry in entries:
        run += key_of(entry) != previous
        previous = key_of(entry)
        heads[unsigned(run)] = entry


@slicing
def bins_of(s: Search, which: int) -> Floats:
    """One sum of each run, the unknown rows' included."""
    return s.bins[which * s.all_runs : (which + 1) * s.all_runs]


@subroutine
def sum_classes(s: Search, entries: Ints) -> None:
    slots = s.slots
    weights = s.weights
    stride = s.all_runs
    bins = s.bins[: s.present * stride]
    for at in range(len(bins)):
        bins[at] = 0.0
    run = previous = -1
    for entry in entries:
        run += key_of(entry) != previous
        previous = key_of(entry)
        position = position_of(entry)
        bins[unsigned(slots[position] * stride + run)] += weights[position]


@subroutine
def sum_addends(addends: Floats, entries: Ints, bins: Floats) -> None:
    if len(bins) == len(entries):  # Each row is a run.
        for at in range(len(entries)):
            bins[at] = addends[position_of(entries[at])]
        return
    for at in range(len(bins)):
        bins[at] = 0.0
    run = previous = -1
    for entry in entries:
        run += key_of(entry) != previous
        previous = key_of(entry)
        bins[unsigned(run)] += addends[position_of(entry)]


@subroutine
def sum_long_runs(s: Search, one: int, other: int, entries: Ints) -> None:
    """The same for two sums, which stay in registers. That pays if a run seldom ends."""
    addends = addends_of(s, one)
    other_addends = addends_of(s, other)
    bins = bins_of(s, one)
    other_bins = bins_of(s, other)
    run = 0
    key = key_of(entries[0])
    total = other_total = 0.0
    for entry in entries:
        if key_of(entry) != key:
            bins[run] = total
            other_bins[run] = other_total
            run += 1
            key = key_of(entry)
            total = other_total = 0.0
        total += addends[position_of(entry)]
        other_total += other_addends[position_of(entry)]
    bins[run] = total
    other_bins[run] = other_total


@subroutine
def note_unknown_rows(s: Search) -> None:
    """Set what a criterion is told of the unknown rows, if they are whole."""
    has_gaps = s.all_runs > s.runs
    s.missing = weight_of_run(s, s.runs) if has_gaps else 0.0
    s.largest_missing = 1.0 if has_gaps else 0.0


@subroutine
def largest_fraction(fractions: Floats, entries: Ints, unknown_key: int) -> float:
    largest = 0.0
    at = len(entries) - 1
    while key_of(entries[at]) == unknown_key:
        largest = max(largest, fractions[position_of(entries[at])])
        at -= 1
    return largest


@subroutine
def weight_of_run(s: Search, run: int) -> float:
    weight = s.bins[run]
    if s.kind == CLASSES:
        for j in range(1, s.present):
            weight += s.bins[j * s.all_runs + run]
    return weight  # type: ignore[no-any-return]


@subroutine
def value_of_run(s: Search, run: int) -> float:
    """The value, or the level's code, that the rows of a run share."""
    position = position_of(s.heads[run])
    if s.column == PROJECTED:
        return s.projected[position]  # type: ignore[no-any-return]
    return s.values[s.starts[s.column] + s.rows[position]]  # type: ignore[no-any-return]


@subroutine
def neighbours_of(s: Search, run: int) -> tuple[float, float]:
    """The values on either side of the cut after a run, or NaN if they are not numbers."""
    if s.column != PROJECTED:
        column = s.columns[s.column]
        if column.levels:
            return math.nan, math.nan
        if column.search == BINNED:
            edge = column.first_edge + key_of(s.heads[run])
            return s.edges[0, edge], s.edges[1, edge]
    return value_of_run(s, run), value_of_run(s, run + 1)
