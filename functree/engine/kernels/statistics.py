"""What a target makes of a node's rows: their summary, and what each of them adds up.

A summary is the weight by class; for a `Mean`, the weight, the loss and the means; or the sums.
"""

import math

from functree.core.common import MORE_THAN_HALF, Floats, Ints
from functree.engine.compiler.subroutines import slicing, subroutine
from functree.engine.kernels.records import (
    CLASSES,
    DEVIANCE,
    GIVEN,
    IS_WHOLE,
    ONE,
    VALUES,
    Search,
)
from functree.engine.kernels.sorting import copy, unsigned
from functree.engine.layout import DEPTH, NODE_ROWS, STATE, WEIGHT, padded_width

subroutine(padded_width)

_ROWS_IN_CACHE = 128


@subroutine
def total_of(values: Floats) -> float:
    """A sum, in four parts that need not wait for each other."""
    first = second = third = fourth = 0.0
    for at in range(len(values) // 4):
        first += values[4 * at]
        second += values[4 * at + 1]
        third += values[4 * at + 2]
        fourth += values[4 * at + 3]
    for at in range(len(values) // 4 * 4, len(values)):
        first += values[at]
    return (first + second) + (third + fourth)


@subroutine
def summarise(s: Search, rows: Ints, weights: Floats, summary: Floats) -> float:
    """Fill in the summary of some rows, and give their weight."""
    for at in range(len(summary)):
        summary[at] = 0.0
    if s.summary_kind == CLASSES:
        classes = s.classes
        for at in range(len(rows)):
            summary[unsigned(classes[unsigned(rows[at])])] += weights[at]
        return total_of(summary)
    summary[0] = total_of(weights)
    if s.summary_kind == VALUES:
        sum_values(s, rows, weights, summary)
    elif s.summary_kind != GIVEN:
        find_means(s, rows, weights, summary)
    return summary[0]  # type: ignore[no-any-return]


@subroutine
def sum_values(s: Search, rows: Ints, weights: Floats, summary: Floats) -> None:
    """`Summed`'s sums. `magnitudes` gets the same sums without their signs."""
    numbers = s.numbers
    s.magnitudes[0] = summary[0]
    for output in range(numbers.shape[1]):
        s.magnitudes[1 + output] = 0.0
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        block = rows[start : start + _ROWS_IN_CACHE]
        own_weights = weights[start:]
        for output in range(numbers.shape[1]):
            total = magnitude = 0.0
            for at in range(len(block)):
                addend = own_weights[at] * numbers[unsigned(block[at]), unsigned(output)]
                total += addend
                magnitude += abs(addend)
            summary[1 + output] += total
            s.magnitudes[1 + output] += magnitude


@subroutine
def find_means(s: Search, rows: Ints, weights: Floats, summary: Floats) -> None:
    """`Mean`'s predictions and loss, or `Poisson`'s."""
    numbers = s.numbers
    heaviest = 0
    most = 0.0
    for at in range(len(rows)):
        if weights[at] > most:
            heaviest = at
            most = weights[at]
    for output in range(numbers.shape[1]):
        # Measured from one of the values, the mean of equal values is exactly that value.
        origin = numbers[rows[heaviest], output]
        total = 0.0
        for at in range(len(rows)):
            total += weights[at] * (numbers[unsigned(rows[at]), output] - origin)
        mean = origin + total / summary[0]
        loss = 0.0
        if s.summary_kind == DEVIANCE:
            for at in range(len(rows)):
                loss += weights[at] * deviance(numbers[unsigned(rows[at]), output], mean)
        else:
            for at in range(len(rows)):
                loss += weights[at] * (numbers[unsigned(rows[at]), output] - mean) ** 2
        summary[1] += loss
        summary[2 + output] = mean


@subroutine
def deviance(count: float, mean: float) -> float:
    return (count * math.log(count / mean) if count > 0 else 0.0) - count + mean


@subroutine
def is_uniform(s: Search, rows: Ints, summary: Floats) -> bool:
    """Whether the rows all have the same outcome."""
    if s.summary_kind == CLASSES:
        present = 0
        for count in summary:
            present += count > 0
        return present < 2
    numbers = s.numbers
    for at in range(1, len(rows)):
        for output in range(numbers.shape[1]):
            if numbers[rows[at], output] != numbers[rows[0], output]:
                return False
    return True


@slicing
def parent_sums(s: Search) -> Floats:
    """Where the totals have the sums of all the node's rows."""
    return s.totals[STATE + len(s.state) :]


@subroutine
def start_search(s: Search) -> None:
    """Fill in the totals that belong to the node, and as much else as they need."""
    s.totals[WEIGHT] = s.weight
    s.totals[DEPTH] = s.depth
    s.totals[NODE_ROWS] = len(s.rows)
    copy(s.state, s.totals[STATE:])
    s.present = number_classes(s) if s.kind == CLASSES else s.width
    s.summed = s.present + len(s.extras)
    s.has_addends = False
    if s.kind == VALUES:  # A node that has a histogram may never need its addends.
        copy(s.summary, parent_sums(s))
    elif s.kind != CLASSES:
        fill_addends(s)
        size = len(s.rows)
        for j in range(s.width):
            parent_sums(s)[j] = total_of(s.addends[j * size : (j + 1) * size])


@subroutine
def number_classes(s: Search) -> int:
    """Give each class a statistic, and say how many there are.

    Where absent classes do not matter they are left out, so the work follows those present.
    """
    parent = parent_sums(s)
    present = 0
    for code in range(s.width):
        parent[code] = 0.0
        s.places[code] = present
        if s.summary[code] or not s.ignores_absent:
            parent[present] = s.summary[code]
            present += 1
    classes = s.classes
    rows = s.rows
    slots = s.slots
    places = s.places
    for at in range(len(rows)):
        slots[at] = places[unsigned(classes[unsigned(rows[at])])]
    return padded_width(present, s.width)


@slicing
def addends_of(s: Search, which: int) -> Floats:
    """What each position adds to one sum. Classes have no addends, so their extras come first."""
    start = (which - s.present if s.kind == CLASSES else which) * len(s.rows)
    return s.addends[start : start + len(s.rows)]


@subroutine
def fill_addends(s: Search) -> None:
    """Each row's statistics, as its target gives them, and its extras."""
    if s.kind == GIVEN:
        for j in range(s.width):
            copy(s.given[j], addends_of(s, j))
    elif s.kind == VALUES:
        fill_values(s)
    elif s.kind != CLASSES:
        fill_moments(s)
    for extra in range(len(s.extras)):
        fill_extra(s, extra, addends_of(s, s.present + extra))
    s.has_addends = True


@subroutine
def fill_values(s: Search) -> None:
    rows = s.rows
    weights = s.weights
    numbers = s.numbers
    copy(weights, addends_of(s, 0))
    for output in range(numbers.shape[1]):
        addends = addends_of(s, 1 + output)
        for at in range(len(rows)):
            addends[at] = weights[at] * numbers[unsigned(rows[at]), output]


@subroutine
def fill_moments(s: Search) -> None:
    rows = s.rows
    weights = s.weights
    numbers = s.numbers
    stretch = stretch_of(s)
    copy(weights, addends_of(s, 0))
    for output in range(numbers.shape[1]):
        mean = s.summary[2 + output]
        firsts = addends_of(s, 1 + 2 * output)
        seconds = addends_of(s, 2 + 2 * output)
        for at in range(len(rows)):
            z = (numbers[unsigned(rows[at]), output] - mean) * stretch
            firsts[at] = weights[at] * z
            seconds[at] = weights[at] * z * z


@subroutine
def stretch_of(s: Search) -> float:
    """What `Mean.statistics` multiplies deviations by, where their squares would underflow."""
    if s.summary_kind != DEVIANCE and s.summary[1] >= 1e-200 * s.summary[0]:
        return 1.0
    spread = 0.0
    for row in s.rows:
        for output in range(s.numbers.shape[1]):
            spread = max(spread, abs(s.numbers[row, output] - s.summary[2 + output]))
        if spread >= 1e-100:
            return 1.0
    return 1e-100 / spread if spread else 1.0


@subroutine
def fill_extra(s: Search, extra: int, addends: Floats) -> None:
    kind = s.extras[extra]
    if kind == ONE or (kind == IS_WHOLE and not len(s.fractions)):
        for at in range(len(addends)):
            addends[at] = 1.0
    elif kind == IS_WHOLE:
        for at in range(len(addends)):
            addends[at] = s.fractions[at] > MORE_THAN_HALF
    else:
        rows = s.rows
        weights = s.weights
        values = s.extra_values[extra]
        for at in range(len(addends)):
            addends[at] = weights[at] * values[unsigned(rows[at])]
