"""The best test of one column: `thresholds`, `ordinal_cuts`, `subsets` and `multiway`."""

import math

import numpy as np

from functree.core.common import TOLERANCE, Array, Floats, Ints
from functree.core.order import Ranking
from functree.engine.kernels.jit import call_loop, inlined, kernel
from functree.engine.kernels.sums import (
    Rows,
    lay_cuts,
    lay_divisions,
    lay_prefixes,
    sum_beyond_blocks,
    value_of_runs,
    weight_in,
)
from functree.engine.records import (
    EXTRAS,
    MISSING,
    PARENT,
    READS_NEIGHBOURS,
    VALUES,
    WEIGHT,
    Plan,
    Scratch,
    Sheet,
    cuts_in_block,
)

NONE, FAULT = -1, -2  # In place of a choice: all are vetoed; a score is NaN or +inf.
MOST_ORDERS = 10


@inlined
def stride_for(count: int) -> int:
    """Room for the loop's last lanes. An odd multiple of 8 keeps rows apart in the cache."""
    return (count + 8) // 8 * 8 | 8


@inlined
def score(sheet: Sheet, loop: int, stride: int, count: int) -> float:
    """Score the candidates in the cells, and give the size against which they tie."""
    scale = call_loop(loop, sheet.cells, stride, sheet.totals, count, sheet.scores)
    return completed_scale(scale, sheet.scores, count)


@inlined
def completed_scale(scale: float, scores: Floats, count: int) -> float:
    """The size of a loop's scale, or else of the largest score."""
    if math.isnan(scale):  # The criterion declares none.
        scale = 0.0
        for at in range(count):
            if scores[at] > -math.inf:
                scale = max(scale, abs(scores[at]))
    return abs(scale)


@inlined
def first_best(scores: Floats, count: int, scale: float) -> tuple[int, float]:
    """The first score that ties with the highest, and the least score that would."""
    highest, sound = -math.inf, True
    for at in range(count):
        highest, sound = max(highest, scores[at]), sound & (scores[at] < math.inf)
    if not sound:
        return FAULT, 0.0
    enough = highest - TOLERANCE * scale
    for at in range(count if highest > -math.inf else 0):
        if scores[at] >= enough:
            return at, enough
    return NONE, 0.0


@inlined
def score_cuts(
    sheet: Sheet, node: Rows, loop: int, entries: Ranking, column: Floats, runs: int
) -> float:
    """Score the cuts between the runs of these known entries, and give the scale.

    They go a block at a time, so that the cells stay in the processor's cache.
    """
    block, scale = cuts_in_block(node.width), 0.0
    stride = stride_for(min(block, runs))
    if runs - 1 > block:
        sum_beyond_blocks(sheet, node, runs, block)
    if node.reads & READS_NEIGHBOURS:
        value_of_runs(entries, node.rows, column, sheet.values)
    which = 0
    while which * block < runs - 1:
        count, first = lay_cuts(sheet, node, runs, which, block, stride), which * block
        low = 2 * (node.width + EXTRAS) * stride
        for at in range(count if node.reads & READS_NEIGHBOURS else 0):
            sheet.cells[low + at] = sheet.values[first + at]
            sheet.cells[low + stride + at] = sheet.values[first + at + 1]
        scale = call_loop(loop, sheet.cells, stride, sheet.totals, count, sheet.scores[first:])
        which += 1
    return completed_scale(scale, sheet.scores, runs - 1)


@kernel
def sort_by(keys: Floats, order: Ints) -> None:
    """Shell's sort of 0, 1, ... by their keys, with ties left in order."""
    for at in range(len(order)):
        order[at] = at
    gap = len(order)
    while gap > 1:
        gap = gap // 3 | 1
        for start in range(gap, len(order)):
            moved, at = order[start], start
            while at >= gap and (keys[order[at - gap]], order[at - gap]) > (keys[moved], moved):
                order[at], at = order[at - gap], at - gap
            order[at] = moved


@kernel
def to_twelve_digits(keys: Floats) -> None:
    """Round, so that the order of the rows cannot reorder keys that are equal."""
    largest = 1e-300
    for key in keys:
        largest = max(largest, abs(key))
    for at in range(len(keys)):
        keys[at] = np.rint(keys[at] / largest * 1e12)


@kernel
def heaviest_statistics(sheet: Sheet, node: Rows, keys: Floats, order: Ints) -> int:
    """List the ten statistics that are the largest in size here, and say how many are not 0."""
    for j in range(node.width):
        keys[j] = -sheet.totals[PARENT + j] if node.by_class else 0.0
        for row in range(0 if node.by_class else len(node.rows)):
            keys[j] -= abs(sheet.addends[j * len(node.rows) + row])
    to_twelve_digits(keys[: node.width])
    sort_by(keys, order[: node.width])
    for rank in range(MOST_ORDERS, node.width):
        keys[order[rank]] = 0.0
    count = 0
    for j in range(node.width):
        order[count] = j
        count += keys[j] != 0
    return count


@inlined
def order_by_means(sheet: Sheet, node: Rows, scratch: Scratch, runs: int, plain: bool) -> int:
    """Sort the runs by the mean of one statistic, or of each of the heaviest. Say by how many."""
    keys, chosen = scratch.keys[:runs], scratch.orders[MOST_ORDERS * runs :]
    count = chosen[0] = 1
    if not plain:
        count = heaviest_statistics(sheet, node, scratch.keys, chosen)
    for which in range(count):
        for run in range(runs):
            weight = weight_in(sheet.bins, node, run, runs)
            keys[run] = sheet.bins[chosen[which] * runs + run] / weight
        to_twelve_digits(keys)
        sort_by(keys, scratch.orders[which * runs : (which + 1) * runs])
    return count


@kernel
def earliest_prefix(scores: Floats, enough: float, orders: Ints, sides: Array, trial: Array) -> int:
    """Settle a tie as if every division had been tried. `sides` gets each run's branch."""
    runs, choice, tied = len(sides), NONE, 0
    for candidate in range(len(scores)):
        if scores[candidate] >= enough and tied < 64:
            tied += 1
            start, last = candidate // (runs - 1) * runs, candidate % (runs - 1)
            for rank in range(runs):
                trial[orders[start + rank]] = rank <= last
            flip, run = trial[0], runs - 1
            while run and trial[run] ^ flip == sides[run]:
                run -= 1
            if choice == NONE or trial[run] ^ flip > sides[run]:
                choice = candidate
                for run in range(runs):
                    sides[run] = trial[run] ^ flip
    return choice


@kernel
def best_subset(
    sheet: Sheet, node: Rows, scratch: Scratch, plan: Plan, loop: int, sides: Array, divided: bool
) -> tuple[int, float]:
    """Divide the runs in two, as `subsets` does. Give the choice and the scale."""
    runs = len(sides)
    plain = plan.width == (2 if node.by_class else 3) and plan.kind != VALUES
    if runs > plan.max_levels or (plain and plan.convex and runs > 2):
        orders = scratch.orders[: runs * order_by_means(sheet, node, scratch, runs, plain)]
        count = len(orders) // runs * (runs - 1)
        stride = stride_for(count)
        lay_prefixes(sheet, node, orders, runs, stride)
        scale = score(sheet, loop, stride, count)
        choice, enough = first_best(sheet.scores, count, scale)
        vetoed = False
        for at in range(count):
            vetoed |= sheet.scores[at] == -math.inf
        if choice == FAULT or runs > plan.max_levels or not (divided and vetoed):
            if choice >= 0:
                trial = scratch.sides[len(scratch.sides) - runs :]
                choice = earliest_prefix(sheet.scores[:count], enough, orders, sides, trial)
            return choice, scale
    count = (1 << (runs - 1)) - 1
    stride = stride_for(count + 1)
    lay_divisions(sheet, node, runs, stride)
    scale = score(sheet, loop, stride, count)
    choice, _ = first_best(sheet.scores, count, scale)
    for run in range(runs):
        sides[run] = 1 - ((2 * choice + 1) >> run & 1)
    return choice, scale


@kernel
def split_information(sheet: Sheet, node: Rows, runs: int, branch_of_run: Array, cut: int) -> float:
    """The entropy of the branches' weights, with the missing weight as one more.

    The test is the cut after run `cut`; or else `branch_of_run`; or, if that is empty, multiway.
    """
    total = sheet.totals[WEIGHT]
    bits, first, second = surprise(sheet.totals[MISSING] / total), 0.0, 0.0
    for run in range(runs):
        weight = weight_in(sheet.bins, node, run, runs)
        if cut < 0 and not len(branch_of_run):
            bits += surprise(weight / total)
        elif run <= cut or (cut < 0 and not branch_of_run[run]):
            first += weight
        else:
            second += weight
    return bits + surprise(first / total) + surprise(second / total)


@inlined
def surprise(share: float) -> float:
    """One term of an entropy."""
    return -share * math.log2(share) if share > 0 else 0.0
