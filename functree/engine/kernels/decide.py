"""What happens at one node, as in `growth/decide.py`."""

import math
from typing import Any

from functree.core.common import TOLERANCE, Array, Floats, Ints
from functree.core.hashing import mix
from functree.core.order import NEW_VALUE, UNKNOWN, Ranking
from functree.engine.kernels.columns import (
    FAULT,
    best_subset,
    first_best,
    score,
    score_cuts,
    split_information,
)
from functree.engine.kernels.jit import inlined, kernel
from functree.engine.kernels.sums import Rows, count_runs, lay_levels, sum_runs, value_of_runs
from functree.engine.records import (
    CLASSES,
    CONTINUOUS,
    CUTS,
    DEPTH,
    DONE,
    GAVE_UP,
    MOMENTS,
    MULTIWAY,
    NEEDS_LEVELS,
    NEEDS_LOOP,
    NODE_ROWS,
    PARENT,
    SKIP,
    SUBSETS,
    WEIGHT,
    Arena,
    Data,
    Grown,
    Plan,
    Scratch,
    Sheet,
    padded_width,
)
from functree.parts.splitters.axis.sweep import margin_between, midpoint


@kernel
def number_classes(counts: Floats, compacts: bool, places: Ints, totals: Floats) -> int:
    """Give each class a statistic, and say how many there are.

    Where absent classes do not matter they are left out, so the work follows those present.
    """
    present = 0
    for code in range(len(counts)):
        places[code], totals[PARENT + code] = present, 0.0
        if counts[code] or not compacts:
            totals[PARENT + present] = counts[code]
            present += 1
    return padded_width(present, len(counts))


@inlined
def fill_addends(sheet: Sheet, node: Rows, numbers: Floats, summary: Floats, kind: int) -> None:
    """Each row's statistics, as `Mean` or `Summed` gives them, and their totals."""
    outputs, width, stretch = numbers.shape[1], node.width, 1.0
    if kind == MOMENTS and summary[1] < 1e-200 * summary[0]:  # The squares might underflow.
        spread = 0.0
        for row in node.rows:
            for j in range(outputs):
                spread = max(spread, abs(numbers[row, j] - summary[2 + j]))
        stretch = 1e-100 / spread if 0 < spread < 1e-100 else 1.0
    size, addends, totals = len(node.rows), sheet.addends, sheet.totals[PARENT:]
    for at in range(size):
        addends[at] = node.weights[at]
    for j in range(outputs):
        own = addends[(1 + j * (2 if kind == MOMENTS else 1)) * size :]
        for at in range(size):
            y, weight = numbers[node.rows[at], j], node.weights[at]
            if kind == MOMENTS:
                z = (y - summary[2 + j]) * stretch
                own[at], own[size + at] = weight * z, weight * z * z
            else:
                own[at] = weight * y
    for j in range(width):
        total = 0.0
        for addend in addends[j * size : (j + 1) * size]:
            total += addend
        totals[j] = total


@inlined
def varies(entries: Ranking) -> bool:
    """Whether a column has two different known values."""
    for at in range(1, len(entries)):
        if entries[at] & NEW_VALUE:
            return not entries[at] & UNKNOWN
    return False


@kernel
def draw(order: Ranking, span: Any, count: int, deck: Ints, offers: Array) -> None:
    """Mark the features that the splitter sees, as `Draw.choose` does. A count of 0 means all."""
    width = len(offers)
    for at in range(width):
        deck[at], offers[at].drawn, offers[at].score = at, count == 0, -math.inf
    for at in range(width):
        if count == 0:
            break
        other = at + mix(span.key ^ 0x5BD1E995, at) % (width - at)
        deck[at], deck[other] = deck[other], deck[at]
        if varies(order[deck[at], span.start : span.start + span.size]):
            offers[deck[at]].drawn = True
            count -= 1


@kernel
def select(offers: Array, scale: float, by_ratio: bool, ranks: Floats) -> int:
    """The winning column under `best` or `best_ratio`, or a negative number if there is none."""
    total, count = 0.0, 0
    for column in range(len(offers)):
        ranks[column] = offers[column].score
        if ranks[column] > -math.inf:
            total, count = total + ranks[column], count + 1
    for column in range(len(offers) if by_ratio and count else 0):
        gain, bits = ranks[column], offers[column].information
        if gain < total / count - TOLERANCE * scale:
            ranks[column] = -math.inf
        else:
            ranks[column] = gain / bits if abs(gain) > TOLERANCE * scale and bits else 0.0
    return first_best(ranks, len(offers), scale)[0]


@kernel
def write_cut(
    node: Any, entries: Ranking, rows: Array, column: Floats, cut: int, ordinal: bool
) -> None:
    """Make a node's test the cut after one run."""
    at = 0
    while cut >= 0:
        at += 1
        cut -= entries[at] & NEW_VALUE
    low, high = column[rows[entries[at - 1] >> 2]], column[rows[entries[at] >> 2]]
    node.cut = (low + high) // 2 if ordinal else midpoint(low, high)
    node.margin = margin_between(low, high)


@inlined
def decide(
    at: int,
    plan: Plan,
    data: Data,
    arena: Arena,
    grown: Grown,
    sheet: Sheet,
    scratch: Scratch,
    loops: Ints,
) -> int:
    """Search node `at`, and write its winning test, if it has one. Give a status."""
    record, span, summary, state = (
        grown.nodes[at],
        grown.spans[at],
        grown.summaries[at],
        grown.state[0],
    )
    start, end, totals, offers = span.start, span.start + span.size, sheet.totals, scratch.offers
    rows, width = arena.rows[start:end], plan.width
    if plan.kind == CLASSES:
        width = number_classes(summary, plan.compacts, scratch.orders, totals)
        for row in range(span.size):
            sheet.slots[row] = scratch.orders[data.codes[rows[row]]]
    weights, fractions = arena.weights[start:end], arena.fractions[start:end]
    node = Rows(rows, weights, fractions, plan.kind == CLASSES, width, plan.reads)
    if plan.kind != CLASSES:
        fill_addends(sheet, node, data.numbers, summary, plan.kind)
    totals[WEIGHT], totals[DEPTH], totals[NODE_ROWS] = record.weight, span.depth, span.size
    own_loops = loops[width]
    draw(arena.order, span, plan.drawn, scratch.deck, offers)

    span.scale = 0.0
    for column in range(len(offers)):
        feature, entries = data.features[column], arena.order[column, start:end]
        if feature.search == SKIP or not offers[column].drawn:
            continue
        runs, known = count_runs(entries)
        if runs < 2:
            continue
        branches, values = (
            feature.levels if feature.search == MULTIWAY else 2,
            data.values[feature.slot],
        )
        loop = own_loops[branches]
        if not loop:
            state.wanted, state.wanted_branches = width, branches
            return NEEDS_LOOP
        totals[CONTINUOUS] = feature.levels == 0
        sum_runs(sheet, node, entries, runs, known)
        cut, sides = -1, scratch.sides[:0]
        if feature.search == CUTS:
            scale = score_cuts(sheet, node, loop, entries[:known], values, runs)
            cut = choice = first_best(sheet.scores, runs - 1, scale)[0]
        elif feature.search == SUBSETS:
            sides = scratch.sides[feature.sides : feature.sides + runs]
            choice, scale = best_subset(sheet, node, scratch, plan, loop, sides, span.divided != 0)
        else:
            value_of_runs(entries[:known], rows, values, sheet.values)
            lay_levels(sheet, node, sheet.values, runs, branches)
            scale = score(sheet, loop, 1, 1)
            choice = first_best(sheet.scores, 1, scale)[0]
        if choice == FAULT:
            return GAVE_UP
        if choice >= 0:
            offers[column].score, offers[column].choice = sheet.scores[choice], choice
            span.scale = max(span.scale, scale)
            if plan.by_ratio:
                offers[column].information = split_information(sheet, node, runs, sides, cut)

    column = select(offers, span.scale, plan.by_ratio, scratch.keys)
    if column >= 0 and offers[column].score > plan.min_gain + TOLERANCE * span.scale:
        if state.levels + data.features[column].levels > len(grown.levels):
            state.wanted = state.levels + data.features[column].levels
            return NEEDS_LEVELS
        write_test(record, column, arena.order[column, start:end], rows, data, grown, scratch)
    span.decided = True
    return DONE


@inlined
def write_test(
    node: Any,
    column: int,
    entries: Ranking,
    rows: Array,
    data: Data,
    grown: Grown,
    scratch: Scratch,
) -> None:
    """Make a node's test the one that a column offered."""
    feature, offer, state = data.features[column], scratch.offers[column], grown.state[0]
    node.column, node.score, node.levels = column, offer.score, state.levels
    values = data.values[feature.slot]
    if feature.search == CUTS:
        write_cut(node, entries, rows, values, offer.choice, feature.levels > 0)
    elif feature.search == SUBSETS:
        node.level_count, known = count_runs(entries)
        value_of_runs(entries[:known], rows, values, scratch.keys)
    else:
        node.level_count = feature.levels
    for at in range(node.level_count):
        pair = grown.levels[state.levels + at]
        if feature.search == SUBSETS:
            pair[0], pair[1] = scratch.keys[at], scratch.sides[feature.sides + at]
        else:
            pair[0] = pair[1] = at
    state.levels += node.level_count
