"""Sorting a node's rows by one column.

The result is an array of *entries*. An entry is a whole number with a key in its high half and a
position in its low half. Rows of equal value have equal keys, and unknown rows the highest key.
Indexes are cast to unsigned in hot loops, which spares numba's test for a negative one.
"""

import math

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.records import Search

unsigned = np.uint64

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
def sort_entries(s: Search, unsorted: Ints, entries: Ints) -> None:
    """Put entries in `entries`, in the order of their keys. `unsorted` is overwritten."""
    if len(unsorted) <= _FEW:
        # An entry's place is the number of lower ones. That leaves the processor nothing to guess.
        for entry in unsorted:
            place = 0
            for at in range(len(unsorted)):
                place += unsorted[at] < entry
            entries[unsigned(place)] = entry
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
        sort_by_digit(source, target, s.counts[: 1 << width], key_of(lowest), digit * width)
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
        counts[unsigned((key_of(source[at]) - lowest) >> shift & mask)] += 1
    start = 0
    for digit in range(len(counts)):
        count = counts[digit]
        counts[digit] = start
        start += count
    for at in range(len(source)):
        own = unsigned((key_of(source[at]) - lowest) >> shift & mask)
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
def sort_floats(s: Search, values: Floats, entries: Ints) -> int:
    """Sort numbers that have no ranks, given by position. Give the key of the unknown ones.

    They are first sorted into many equal steps, and then the few in each step among themselves.
    """
    size = len(values)
    unsorted = s.spare_entries[:size]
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
    sort_entries(s, unsorted, entries)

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
    return LAST_KEY


@subroutine
def is_out_of_order(values: Floats, entries: Ints) -> bool:
    """Whether any of these rows has a lower value than the one before it."""
    for at in range(1, len(entries)):
        if values[position_of(entries[at])] < values[position_of(entries[at - 1])]:
            return True
    return False


@subroutine
def gather(values: Floats, rows: Ints, here: Floats) -> None:
    for at in range(len(rows)):
        here[at] = values[unsigned(rows[at])]


@slicing
def values_here(s: Search, column: int) -> Floats:
    """A column's values by position, in scratch space."""
    gather(s.values[s.starts[column] :], s.rows, s.projected)
    return s.projected[: len(s.rows)]


@subroutine
def sort_column(s: Search, column: int, entries: Ints) -> int:
    """Sort the node's rows by the values of a column. Give the key of the unknown ones."""
    rows = s.rows
    unsorted = s.spare_entries[: len(rows)]
    unknown = s.columns[column].levels
    if len(s.ranks):
        ranks = s.ranks[s.starts[column] :]
        unknown = s.unknown_ranks[column]
        for at in range(len(rows)):
            unsorted[at] = entry_of(ranks[unsigned(rows[at])], at)
    elif unknown:
        codes = values_here(s, column)
        for at in range(len(rows)):
            unsorted[at] = entry_of(unknown if math.isnan(codes[at]) else int(codes[at]), at)
    else:
        return sort_floats(s, values_here(s, column), entries)
    sort_entries(s, unsorted, entries)
    return unknown  # type: ignore[no-any-return]


@subroutine
def sort_bins(s: Search, column: int, entries: Ints) -> int:
    """The same by the bins of a binned column."""
    rows = s.rows
    codes = s.codes
    slot = s.columns[column].code_slot
    unsorted = s.spare_entries[: len(rows)]
    for at in range(len(rows)):
        unsorted[at] = entry_of(codes[unsigned(rows[at]), unsigned(slot)], at)
    sort_entries(s, unsorted, entries)
    return s.columns[column].edges + 1  # type: ignore[no-any-return]
