"""The sweep in numba, for a target's own loss. It gives the same numbers as `shallow.sweep`."""

import numpy as np

from functree.algorithms.optimal.costs import ROUNDING, squared_error
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.shallow import slices
from functree.core.common import Array, Bools, Floats, Ints
from functree.engine.compiler.jit import entry, inlined

_VECTOR = 64
_ADDITIONS = 1 << 27  # The most in one call of the kernel, since Ctrl-C waits for it to return.


def sweep(problem: Problem, inside: Bools) -> tuple[Floats, Floats]:
    """The `Sweep` for `least_loss` and `squared_error`."""
    statistics = problem.statistics
    squared = problem.cost is squared_error
    rows, sets = inside.shape
    if sets > 8:  # One leftover set takes as long as a whole vector, so pad with empty sets.
        inside = np.concatenate([inside, np.zeros((rows, -sets % _VECTOR), bool)], axis=1)
    whole, parted = np.full((2, inside.shape[1]), np.inf)
    for columns in slices(len(problem.columns), _ADDITIONS // (inside.size * statistics.shape[1])):
        orders = problem.orders[columns]
        cuts = problem.cuts[columns]
        _sweep_columns(statistics, inside, orders, cuts, squared, whole, parted)
    return whole[:sets], parted[:sets]


@entry(allocates=True)
def _sweep_columns(
    statistics: Array,
    inside: Bools,
    orders: Ints,
    cuts: Bools,
    squared: bool,
    whole: Floats,
    parted: Floats,
) -> None:
    """Lower `whole` and `parted` to the best that these columns offer."""
    rows, sets = inside.shape
    sums = np.empty((statistics.shape[1], sets), statistics.dtype)
    before = np.empty((rows, sets), statistics.dtype)
    after = np.empty(sets, statistics.dtype)
    least = np.empty(sets, statistics.dtype)
    for column in range(len(orders)):
        # Going up the column, keep the cost of the rows before each cut, and last that of them all.
        count = 0
        sums[:] = 0
        for place in range(rows):
            _add_row(sums, statistics, inside, orders[column, place])
            if place == rows - 1 or cuts[column, place]:
                _write_cost(sums, squared, before[count])
                count += 1
        count -= 1
        for each in range(sets):
            least[each] = before[count, each]
            whole[each] = min(whole[each], least[each])

        # Coming down, add to each the cost of the rows after the cut.
        sums[:] = 0
        for place in range(rows - 1, 0, -1):
            _add_row(sums, statistics, inside, orders[column, place])
            if cuts[column, place - 1]:
                count -= 1
                _write_cost(sums, squared, after)
                _lower(least, before[count], after)
        for each in range(sets):
            parted[each] = min(parted[each], least[each])


@inlined
def _add_row(sums: Array, statistics: Array, inside: Bools, row: int) -> None:
    for statistic in range(len(sums)):
        value = statistics[row, statistic]
        if value:
            for each in range(sums.shape[1]):
                sums[statistic, each] += value * inside[row, each]


@inlined
def _write_cost(sums: Array, squared: bool, costs: Array) -> None:
    if squared:
        for each in range(len(costs)):
            weight = sums[0, each]
            total = sums[1, each]
            squares = sums[2, each]
            error = squares - total * (total / (weight if weight > 0 else 1))
            costs[each] = error if error > ROUNDING * squares else 0
    else:
        for each in range(len(costs)):
            costs[each] = min(sums[0, each], sums[-1, each])
        for prediction in range(1, len(sums) - 1):
            for each in range(len(costs)):
                costs[each] = min(costs[each], sums[prediction, each])


@inlined
def _lower(least: Array, before: Array, after: Array) -> None:
    for each in range(len(least)):
        after[each] += before[each]  # Storing the sum keeps a narrow integer from being widened.
        least[each] = min(least[each], after[each])
