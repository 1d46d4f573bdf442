"""Reading and writing the codes of the columns.

Indexes are cast to unsigned in hot loops, which spares numba's test for a negative one.
"""

import math
from typing import Any

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.instructions import four_bytes
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.search_state import Columns

unsigned = np.uint64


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
    codes[unsigned(first)] = code & 0xFF
    if column.shift:
        for byte in range(1, 1 << column.shift):
            codes[unsigned(first + byte)] = code >> 8 * byte & 0xFF


@entry
def code_ranks(
    values: Floats, in_order: Ints, records: Array, codes: Array, examples: Array
) -> None:
    """Code columns of numbers by rank, given their rows in rising order with the gaps last."""
    for at in range(len(records)):
        column = records[at]
        rows = in_order[at]
        numbers = values[column.first_value :]
        distinct = 0
        previous = math.nan
        for row in rows:
            value = numbers[unsigned(row)]
            examples[unsigned(column.first_code + distinct)] = row
            distinct += (value != previous) & (value == value)
            previous = value
        column.gap = distinct
        column.shift = shift_for(distinct)
        passed = 0
        for row in rows:
            passed += examples[unsigned(column.first_code + passed)] == row and passed < distinct
            is_known = not math.isnan(numbers[unsigned(row)])
            write_code(codes, column, row, passed - 1 if is_known else distinct)


@entry
def code_levels(levels: Ints, records: Array, codes: Array) -> None:
    """Code `(columns, rows)` of levels, in which a gap is -1."""
    for at in range(len(records)):
        column = records[at]
        column.shift = shift_for(column.gap)
        for row, level in enumerate(levels[at]):
            write_code(codes, column, row, column.gap if level < 0 else level)


@entry
def code_bins(values: Floats, cuts: Floats, column: Any, codes: Array, lows: Ints) -> None:
    """Code a column of numbers by its bins, of which bin b lies below cut b. `lows` is room."""
    column.shift = shift_for(column.gap)
    for start in range(0, len(values), len(lows)):
        # A block of rows takes each step of a bisection together, so that none waits for another.
        block = values[start : start + len(lows)]
        for at in range(len(block)):
            lows[at] = 0
        count = len(cuts)
        while count:
            half = max(count >> 1, 1)
            for at in range(len(block)):
                lows[at] += half * (cuts[unsigned(lows[at] + half - 1)] < block[at])
            count -= half
        for at in range(len(block)):
            write_code(codes, column, start + at, column.gap if math.isnan(block[at]) else lows[at])
