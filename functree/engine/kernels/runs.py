"""Adding up the runs of one column at a node. Every search starts from them.

They are read from the node's histogram if it has one. Otherwise a column of few codes is tallied,
and one of many is taken in sorted order.
"""

import math

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.instructions import (
    as_floats,
    lane,
    load,
    lowest_bit,
    store,
    zero_unless,
    zeros_for,
)
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.addends import addends_of, extras_of, fill_addends
from functree.engine.kernels.codes import code_at, codes_of, values_of
from functree.engine.kernels.records import CLASSES, COPIES, FEW_CODES, MOST_TALLIED, PROJECTED
from functree.engine.kernels.search_state import Node, Runs, Search
from functree.engine.kernels.sorting import key_of, position_of, sort_column

_FEW_ROWS = 32


@subroutine
def sum_column(s: Search) -> None:
    """Add up the runs of the column in hand."""
    node = s.node
    runs = s.runs
    column = s.columns.records[runs.column]
    if len(node.histogram) and not node.extras:
        read_histogram(node, runs, column.first_bin, column.gap)
        return
    if not node.has_addends:
        fill_addends(node, s.outcomes)
    if column.gap < FEW_CODES and not node.adds_by_slot:
        tally_few(node, runs, codes_of(s.columns, runs.column), column.gap)
    elif column.gap < MOST_TALLIED:
        tally(s, column.gap)
    else:
        entries = s.sorter.entries[: len(node.rows)]
        if len(node.orders):
            entries = node.orders[column.order * node.order_stride :][: len(node.rows)]
        else:
            sort_column(s.sorter, s.columns, runs.column, node.rows, entries)
        if column.all_differ and not node.adds_by_slot:
            list_in_order(node, runs, entries, column.gap)
        else:
            sum_in_order(s, entries, column.gap)


@subroutine
def take_runs(runs: Runs, end: int, gap: int) -> None:
    """Make those from the top up to `end` the runs in hand."""
    runs.first = runs.top
    runs.top = end
    runs.has_gaps = runs.codes[end - 1] == gap
    runs.known = end - runs.first - runs.has_gaps
    runs.largest_missing = 1.0


@subroutine
def read_histogram(node: Node, runs: Runs, first_bin: int, gap: int) -> None:
    """Make a run of each bin that has any weight."""
    histogram = node.histogram
    sums = runs.sums
    codes = runs.codes
    units = load(node.units, 0)
    end = runs.top
    for code in range(gap + 1):  # An empty bin is overwritten, which leaves nothing to guess.
        wholes = load(histogram, 4 * (first_bin + code))
        store(sums, 4 * end, as_floats(wholes) * units)
        codes[end] = code
        end += lane(wholes, 0) != 0
    for later in range(1, node.quads):
        units = load(node.units, 4 * later)
        source = later * node.histogram_stride + 4 * first_bin
        target = later * runs.stride
        for run in range(runs.top, end):
            wholes = load(histogram, source + 4 * codes[run])
            store(sums, target + 4 * run, as_floats(wholes) * units)
    take_runs(runs, end, gap)


@subroutine
def tally(s: Search, gap: int) -> None:
    """Add each row to the sums of its code, and then collect the codes that were met.

    Each code sets a bit in one of 64 words, and that word a bit in `marked`. Reading the bits back
    gives the codes in rising order, in time that follows the rows and not the number of codes.
    """
    node = s.node
    runs = s.runs
    rows = node.rows
    codes = codes_of(s.columns, runs.column)
    shift = s.columns.records[runs.column].shift
    addends = node.addends
    sums = runs.tally
    marks = runs.marks
    places = runs.places
    adds_here = not node.adds_by_slot
    marked = 0
    for at in range(len(rows)):
        code = code_at(codes, shift, rows[at])
        places[at] = code
        marks[code >> 6] |= 1 << (code & 63)
        marked |= 1 << (code >> 6)
        if adds_here:
            store(sums, 4 * code, load(sums, 4 * code) + load(addends, 4 * at))
    if node.quads > 1:
        add_to_places(s, sums, runs.tally_stride, 1)
    take_runs(runs, collect(runs, marked, node.quads), gap)
    if runs.has_gaps and len(node.fractions):
        note_largest_missing(node, runs, gap)


@subroutine
def tally_few(node: Node, runs: Runs, codes: Array, gap: int) -> None:
    """The commonest case: codes whose bits stay in one register.

    Many rows take turns among `COPIES` of each sum, so that one seldom waits for the one before.
    """
    rows = node.rows
    tallied = runs.tally
    sums = runs.sums
    run_codes = runs.codes
    end = runs.top
    last_copy = COPIES - 1 if len(rows) > _FEW_ROWS else 0
    for which in range(node.quads):
        addends = addends_of(node, 4 * which)
        marks = 0
        for at in range(len(rows)):
            code = codes[rows[at]]
            marks |= 1 << code
            cell = 4 * (COPIES * code + (at & last_copy))
            store(tallied, cell, load(tallied, cell) + load(addends, 4 * at))
        end = runs.top
        while marks:
            met = lowest_bit(marks)
            marks &= marks - 1
            total = load(tallied, 4 * COPIES * met)
            store(tallied, 4 * COPIES * met, zeros_for(tallied))
            if last_copy:
                for copy in range(COPIES * met + 1, COPIES * met + COPIES):
                    total += load(tallied, 4 * copy)
                    store(tallied, 4 * copy, zeros_for(tallied))
            run_codes[end] = met
            store(sums, which * runs.stride + 4 * end, total)
            end += 1
    take_runs(runs, end, gap)
    if runs.has_gaps and len(node.fractions):
        for at in range(len(rows)):
            runs.places[at] = codes[rows[at]]
        note_largest_missing(node, runs, gap)


@subroutine
def collect(runs: Runs, marked: int, quads: int) -> int:
    """Move the sums of the marked codes to new runs, and give the end of those."""
    marks = runs.marks
    tallied = runs.tally
    sums = runs.sums
    codes = runs.codes
    end = runs.top
    while marked:
        word = lowest_bit(marked)
        marked &= marked - 1
        bits = marks[word]
        marks[word] = 0
        while bits:
            for _ in range(4):  # Most words then take one turn, which the processor can guess.
                codes[end] = word << 6 | lowest_bit(bits)
                end += bits != 0
                bits &= bits - 1
    for which in range(quads):
        source = which * runs.tally_stride
        target = which * runs.stride
        for run in range(runs.top, end):
            cell = source + 4 * codes[run]
            store(sums, target + 4 * run, load(tallied, cell))
            store(tallied, cell, zeros_for(tallied))
    return end


@subroutine
def sum_in_order(s: Search, entries: Ints, gap: int) -> None:
    """Add up sorted entries, whose keys are their codes."""
    node = s.node
    runs = s.runs
    addends = node.addends
    sums = runs.sums
    codes = runs.codes
    places = runs.places
    adds_here = not node.adds_by_slot
    needs_places = node.quads > 1 or len(node.fractions) > 0
    total = zeros_for(sums)
    run = runs.top - 1
    previous = -1
    for entry in entries:
        goes_on = key_of(entry) == previous
        previous = key_of(entry)
        run += not goes_on
        codes[run] = previous
        if adds_here:
            total = zero_unless(goes_on, total) + load(addends, 4 * position_of(entry))
        store(sums, 4 * run, total)
        if needs_places:
            places[position_of(entry)] = run
    take_runs(runs, run + 1, gap)
    if node.quads > 1:
        clear_runs(runs, runs.first, runs.top, 1, node.quads)
        add_to_places(s, sums, runs.stride, 1)
    if runs.has_gaps and len(node.fractions):
        note_largest_missing(node, runs, run)


@subroutine
def list_in_order(node: Node, runs: Runs, entries: Ints, gap: int) -> None:
    """The same where each row is a run of its own, and so need not wait for the row before it."""
    sums = runs.sums
    codes = runs.codes
    top = runs.top
    for which in range(node.quads):
        addends = addends_of(node, 4 * which)
        first = which * runs.stride + 4 * top
        for rank in range(len(entries)):
            codes[top + rank] = key_of(entries[rank])
            store(sums, first + 4 * rank, load(addends, 4 * position_of(entries[rank])))
    take_runs(runs, top + len(entries), gap)


@subroutine
def clear_runs(runs: Runs, first: int, end: int, first_quad: int, quads: int) -> None:
    sums = runs.sums
    for which in range(first_quad, quads):
        start = which * runs.stride
        for run in range(first, end):
            store(sums, start + 4 * run, zeros_for(sums))


@subroutine
def add_to_places(s: Search, sums: Floats, stride: int, first_quad: int) -> None:
    """Add each position to the sums at its place. Earlier quads are done, unless added by slot."""
    node = s.node
    places = s.runs.places[: len(node.rows)]
    if not node.adds_by_slot:
        for which in range(first_quad, node.quads):
            addends = addends_of(node, 4 * which)
            for at in range(len(places)):
                cell = which * stride + 4 * places[at]
                store(sums, cell, load(sums, cell) + load(addends, 4 * at))
        return
    slots = node.slots
    weights = node.weights
    for at in range(len(places)):
        sums[cell_of(stride, places[at], slots[at])] += weights[at]
    for extra in range(node.extras):
        addends = extras_of(node, extra)
        for at in range(len(places)):
            sums[cell_of(stride, places[at], node.present + extra)] += addends[4 * at]


@subroutine
def note_largest_missing(node: Node, runs: Runs, place_of_gaps: int) -> None:
    places = runs.places
    fractions = node.fractions
    largest = 0.0
    for at in range(len(fractions)):
        largest = max(largest, fractions[at] * (places[at] == place_of_gaps))
    runs.largest_missing = largest


@subroutine
def cell_of(stride: int, item: int, which: int) -> int:
    """Where one sum of one item is, among quads of this stride."""
    return (which >> 2) * stride + 4 * item + (which & 3)


@subroutine
def sum_of(runs: Runs, run: int, which: int) -> float:
    return runs.sums[cell_of(runs.stride, run, which)]  # type: ignore[no-any-return]


@subroutine
def weight_of(s: Search, run: int) -> float:
    weight = sum_of(s.runs, run, 0)
    if s.outcomes.kind == CLASSES:
        for which in range(1, s.node.present):
            weight += sum_of(s.runs, run, which)
    return weight


@subroutine
def value_of(s: Search, column: int, run: int) -> float:
    """The number that the rows of a run share."""
    code = s.runs.codes[run]
    if column == PROJECTED:
        return s.runs.projected_by_code[code]  # type: ignore[no-any-return]
    row = s.columns.examples[s.columns.records[column].first_code + code]
    return values_of(s.columns, column)[row]  # type: ignore[no-any-return]


@subroutine
def neighbours_of(s: Search, column: int, run: int) -> tuple[float, float]:
    """The values on either side of the cut after a run, or NaN if they are not numbers."""
    if column != PROJECTED:
        record = s.columns.records[column]
        if record.has_levels:
            return math.nan, math.nan
        if record.is_binned:
            edge = record.first_code + s.runs.codes[run]
            return s.columns.edges[0, edge], s.columns.edges[1, edge]
    return value_of(s, column, run), value_of(s, column, run + 1)
