"""The cost of the best tree of depth 1, for many sets of rows at once. Nearly all time goes here.

All the sets walk down a column together, each adding the rows that it holds. A step is then one
operation on a whole vector of sets. Each side of a cut is summed from its own end, so that light
rows keep their digits. `kernels` does the same arithmetic in the same order, in numba.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from functree.algorithms.optimal.problem import Problem
from functree.core.common import Array, Bools, Floats, Ints

# Given `(rows, sets)`, the least cost of each set as one leaf and as two, without their price.
Sweep = Callable[[Problem, Bools], tuple[Floats, Floats]]

_CACHE = 1 << 19  # The bytes of sums that are worked on at a time.


def slices(count: int, size: int) -> Iterator[slice]:
    """Cover range(count) in pieces of a given size, which is taken as 1 at least."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, count, size))


def sweep(problem: Problem, inside: Bools) -> tuple[Floats, Floats]:
    """The `Sweep` in NumPy, for any cost."""
    whole, parted = np.full((2, inside.shape[1]), np.inf)
    for columns in column_blocks(problem, inside.shape[1]):
        leaves, stumps = costs_of_cuts(problem, inside, columns)
        whole = np.minimum(whole, leaves.min(axis=0))
        if len(stumps):
            parted = np.minimum(parted, stumps.min(axis=0))
    return whole, parted


def column_blocks(problem: Problem, sets: int) -> Iterator[slice]:
    """As many columns at a time as keep one row's sums in the cache, and all costs in memory."""
    fit_the_cache = _CACHE // problem.statistics[0].nbytes
    fit_in_memory = 8 * _CACHE // len(problem.statistics)
    return slices(len(problem.columns), min(fit_the_cache, fit_in_memory) // sets)


def costs_of_cuts(problem: Problem, inside: Bools, columns: slice) -> tuple[Array, Array]:
    """The cost of each set uncut, `(columns, sets)`, and at each cut, by place and then column."""
    orders = problem.orders[columns].T
    cuts = problem.cuts[columns].T
    held = inside.astype(problem.statistics.dtype)
    last = np.ones((1, orders.shape[1]), bool)  # After the last row, the sums are the whole set's.
    before = _running_costs(problem, held, orders, np.concatenate([cuts, last]))
    after = _running_costs(problem, held, np.flip(orders), np.concatenate([np.flip(cuts), ~last]))
    return before[len(after) :], before[: len(after)] + after[::-1]


def _running_costs(problem: Problem, held: Array, orders: Ints, wanted: Bools) -> Array:
    """Add up rows in the orders `(places, columns)`, and give the cost at the wanted places."""
    statistics = problem.statistics
    costs = []
    carried = 0
    width = orders.shape[1] * statistics.shape[1] * held.shape[1]
    for places in slices(len(orders), _CACHE // (width * statistics.itemsize)):
        rows = orders[places]
        # By place, column, statistic and set. Broadcasting takes nearly twice as long.
        sums = np.einsum("pck,pcs->pcks", statistics.take(rows, axis=0), held.take(rows, axis=0))
        sums[0] += carried
        if width < 256:
            sums.cumsum(axis=0, out=sums)
        else:  # cumsum would add one number at a time, while this adds a whole vector.
            for previous, current in pairwise(sums):
                current += previous
        carried = sums[-1]
        costs.append(problem.cost(sums[wanted[places]]))
    return np.concatenate(costs)
