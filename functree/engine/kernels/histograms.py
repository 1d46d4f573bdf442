"""Histograms: the sums of every bin of every binned column, from one pass over a node's rows.

They serve a `Summed` target, whose rows add the same at every node. So the larger child's histogram
is its parent's less its sibling's. The sums are whole numbers, which makes that subtraction exact.
A node that has no histogram sorts its rows by their bins instead.

Growth calls `count_root`, `count_children` and `read_runs` as `deferred.py` describes.
"""

import math
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from functree.core.common import Floats, Ints
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.nodes import keeps_digits, may_be_searched, rows_of, weights_of
from functree.engine.kernels.records import NO_HISTOGRAM, Growth, Search, growth_at, search_at
from functree.engine.kernels.runs import note_unknown_rows
from functree.engine.kernels.sorting import entry_of, key_of, unsigned

_ROWS_AHEAD = 12


@subroutine
def lanes_of(s: Search) -> int:
    """The statistics of a bin are padded to a multiple of four."""
    return (s.width + 3) // 4 * 4


@intrinsic  # type: ignore[untyped-decorator]
def add_four(_: Any, sums: Any, to: Any, addends: Any, start: Any) -> Any:
    """`sums[to : to + 4] += addends[start : start + 4]`, as one instruction."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        four = ir.VectorType(ir.IntType(64), 4)

        def pointer(array: int, index: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, values[array]).data
            return builder.bitcast(builder.gep(data, [values[index]]), ir.PointerType(four))

        target = pointer(0, 1)
        source = pointer(2, 3)
        total = builder.add(builder.load(target, align=8), builder.load(source, align=8))
        builder.store(total, target, align=8)
        return context.get_dummy_value()

    return numba.void(sums, numba.int64, addends, numba.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def fetch_early(_: Any, array: Any, cell: Any) -> Any:
    """Have the processor start to load a cell. A node's rows are too scattered for it to guess."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(x) for x in (0, 3, 1)]  # To be read, soon, and as data.
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [address, *hints])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), emit


@subroutine
def make_whole_addends(s: Search, rows: Ints, weights: Floats) -> None:
    """Round the root's statistics to whole numbers, by row. `magnitudes` must be the root's."""
    numbers = s.numbers
    whole = s.whole_addends
    lanes = lanes_of(s)
    for which in range(s.width):
        unit = s.units[which] = math.ldexp(1.0, max(math.frexp(s.magnitudes[which])[1] - 62, -1000))
        units_in_one = 1 / unit
        for at in range(len(rows)):
            row = unsigned(rows[at])
            addend = weights[at] * numbers[row, which - 1] if which else weights[at]
            whole[row * unsigned(lanes) + unsigned(which)] = np.int64(
                np.rint(addend * units_in_one)
            )


@subroutine
def new_histogram(g: Growth, at: int) -> int:
    """Count a node's rows into a free histogram, and give its place."""
    if not g.free_count:
        return NO_HISTOGRAM
    g.free_count -= 1
    place = g.free_histograms[g.free_count]
    histogram = g.histograms[place]
    for cell in range(len(histogram)):
        histogram[cell] = 0
    s = g.search
    codes = s.codes
    addends = s.whole_addends
    lanes = lanes_of(s)
    rows = rows_of(g, at)
    column_length = s.bins_in_column * lanes
    for lane in range(0, lanes, 4):
        for position in range(len(rows)):
            row = rows[position]
            later = rows[min(position + _ROWS_AHEAD, len(rows) - 1)]
            fetch_early(addends, later * lanes + lane)
            fetch_early(codes, later * codes.shape[1])
            fetch_early(codes, (later + 1) * codes.shape[1] - 1)
            own_codes = codes[unsigned(row)]
            for slot in range(len(own_codes)):
                cell = slot * column_length + own_codes[slot] * lanes + lane
                add_four(histogram, cell, addends, row * lanes + lane)
    return place  # type: ignore[no-any-return]


@subroutine
def free_histogram(g: Growth, at: int) -> None:
    span = g.spans[at]
    if span.histogram != NO_HISTOGRAM:
        g.free_histograms[g.free_count] = span.histogram
        g.free_count += 1
        span.histogram = NO_HISTOGRAM


@entry
def count_root(address: int, root: int) -> None:
    """Give the root its histogram."""
    g = growth_at(address)
    span = g.spans[root]
    make_whole_addends(g.search, rows_of(g, root), weights_of(g, root))
    span.keeps_digits = keeps_digits(g.search)
    span.histogram = new_histogram(g, root)


@entry
def count_children(address: int, parent: int) -> None:
    """Give two children that share no row their histograms. The larger takes its parent's."""
    g = growth_at(address)
    smaller = g.nodes[parent].first + g.by_size[0]
    larger = g.nodes[parent].first + g.by_size[1]
    is_wanted = may_be_searched(g, smaller) or may_be_searched(g, larger)
    has_rows_to_gain = g.spans[larger].size >= g.search.bins_in_column
    if not (is_wanted and has_rows_to_gain):
        return
    place = g.spans[smaller].histogram = new_histogram(g, smaller)
    if place == NO_HISTOGRAM:
        return
    part = g.histograms[place]
    whole = g.histograms[g.spans[parent].histogram]
    for cell in range(len(whole)):
        whole[cell] -= part[cell]
    g.spans[larger].histogram = g.spans[parent].histogram
    g.spans[parent].histogram = NO_HISTOGRAM


@entry
def read_runs(address: int, column_in_hand: int) -> None:
    """Make a run of each bin of a column that has any weight."""
    s = search_at(address)
    column = s.columns[column_in_hand]
    lanes = lanes_of(s)
    histogram = s.histogram[column.code_slot * s.bins_in_column * lanes :]
    heads = s.heads = s.spare_heads
    bins = s.bins
    unknown = column.edges + 1
    count = 0
    for code in range(unknown + 1):
        heads[count] = entry_of(code, 0)
        count += histogram[code * lanes] != 0
    s.all_runs = count
    s.runs = count - (key_of(heads[count - 1]) == unknown)
    for which in range(s.width):
        unit = s.units[which]
        for run in range(count):
            whole = histogram[unsigned(key_of(heads[run]) * lanes + which)]
            bins[unsigned(which * count + run)] = whole * unit
    note_unknown_rows(s)
