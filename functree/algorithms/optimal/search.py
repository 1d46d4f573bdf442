"""Branch and bound over intervals of cuts (Mazumder, Meng and Wang, 2022; Briţa and others, 2025).

With c the cost of a leaf and its price, the best tree on the rows D within depth d costs

    T(D, d) = min(T(D, d - 1), min over cuts t of L(t) + R(t)),    T(D, 0) = c(D),

where L(t) and R(t) are T(., d - 1) of the rows on either side of t. More rows never cost less, so
L rises along a column and R falls. Every cut between two that have been tried, a < b, therefore
costs at least L(a) + R(b). The search drops an interval whose bound reaches the best cost so far.
It tries the middle cut of any other, and queues the two halves.

Every function takes a batch of sets of rows, so that Python's share of the time stays small.
"""

from typing import NamedTuple

import numpy as np
from attrs import define

from functree.algorithms.optimal.costs import cheaper
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.shallow import Sweep, slices
from functree.core.common import Array, Bools, Floats, Ints

# The cuts strictly between `low` and `high`, for one set of rows, with L(low) and R(high).
INTERVAL = np.dtype([("set", int), ("low", int), ("high", int), ("L", float), ("R", float)])

_BATCH = 1 << 22  # The most cells in a batch's masks, which bounds the memory at each depth.
_LANES = 512  # The most sets in one sweep.
_LEAST_STEPS = 1000  # What a sweep is charged at least, as Python's work is the most of a tiny one.


class Plan(NamedTuple):
    """The test `rank <= cut`, and the plans below it. None is the best tree within depth 1."""

    column: int
    cut: int
    left: "Plan | None"
    right: "Plan | None"


class Best(NamedTuple):
    """For each set of rows, the best tree found, its cost, and a bound that no tree goes below."""

    plans: list[Plan | None]
    costs: Floats
    bounds: Floats


@define
class Search:
    """One run, which counts its steps. A step is one row of one column, in the sweep of one set."""

    problem: Problem
    sweep: Sweep
    budget: float
    steps: int = 0

    def solve(self, sets: Bools, depth: int, cutoffs: Floats) -> Best:
        """Find each set's best tree within a depth of 1 or more, unless it reaches the cutoff.

        Shallow trees come first, so they win ties, and there is a good one when the budget ends.
        """
        costs = self.stumps(sets)
        best = Best([None] * len(sets), costs, np.minimum(costs, cutoffs) if depth > 1 else costs)
        for level in range(2, depth + 1):
            # A tree of this depth has more than `level` leaves.
            floors = np.where(sets, self.problem.floors, 0).sum(axis=1)
            floors += (level + 1) * self.problem.price
            if not cheaper(floors, best.bounds).any():
                break
            if self.steps >= self.budget:
                np.minimum(best.bounds, floors, out=best.bounds)
                break
            self.improve(best, sets, level, floors)
        return best

    def stumps(self, sets: Bools) -> Floats:
        """T(D, 1) of each set."""
        costs, price = np.empty(len(sets)), self.problem.price
        for some in slices(len(sets), _LANES):
            whole, parted = self.sweep(self.problem, np.ascontiguousarray(sets[some].T))
            costs[some] = np.minimum(whole + price, parted + 2 * price)
        self.steps += len(sets) * max(self.problem.ranks.size, _LEAST_STEPS)
        return costs

    def improve(self, best: Best, sets: Bools, depth: int, floors: Floats) -> None:
        """Update `best` with the trees of this depth, which cost at least `floors`."""
        ranks = self.problem.ranks
        columns, cuts, queue = all_cuts(self.problem, sets)
        batch = max(_BATCH // (2 * (ranks.size if depth > 2 else ranks.shape[1])), 1)
        while True:
            bounds = np.maximum(queue["L"] + queue["R"], floors[queue["set"]])
            live = (queue["high"] - queue["low"] > 1) & cheaper(bounds, best.bounds[queue["set"]])
            queue = queue.compress(live)
            if not len(queue) or self.steps >= self.budget:
                np.minimum.at(best.bounds, queue["set"], bounds[live])
                return
            tried, waiting = queue[:batch], queue[batch:]
            middles = (tried["low"] + tried["high"]) // 2
            left, right = self.try_cuts(best, sets, depth, tried, columns[middles], cuts[middles])
            halves = tried.repeat(2)
            halves["high"][::2], halves["R"][::2] = middles, right
            halves["low"][1::2], halves["L"][1::2] = middles, left
            queue = np.concatenate([waiting, halves], dtype=INTERVAL)

    def try_cuts(
        self, best: Best, sets: Bools, depth: int, tried: Array, columns: Ints, cuts: Array
    ) -> tuple[Floats, Floats]:
        """Solve both sides of one cut in each interval. Update `best`; give bounds on L and R."""
        owners, count = tried["set"], len(tried)
        rows, low = sets[owners], self.problem.ranks[columns] <= cuts[:, None]
        # Once L(t) + R(b) reaches the best cost, t and all cuts up to b are out, whatever L(t) is.
        cutoffs = (best.bounds[owners] - [tried["R"], tried["L"]]).ravel()
        sides = self.solve(np.concatenate([rows & low, rows & ~low]), depth - 1, cutoffs)
        costs = sides.costs[:count] + sides.costs[count:]
        for at in np.flatnonzero(cheaper(costs, best.costs[owners])).tolist():
            if cheaper(costs[at], best.costs[owner := owners[at]]):
                best.costs[owner] = costs[at]
                best.plans[owner] = Plan(columns[at], cuts[at], *sides.plans[at::count])
        left, right = np.maximum(sides.bounds.reshape(2, count), [tried["L"], tried["R"]])
        np.minimum.at(best.bounds, owners, left + right)
        return left, right


def all_cuts(problem: Problem, sets: Bools) -> tuple[Ints, Array, Array]:
    """List the values that each set has in each column, as columns and ranks, and their intervals.

    A cut is a place in that list. Outside a column's ends, all that is known is a leaf's price.
    """
    inside = sets.take(problem.orders, axis=1)
    sorted_ranks = np.take_along_axis(problem.ranks, problem.orders, axis=1)
    ranks = np.broadcast_to(sorted_ranks, inside.shape)[inside]
    lasts = sets.sum(axis=1).repeat(len(problem.columns)).cumsum() - 1
    distinct = np.append(ranks[:-1] != ranks[1:], True)
    distinct[lasts] = True
    places = np.flatnonzero(distinct)
    owners, columns = np.divmod(np.arange(len(lasts)), len(problem.columns))
    queue = np.empty(len(lasts), INTERVAL)
    queue["set"], queue["high"] = owners, places.searchsorted(lasts)
    queue["low"] = np.append(-1, queue["high"][:-1])
    queue["L"] = queue["R"] = problem.price
    return columns.repeat(queue["high"] - queue["low"]), ranks[places], queue
