"""From a sorted column to the sums of each candidate's branches.

`bins[j * runs + r]` is statistic j of the r-th run of equal values. `cells[(b * rows + j) * stride
+ c]` is statistic j in branch b of candidate c, where `rows` is the width plus the extras.
Sums are only ever added up, never subtracted, so an absent class is exactly 0 and a light row keeps
its digits. Indices are unsigned in hot loops, which spares numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from functree.core.common import MORE_THAN_HALF, Array, Floats, Ints
from functree.core.order import NEW_VALUE, UNKNOWN, Ranking
from functree.engine.kernels.jit import inlined, kernel
from functree.engine.records import (
    EXTRAS,
    LARGEST_MISSING,
    MISSING,
    READS_ROWS,
    READS_WHOLE_ROWS,
    Sheet,
)

unsigned = np.uint64


class Rows(NamedTuple):
    """One node's rows, how many statistics they have there, and which extras the loop reads."""

    rows: Array
    weights: Floats
    fractions: Floats
    by_class: bool
    width: int
    reads: int


@inlined
def count_runs(entries: Ranking) -> tuple[int, int]:
    """How many different known values a column has at a node, and how many known rows."""
    runs = unknown = np.uint32(0)
    for at in range(len(entries)):
        runs = np.uint32(runs + (entries[at] & NEW_VALUE))
        unknown = np.uint32(unknown + (entries[at] & UNKNOWN))
    return np.int64(runs) - (unknown > 0), len(entries) - np.int64(unknown) // UNKNOWN  # type: ignore[return-value]


@inlined
def summed(node: Rows) -> int:
    """How many rows of the bins are wanted: the statistics, and the extras if one is read."""
    return node.width + (EXTRAS if node.reads & (READS_ROWS | READS_WHOLE_ROWS) else 0)


@inlined
def sum_runs(sheet: Sheet, node: Rows, entries: Ranking, runs: int, known: int) -> None:
    """Fill the bins from the known rows, and the totals from the unknown ones."""
    bins, stride, width = sheet.bins, unsigned(runs), unsigned(node.width)
    distinct = runs == known and not node.by_class  # Then a bin is just a copy of its row.
    for at in range(unsigned(node.width * runs if distinct else 0), unsigned(summed(node) * runs)):
        bins[at] = 0.0
    if node.by_class:
        run, in_order = unsigned(-1), sheet.slots[len(entries) :]
        for at in range(known):  # In a loop of their own, these reads need not wait for writes.
            in_order[at] = sheet.slots[entries[at] >> 2]
        for at in range(known):
            row, run = unsigned(entries[at] >> 2), run + unsigned(entries[at] & NEW_VALUE)
            bins[in_order[at] * stride + run] += node.weights[row]
    for j in range(0 if node.by_class else node.width):
        addends, run = sheet.addends[j * len(entries) :], unsigned(j * runs - 1)
        if distinct:
            for at in range(known):
                bins[unsigned(j * runs + at)] = addends[entries[at] >> 2]
            continue
        for at in range(known):
            run += unsigned(entries[at] & NEW_VALUE)
            bins[run] += addends[entries[at] >> 2]
    if summed(node) > node.width:
        run = width * stride + unsigned(-1)
        for at in range(known):
            row, run = unsigned(entries[at] >> 2), run + unsigned(entries[at] & NEW_VALUE)
            bins[run] += 1.0
            bins[run + stride] += node.fractions[row] > MORE_THAN_HALF
    missing = largest = 0.0
    for at in range(known, len(entries)):
        row = unsigned(entries[at] >> 2)
        missing, largest = missing + node.weights[row], max(largest, node.fractions[row])
    sheet.totals[MISSING], sheet.totals[LARGEST_MISSING] = missing, largest


@kernel
def value_of_runs(entries: Ranking, rows: Array, column: Floats, values: Floats) -> None:
    """The value of each run of these known entries."""
    run = 0
    for entry in entries:
        if entry & NEW_VALUE:
            values[run] = column[rows[entry >> 2]]
            run += 1


@kernel
def sum_beyond_blocks(sheet: Sheet, node: Rows, runs: int, block: int) -> None:
    """For each block of cuts but the last, sum the runs that lie beyond those next to it."""
    rows = node.width + EXTRAS
    for j in range(summed(node)):
        total, end = 0.0, runs
        for which in range((runs - 2) // block, 0, -1):
            bins, end = sheet.bins[j * runs + which * block + 1 : j * runs + end], which * block + 1
            a = b = c = d = 0.0  # Four sums at a time need not wait for each other.
            for at in range(len(bins) // 4):
                a, b = a + bins[4 * at], b + bins[4 * at + 1]
                c, d = c + bins[4 * at + 2], d + bins[4 * at + 3]
            for at in range(len(bins) // 4 * 4, len(bins)):
                a += bins[at]
            total += a + b + c + d
            sheet.carried[which * rows + j] = total


@inlined
def lay_cuts(sheet: Sheet, node: Rows, runs: int, which: int, block: int, stride: int) -> int:
    """A candidate after each run of one block. Each side is summed from its own end.

    `carried` has first the sums of the earlier blocks, and then those of `sum_beyond_blocks`.
    """
    bins, cells, carried, rows = sheet.bins, sheet.cells, sheet.carried, node.width + EXTRAS
    first = which * block
    count = min(block, runs - 1 - first)
    beyond = (which + 1) * rows if first + count < runs - 1 else 0
    # Two statistics at a time, since each running sum must wait for its own last addition.
    for j in range(0, summed(node), 2):
        k = min(j + 1, summed(node) - 1)
        low, high = unsigned(j * runs + first), unsigned(j * runs + first + count)
        left, right = unsigned(j * stride), unsigned((rows + j) * stride + count - 1)
        next_bins, next_cells = unsigned((k - j) * runs), unsigned((k - j) * stride)
        below_j, below_k = (carried[j], carried[k]) if which else (0.0, 0.0)
        above_j, above_k = (carried[beyond + j], carried[beyond + k]) if beyond else (0.0, 0.0)
        for at in range(unsigned(count)):
            below_j, below_k = below_j + bins[low + at], below_k + bins[low + at + next_bins]
            above_j, above_k = above_j + bins[high - at], above_k + bins[high - at + next_bins]
            cells[left + at], cells[left + at + next_cells] = below_j, below_k
            cells[right - at], cells[right - at + next_cells] = above_j, above_k
        carried[j], carried[k] = below_j, below_k
    return count


@inlined
def lay_prefixes(sheet: Sheet, node: Rows, orders: Ints, runs: int, stride: int) -> None:
    """A candidate for each prefix of each order of the runs. Run 0 is in the first branch."""
    apart = (node.width + EXTRAS) * stride
    for which in range(len(orders) // runs):
        order = orders[which * runs : (which + 1) * runs]
        first = 0
        while order[first]:
            first += 1
        for j in range(summed(node)):
            bins, start = sheet.bins[j * runs :], j * stride + which * (runs - 1)
            below = above = 0.0
            for at in range(runs - 1):
                back = runs - 2 - at
                below, above = below + bins[order[at]], above + bins[order[back + 1]]
                sheet.cells[start + at + apart * (at < first)] = below
                sheet.cells[start + back + apart * (back >= first)] = above


@inlined
def lay_divisions(sheet: Sheet, node: Rows, runs: int, stride: int) -> None:
    """Every division of the runs in two. The bits of its number say which runs join run 0."""
    count = (1 << (runs - 1)) - 1
    for j in range(summed(node)):
        bins, left = sheet.bins[j * runs :], sheet.cells[j * stride :]
        right = sheet.cells[(node.width + EXTRAS + j) * stride :]
        # Each run doubles the list of subsets. A subset's complement is as far from the end.
        left[0] = 0.0
        for run in range(1, runs):
            half = unsigned(1 << (run - 1))
            for at in range(half):
                left[half + at] = left[at] + bins[run]
        for at in range(count):
            right[at] = left[unsigned(count - at)]
        for at in range(count):
            left[at] += bins[0]


@inlined
def lay_levels(sheet: Sheet, node: Rows, codes: Floats, runs: int, levels: int) -> None:
    """One candidate, with a branch for each level. Its stride is 1."""
    rows = node.width + EXTRAS
    for at in range(levels * rows):
        sheet.cells[at] = 0.0
    for j in range(summed(node)):
        for run in range(runs):
            sheet.cells[int(codes[run]) * rows + j] = sheet.bins[j * runs + run]


@inlined
def weight_in(sums: Floats, node: Rows, start: int, stride: int) -> float:
    """The weight of one bin or branch, whose statistics are `stride` apart."""
    weight = sums[start]
    for j in range(1, node.width if node.by_class else 1):
        weight += sums[start + j * stride]
    return weight  # type: ignore[no-any-return]
