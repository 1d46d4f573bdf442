"""What a target makes of a node's rows.

A summary is the weight by class; for a `Mean`, the weight, the loss and the means; or the sums.
"""

import math

from functree.core.common import Array, Floats, Ints
from functree.engine.compiler.instructions import in_lane, lane, load, unsigned_floats, zeros_for
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.addends import ROWS_IN_CACHE, fill_values
from functree.engine.kernels.choices import first_from, highest_of
from functree.engine.kernels.records import CLASSES, DEVIANCE, GIVEN, VALUES
from functree.engine.kernels.search_state import Outcomes, Search


@subroutine
def total_of(values: Floats) -> float:
    """A sum, in four parts that need not wait for each other."""
    parts = zeros_for(values)
    in_quads = len(values) & ~3
    for at in range(0, in_quads, 4):
        parts += load(values, at)
    total = (lane(parts, 0) + lane(parts, 1)) + (lane(parts, 2) + lane(parts, 3))
    for at in range(in_quads, len(values)):
        total += values[at]
    return total  # type: ignore[no-any-return]


@subroutine
def summarise(
    s: Search, rows: Array, weights: Floats, summary: Floats, magnitudes: Floats
) -> float:
    """Fill in the summary of some rows, and give their weight.

    Under a `Summed` target, `magnitudes` gets the same sums without their signs.
    """
    outcomes = s.outcomes
    for at in range(len(summary)):
        summary[at] = 0.0
    if outcomes.summary_kind == CLASSES:
        sum_classes(outcomes.classes, rows, weights, summary)
        return total_of(summary)
    if outcomes.summary_kind == VALUES:
        sum_values(outcomes, rows, weights, s.node.addends, summary, magnitudes)
        return summary[0]  # type: ignore[no-any-return]
    summary[0] = total_of(weights)
    if outcomes.summary_kind != GIVEN:
        find_means(outcomes, rows, weights, summary)
    return summary[0]  # type: ignore[no-any-return]


@subroutine
def sum_classes(classes: Ints, rows: Array, weights: Floats, summary: Floats) -> None:
    """The sums of a few classes stay in a register, so a row need not wait for the last one."""
    if len(summary) > 4:
        for at in range(len(rows)):
            summary[classes[rows[at]]] += weights[at]
        return
    total = zeros_for(summary)
    for at in range(len(rows)):
        total += in_lane(classes[rows[at]], weights[at])
    for code in range(len(summary)):
        summary[code] = lane(total, code)


@subroutine
def sum_values(
    outcomes: Outcomes,
    rows: Array,
    weights: Floats,
    addends: Floats,
    summary: Floats,
    magnitudes: Floats,
) -> None:
    for which in range(len(summary)):
        magnitudes[which] = 0.0
    for start in range(0, len(rows), ROWS_IN_CACHE):
        block = rows[start : start + ROWS_IN_CACHE]
        for first in range(0, len(summary), 4):
            fill_values(outcomes, first, block, weights[start:], addends)
            total = magnitude = zeros_for(addends)
            for at in range(len(block)):
                total += load(addends, 4 * at)
                magnitude += unsigned_floats(load(addends, 4 * at))
            for which in range(first, min(first + 4, len(summary))):
                summary[which] += lane(total, which - first)
                magnitudes[which] += lane(magnitude, which - first)


@subroutine
def find_means(outcomes: Outcomes, rows: Array, weights: Floats, summary: Floats) -> None:
    """`Mean`'s predictions and loss, or `Poisson`'s."""
    heaviest = first_from(weights, 0, highest_of(weights))
    for output in range(len(outcomes.numbers)):
        numbers = outcomes.numbers[output]
        # Measured from one of the values, the mean of equal values is exactly that value.
        origin = numbers[rows[heaviest]]
        total = 0.0
        for at in range(len(rows)):
            total += weights[at] * (numbers[rows[at]] - origin)
        mean = origin + total / summary[0]
        loss = 0.0
        if outcomes.summary_kind == DEVIANCE:
            for at in range(len(rows)):
                loss += weights[at] * deviance(numbers[rows[at]], mean)
        else:
            for at in range(len(rows)):
                deviation = numbers[rows[at]] - mean
                loss += weights[at] * (deviation * deviation)
        summary[1] += loss
        summary[2 + output] = mean


@subroutine
def deviance(count: float, mean: float) -> float:
    return (count * math.log(count / mean) if count > 0 else 0.0) - count + mean


@subroutine
def is_uniform(outcomes: Outcomes, rows: Array, summary: Floats) -> bool:
    """Whether the rows all have the same outcome."""
    if outcomes.summary_kind == CLASSES:
        present = 0
        for count in summary:
            present += count > 0
        return present < 2
    numbers = outcomes.numbers
    for at in range(1, len(rows)):
        for output in range(len(numbers)):
            if numbers[output, rows[at]] != numbers[output, rows[0]]:
                return False
    return True
