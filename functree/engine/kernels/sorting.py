"""Sorting a node's rows by one column, and its levels by a key.

The result is an array of *entries*. An entry is a whole number with a key in its high half and a
position in its low half. Rows of equal value have equal keys, and unknown rows the highest key.
"""

import math

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.codes import code_at, codes_of
from functree.engine.kernels.search_state import Columns, Sorter

LAST_KEY = 2**31 - 1
MOST_DIGIT_BITS = 11
_FEW = 32


@subroutine
def entry_of(key: int, position: int) -> int:
    return np.int64(key) << 32 | position  # type: ignore[return-value]


@subroutine
def key_of(entry: int) -> int:
    return entry >> 32


@subroutine
def position_of(entry: int) -> int:
    return entry & 0xFFFFFFFF


@subroutine
def bit_length(number: int) -> int:
    length = 0
    while number >> length:
        length += 1
    return length


@subroutine
def copy(source: Array, target: Array) -> None:
    """Copy an array to the start of another."""
    for at in range(len(source)):
        target[at] = source[at]


@subroutine
def sort_entries(sorter: Sorter, unsorted: Ints, entries: Ints) -> None:
    """Put entries in `entries`, in the order of their keys. `unsorted` is overwritten."""
    if len(unsorted) <= _FEW:
        # An entry's place is the number of lower ones. That leaves the processor nothing to guess.
        for entry in unsorted:
            place = 0
            for at in range(len(unsorted)):
                place += unsorted[at] < entry
            entries[place] = entry
        return
    lowest = highest = unsorted[0]
    for at in range(len(unsorted)):
        lowest = min(lowest, unsorted[at])
        highest = max(highest, unsorted[at])
    # A radix sort, from the last digit to the first. A digit has about as many values as rows.
    bits = max(1, bit_length(key_of(highest) - key_of(lowest)))
    widest = min(bit_length(len(unsorted)) + 1, MOST_DIGIT_BITS)
    digits = (bits + widest - 1) // widest
    width = (bits + digits - 1) // digits
    source, target = unsorted, entries
    for digit in range(digits):
        sort_by_digit(source, target, sorter.counts[: 1 << width], key_of(lowest), digit * width)
        source, target = target, source
    if digits % 2 == 0:
        copy(unsorted, entries)


@subroutine
def sort_by_digit(source: Ints, target: Ints, counts: Array, lowest: int, shift: int) -> None:
    """A counting sort, which keeps entries of the same digit in their order."""
    mask = len(counts) - 1
    for digit in range(len(counts)):
        counts[digit] = 0
    for at in range(len(source)):
        counts[(key_of(source[at]) - lowest) >> shift & mask] += 1
    start = 0
    for digit in range(len(counts)):
        count = counts[digit]
        counts[digit] = start
        start += count
    for at in range(len(source)):
        own = (key_of(source[at]) - lowest) >> shift & mask
        target[counts[own]] = source[at]
        counts[own] += 1


@subroutine
def merge_sort(keys: Floats, positions: Ints, spare: Ints) -> None:
    """Sort positions, or entries, by `keys[position]`. Ties stay in their order."""
    size = len(positions)
    half = 1
    while half < size:
        copy(positions, spare)
        for start in range(0, size, 2 * half):
            middle = min(start + half, size)
            end = min(middle + half, size)
            left, right = start, middle
            for at in range(start, end):
                from_right = left == middle or (
                    right < end and keys[position_of(spare[right])] < keys[position_of(spare[left])]
                )
                positions[at] = spare[right if from_right else left]
                right += from_right
                left += not from_right
        half *= 2


@subroutine
def order_of(keys: Floats, order: Ints, spare: Ints) -> None:
    """Put 0, 1, ... in `order`, sorted by their keys. Ties stay in their order."""
    for at in range(len(order)):
        order[at] = at
    merge_sort(keys, order, spare)


@subroutine
def finite_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest finite value. If there is none, the first is the greater."""
    low, high = math.inf, -math.inf
    for at in range(len(values)):
        if math.isfinite(values[at]):
            low = min(low, values[at])
            high = max(high, values[at])
    return low, high


@subroutine
def sort_floats(sorter: Sorter, values: Floats, entries: Ints) -> None:
    """Sort numbers that have no codes, given by position. The unknown ones get `LAST_KEY`.

    They are first sorted into many equal steps, and then the few in each step among themselves.
    """
    size = len(values)
    unsorted = sorter.spare[:size]
    steps = 1 << min(2 * bit_length(size), 2 * MOST_DIGIT_BITS)
    low, high = finite_range(values)
    steps_in_unit = (steps - 2) / (high - low) if low < high else 0.0
    for at in range(size):
        value = values[at]
        step = (value - low) * steps_in_unit
        if math.isnan(value):
            step = steps - 1
        elif not 0 <= step <= steps - 2:  # It is infinite, or the range is too wide or narrow.
            step = steps - 2 if value > low else 0
        unsorted[at] = entry_of(int(step), at)
    sort_entries(sorter, unsorted, entries)

    start = 0
    for end in range(1, size + 1):
        if end == size or key_of(entries[end]) != key_of(entries[start]):
            if end - start > 1 and is_out_of_order(values, entries[start:end]):
                merge_sort(values, entries[start:end], unsorted)
            start = end
    key = 0
    previous = -math.inf
    for at in range(size):
        position = position_of(entries[at])
        key += values[position] > previous
        previous = values[position]
        entries[at] = entry_of(LAST_KEY if math.isnan(previous) else key, position)


@subroutine
def is_out_of_order(values: Floats, entries: Ints) -> bool:
    """Whether any of these rows has a lower value than the one before it."""
    for at in range(1, len(entries)):
        if values[position_of(entries[at])] < values[position_of(entries[at - 1])]:
            return True
    return False


@subroutine
def sort_column(sorter: Sorter, columns: Columns, column: int, rows: Array, entries: Ints) -> None:
    """Sort some rows by their codes in a column, which are then the keys."""
    codes = codes_of(columns, column)
    shift = columns.records[column].shift
    unsorted = sorter.spare[: len(rows)]
    for at in range(len(rows)):
        unsorted[at] = entry_of(code_at(codes, shift, rows[at]), at)
    sort_entries(sorter, unsorted, entries)


@subroutine
def rank_keys(sorter: Sorter, ranks: Array) -> None:
    """Rank as many of the sorter's keys as there are `ranks`. Ties stay in their order.

    They are first rounded to twelve digits, so that the order of the rows cannot reorder keys that
    are equal.
    """
    keys = sorter.keys[: len(ranks)]
    entries = sorter.entries[: len(ranks)]
    largest = 1e-300
    for key in keys:
        largest = max(largest, abs(key))
    for at in range(len(keys)):
        keys[at] = np.rint(keys[at] / largest * 1e12)
    if len(keys) > _FEW:
        sort_floats(sorter, keys, entries)
        for rank in range(len(keys)):
            ranks[position_of(entries[rank])] = rank
        return
    for at in range(len(keys)):
        entries[at] = (np.int64(keys[at]) if abs(keys[at]) < math.inf else 0) * _FEW + at
    for at in range(len(keys)):
        rank = 0
        for other in range(len(keys)):
            rank += entries[other] < entries[at]
        ranks[at] = rank
