"""Reading and writing the codes of the columns."""

import math
from typing import Any

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.instructions import four_bytes
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.records import MOST_TALLIED, REPEATS
from functree.engine.kernels.search_state import Columns


@slicing
def codes_of(columns: Columns, column: int) -> Array:
    """The bytes from a column's first code on."""
    return columns.codes[columns.records[column].first_byte :]


@slicing
def values_of(columns: Columns, column: int) -> Floats:
    """The numbers from a column's first row on."""
    return columns.values[columns.records[column].first_value :]


@subroutine
def code_at(codes: Array, shift: int, row: int) -> int:
    """A row's code, be it of one, two or four bytes."""
    return four_bytes(codes, row << shift) & (1 << (8 << shift)) - 1  # type: ignore[no-any-return]


@subroutine
def project(columns: Columns, terms: Array, rows: Array, projected: Floats) -> None:
    """The sum of some terms for each row, added in order as `Linear` does."""
    for at in range(len(rows)):
        projected[at] = 0.0
    for term in terms:
        values = values_of(columns, term.key)
        coefficient = term.value
        for at in range(len(rows)):
            projected[at] += coefficient * values[rows[at]]


@subroutine
def shift_for(gap: int) -> int:
    """Codes up to this one take `1 << shift` bytes."""
    return (gap > 0xFF) + (gap > 0xFFFF)


@subroutine
def write_code(codes: Array, column: Any, row: int, code: int) -> None:
    first = column.first_byte + (row << column.shift)
    if column.shift == 0:
        write_bytes(codes, first, code, 1)
    elif column.shift == 1:
        write_bytes(codes, first, code, 2)
    else:
        write_bytes(codes, first, code, 4)


@subroutine
def write_bytes(codes: Array, first: int, code: int, count: int) -> None:
    """The lowest byte comes first. With a constant `count`, this compiles to one instruction."""
    for byte in range(count):
        codes[first + byte] = code >> 8 * byte & 0xFF


@entry
def code_ranks(rows: Ints, values: Floats, records: Array, codes: Array, examples: Array) -> None:
    """Code columns of numbers, given their rows and values in rising order with the gaps last."""
    for at in range(len(records)):
        rank_column(rows[at], values[at], records[at], codes, examples[records[at].first_code :])


@subroutine
def rank_column(rows: Ints, numbers: Floats, column: Any, codes: Array, examples: Array) -> None:
    """Few values get their ranks, and an example each.

    Many get their first places in the order, all of which is kept as their examples, so that a
    root need not sort.
    """
    known = distinct = 0
    for place in range(len(numbers)):
        is_known = not math.isnan(numbers[place])
        known += is_known
        distinct += is_known and starts_a_run(numbers, place)
    are_few = distinct < MOST_TALLIED
    column.gap = distinct if are_few else known
    column.has_gaps = known < len(numbers)
    column.all_differ = distinct == len(numbers)
    column.shift = shift_for(column.gap)
    code = -1
    for place in range(len(rows)):
        is_new = starts_a_run(numbers, place) and place <= known
        if are_few:
            code += is_new
            examples[code] = rows[place]
        else:
            code = place if is_new else code
            examples[place] = rows[place] + REPEATS * (not is_new)
        write_code(codes, column, rows[place], code)


@subroutine
def starts_a_run(numbers: Floats, place: int) -> bool:
    return place == 0 or numbers[place] != numbers[place - 1]


@entry
def code_levels(levels: Ints, records: Array, codes: Array) -> None:
    """Code `(columns, rows)` of levels, in which a gap is -1."""
    for at in range(len(records)):
        column = records[at]
        column.shift = shift_for(column.gap)
        for row, level in enumerate(levels[at]):
            write_code(codes, column, row, column.gap if level < 0 else level)
            column.has_gaps |= level < 0


@entry
def code_bins(values: Floats, cuts: Floats, column: Any, codes: Array, lows: Ints) -> None:
    """Code a column of numbers by its bins, of which bin b lies below cut b. `lows` is room."""
    column.shift = shift_for(column.gap)
    for start in range(0, len(values), len(lows)):
        block = values[start : start + len(lows)]
        bisect_together(block, cuts, lows)
        for at in range(len(block)):
            write_code(codes, column, start + at, column.gap if math.isnan(block[at]) else lows[at])
            column.has_gaps |= math.isnan(block[at])


@subroutine
def bisect_together(values: Floats, cuts: Floats, lows: Ints) -> None:
    """Count the cuts below each value. All take each step together, so none waits for another."""
    for at in range(len(values)):
        lows[at] = 0
    count = len(cuts)
    while count:
        half = max(count >> 1, 1)
        for at in range(len(values)):
            lows[at] += half * (cuts[lows[at] + half - 1] < values[at])
        count -= half
